//! A server's tools, prompts, resources and templates, through all pages.

use std::{collections::HashMap, sync::Arc};

use futures_util::future::join_all;
use mcpassay_protocol::jsonrpc;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{
    limits,
    probe::Session,
    target::Delivery,
    transcript::{Exchange, Frame},
};

/// The whole of one list may take this many answer timeouts.
const TIMEOUTS_PER_LIST: u32 = 6;
/// Past this much of a list, pages are kept abridged. The rules have judged them whole by then.
const KEPT_WHOLE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Tools,
    Prompts,
    Resources,
    Templates,
}

/// One list, as far as it went.
#[derive(Debug)]
pub struct Listing {
    pub list: List,
    /// Empty if the capability is not declared. The last one may be an error.
    pub pages: Vec<Arc<Exchange>>,
    pub cut: Option<Cut>,
}

/// Why the harness stopped following `nextCursor`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cut {
    /// A page came again with the same cursor.
    Loop,
    /// This limit was passed.
    Limit(String),
}

#[derive(Debug)]
pub struct Catalog(Vec<Listing>);

impl List {
    pub const ALL: [Self; 4] = [Self::Tools, Self::Prompts, Self::Resources, Self::Templates];

    pub fn method(self) -> &'static str {
        self.facts().0
    }

    /// The member of the result that holds the entries.
    pub fn member(self) -> &'static str {
        self.facts().1
    }

    /// The member of an entry that tells it from the others.
    pub fn key(self) -> &'static str {
        self.facts().2
    }

    pub fn capability(self) -> &'static str {
        self.facts().3
    }

    pub fn of_method(method: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|list| list.method() == method)
    }

    /// The entries of one page.
    pub fn entries(self, page: &Exchange) -> &[Value] {
        page.result().and_then(|result| result[self.member()].as_array()).map_or(&[], Vec::as_slice)
    }

    /// The page with only what it takes to tell its entries apart and to ask for them.
    fn abridge(self, page: &Exchange) -> Exchange {
        let abridge_entry = |entry: &Value| {
            let kept =
                [self.key(), "arguments", "size"].into_iter().filter_map(|name| Some((name, entry.get(name)?.clone())));
            Value::from_iter(kept.collect::<Vec<_>>())
        };
        let abridge_member = |(name, value): (&String, &Value)| match value.as_array() {
            Some(entries) if name == self.member() => (name.clone(), entries.iter().map(abridge_entry).collect()),
            _ => (name.clone(), value.clone()),
        };
        let result = page.result().and_then(Value::as_object).map(|result| result.iter().map(abridge_member).collect());
        let id = page.response().map(|response| response["id"].clone()).unwrap_or_default();
        let frames = result.map_or_else(|| page.frames.clone(), |result| vec![Frame::of(jsonrpc::result(id, result))]);
        Exchange {
            frames,
            response_head: page.response_head.clone(),
            end: page.end.clone(),
            ..Exchange::new(page.transport, page.request_head.clone(), page.sent.clone())
        }
    }

    fn facts(self) -> (&'static str, &'static str, &'static str, &'static str) {
        match self {
            Self::Tools => ("tools/list", "tools", "name", "tools"),
            Self::Prompts => ("prompts/list", "prompts", "name", "prompts"),
            Self::Resources => ("resources/list", "resources", "uri", "resources"),
            Self::Templates => ("resources/templates/list", "resourceTemplates", "uriTemplate", "resources"),
        }
    }
}

impl Listing {
    fn unlisted(list: List) -> Self {
        Self { list, pages: Vec::new(), cut: None }
    }

    /// Follows `nextCursor` to the end or to a limit. The empty string is a cursor like any other.
    pub async fn fetch(session: &Session, list: List) -> Self {
        Self::fetch_by(session, list, Delivery::Pooled).await
    }

    pub async fn fetch_by(session: &Session, list: List, delivery: Delivery) -> Self {
        let mut listing = Self { list, pages: Vec::new(), cut: None };
        let time_limit = session.probe().timeouts.answer * TIMEOUTS_PER_LIST;
        let (started, mut pages_by_cursor) = (Instant::now(), HashMap::new());
        let (mut params, mut entries, mut bytes) = (json!({}), 0, 0);
        while listing.cut.is_none()
            && let Ok(page) = session.send(session.request(list.method(), params).delivery(delivery.clone())).await
        {
            bytes += page.frames.iter().map(|frame| frame.bytes.len()).sum::<usize>();
            let page = if bytes > KEPT_WHOLE_BYTES { Arc::new(list.abridge(&page)) } else { page };
            listing.pages.push(page.clone());
            let Some(cursor) = page.result().and_then(|result| result["nextCursor"].as_str()) else { break };
            entries += list.entries(&page).len();
            let earlier = pages_by_cursor.insert(cursor.to_owned(), page.clone());
            listing.cut = match () {
                () if earlier.is_some_and(|earlier| list.entries(&earlier) == list.entries(&page)) => Some(Cut::Loop),
                () if listing.pages.len() >= limits::PAGES => Some(Cut::Limit(format!("{} pages", limits::PAGES))),
                () if entries >= limits::LIST_ENTRIES => Some(Cut::Limit(format!("{} entries", limits::LIST_ENTRIES))),
                () if bytes >= limits::EXCHANGE_BYTES => {
                    Some(Cut::Limit(format!("{} MiB", limits::EXCHANGE_BYTES >> 20)))
                }
                () if started.elapsed() > time_limit => Some(Cut::Limit(format!("{} s", time_limit.as_secs_f64()))),
                () => None,
            };
            params = json!({"cursor": cursor});
        }
        listing
    }

    pub fn entries(&self) -> impl Iterator<Item = &Value> {
        self.pages.iter().flat_map(|page| self.list.entries(page))
    }

    /// The name, URI or URI template of each entry.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().filter_map(|entry| entry[self.list.key()].as_str())
    }

    /// Whether the first page was a result.
    pub fn works(&self) -> bool {
        self.pages.first().is_some_and(|page| page.result().is_some())
    }
}

impl Catalog {
    /// Fetches the lists that `capabilities` declare; all of them if the server has not said.
    pub async fn list(session: &Session, capabilities: Option<&Value>) -> Self {
        let fetch = async |list: List| match capabilities.is_none_or(|declared| !declared[list.capability()].is_null())
        {
            true => Listing::fetch(session, list).await,
            false => Listing::unlisted(list),
        };
        Self(join_all(List::ALL.map(fetch)).await)
    }

    pub(super) fn unlisted() -> Self {
        Self(List::ALL.map(Listing::unlisted).into())
    }

    pub fn listing(&self, list: List) -> &Listing {
        &self.0[list as usize]
    }

    pub fn listings(&self) -> &[Listing] {
        &self.0
    }

    /// The capabilities that the working lists amount to.
    pub fn implied_capabilities(&self) -> Value {
        self.0.iter().filter(|listing| listing.works()).map(|listing| (listing.list.capability(), json!({}))).collect()
    }
}
