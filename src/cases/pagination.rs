//! Cursors: those that a server gave out, and those that it did not.

use std::sync::Arc;

use mcpassay_protocol::jsonrpc::code::{INVALID_PARAMS, INVALID_REQUEST};
use serde_json::{Value, json};

use super::{
    Context, cases,
    lists::{key_set, listed, same_entries},
};
use crate::{
    catalogue::steps::{Answer, Expect},
    discover::{Cut, List, Listing},
    probe::NONEXISTENT,
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

cases! {
    "limits/list-ends" => |context| on_each_list(context, ends_within_limits),
    "pagination/terminates" => |context| on_each_list(context, terminates),
    "pagination/cursor-stable" => |context| on_each_list(context, cursor_stable),
    "pagination/invalid-cursor" => |context| on_each_list(context, invalid_cursor),
    "pagination/cursor-not-ignored" => |context| on_each_list(context, cursor_not_ignored),
    "pagination/cursor-type" => |context| on_each_list(context, cursor_type),
    "caching/scope-same-on-pages" => |context| on_each_list(context, scope_same_on_pages),
}

async fn on_each_list<'a, F>(context: &'a Context, trial: fn(&'a Context, &'a Listing) -> F) -> Outcome
where
    F: Future<Output = Outcome>,
{
    context.all_of(List::ALL.map(|list| async move { trial(context, listed(context, list)?).await })).await
}

/// The cursor that leads to the second page.
fn first_cursor(listing: &Listing) -> Outcome<&Value> {
    match listing.pages.first().and_then(|page| page.result()) {
        Some(result) if listing.pages.len() > 1 => Ok(&result["nextCursor"]),
        _ => skip("no list has a second page"),
    }
}

async fn page_at(context: &Context, listing: &Listing, cursor: &Value) -> Outcome<Arc<Exchange>> {
    context.call(listing.list.method(), json!({"cursor": cursor})).await
}

async fn terminates(_: &Context, listing: &Listing) -> Outcome {
    let method = listing.list.method();
    match (&listing.cut, listing.pages.last()) {
        (Some(Cut::Loop), Some(page)) => fail(page, format!("the cursors of {method} lead back to an earlier page")),
        (Some(Cut::Limit(limit)), _) => blocked(format!("{method} had not ended at the limit of {limit}")),
        _ => Ok(()),
    }
}

async fn ends_within_limits(_: &Context, listing: &Listing) -> Outcome {
    match (&listing.cut, listing.pages.last()) {
        (Some(Cut::Limit(limit)), Some(page)) => {
            fail(page, format!("{} had not ended at the limit of {limit}", listing.list.method()))
        }
        _ => Ok(()),
    }
}

async fn cursor_stable(context: &Context, listing: &Listing) -> Outcome {
    let list = listing.list;
    let repeats_second_page = |listing: &Listing, page: &Exchange| {
        page.result().is_some() && key_set(list, page) == key_set(list, &listing.pages[1])
    };
    let refusal = |listing: &Listing| listing.pages.last().filter(|page| page.result().is_none()).cloned();
    let again = page_at(context, listing, first_cursor(listing)?).await?;
    if refusal(listing).is_none() && repeats_second_page(listing, &again) {
        return Ok(());
    }
    // The list may have changed, or the cursor expired: try a new cursor between two listings that agree.
    let before = Listing::fetch(context, list).await;
    let again = page_at(context, &before, first_cursor(&before)?).await?;
    let after = Listing::fetch(context, list).await;
    if !same_entries(&before, &after) {
        return blocked(format!("the entries of {} keep changing", list.method()));
    }
    let page = refusal(&before).and(refusal(&after)).unwrap_or(again);
    page.expect(Answer::Result).about(|| "with a cursor that the server had just given out".into())?;
    match repeats_second_page(&before, &page) || refusal(&before).is_some() {
        true => Ok(()),
        false => fail(&page, format!("the same cursor gave two different pages of an unchanged {}", list.method())),
    }
}

async fn made_up_cursor(context: &Context, listing: &Listing) -> Outcome<Arc<Exchange>> {
    page_at(context, listing, &format!("{NONEXISTENT} cursor!").into()).await
}

async fn invalid_cursor(context: &Context, listing: &Listing) -> Outcome {
    let page = made_up_cursor(context, listing).await?;
    if listing.pages.len() == 1 && page.result().is_some() {
        return skip("no list has a second page, and cursors are ignored");
    }
    if page.result().is_some() && first_cursor(listing).is_ok_and(|cursor| listing.keys().any(|key| cursor == key)) {
        return skip("a cursor is the name of an entry, so any text marks a place in the list");
    }
    page.expect(Expect::error(INVALID_PARAMS)).about(|| "with a made-up cursor".into())
}

/// Apart from `invalid_cursor`, so that a baseline can accept this common and mild lapse without hiding the other.
async fn cursor_not_ignored(context: &Context, listing: &Listing) -> Outcome {
    if listing.pages.len() > 1 {
        return skip("every list has several pages");
    }
    let page = made_up_cursor(context, listing).await?;
    match page.result() {
        Some(_) => fail(&page, format!("{} gives out no cursors, yet accepted a made-up one", listing.list.method())),
        None => page.expect(Answer::Rejection).setup(),
    }
}

async fn cursor_type(context: &Context, listing: &Listing) -> Outcome {
    let page = page_at(context, listing, &json!({"page": 2})).await?;
    if page.result().is_some() && made_up_cursor(context, listing).await?.result().is_some() {
        return skip("the server accepts any cursor");
    }
    page.expect(Expect::errors([INVALID_PARAMS, INVALID_REQUEST])).about(|| "with an object as the cursor".into())
}

async fn scope_same_on_pages(_: &Context, listing: &Listing) -> Outcome {
    first_cursor(listing)?;
    let scopes = listing.pages.iter().filter_map(|page| Some((page, page.result()?["cacheScope"].as_str()?)));
    let mut scopes = scopes.filter(|(_, scope)| matches!(*scope, "public" | "private"));
    let Some((_, first)) = scopes.next() else { return skip("no page has a cacheScope") };
    match scopes.find(|(_, scope)| *scope != first) {
        Some((page, scope)) => {
            fail(page, format!("{} is {first} on one page and {scope} on a later one", listing.list.method()))
        }
        None => Ok(()),
    }
}
