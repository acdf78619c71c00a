//! Icons, and what a server says about itself.

use mcpassay_protocol::{
    Revision,
    icons::IconProblemKind as Problem,
    meta::SERVER_INFO,
    shape::{self, FoundKind, Within},
};
use serde_json::Value;

use super::{Rule, Ruling, Seen, broken, each, holds, parts::syntax, require};
use crate::discover::List;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("icons/shape", icon_shape),
    ("icons/early-shape", early_shape),
    ("icons/safe-source", |seen| free_of(seen, &[Problem::PlainHttp, Problem::UnsafeScheme, Problem::ScriptInSvg])),
    ("icons/data-uri", |seen| free_of(seen, &[Problem::MalformedData, Problem::DataNotBase64, Problem::DataNotImage])),
    ("icons/type-matches", |seen| free_of(seen, &[Problem::TypeMismatch, Problem::BadMimeType])),
    ("icons/sizes", |seen| free_of(seen, &[Problem::BadSize])),
    ("icons/server-info-shape", |seen| seen.keeps_shape(&[Within::Implementation], |message| message.is_result())),
    ("icons/website-url", |seen| syntax::URI.holds_in(seen, |_, pointer| pointer.ends_with("/websiteUrl"))),
    ("icons/server-info-on-discover", server_info_on_discover),
    ("icons/server-info-on-results", server_info_on_results),
];

fn icon_shape(seen: &Seen) -> Ruling {
    let shape = seen.keeps_shape(&[Within::Icon], |message| {
        message.has(FoundKind::Icon) || message.inspection.violations.iter().any(|found| found.within == Within::Icon)
    });
    each([shape, free_of(seen, &[Problem::NotUri])], |ruling| ruling)
}

/// Older revisions have no icons, so any value is legal there. Clients read them by the newer shape all the same.
fn early_shape(seen: &Seen) -> Ruling {
    let (request, result) = (seen.exchange.request()?, seen.exchange.result()?);
    let entries = List::of_method(seen.exchange.method()?).map_or(&[][..], |list| list.entries(seen.exchange));
    entries.iter().chain(result.get("serverInfo")).find(|holder| holder.get("icons").is_some())?;
    let violations = shape::result(Revision::V2025_11_25, request, result)?.violations;
    each(violations.iter().filter(|violation| violation.within == Within::Icon), |violation| {
        broken(&violation.pointer, format!("{}: {violation}", seen.exchange.subject()))
    })
    .or(holds())
}

fn free_of(seen: &Seen, kinds: &[Problem]) -> Ruling {
    let mut problems = seen.icon_problems().iter();
    seen.each_found(FoundKind::Icon, |message, icon| {
        match problems.next()?.iter().find(|problem| kinds.contains(&problem.kind)) {
            Some(problem) => {
                broken(&icon.pointer, format!("{}: in {}, {}", message.method, icon.pointer, problem.message))
            }
            None => holds(),
        }
    })
}

fn has_server_info(result: &Value) -> bool {
    result["_meta"].get(SERVER_INFO).is_some()
}

fn server_info_on_discover(seen: &Seen) -> Ruling {
    require(has_server_info(seen.result("server/discover")?), || {
        format!("the result of server/discover has no {SERVER_INFO} in _meta")
    })
}

/// A server may be configured not to name itself, so only one that has done so is held to it.
fn server_info_on_results(seen: &Seen) -> Ruling {
    let result = seen.exchange.request().and(seen.exchange.result()).filter(|result| result.is_object())?;
    if has_server_info(result) {
        seen.conversation.note(SERVER_INFO, Value::Null);
        return holds();
    }
    seen.conversation.recall(SERVER_INFO).filter(|_| seen.request("server/discover").is_none())?;
    broken("/result/_meta", format!("the result of {} has no {SERVER_INFO} in _meta", seen.exchange.subject()))
}
