//! What handlers return: content blocks, resource contents, prompt messages, and the [`Output`] that holds them.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value, json};

/// The result of a call, a read or a prompt, as the newest revision writes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Output(pub(crate) Value);

impl Output {
    /// A tool's result: one block of text.
    pub fn text(words: impl Into<String>) -> Self {
        Self::content([text(words)])
    }

    /// A tool's result: any content blocks.
    pub fn content(blocks: impl IntoIterator<Item = Value>) -> Self {
        Self::list("content", blocks)
    }

    /// A tool's result: structured content, and the same as text for clients that do not read it.
    pub fn structured(value: Value) -> Self {
        Self::text(format!("{value:#}")).with("structuredContent", value)
    }

    /// The result of a read: see [`text_contents`] and [`blob_contents`].
    pub fn contents(contents: impl IntoIterator<Item = Value>) -> Self {
        Self::list("contents", contents)
    }

    /// The result of a prompt: see [`user`] and [`assistant`].
    pub fn messages(messages: impl IntoIterator<Item = Value>) -> Self {
        Self::list("messages", messages)
    }

    /// Sets any other member, such as `isError`, `description` or `_meta`.
    #[must_use]
    pub fn with(mut self, member: &str, value: impl Into<Value>) -> Self {
        self.0[member] = value.into();
        self
    }

    fn list(member: &str, items: impl IntoIterator<Item = Value>) -> Self {
        Self(Map::new().into()).with(member, Value::from_iter(items))
    }
}

pub fn text(words: impl Into<String>) -> Value {
    let mut block = json!({"type": "text"});
    block["text"] = words.into().into();
    block
}

pub fn image(bytes: &[u8], mime_type: &str) -> Value {
    json!({"type": "image", "data": BASE64_STANDARD.encode(bytes), "mimeType": mime_type})
}

pub fn audio(bytes: &[u8], mime_type: &str) -> Value {
    json!({"type": "audio", "data": BASE64_STANDARD.encode(bytes), "mimeType": mime_type})
}

pub fn resource_link(uri: &str, name: &str) -> Value {
    json!({"type": "resource_link", "uri": uri, "name": name})
}

/// A block that embeds [`text_contents`] or [`blob_contents`].
pub fn embedded(contents: Value) -> Value {
    json!({"type": "resource", "resource": contents})
}

pub fn text_contents(uri: &str, mime_type: &str, text: &str) -> Value {
    json!({"uri": uri, "mimeType": mime_type, "text": text})
}

pub fn blob_contents(uri: &str, mime_type: &str, bytes: &[u8]) -> Value {
    json!({"uri": uri, "mimeType": mime_type, "blob": BASE64_STANDARD.encode(bytes)})
}

pub fn user(block: Value) -> Value {
    json!({"role": "user", "content": block})
}

pub fn assistant(block: Value) -> Value {
    json!({"role": "assistant", "content": block})
}
