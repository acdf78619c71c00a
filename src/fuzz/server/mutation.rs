//! Damage to the envelope, the headers or the bytes of a request that works.
//!
//! No mutation makes up a method or a tool's name or edits a value that could name a host, and the probe's gate
//! still sees every one.

use mcpassay_protocol::{headers, json::pointer_step};
use rand::{Rng, RngExt};
use serde_json::{Value, json};

use crate::{
    cases::literal,
    catalogue::steps::Step,
    fuzz::damage::{Garbled, junk, pick},
    probe::NONEXISTENT,
    transcript::brief,
};

const LONG_HEADER: usize = 4000;

pub struct Mutation {
    /// The change in a few words.
    pub what: String,
    /// The change as a step, without its request.
    pub step: Step,
}

impl Mutation {
    /// One random change to `message`, a correct request.
    pub fn of(message: &Value, has_headers: bool, rng: &mut impl Rng) -> Self {
        let mutation = match rng.random_range(0..if has_headers { 10 } else { 7 }) {
            0..4 => of_member(message, rng),
            4..7 => of_bytes(message, rng),
            _ => of_header(rng),
        };
        // Silence is an acceptable answer to nonsense, and must not cost a timeout.
        Self { step: Step { fence: true, ..mutation.step }, ..mutation }
    }
}

fn of_member(message: &Value, rng: &mut impl Rng) -> Mutation {
    let within = |pointer: &'static str| {
        let members = message.pointer(pointer).and_then(Value::as_object).into_iter().flatten();
        members.map(move |(name, _)| format!("{pointer}/{}", pointer_step(name)))
    };
    let optional =
        ["/params/_meta", "/params/_meta/progressToken", "/params/requestState", "/params/inputResponses", "/result"];
    let places: Vec<_> = ["", "/params", "/params/_meta", "/params/ref", "/params/argument"]
        .into_iter()
        .flat_map(within)
        .chain(optional.map(String::from))
        .collect();
    let place = pick(&places, rng);
    if message.pointer(&place).is_some() && rng.random_ratio(1, 5) {
        return Mutation { what: format!("without {place}"), step: Step { remove: vec![place], ..Step::default() } };
    }
    let mut junk = junk().to_vec();
    // An id is never used twice.
    junk.extend(match place.as_str() {
        "/id" => vec![json!("😀 ${id}"), json!("${id}")],
        _ => vec![json!(0), json!(-1), json!(""), json!(NONEXISTENT), json!(1e308)],
    });
    let value = pick(&junk, rng);
    let what = format!("{} at {place}", brief(&value));
    Mutation { what, step: Step { set: [(place, value)].into_iter().collect(), ..Step::default() } }
}

fn of_header(rng: &mut impl Rng) -> Mutation {
    let names = [
        "accept",
        "content-type",
        "content-encoding",
        "origin",
        headers::PROTOCOL_VERSION,
        headers::SESSION_ID,
        headers::METHOD,
        headers::NAME,
        headers::LAST_EVENT_ID,
    ];
    let long = "x".repeat(LONG_HEADER);
    let values =
        ["", "*/*", ";;=,", "é", "%", "null", "=?base64?!?=", "=?base64?/w==?=", "application/json; charset=x", &long];
    let (name, value) = (pick(&names, rng), (!rng.random_ratio(1, 8)).then(|| pick(&values, rng).to_owned()));
    let what = match &value {
        Some(value) => format!("header {name}: {}", brief(&value.as_str().into())),
        None => format!("without header {name}"),
    };
    Mutation { what, step: Step { headers: [(name.to_owned(), value)].into(), ..Step::default() } }
}

fn of_bytes(message: &Value, rng: &mut impl Rng) -> Mutation {
    let mut template = literal(message);
    template["id"] = "${id}".into();
    let text = template.to_string().replacen("\"${id}\"", "${id}", 1);
    let Garbled { what, raw, latin1 } = Garbled::of(&text, rng);
    Mutation { what: what.to_owned(), step: Step { raw: Some(raw), latin1, ..Step::default() } }
}
