//! The changes that can be made to an answer, and what each lets a client do.

use mcpassay_protocol::{json::pointer_step, jsonrpc, meta};
use rand::{RngExt, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    fuzz::damage::{junk, pick},
    probe::{remove_at, set_at},
    transcript::brief,
};

/// Characters that careless code takes for the end of a line or of a string, and one outside the basic plane.
const RARE_CHARACTERS: &str = "é\u{85}\u{2028}\u{2029}\0\r\n😀";
/// Beyond the buffers of most line readers.
const LONG_TEXT: usize = 200_000;
const MANY_ITEMS: usize = 40;

#[derive(Debug)]
pub struct Change {
    /// For `--case`.
    pub name: &'static str,
    pub licence: Licence,
    pub edit: Edit,
}

/// What a sound client may do about a change. Each allows all that the one before does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Licence {
    /// The change is legal, and alters nothing that matters.
    CarryOn,
    /// It can tell that its answer has come, and may report an error.
    Fail,
    /// It may not know its answer, or get none, and so keep waiting.
    Wait,
}

/// A function gives what it did, in a few words, or none if it does not apply.
#[derive(Debug)]
pub enum Edit {
    Message(fn(&mut Value, &mut StdRng) -> Option<String>),
    /// Text to send before the answer to this request.
    Before(fn(&Value, &mut StdRng) -> Option<(String, String)>),
    Text(&'static str, fn(&str) -> String),
    /// The damage that the server fuzzer does to requests.
    Garble,
    /// Patterns and their replacements, for the answer as an event stream.
    Stream(&'static str, &'static [(&'static str, &'static str)]),
    Status,
    MediaType,
    /// The connection is lost half way.
    Cut,
    Pieces,
}

const fn change(name: &'static str, licence: Licence, edit: Edit) -> Change {
    Change { name, licence, edit }
}

const fn framing(name: &'static str, what: &'static str, edits: &'static [(&'static str, &'static str)]) -> Change {
    change(name, Licence::CarryOn, Edit::Stream(what, edits))
}

/// In the order in which they are applied, which keeps any number of legal ones legal.
pub const CHANGES: &[Change] = &[
    change("unknown-members", Licence::CarryOn, Edit::Message(unknown_members)),
    change("rare-characters", Licence::CarryOn, Edit::Message(rare_characters)),
    change("reordered", Licence::CarryOn, Edit::Message(reordered)),
    change("junk", Licence::Fail, Edit::Message(junk_in_result)),
    change("missing", Licence::Fail, Edit::Message(missing_from_result)),
    change("inflated", Licence::Fail, Edit::Message(inflated)),
    change("error", Licence::Fail, Edit::Message(error_instead)),
    change("envelope", Licence::Wait, Edit::Message(broken_envelope)),
    change("progress", Licence::CarryOn, Edit::Before(progress)),
    change("ping", Licence::CarryOn, Edit::Before(ping)),
    change("stray-call", Licence::Fail, Edit::Before(stray_call)),
    change("stray-text", Licence::Fail, Edit::Before(stray_text)),
    change("escapes", Licence::CarryOn, Edit::Text("needless JSON escapes", escaped)),
    change("spaces", Licence::CarryOn, Edit::Text("white space round the JSON", |text| format!(" \t{text}\t "))),
    change("garbled", Licence::Wait, Edit::Garble),
    framing("streamed", "an event stream", &[]),
    framing("nameless", "events without a name", &[("(?m)^event: message\n", "")]),
    framing("data-lines", "data on several lines", &[(r"(?m)^data: \{", "data: {\ndata\ndata: ")]),
    framing("comments", "comments and unknown fields in events", &[("(?m)^data:", ": note\nunknown: field\ndata:")]),
    framing("keep-alive", "a stream that opens with a comment", &[(r"\A", ":\n\n")]),
    framing("no-space", "event fields without a space after the colon", &[("(?m)^(data|event): ", "$1:")]),
    framing("crlf", "event lines that end in CRLF", &[("\n", "\r\n")]),
    // A parser may hold a last CR back to see whether LF follows, so a comment comes after it.
    framing("cr", "event lines that end in a lone CR", &[("\r?\n", "\r"), (r"\z", ": end\n\n")]),
    framing("bom", "a stream that opens with a byte order mark", &[(r"\A", "\u{feff}")]),
    change("status", Licence::Wait, Edit::Status),
    change("media-type", Licence::Wait, Edit::MediaType),
    change("cut", Licence::Wait, Edit::Cut),
    change("pieces", Licence::CarryOn, Edit::Pieces),
];

impl Change {
    /// Other transports carry only the messages.
    pub fn needs_http(&self) -> bool {
        matches!(self.edit, Edit::Stream(..) | Edit::Status | Edit::MediaType | Edit::Cut)
    }
}

fn unknown_members(message: &mut Value, _: &mut StdRng) -> Option<String> {
    set_at(message, "/result/mcpassay", json!({"id": [null, 1.5], "error": {}}));
    set_at(message, "/result/_meta/invalid.mcpassay~1extra", json!([{}]));
    Some("unknown members".into())
}

fn rare_characters(message: &mut Value, _: &mut StdRng) -> Option<String> {
    for place in ["/result/content/0/text", "/result/tools/0/description"] {
        if let Some(Value::String(text)) = message.pointer_mut(place) {
            text.push_str(RARE_CHARACTERS);
        }
    }
    set_at(message, "/result/_meta/invalid.mcpassay~1text", RARE_CHARACTERS.into());
    Some("rare characters in text".into())
}

fn reordered(message: &mut Value, _: &mut StdRng) -> Option<String> {
    *message = message.as_object()?.clone().into_iter().rev().collect();
    Some("members in reverse order".into())
}

/// The pointer of everything inside the result. SDKs read `_meta` with the envelope, so it is left to that.
fn places(message: &Value) -> Vec<String> {
    let (mut found, mut next) = (vec!["/result".to_owned()], 0);
    while let Some(parent) = found.get(next).cloned() {
        let steps = match message.pointer(&parent) {
            Some(Value::Object(members)) => members.keys().map(|name| pointer_step(name).to_string()).collect(),
            Some(Value::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
            _ => Vec::new(),
        };
        found.extend(steps.iter().map(|step| format!("{parent}/{step}")).filter(|place| place != "/result/_meta"));
        next += 1;
    }
    found.split_off(1)
}

fn any_junk(rng: &mut StdRng) -> Value {
    let scalars = [json!(-1), json!(u64::MAX), json!(1e308), json!(""), json!("input_required"), json!({"$ref": "#"})];
    pick(&[junk().as_slice(), &scalars].concat(), rng)
}

fn put_junk(message: &mut Value, place: &str, rng: &mut StdRng) -> Option<String> {
    let value = any_junk(rng);
    let what = format!("{} at {place}", brief(&value));
    set_at(message, place, value);
    Some(what)
}

fn take_out(message: &mut Value, place: &str) -> Option<String> {
    remove_at(message, place).map(|_| format!("no {place}"))
}

/// Half of the choices fall on the first few places, which are the outer ones that every client reads.
fn any_place(places: &[String], rng: &mut StdRng) -> Option<String> {
    let reach = if rng.random() { places.len().min(6) } else { places.len() };
    (reach > 0).then(|| pick(&places[..reach], rng))
}

fn junk_in_result(message: &mut Value, rng: &mut StdRng) -> Option<String> {
    let optional = ["nextCursor", "isError", "structuredContent", "resultType", "requestState", "inputRequests"];
    let places = [places(message), optional.map(|name| format!("/result/{name}")).into()].concat();
    put_junk(message, &any_place(&places, rng)?, rng)
}

fn missing_from_result(message: &mut Value, rng: &mut StdRng) -> Option<String> {
    let place = any_place(&places(message), rng)?;
    take_out(message, &place)
}

/// It may be legal, but a client is free to have limits.
fn inflated(message: &mut Value, rng: &mut StdRng) -> Option<String> {
    let mut places = places(message);
    places.retain(|place| message.pointer(place).is_some_and(|value| value.is_string() || value.get(0).is_some()));
    let place = any_place(&places, rng)?;
    let value = message.pointer_mut(&place)?;
    let (inflated, what) = match value.get(0) {
        Some(first) => (vec![first.clone(); MANY_ITEMS].into(), format!("{MANY_ITEMS} equal items")),
        None => ("x".repeat(LONG_TEXT).into(), format!("{LONG_TEXT} characters")),
    };
    *value = inflated;
    Some(format!("{what} at {place}"))
}

fn error_instead(message: &mut Value, rng: &mut StdRng) -> Option<String> {
    let code = pick(&[0, 1, -32000, -32002, -32020, -32021, -32022, -32042, -32601, -32603, -32700], rng);
    let data = any_junk(rng);
    let what = format!("error {code} with the data {}", brief(&data));
    *message = json!({"jsonrpc": "2.0", "id": message["id"], "error": {"code": code, "message": "", "data": data}});
    Some(what)
}

fn broken_envelope(message: &mut Value, rng: &mut StdRng) -> Option<String> {
    let place = pick(&["/id", "/jsonrpc", "/result", "/result/_meta", "/error", "/method"], rng);
    rng.random_ratio(1, 4).then(|| take_out(message, place)).flatten().or_else(|| put_junk(message, place, rng))
}

fn progress(request: &Value, _: &mut StdRng) -> Option<(String, String)> {
    let params = json!({"progressToken": meta::of_request(request, meta::PROGRESS_TOKEN)?, "progress": 0.5});
    Some(("progress first".into(), jsonrpc::notification("notifications/progress", params).to_string()))
}

/// Only a legacy server sends requests. Each may use the id of the client's own, as the two sides count apart.
fn ping(request: &Value, _: &mut StdRng) -> Option<(String, String)> {
    let is_allowed = meta::of_request(request, meta::PROTOCOL_VERSION).is_none() && request["method"] != "initialize";
    let ping = json!({"jsonrpc": "2.0", "id": request["id"], "method": "ping"});
    is_allowed.then(|| ("a ping with the request's own id first".into(), ping.to_string()))
}

fn stray_call(_: &Value, rng: &mut StdRng) -> Option<(String, String)> {
    let calls = [
        ("notifications/progress", "progressToken"),
        ("notifications/cancelled", "requestId"),
        ("notifications/message", "level"),
        ("notifications/resources/updated", "uri"),
        ("notifications/mcpassay", "_meta"),
        ("elicitation/create", "requestedSchema"),
        ("sampling/createMessage", "messages"),
        ("roots/list", "_meta"),
        ("constructor", "__proto__"),
    ];
    let (method, member) = pick(&calls, rng);
    let params = if rng.random_ratio(1, 4) { any_junk(rng) } else { json!({member: any_junk(rng)}) };
    let mut call = json!({"jsonrpc": "2.0", "method": method, "params": params});
    if !method.starts_with("notifications/") {
        call["id"] = "mcpassay-stray".into();
    }
    Some((format!("{method} with the params {} first", brief(&params)), call.to_string()))
}

fn stray_text(_: &Value, rng: &mut StdRng) -> Option<(String, String)> {
    let unasked = r#"{"jsonrpc":"2.0","id":"never-asked","result":{}}"#;
    let text = pick(&["Server started", "{", "null", "[]", "{}", "7", unasked], rng);
    Some((format!("the text `{text}` first"), text.into()))
}

/// None of these characters can stand outside a string or inside another escape.
fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        'i' | 'o' | '/' | '\u{80}'.. => {
            character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect()
        }
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}
