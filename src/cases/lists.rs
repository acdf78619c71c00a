//! What the four lists have in common: unique keys, a steady order, and the same entries for every connection.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use serde_json::json;

use super::{Context, cases};
use crate::{
    catalogue::steps::Answer,
    discover::{Cut, List, Listing},
    target::Delivery,
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

cases! {
    "tools/name-unique" => |context| unique(context, List::Tools),
    "tools/name-unique-early" => |context| unique(context, List::Tools),
    "prompts/name-unique" => |context| unique(context, List::Prompts),
    "resources/uri-unique" => unique_resources,
    "tools/list-order" => tool_order,
    "tools/list-same-everywhere" => |context| same_everywhere(context, List::Tools),
    "prompts/list-same-everywhere" => |context| same_everywhere(context, List::Prompts),
    "resources/list-same-everywhere" => |context| same_everywhere(context, List::Resources),
}

/// A short list that is shuffled often comes out as it was, so it is asked for this many times.
const ORDER_TRIALS: usize = 6;
/// A list of more entries is asked for only once more.
const SHORT_LIST: usize = 8;

/// The list as it was at discovery, if that worked.
pub(super) fn listed(context: &Context, list: List) -> Outcome<&Listing> {
    let listing = context.offer.catalog.listing(list);
    if listing.works() { Ok(listing) } else { skip(format!("{} gives no result", list.method())) }
}

pub(super) fn keys(list: List, page: &Exchange) -> impl Iterator<Item = &str> {
    list.entries(page).iter().filter_map(move |entry| entry[list.key()].as_str())
}

pub(super) fn key_set(list: List, page: &Exchange) -> BTreeSet<&str> {
    keys(list, page).collect()
}

pub(super) fn same_entries(left: &Listing, right: &Listing) -> bool {
    left.keys().collect::<BTreeSet<_>>() == right.keys().collect()
}

async fn first_page(context: &Context, list: List, delivery: Delivery) -> Outcome<Arc<Exchange>> {
    let page = context.send(context.request(list.method(), json!({})).delivery(delivery)).await?;
    page.expect(Answer::Result).setup().map(|()| page)
}

/// The whole list once more.
async fn walk(context: &Context, list: List, delivery: Delivery) -> Outcome<Listing> {
    let listing = Listing::fetch_by(context, list, delivery).await;
    match listing.pages.last().and_then(|page| page.result()) {
        Some(_) if listing.cut.is_none() => Ok(listing),
        _ => blocked(format!("{} could not be followed to its end", list.method())),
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
        ..=SHORT_LIST => ORDER_TRIALS,
        _ => 2,
    };
    for _ in 0..trials {
        let page = first_page(context, list, Delivery::Pooled).await?;
        if keys(list, &page).eq(keys(list, &listing.pages[0])) {
            continue;
        }
        let again = walk(context, list, Delivery::Pooled).await?;
        let is_page_reordered = key_set(list, &page) == key_set(list, &listing.pages[0]);
        if same_entries(listing, &again) && (is_page_reordered || !again.keys().eq(listing.keys())) {
            let shown = if is_page_reordered { &page } else { &again.pages[0] };
            return fail(shown, "tools/list gave the same tools as before in another order");
        }
    }
    Ok(())
}

/// A list may change over time, but it does not then change back twice in step with our requests.
async fn same_everywhere(context: &Context, list: List) -> Outcome {
    listed(context, list)?;
    let here = first_page(context, list, Delivery::Pooled).await?;
    let elsewhere = first_page(context, list, Delivery::Fresh).await?;
    if key_set(list, &here) == key_set(list, &elsewhere) {
        return Ok(());
    }
    let usual = walk(context, list, Delivery::Pooled).await?;
    let mut odd_page = elsewhere;
    for _ in 0..2 {
        let other = walk(context, list, Delivery::Fresh).await?;
        if same_entries(&usual, &other) || !same_entries(&usual, &walk(context, list, Delivery::Pooled).await?) {
            return Ok(());
        }
        odd_page = other.pages[0].clone();
    }
    fail(
        &odd_page,
        format!("{} switches between sets of entries from one connection or request to the next", list.method()),
    )
}
