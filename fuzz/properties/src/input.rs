//! Turning a fuzzer's bytes into random choices, JSON documents and edits of them.

use std::convert::Infallible;

use arbitrary::{Arbitrary, Unstructured};
use mcpassay_protocol::json::{self, pointer_step};
use rand::{Rng, SeedableRng, TryRng, rand_core::utils::fill_bytes_via_next_word, rngs::Xoshiro256PlusPlus};
use serde_json::{Value, json};

/// Copies can double a document, so their number is bounded.
const MAX_EDITS: usize = 6;

/// A random source that spends one byte of the input on each draw, so that a small mutation makes a small change.
pub struct Choices<'a> {
    bytes: std::slice::Iter<'a, u8>,
    /// Takes over when the input ends: a sampler may reject a constant for ever.
    rest: Xoshiro256PlusPlus,
}

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: bytes.iter(), rest: Xoshiro256PlusPlus::seed_from_u64(0) }
    }
}

impl TryRng for Choices<'_> {
    type Error = Infallible;

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.bytes.next().map_or_else(|| self.rest.next_u64(), |byte| u64::from_le_bytes([*byte; 8])))
    }

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.try_next_u64().map(|word| word as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// The first line, and what follows it.
pub fn first_line(data: &[u8]) -> (&[u8], &[u8]) {
    data.iter().position(|byte| *byte == b'\n').map_or((data, &[]), |end| (&data[..end], &data[end + 1..]))
}

/// The JSON on the first line, under the edits that the remaining bytes stand for.
pub fn document(data: &[u8]) -> Option<Value> {
    let (text, rest) = first_line(data);
    let mut document = json::parse(text).ok()?;
    let mut rest = Unstructured::new(rest);
    let edits = std::iter::from_fn(|| (!rest.is_empty()).then(|| Edit::arbitrary(&mut rest).ok())?);
    edits.take(MAX_EDITS).for_each(|edit| edit.apply(&mut document));
    Some(document)
}

/// One of `options`, unless there are none.
pub fn pick<T>(options: &[T], choice: u8) -> Option<&T> {
    options.get(usize::from(choice).checked_rem(options.len())?)
}

/// One change to a JSON value that leaves it JSON.
#[derive(Arbitrary, Debug)]
pub struct Edit {
    place: u8,
    change: Change,
}

#[derive(Arbitrary, Debug)]
enum Change {
    Remove,
    Odd(u8),
    Integer(i16),
    Text(String),
    Append(char),
    Wrap,
    Repeat,
    /// Overwrites it with the value at another place.
    Copy(u8),
    /// Gives it the member or item at another place.
    Graft(u8),
}

impl Edit {
    pub fn apply(&self, root: &mut Value) {
        let mut places = Vec::new();
        collect_places(root, String::new(), &mut places);
        let place = |choice| pick(&places, choice).expect("the root is a place").as_str();
        let value_at = |choice| root.pointer(place(choice)).expect("a place exists").clone();
        let mut value = value_at(self.place);
        match (&self.change, &mut value) {
            (Change::Remove, _) => return remove(root, place(self.place)),
            (Change::Odd(choice), _) => value = odd_value(*choice),
            (Change::Integer(integer), _) => value = json!(integer),
            (Change::Text(text), _) => value = json!(text),
            (Change::Append(character), Value::String(text)) => text.push(*character),
            (Change::Repeat, Value::Array(items)) => items.extend_from_within(..items.len().min(1)),
            (Change::Graft(from), Value::Array(items)) => items.push(value_at(*from)),
            (Change::Graft(from), Value::Object(members)) => {
                members.insert(split_pointer(place(*from)).1, value_at(*from));
            }
            (Change::Copy(from) | Change::Graft(from), _) => value = value_at(*from),
            (Change::Wrap | Change::Repeat | Change::Append(_), _) => value = json!([value]),
        }
        *root.pointer_mut(place(self.place)).expect("a place exists") = value;
    }
}

fn odd_value(choice: u8) -> Value {
    let values = json!([null, true, false, 0, -1, 1.5, 1.0, 1e308, -1e308, i64::MIN, u64::MAX, "", " ", "é\n", [], {}]);
    values.as_array().and_then(|values| pick(values, choice)).cloned().unwrap_or_default()
}

fn collect_places(value: &Value, pointer: String, places: &mut Vec<String>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        collect_places(member, format!("{pointer}/{}", pointer_step(key)), places);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        collect_places(item, format!("{pointer}/{index}"), places);
    }
    places.push(pointer);
}

/// The pointer of the parent, and the last key or index.
pub fn split_pointer(pointer: &str) -> (&str, String) {
    let (parent, step) = pointer.rsplit_once('/').unwrap_or_default();
    (parent, step.replace("~1", "/").replace("~0", "~"))
}

fn remove(root: &mut Value, pointer: &str) {
    let (parent, key) = split_pointer(pointer);
    match (root.pointer_mut(parent), key.parse()) {
        (Some(Value::Object(members)), _) => drop(members.shift_remove(&key)),
        (Some(Value::Array(items)), Ok(index)) => drop(items.remove(index)),
        _ => {}
    }
}
