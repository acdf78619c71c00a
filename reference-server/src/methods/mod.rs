//! The MCP methods, apart from any transport.

mod completion;
mod lifecycle;
mod lists;
mod prompts;
mod resources;
mod subscriptions;
mod tasks;
mod tools;

use std::{sync::Arc, time::Duration};

pub(crate) use lifecycle::{initialize, sessionless};
use mcpassay_protocol::{Revision, meta};
use serde_json::{Value, json};

use crate::{
    Error, Output, Result,
    catalog::{Kind, Offers, check_output},
    exchange::Exchange,
    message::{Request, quote},
    store, wire,
};

/// Answers any request but a legacy `initialize`, which begins the session that an [`Exchange`] needs.
///
/// The rarer methods are boxed, so that the future of every request is not as large as the largest.
pub(crate) async fn dispatch(exchange: Exchange, request: Request) -> Result<Value> {
    let exchange = Arc::new(exchange);
    if !exchange.revision.is_modern() {
        return legacy(&exchange, request).await;
    }
    let mut result = modern(&exchange, request).await?;
    if result.get("resultType").is_none() {
        result["resultType"] = "complete".into();
    }
    result["_meta"][meta::SERVER_INFO] = exchange.gateway().config().server_info.clone();
    Ok(result)
}

async fn modern(exchange: &Arc<Exchange>, request: Request) -> Result<Value> {
    let (offers, params) = (exchange.gateway().catalog().offers(), &request.params);
    match request.method.as_str() {
        "server/discover" => Ok(lifecycle::discover(exchange)),
        "subscriptions/listen" => Box::pin(subscriptions::listen(exchange, request)).await,
        "tasks/get" if offers.tasks => Box::pin(tasks::get(exchange, params)).await,
        "tasks/update" if offers.tasks => Box::pin(tasks::update(exchange, request.params)).await,
        "tasks/cancel" if offers.tasks => Box::pin(tasks::cancel(exchange, params)).await,
        "initialize" => {
            let versions = exchange.gateway().config().version_names().join(", ");
            Err(Error::method_not_found(format!("This revision has no `initialize`; this server has {versions}")))
        }
        _ => either_era(exchange, offers, request).await,
    }
}

async fn legacy(exchange: &Arc<Exchange>, request: Request) -> Result<Value> {
    let (offers, params) = (exchange.gateway().catalog().offers(), &request.params);
    let has_tasks = offers.tasks && exchange.revision == Revision::V2025_11_25;
    let session = exchange.session.as_ref().filter(|session| session.terms.id.is_some());
    match (request.method.as_str(), session) {
        ("ping", _) => Ok(json!({})),
        ("initialize", _) => Err(Error::invalid_request("`initialize` comes first, alone and once")),
        ("logging/setLevel", Some(session)) if offers.logging => lifecycle::set_level(exchange, session, params).await,
        ("resources/subscribe", Some(session)) if offers.resources => {
            subscriptions::subscribe(exchange, session, params).await
        }
        ("resources/unsubscribe", Some(session)) if offers.resources => {
            subscriptions::unsubscribe(exchange, session, params).await
        }
        ("tasks/get", _) if has_tasks => Box::pin(tasks::get(exchange, params)).await,
        ("tasks/result", _) if has_tasks => Box::pin(tasks::result(exchange, params)).await,
        ("tasks/cancel", _) if has_tasks => Box::pin(tasks::cancel(exchange, params)).await,
        ("tasks/list", Some(_)) if has_tasks => tasks::list(exchange, params).await,
        _ => either_era(exchange, offers, request).await,
    }
}

async fn either_era(
    exchange: &Arc<Exchange>,
    offers: Offers,
    Request { method, params, .. }: Request,
) -> Result<Value> {
    match method.as_str() {
        "tools/list" if offers.tools => lists::tools(exchange, &params),
        "tools/call" if offers.tools => tools::call(exchange, params).await,
        "resources/list" if offers.resources => Box::pin(lists::resources(exchange, &params)).await,
        "resources/templates/list" if offers.resources => lists::templates(exchange, &params),
        "resources/read" if offers.resources => Box::pin(resources::read(exchange, params)).await,
        "prompts/list" if offers.prompts => lists::prompts(exchange, &params),
        "prompts/get" if offers.prompts => Box::pin(prompts::get(exchange, params)).await,
        "completion/complete" if offers.completions => completion::complete(exchange, &params),
        _ => Err(Error::method_not_found(format!("Method not found: {}", quote(&method)))),
    }
}

/// Checks a handler's output and puts it on the revision's wire.
fn deliver(kind: Kind, output: Output, revision: Revision) -> Result<Value> {
    check_output(kind, &output)?;
    let Output(mut result) = output;
    wire::result(&mut result, revision);
    Ok(result)
}

/// Adds the cache hints of the modern era. What a caller sees may depend on who they are, so nothing is public.
fn cacheable(mut result: Value, ttl: Duration, revision: Revision) -> Value {
    if revision.is_modern() {
        result["ttlMs"] = store::millis(ttl).into();
        result["cacheScope"] = "private".into();
    }
    result
}

fn unknown(what: &str, name: &str) -> Error {
    Error::invalid_params(format!("Unknown {what}: {}", quote(name)))
}
