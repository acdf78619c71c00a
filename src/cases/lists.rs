//! What the four lists have in common: unique keys, a steady order, and the same entries for every connection.

use std::collections::{BTreeSet, HashMap};

use serde_json::json;

use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Base},
    discover::{Cut, List, Listing},
    target::Delivery,
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

cases! {
    "tools/list-answered" => |context| answered(context, List::Tools),
    "prompts/list-answered" => |context| answered(context, List::Prompts),
    "resources/list-answered" => |context| answered(context, List::Resources),
    "tools/name-unique" => |context| unique(context, List::Tools),
    "tools/name-unique-early" => |context| unique(context, List::Tools),
    "prompts/name-unique" => |context| unique(context, List::Prompts),
    "resources/uri-unique" => unique_resources,
    "tools/list-order" => tool_order,
    "tools/list-same-everywhere" => |context| same_everywhere(context, List::Tools),
    "era/lists-same-in-each-process" => same_in_each_process,
    "tools/list-unmoved-by-calls" => unmoved_by_calls,
    "prompts/list-same-everywhere" => |context| same_everywhere(context, List::Prompts),
    "resources/list-same-everywhere" => |context| same_everywhere(context, List::Resources),
}

/// A shuffle of few tools often comes out as it was, so such a list is asked for more often.
const FEW_TOOLS: usize = 4;
const ORDER_TRIALS: usize = 6;
/// A list of more pages is followed to its end again only if its first page has changed.
const FEW_PAGES: usize = 3;

/// The list as it was at discovery, if that worked.
pub(super) fn listed(context: &Context, list: List) -> Outcome<&Listing> {
    let listing = context.offer.catalog.listing(list);
    if listing.works() { Ok(listing) } else { skip(format!("{} gives no result", list.method())) }
}

fn keys(list: List, page: &Exchange) -> impl Iterator<Item = &str> {
    list.entries(page).iter().filter_map(move |entry| entry[list.key()].as_str())
}

pub(super) fn key_set(list: List, page: &Exchange) -> BTreeSet<&str> {
    keys(list, page).collect()
}

pub(super) fn same_entries(left: &Listing, right: &Listing) -> bool {
    left.keys().collect::<BTreeSet<_>>() == right.keys().collect()
}

fn is_long(listing: &Listing) -> bool {
    listing.pages.len() > FEW_PAGES || listing.cut.is_some()
}

/// Whether the first page is still what it was at discovery.
async fn starts_as_before(context: &Context, listing: &Listing, delivery: Delivery) -> Outcome<bool> {
    let list = listing.list;
    let page = context.send(context.request(list.method(), json!({})).delivery(delivery)).await?;
    page.expect(Answer::Result).setup()?;
    Ok(keys(list, &page).eq(keys(list, &listing.pages[0])))
}

/// The whole list once more.
async fn walk(context: &Context, list: List, delivery: Delivery) -> Outcome<Listing> {
    let listing = Listing::fetch_by(context, list, delivery).await;
    match listing.pages.last().and_then(|page| page.result()) {
        Some(_) if listing.cut.is_none() => Ok(listing),
        _ => blocked(format!("{} could not be followed to its end", list.method())),
    }
}

async fn answered(context: &Context, list: List) -> Outcome {
    match listed(context, list) {
        Ok(_) => Ok(()),
        Err(_) => context.call(list.method(), json!({})).await?.expect(Answer::Result),
    }
}

async fn unique(context: &Context, list: List) -> Outcome {
    let listing = listed(context, list)?;
    let (mut page_of, mut across_pages) = (HashMap::new(), None);
    for (number, page) in listing.pages.iter().enumerate() {
        for key in keys(list, page) {
            match page_of.insert(key, number) {
                Some(earlier) if earlier == number => {
                    return fail(page, format!("{} has {} twice", list.method(), brief(&key.into())));
                }
                Some(_) => across_pages = across_pages.or(Some((key, page))),
                None => {}
            }
        }
    }
    // Pages may overlap while the list changes, and a loop is another check's finding.
    match across_pages.filter(|_| listing.cut != Some(Cut::Loop)) {
        Some((key, page)) if walk(context, list, Delivery::Pooled).await?.keys().eq(listing.keys()) => fail(
            page,
            format!("{} has {} on two pages, although the list is not changing", list.method(), brief(&key.into())),
        ),
        _ => Ok(()),
    }
}

