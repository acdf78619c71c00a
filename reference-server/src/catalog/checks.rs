//! Holding the host's definitions and results to the specification, so that nothing malformed is sent.

use mcpassay_protocol::{
    Revision, icons, meta,
    shape::{self, FoundKind, Within, format},
};
use serde_json::{Value, json};

use super::{Kind, RegistrationError};
use crate::{Error, Output, Result};

pub(crate) fn check_definition(kind: Kind, definition: &Value) -> Result<(), String> {
    let (method, member) = kind.listing();
    check_result(method, &json!({member: [definition]}), &format!("/result/{member}/0"))?;
    if definition["name"] == "" {
        return Err("its name is empty".into());
    }
    if definition["size"].as_f64().is_some_and(|size| size < 0.0) {
        return Err("its size is negative".into());
    }
    Ok(())
}

pub(crate) fn check_server_info(info: &Value) -> Result<(), RegistrationError> {
    let refusal = |reason| RegistrationError { key: "serverInfo".into(), reason };
    if info["name"] == "" || info["version"] == "" {
        return Err(refusal("its name or version is empty".into()));
    }
    let result = json!({"tools": [], "_meta": {meta::SERVER_INFO: info}});
    check_result("tools/list", &result, "/result/_meta/io.modelcontextprotocol~1serverInfo").map_err(refusal)
}

/// A malformed result is the handler's bug, so it counts as a crash.
pub(crate) fn check_output(kind: Kind, output: &Output) -> Result<()> {
    check_result(kind.method(), &output.0, "/result").map_err(|fault| Error::Crashed(format!("bad result: {fault}")))
}

/// The first fault of a result that the gateway has yet to finish. `prefix` is left out of its pointer.
fn check_result(method: &str, result: &Value, prefix: &str) -> Result<(), String> {
    let inspection = shape::result(Revision::LATEST, &json!({"method": method}), result).unwrap_or_default();
    let malformed = inspection
        .violations
        .iter()
        .filter(|violation| !matches!(violation.within, Within::ResultType | Within::CacheHints))
        .map(ToString::to_string);
    let misspelt = inspection
        .found
        .iter()
        .filter_map(|it| syntax_fault(it.kind, it.value).map(|fault| format!("{} {fault}", it.pointer)));
    malformed.chain(misspelt).next().map_or(Ok(()), |fault| Err(fault.trim_start_matches(prefix).to_owned()))
}

fn syntax_fault(kind: FoundKind, value: &Value) -> Option<String> {
    let (is_valid, what): (fn(&str) -> bool, _) = match kind {
        FoundKind::Icon => return icons::check(value).pop().map(|problem| format!("is unusable: {}", problem.message)),
        FoundKind::Meta => {
            let bad_key = value.as_object()?.keys().find(|key| !meta::is_valid_key(key));
            return bad_key.map(|key| format!("has the bad key {key:?}"));
        }
        FoundKind::Uri => (format::is_uri, "a URI"),
        FoundKind::UriTemplate => (format::is_uri_template, "a URI template"),
        FoundKind::Base64 => (format::is_base64, "base64"),
        FoundKind::MimeType => (format::is_media_type, "a media type"),
        FoundKind::Timestamp => (format::is_timestamp, "an ISO 8601 time"),
        _ => return None,
    };
    (!is_valid(value.as_str()?)).then(|| format!("is not {what}"))
}
