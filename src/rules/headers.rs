//! Mirrored headers, and the annotations that ask for them.

use mcpassay_protocol::{
    headers::{self, AnnotationError},
    json::pointer_step,
    jsonrpc::code,
    shape,
};
use serde_json::Value;

use super::{Rule, Ruling, Seen, broken, each, holds, require};
use crate::{discover::List, transcript::brief};

/// Parameter names that can hardly mean anything else, without their separators.
const SECRET_NAMES: [&str; 10] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "accesstoken",
    "authtoken",
    "apitoken",
    "privatekey",
    "clientsecret",
];

pub(super) const RULES: &[(&str, Rule)] = &[
    ("headers/correct-accepted", correct_accepted),
    ("headers/annotation-valid", annotation_valid),
    ("headers/annotation-not-secret", annotation_not_secret),
];

fn correct_accepted(seen: &Seen) -> Ruling {
    let (request, sent) = (seen.exchange.request()?, &seen.exchange.request_head.as_ref()?.headers);
    if seen.exchange.error_code() != Some(code::HEADER_MISMATCH) {
        return seen.exchange.response().and(holds());
    }
    // Which headers belong to a method that this revision lacks is not specified.
    let is_defined = |method: &&str| shape::method(method).is_some_and(|known| known.revisions.contains(seen.revision));
    let method = seen.exchange.method().filter(is_defined)?;
    let bindings = match method {
        "tools/call" => headers::bindings(seen.called_tool()?.input_schema()).ok()?,
        _ => Vec::new(),
    };
    // What to mirror for a name or an argument of the wrong type is not specified.
    let (params, right) = (&request["params"], headers::mirror(request, &bindings));
    let is_mistyped = |binding: &headers::Binding| {
        binding.argument(&params["arguments"]).is_some_and(|argument| !argument.is_null())
            && binding.value(&params["arguments"]).is_none()
    };
    let is_unnamed =
        headers::name_parameter(method).is_some_and(|parameter| params[parameter].as_str().is_none_or(str::is_empty));
    let is_exact = right.iter().any(|(name, _)| name == headers::PROTOCOL_VERSION)
        && right.iter().all(|(name, value)| sent.get_all(name).iter().eq([value]))
        && sent.keys().filter(|name| name.as_str().starts_with("mcp-")).count() == right.len();
    if !is_exact || is_unnamed || bindings.iter().any(is_mistyped) || !headers::encode(method).eq(method) {
        return None;
    }
    require(false, || format!("{} had the right headers, and got error -32020", seen.exchange.subject()))
}

fn annotation_valid(seen: &Seen) -> Ruling {
    seen.each_entry(List::Tools, |tool, pointer| match headers::bindings(&tool["inputSchema"]) {
        Ok(bindings) => (!bindings.is_empty()).then(holds)?,
        Err(error) if has_unstated_type(&tool["inputSchema"], &error) => None,
        Err(error) => broken(pointer(), format!("tool {}: {error}", brief(&tool["name"]))),
    })
}

/// A property that gets its type from a reference may well be a string, and the specification does not rule on that.
fn has_unstated_type(schema: &Value, error: &AnnotationError) -> bool {
    let property = schema.pointer(&error.pointer).unwrap_or(&Value::Null);
    error.reason.contains("string, integer or boolean")
        && property.get("type").is_none()
        && ["$ref", "allOf", "anyOf", "oneOf"].iter().any(|keyword| property.get(keyword).is_some())
        && property.to_string().contains("$ref")
}

fn annotation_not_secret(seen: &Seen) -> Ruling {
    seen.each_entry(List::Tools, |tool, pointer| {
        each(headers::bindings(&tool["inputSchema"]).ok()?, |binding| {
            let name = binding.path.last()?;
            let path: String = binding.path.iter().map(|key| format!("/properties/{}", pointer_step(key))).collect();
            let property = tool["inputSchema"].pointer(&path)?;
            let is_named_so = SECRET_NAMES.contains(&name.to_ascii_lowercase().replace(['_', '-'], "").as_str());
            match property["format"] == "password" || (is_named_so && property["type"] == "string") {
                true => broken(
                    pointer(),
                    format!("tool {} mirrors {} into a header", brief(&tool["name"]), brief(&name.as_str().into())),
                ),
                false => holds(),
            }
        })
    })
}