async fn unique_resources(context: &Context) -> Outcome {
    context.all_of([List::Resources, List::Templates].map(|list| unique(context, list))).await
}

async fn tool_order(context: &Context) -> Outcome {
    let list = List::Tools;
    let listing = listed(context, list)?;
    let trials = match listing.keys().count() {
        0 | 1 => return skip("the server lists fewer than two tools"),
        ..=FEW_TOOLS => ORDER_TRIALS,
        _ => 2,
    };
    for _ in 0..trials {
        if is_long(listing) && starts_as_before(context, listing, Delivery::Pooled).await? {
            continue;
        }
        let again = walk(context, list, Delivery::Pooled).await?;
        if same_entries(listing, &again) && !again.keys().eq(listing.keys()) {
            return fail(&again.pages[0], "tools/list gave the same tools as before in another order");
        }
    }
    Ok(())
}

/// A list may change over time, but not with each of several requests in a row, and back to what it was.
async fn same_everywhere(context: &Context, list: List) -> Outcome {
    use Delivery::{Fresh, Pooled};

    let listing = listed(context, list)?;
    if is_long(listing) && starts_as_before(context, listing, Fresh).await? {
        return Ok(());
    }
    let mut walks: Vec<Listing> = Vec::new();
    for delivery in [Pooled, Fresh, Pooled, Fresh, Pooled] {
        let next = walk(context, list, delivery).await?;
        if walks.last().is_some_and(|last| same_entries(last, &next)) {
            return Ok(());
        }
        walks.push(next);
    }
    match walks.windows(3).find(|three| same_entries(&three[0], &three[2])) {
        Some(three) => fail(
            &three[1].pages[0],
            format!("{} switches between sets of entries from one connection or request to the next", list.method()),
        ),
        None => blocked(format!("the entries of {} keep changing", list.method())),
    }
}

/// Resources are left out: their URIs may rightly name a folder of the process's own.
async fn same_in_each_process(context: &Context) -> Outcome {
    let lists = [List::Tools, List::Prompts].into_iter().filter_map(|list| listed(context, list).ok());
    let listings: Vec<_> = lists.filter(|listing| listing.cut.is_none()).collect();
    if listings.is_empty() {
        return skip("the server lists neither tools nor prompts");
    }
    let other = context.fresh().await?;
    for at_first in listings {
        let list = at_first.list;
        let differs = |there: &Listing| there.works() && there.cut.is_none() && !same_entries(at_first, there);
        let there = Listing::fetch(&other, list).await;
        if !differs(&there) {
            continue;
        }
        // A list that changes with time has changed in the first process too, and one that is loading will grow.
        tokio::time::sleep(context.probe().timeouts.patience()).await;
        let (here, again) = (walk(context, list, Delivery::Pooled).await?, Listing::fetch(&other, list).await);
        if same_entries(at_first, &here) && differs(&again) && same_entries(&there, &again) {
            return fail(&there.pages[0], format!("{} gives other entries in a second process", list.method()));
        }
    }
    Ok(())
}

/// A list may change with time. Only if a new process shows the same change right after a call is the call its cause.
async fn unmoved_by_calls(context: &Context) -> Outcome {
    let (at_first, call) = (listed(context, List::Tools)?, context.base(Base::Tool)?);
    if is_long(at_first) && starts_as_before(context, at_first, Delivery::Pooled).await? {
        return Ok(());
    }
    let now = walk(context, List::Tools, Delivery::Pooled).await?;
    if same_entries(at_first, &now) {
        return Ok(());
    }
    let name = call.message["params"]["name"].clone();
    if !name.as_str().is_some_and(|name| context.probe().policy.is_read_only(name)) {
        return skip("the list changed after calls of tools that may write");
    }
    let process = context.fresh().await?;
    let before = Listing::fetch(&process, List::Tools).await;
    process.send(call).await?;
    let after = Listing::fetch(&process, List::Tools).await;
    match after.pages.first().filter(|_| same_entries(&before, at_first) && same_entries(&after, &now)) {
        Some(page) => fail(page, format!("calling the read-only tool {} changes what tools/list gives", brief(&name))),
        None => Ok(()),
    }
}
