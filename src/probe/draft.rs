//! A message before it is sent. It starts out correct; a case then breaks one thing.

use std::time::Duration;

use bytes::Bytes;
use http::Method;
use serde_json::{Map, Value};
use url::Url;

use crate::target::Delivery;

/// The right headers are worked out from the final message when it is sent, then the overrides apply.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// Null for a request without a body.
    pub message: Value,
    pub(super) raw: Option<Bytes>,
    pub(super) verb: Option<Method>,
    pub(super) url: Option<Url>,
    pub(super) headers: Vec<(String, Option<Bytes>)>,
    pub(super) delivery: Delivery,
    pub(super) writing: Writing,
    pub(super) anonymous: bool,
    pub(super) fenced: bool,
    pub(super) timeout: Option<Duration>,
    pub(super) linger: Option<Duration>,
}

/// How a line reaches a stdio server.
#[derive(Clone, Debug, Default)]
pub enum Writing {
    #[default]
    Whole,
    /// In several writes, cut at these rising offsets.
    CutAt(Vec<usize>),
    /// In one write with the next line.
    WithNext,
}

impl Draft {
    /// Exactly this JSON.
    pub fn of(message: Value) -> Self {
        Self { message, ..Self::default() }
    }

    /// An HTTP request without a body, such as GET or DELETE.
    pub fn bodiless(verb: Method) -> Self {
        Self::default().verb(verb)
    }

    /// Puts `value` at a JSON pointer, making the objects on the way.
    pub fn set(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        set_at(&mut self.message, pointer, value.into());
        self
    }

    pub fn remove(mut self, pointer: &str) -> Self {
        remove_at(&mut self.message, pointer);
        self
    }

    /// Puts `value` into `params._meta`.
    pub fn meta(self, key: &str, value: impl Into<Value>) -> Self {
        self.set(&format!("/params/_meta/{}", mcpassay_protocol::json::pointer_step(key)), value)
    }

    /// Puts into `params._meta` those members that it lacks.
    pub(super) fn default_meta<const N: usize>(mut self, members: [(&str, Value); N]) -> Self {
        let meta = object(place(&mut self.message, "/params/_meta"));
        for (key, value) in members {
            meta.entry(key).or_insert(value);
        }
        self
    }

    pub fn without_meta(self, key: &str) -> Self {
        self.remove(&format!("/params/_meta/{}", mcpassay_protocol::json::pointer_step(key)))
    }

    /// Sends these bytes in place of the message, under the message's headers.
    pub fn raw(self, bytes: impl Into<Bytes>) -> Self {
        Self { raw: Some(bytes.into()), ..self }
    }

    pub fn verb(self, verb: Method) -> Self {
        Self { verb: Some(verb), ..self }
    }

    /// Sends to another URL of the target's origin.
    pub fn url(self, url: Url) -> Self {
        Self { url: Some(url), ..self }
    }

    /// Sends this value in place of the right one. Given twice, the header is sent twice.
    pub fn header(mut self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.headers.push((name.to_owned(), Some(Bytes::copy_from_slice(value.as_ref()))));
        self
    }

    pub fn without_header(mut self, name: &str) -> Self {
        self.headers.push((name.to_owned(), None));
        self
    }

    pub fn delivery(self, delivery: Delivery) -> Self {
        Self { delivery, ..self }
    }

    pub fn writing(self, writing: Writing) -> Self {
        Self { writing, ..self }
    }

    /// Leaves the user's credentials out.
    pub fn anonymous(self) -> Self {
        Self { anonymous: true, ..self }
    }

    /// On a shared channel, concludes silence once later requests are answered, instead of at the timeout.
    /// Notifications, batches and malformed envelopes always are. Not for requests that a handler may work on.
    pub fn fenced(self) -> Self {
        Self { fenced: true, ..self }
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// How long an SSE stream is read after its response. If it is still open then, the exchange ends as `Open`.
    pub fn linger(self, linger: Duration) -> Self {
        Self { linger: Some(linger), ..self }
    }
}

fn unescape(step: &str) -> String {
    if step.contains('~') { step.replace("~1", "/").replace("~0", "~") } else { step.to_owned() }
}

/// Puts `value` at `pointer`. Whatever on the way is not an object or a long enough array becomes an object.
pub fn set_at(root: &mut Value, pointer: &str, value: Value) {
    *place(root, pointer) = value;
}

fn place<'a>(root: &'a mut Value, pointer: &str) -> &'a mut Value {
    pointer.split('/').skip(1).fold(root, |parent, step| {
        let length = parent.as_array().map_or(0, Vec::len);
        match step.parse::<usize>().ok().filter(|index| *index < length) {
            Some(index) => &mut parent[index],
            None => object(parent).entry(unescape(step)).or_insert(Value::Null),
        }
    })
}

/// The members of `value`, which becomes an object if it is none.
fn object(value: &mut Value) -> &mut Map<String, Value> {
    if !value.is_object() {
        *value = Value::Object(Map::new());
    }
    value.as_object_mut().expect("it was just made an object")
}

/// Takes out what `pointer` names, if it is there.
pub fn remove_at(root: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, step) = pointer.rsplit_once('/')?;
    match root.pointer_mut(parent)? {
        Value::Object(members) => members.shift_remove(&unescape(step)),
        Value::Array(items) => step.parse().ok().filter(|index| *index < items.len()).map(|index| items.remove(index)),
        _ => None,
    }
}
