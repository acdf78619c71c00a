//! Where in a response a step finds a value for later steps.

use mcpassay_protocol::json;
use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::Value;

/// Written as a JSON pointer, or as a map if the value is inside a text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Capture {
    pub at: String,
    /// The text at `at` is JSON, and the value is at this pointer in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub json: Option<String>,
    /// The value is the first group of this regular expression's first match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<Pattern>,
    #[serde(default, rename = "as", skip_serializing_if = "Option::is_none")]
    pub conversion: Option<Conversion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Conversion {
    String,
    Number,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(Regex);

impl Capture {
    pub fn at(pointer: impl Into<String>) -> Self {
        Self { at: pointer.into(), ..Self::default() }
    }

    pub fn read(&self, response: &Value) -> Option<Value> {
        let mut value = response.pointer(&self.at)?.clone();
        if let Some(pointer) = &self.json {
            value = json::parse(value.as_str()?.as_bytes()).ok()?.pointer_mut(pointer)?.take();
        }
        if let Some(Pattern(pattern)) = &self.pattern {
            value = pattern.captures(value.as_str()?)?.get(1)?.as_str().into();
        }
        match self.conversion {
            Some(conversion) => conversion.apply(&value),
            None => Some(value),
        }
    }
}

impl Conversion {
    pub fn apply(self, value: &Value) -> Option<Value> {
        match (self, value) {
            (Self::String, Value::Number(number)) => Some(number.to_string().into()),
            (Self::Number, Value::String(text)) => text.parse().ok().map(Value::Number),
            (Self::String, Value::String(_)) | (Self::Number, Value::Number(_)) => Some(value.clone()),
            _ => None,
        }
    }
}

impl Serialize for Capture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self == Self::at(&self.at) {
            true => serializer.serialize_str(&self.at),
            false => Self::serialize(self, serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Capture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(pointer) => Ok(Self::at(pointer)),
            map => Self::deserialize(map).map_err(D::Error::custom),
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Regex::new(&text) {
            Ok(pattern) if pattern.captures_len() > 1 => Ok(Self(pattern)),
            Ok(_) => Err(format!("the pattern `{text}` has no group to capture")),
            Err(error) => Err(error.to_string()),
        }
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}
