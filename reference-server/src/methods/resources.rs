//! `resources/read`.

use std::{sync::Arc, time::Duration};

use mcpassay_protocol::{
    jsonrpc::{RpcError, code},
    shape::format::is_uri,
};
use serde_json::{Value, json};

use crate::{
    Call, Error, Operation, Output, Resource, Result, Template,
    audit::Category,
    catalog::{Behavior, Entry, Kind},
    error::guarded,
    exchange::Exchange,
    input::{Passage, Retry, pass_gate},
    message::text,
};

const MAX_URI_BYTES: usize = 8192;

/// What is registered for a URI.
pub(super) enum Match {
    Resource(Arc<Resource>),
    Template(Arc<Template>, Value),
    Nothing,
}

/// Finds what is registered for a URI, provided that the caller may use it.
pub(super) fn authorize(exchange: &Exchange, uri: &str) -> Result<Match> {
    if uri.len() > MAX_URI_BYTES || !is_uri(uri) {
        return Err(Error::invalid_params(format!("`uri` must be a URI of at most {MAX_URI_BYTES} bytes")));
    }
    let catalog = exchange.gateway().catalog();
    if let Some(resource) = catalog.resources.get(uri) {
        exchange.authorize(Operation::Use, &resource, uri, &Value::Null)?;
        return Ok(Match::Resource(resource));
    }
    if let Some((template, variables)) = catalog.template_for(uri) {
        exchange.authorize(Operation::Use, &template, uri, &variables)?;
        return Ok(Match::Template(template, variables));
    }
    exchange.gateway().authorize(&exchange.unregistered(Operation::Use, uri)).map(|()| Match::Nothing)
}

pub(super) async fn read(exchange: &Arc<Exchange>, mut params: Value) -> Result<Value> {
    let retry = Retry::take(&mut params, exchange.revision)?;
    let (gateway, uri) = (exchange.gateway(), text(&params, "uri")?);
    if !gateway.config().audit_resources {
        return read_uri(exchange, uri, retry).await;
    }
    let row = gateway.audit().begin(Category::Resource, uri, "read", exchange.identity()).await;
    let result = read_uri(exchange, uri, retry).await;
    match &result {
        // Anyone can fail anonymously, so those rows would let anyone fill the log.
        Err(_) if exchange.identity().is_none() => row.discard(),
        Ok(result) if result.get("requestState").is_some() => row.discard(),
        result => row.end(result.as_ref().err()),
    }
    result
}

async fn read_uri(exchange: &Arc<Exchange>, uri: &str, retry: Retry) -> Result<Value> {
    let call = |arguments| Call::new(exchange.clone(), uri.to_owned(), arguments);
    match authorize(exchange, uri)? {
        Match::Resource(resource) => read_entry(&resource, call(json!({})), retry).await,
        Match::Template(template, variables) => read_entry(&template, call(variables), retry).await,
        Match::Nothing => {
            retry.refuse_state()?;
            finish(exchange, uri, from_providers(&call(json!({}))).await?)
        }
    }
}

async fn read_entry<B: Behavior>(entry: &Entry<B>, call: Call, retry: Retry) -> Result<Value> {
    let (exchange, uri) = (call.exchange.clone(), call.target.clone());
    let output = match pass_gate(entry, call, retry).await? {
        Passage::Suspended(result) => return Ok(result),
        Passage::Answered(output) => output,
        Passage::Run(call) => match from_providers(&call).await {
            Ok(provided) if has_contents(&provided) => provided,
            Ok(_) => entry.run(*call).await?,
            Err(crash @ Error::Crashed(_)) => Some(entry.run(*call).await?).filter(has_contents).ok_or(crash)?,
            Err(refusal) => return Err(refusal),
        },
    };
    finish(&exchange, &uri, output)
}

/// The first contents that a provider has. With none, a provider's crash is not passed off as "not found".
async fn from_providers(call: &Call) -> Result<Output> {
    let mut otherwise = Ok(Output::contents([]));
    for provider in &call.gateway().catalog().providers {
        match guarded(async { provider.read(call.clone()).await }).await {
            Ok(output) if !has_contents(&output) => {}
            Err(crash @ Error::Crashed(_)) => otherwise = Err(crash),
            outcome => return outcome,
        }
    }
    otherwise
}

fn has_contents(Output(result): &Output) -> bool {
    !result["contents"].as_array().is_some_and(Vec::is_empty)
}

fn finish(exchange: &Exchange, uri: &str, output: Output) -> Result<Value> {
    if !has_contents(&output) {
        let code = if exchange.revision.is_modern() { code::INVALID_PARAMS } else { code::RESOURCE_NOT_FOUND };
        return Err(RpcError::new(code, "Resource not found").with_data(json!({"uri": uri})).into());
    }
    let result = super::deliver(Kind::Resource, output, exchange.revision)?;
    Ok(super::cacheable(result, Duration::ZERO, exchange.revision))
}
