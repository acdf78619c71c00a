//! The parameters of an OAuth request or redirect.

use std::collections::{HashMap, hash_map::Entry};

use url::form_urlencoded;

pub const FORM: &str = "application/x-www-form-urlencoded";

/// A query or form read as RFC 6749 section 3.1 says: an empty value is absent, and no name may repeat.
#[derive(Clone, Default)]
pub struct Params(HashMap<String, String>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the parameter {0:?} is repeated")]
pub struct RepeatedParam(pub String);

impl Params {
    pub fn parse(encoded: &[u8]) -> Result<Self, RepeatedParam> {
        let mut params = HashMap::new();
        for (name, value) in form_urlencoded::parse(encoded).into_owned().filter(|(_, value)| !value.is_empty()) {
            match params.entry(name) {
                Entry::Occupied(taken) => return Err(RepeatedParam(taken.remove_entry().0)),
                Entry::Vacant(free) => free.insert(value),
            };
        }
        Ok(Self(params))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Writes a query or form, leaving out empty values.
    pub fn encode(pairs: &[(&str, &str)]) -> String {
        let present = pairs.iter().filter(|(_, value)| !value.is_empty());
        form_urlencoded::Serializer::new(String::new()).extend_pairs(present).finish()
    }

    /// `url` with `pairs` after the query that it already has, leaving out empty values.
    pub fn append_to(url: &url::Url, pairs: &[(&str, &str)]) -> url::Url {
        let mut url = url.clone();
        url.query_pairs_mut().extend_pairs(pairs.iter().filter(|(_, value)| !value.is_empty()));
        url
    }
}
