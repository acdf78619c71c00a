//! Reads of what is listed, of what does not exist, and of what is no URI.

use base64::{Engine, prelude::BASE64_STANDARD};
use mcpassay_protocol::{generate, jsonrpc::code, shape::format::is_uri};
use serde_json::{Value, json};

use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Expect},
    discover::{List, Sample},
    probe::NONEXISTENT,
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, Stop, combine, fail, skip},
};

const MAX_TEMPLATES: usize = 4;

cases! {
    "resources/not-found" => |context| not_found(context, &[code::INVALID_PARAMS]),
    "resources/not-found-legacy" => not_found_legacy,
    "resources/not-found-told" => |context| not_found(context, &[code::RESOURCE_NOT_FOUND, code::INVALID_PARAMS]),
    "resources/uri-validated" => uri_validated,
    "resources/listed-readable" => listed_readable,
    "resources/size" => size,
}

/// Whether a template might stand for `uri`, going by the text before its first variable.
fn may_match_template(context: &Context, uri: &str) -> bool {
    let mut templates = context.offer.catalog.listing(List::Templates).keys();
    templates.any(|template| uri.starts_with(template.split('{').next().unwrap_or_default()))
}

/// A URI that nothing stands for: in a scheme of the server's own if possible, so that it is not refused as foreign.
fn missing_uri(context: &Context) -> Outcome<String> {
    let listed = context.offer.catalog.listing(List::Resources).keys().filter_map(|uri| uri.split_once("://"));
    let is_own = |scheme: &&str| !matches!(scheme.to_ascii_lowercase().as_str(), "file" | "http" | "https");
    let schemes = listed.map(|(scheme, _)| scheme).find(is_own).into_iter().chain([NONEXISTENT]);
    let mut uris = schemes.map(|scheme| format!("{scheme}://{NONEXISTENT}.invalid/resource"));
    let free = uris.find(|uri| is_uri(uri) && !may_match_template(context, uri));
    free.map_or_else(|| skip("a template of the server may match any URI"), Ok)
}

/// An answer with neither era's code is the finding of `not-found-told`.
async fn not_found_legacy(context: &Context) -> Outcome {
    match not_found(context, &[code::RESOURCE_NOT_FOUND]).await {
        Err(Stop::Fail(_, exchange)) if exchange.error_code() != Some(code::INVALID_PARAMS) => {
            skip("a missing resource gets the code of neither era")
        }
        outcome => outcome,
    }
}

async fn not_found(context: &Context, codes: &[i64]) -> Outcome {
    let exchange = context.call("resources/read", json!({"uri": missing_uri(context)?})).await?;
    if exchange.result().is_some() && exchange.success().is_none() {
        return skip("the server asks for input before it looks for a resource");
    }
    exchange.expect(Expect::errors(codes)).about(|| "for a resource that does not exist".into())?;
    let templates = context.offer.catalog.listing(List::Templates).keys().take(MAX_TEMPLATES);
    for uri in templates.filter_map(with_unlikely_ids).collect::<Vec<_>>() {
        let exchange = context.call("resources/read", json!({"uri": uri})).await?;
        if says_missing(&exchange) {
            exchange.expect(Expect::errors(codes)).about(|| "for a resource that the server says is missing".into())?;
        }
    }
    Ok(())
}

/// A URI of the template that is unlikely to exist. Only ids are changed: elsewhere a number could be taken for an address.
fn with_unlikely_ids(template: &str) -> Option<String> {
    let variables = generate::template_variables(template);
    let ids = variables.iter().filter(|name| name.to_ascii_lowercase().ends_with("id"));
    let values: Vec<_> = ids.map(|name| (name.as_str(), "987654321")).collect();
    let is_web = template.starts_with("http");
    generate::template_uri_with(template, if is_web { &[] } else { &values })
}

/// Whether a resource that fits a template exists is known only from the server's own words.
fn says_missing(exchange: &Exchange) -> bool {
    let message = exchange.error().and_then(|error| error["message"].as_str()).unwrap_or_default().to_lowercase();
    let uri = exchange.request().and_then(|request| request["params"]["uri"].as_str()).unwrap_or_default();
    let message = message.replace(&uri.to_lowercase(), "").replace(['"', '\'', ':'], "");
    let words = message.split_whitespace().collect::<Vec<_>>().join(" ");
    ["resource not found", "no such resource", "resource does not exist", "unknown resource"]
        .iter()
        .any(|it| words.contains(it))
}

async fn uri_validated(context: &Context) -> Outcome {
    let mut flawed = vec![("with no uri", json!({})), ("with a number as the uri", json!({"uri": 7}))];
    let malformed = format!("{NONEXISTENT} uri");
    if !may_match_template(context, &malformed) {
        flawed.push(("with a uri that is no URI", json!({"uri": malformed})));
    }
    context.refuses_each("resources/read", flawed, Answer::Rejection.into()).await
}

async fn listed_readable(context: &Context) -> Outcome {
    let served_here = context.samples.of(List::Resources).filter(|sample| !sample.name.starts_with("https:"));
    let answered = served_here.filter(|sample| sample.exchange.response().is_some());
    let able = answered.filter(|sample| sample.exchange.error_code() != Some(code::MISSING_CLIENT_CAPABILITY));
    combine(able.map(|Sample { name, exchange, .. }| {
        exchange.expect(Answer::Result).about(|| format!("for the listed {}", brief(&name.as_str().into())))
    }))
}

async fn size(context: &Context) -> Outcome {
    combine(context.samples.of(List::Resources).filter_map(|Sample { name, exchange, .. }| {
        let mut listed = context.offer.catalog.listing(List::Resources).entries();
        let stated = listed.find(|resource| resource["uri"] == *name)?["size"].as_u64()?;
        let [contents] = exchange.success()?["contents"].as_array()?.as_slice() else { return None };
        Some(match byte_count(contents)? as u64 {
            read if read == stated => Ok(()),
            read => fail(
                exchange,
                format!("{} is listed with size {stated}, but has {read} bytes", brief(&name.as_str().into())),
            ),
        })
    }))
}

fn byte_count(contents: &Value) -> Option<usize> {
    let decoded = || Some(BASE64_STANDARD.decode(contents["blob"].as_str()?).ok()?.len());
    contents["text"].as_str().map(str::len).or_else(decoded)
}
