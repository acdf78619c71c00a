//! The four lists, a page at a time. A cursor names the last key seen, so it survives changes to the list.

use std::{collections::BTreeMap, sync::Arc};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use mcpassay_protocol::Revision;
use serde_json::{Value, json};

use crate::{
    Access, Denial, Error, Operation, Resource, Result, TaskSupport,
    audit::{Category, Redaction},
    catalog::{Behavior, Entry, Kind, Table, check_definition},
    error::guarded,
    exchange::Exchange,
    seal, wire,
};

/// Where a page starts in the list that `method` gives.
pub(super) struct Cursor {
    method: &'static str,
    pub after: Option<String>,
}

impl Cursor {
    pub fn read(method: &'static str, params: &Value) -> Result<Self> {
        let mut cursor = Self { method, after: None };
        let Some(text) = params.get("cursor") else { return Ok(cursor) };
        let decode = |text: &str| {
            let key = String::from_utf8(BASE64.decode(text.split_once('.')?.0).ok()?).ok()?;
            (cursor.following(&key) == text).then_some(key)
        };
        cursor.after = Some(text.as_str().and_then(decode).ok_or_else(|| Error::invalid_params("Invalid cursor"))?);
        Ok(cursor)
    }

    /// The checksum tells a damaged cursor, or one of another list, from a real one.
    fn following(&self, key: &str) -> String {
        format!("{}.{:.8}", BASE64.encode(key), seal::digest(json!([self.method, key])))
    }

    /// A result with the first `size` items under `member`, each of which holds its key under `key`.
    pub fn page(&self, member: &str, key: &str, size: usize, mut items: impl Iterator<Item = Value>) -> Value {
        let page: Vec<_> = items.by_ref().take(size).collect();
        let next = items.next().and(page.last()).and_then(|last| last[key].as_str()).map(|key| self.following(key));
        let mut result = json!({});
        result[member] = page.into();
        if let Some(next) = next {
            result["nextCursor"] = next.into();
        }
        result
    }
}

pub(super) fn tools(exchange: &Exchange, params: &Value) -> Result<Value> {
    let revision = exchange.revision;
    registered(exchange, params, &exchange.gateway().catalog().tools, |tool| {
        let mut definition = adapted(wire::tool, tool.definition.clone(), revision);
        match tool.behavior.tasks {
            // A client with no tasks could never call it.
            TaskSupport::Required if revision < Revision::V2025_11_25 => return None,
            TaskSupport::Forbidden => {}
            support if revision == Revision::V2025_11_25 => definition["execution"] = json!({"taskSupport": support}),
            _ => {}
        }
        Some(definition)
    })
}

pub(super) fn prompts(exchange: &Exchange, params: &Value) -> Result<Value> {
    registered(exchange, params, &exchange.gateway().catalog().prompts, |prompt| {
        Some(adapted(wire::prompt, prompt.definition.clone(), exchange.revision))
    })
}

pub(super) fn templates(exchange: &Exchange, params: &Value) -> Result<Value> {
    registered(exchange, params, &exchange.gateway().catalog().templates, |template| {
        Some(adapted(wire::described, template.definition.clone(), exchange.revision))
    })
}

pub(super) async fn resources(exchange: &Exchange, params: &Value) -> Result<Value> {
    let gateway = exchange.gateway();
    if !gateway.config().audit_resources || exchange.identity().is_none() {
        return merged_resources(exchange, params).await;
    }
    let row = gateway.audit().begin(Category::Resource, "", "list", exchange.identity()).await;
    let page = merged_resources(exchange, params).await;
    let count = page.as_ref().ok().and_then(|page| page["resources"].as_array()).map(Vec::len);
    row.with_arguments(&json!(count), &Redaction::default()).end(page.as_ref().err());
    page
}

/// The registered resources and those of the providers, in one order.
async fn merged_resources(exchange: &Exchange, params: &Value) -> Result<Value> {
    let (cursor, catalog) = (Cursor::read("resources/list", params)?, exchange.gateway().catalog());
    let mut provided = provided(exchange).await?;
    provided.retain(|uri, _| cursor.after.as_ref().is_none_or(|after| uri > after));
    let mut provided = provided.into_iter().peekable();
    let mut registered = catalog.resources.after(cursor.after.as_deref()).peekable();
    let merged = std::iter::from_fn(|| {
        let is_first = |entry: &Arc<Resource>| provided.peek().is_none_or(|(uri, _)| entry.key() < uri.as_str());
        if let Some(entry) = registered.next_if(is_first) {
            return Some(may_list(exchange, &entry).map(|()| entry.definition.clone()));
        }
        let (uri, definition) = provided.next()?;
        registered.next_if(|shadowed| shadowed.key() == uri);
        let access = Access { definition: &definition, ..exchange.unregistered(Operation::List, &uri) };
        Some(exchange.gateway().authorize(&access).map(|()| definition))
    });
    let decided = merged.map(|definition| Ok(adapted(wire::described, definition?, exchange.revision)));
    visible_page(exchange, Kind::Resource, &cursor, decided)
}

async fn provided(exchange: &Exchange) -> Result<BTreeMap<String, Value>> {
    let mut provided = BTreeMap::new();
    for provider in &exchange.gateway().catalog().providers {
        for definition in guarded(async { provider.list(exchange.identity()).await }).await.unwrap_or_default() {
            check_definition(Kind::Resource, &definition).map_err(Error::Crashed)?;
            provided.entry(definition["uri"].as_str().unwrap_or_default().to_owned()).or_insert(definition);
        }
    }
    Ok(provided)
}

fn registered<B: Behavior>(
    exchange: &Exchange,
    params: &Value,
    table: &Table<B>,
    advertise: impl Fn(&Entry<B>) -> Option<Value>,
) -> Result<Value> {
    let cursor = Cursor::read(B::KIND.listing().0, params)?;
    let entries = table.after(cursor.after.as_deref());
    let decided = entries.filter_map(|entry| may_list(exchange, &entry).map(|()| advertise(&entry)).transpose());
    visible_page(exchange, B::KIND, &cursor, decided)
}

fn may_list<B: Behavior>(exchange: &Exchange, entry: &Entry<B>) -> Result<()> {
    exchange.authorize(Operation::List, entry, entry.key(), &Value::Null)
}

/// Hides what is denied. A caller who would see resources only after logging in is told to.
fn visible_page(
    exchange: &Exchange,
    kind: Kind,
    cursor: &Cursor,
    decided: impl Iterator<Item = Result<Value>>,
) -> Result<Value> {
    let (config, member, challenge) = (exchange.gateway().config(), kind.listing().1, Denial::Unauthenticated.into());
    let mut wants_login = false;
    let visible = decided.filter_map(|entry| entry.inspect_err(|error| wants_login |= *error == challenge).ok());
    let page = cursor.page(member, kind.key(), config.page_size, visible);
    if wants_login && matches!(kind, Kind::Resource | Kind::Template) && page[member][0].is_null() {
        return Err(challenge);
    }
    Ok(super::cacheable(page, config.cache_ttl, exchange.revision))
}

fn adapted(adapt: fn(&mut Value, Revision), mut definition: Value, revision: Revision) -> Value {
    adapt(&mut definition, revision);
    definition
}
