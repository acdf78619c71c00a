//! Reading and editing what OAuth sends: queries, forms, redirects and metadata.

use http::{Method, header::LOCATION};
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use super::edit_header;
use crate::faults::{Call, Layer};

impl Call {
    /// A parameter in the form of a POST, or else in the query.
    pub fn param(&self, name: &str) -> Option<String> {
        find(self.encoded_params(), name)
    }

    /// An empty value takes the parameter out.
    pub fn set_param(&mut self, name: &str, value: &str) {
        let encoded = with_param(self.encoded_params(), name, value);
        if self.verb() == Method::POST {
            self.body = encoded.into();
        } else {
            self.set_query(&encoded);
        }
    }

    pub fn remove_param(&mut self, name: &str) {
        self.set_param(name, "");
    }

    /// A query that a URI cannot hold is ignored.
    pub fn set_query(&mut self, query: &str) {
        let uri = self.head.uri.to_string();
        if let Ok(uri) = format!("{}?{query}", uri.split('?').next().unwrap_or_default()).parse() {
            self.head.uri = uri;
        }
    }

    fn encoded_params(&self) -> &[u8] {
        if self.verb() == Method::POST { &self.body } else { self.head.uri.query().unwrap_or_default().as_bytes() }
    }
}

impl Layer {
    /// Replaces a parameter of each authorization response by what `edit` makes of it. Empty stands for absent.
    pub fn callback(self, name: &'static str, edit: impl Fn(&Call, &str) -> String + Send + Sync + 'static) -> Self {
        self.head(move |call, head, _| {
            edit_header(head, LOCATION, |location| {
                let mut url = Url::parse(location).ok()?;
                let query = url.query().unwrap_or_default().as_bytes();
                let query = with_param(query, name, &edit(call, &find(query, name).unwrap_or_default()));
                url.set_query(Some(&query));
                Some(url.into())
            });
        })
    }

    /// Edits the metadata of an authorization server.
    pub fn server_metadata(self, edit: impl Fn(&Call, &mut Map<String, Value>) + Send + Sync + 'static) -> Self {
        self.message(move |call, message| {
            if let Some(metadata) = message.as_object_mut().filter(|it| it.contains_key("token_endpoint")) {
                edit(call, metadata);
            }
        })
    }
}

fn find(encoded: &[u8], name: &str) -> Option<String> {
    let mut params = form_urlencoded::parse(encoded);
    params.find(|(found, value)| found == name && !value.is_empty()).map(|(_, value)| value.into_owned())
}

fn with_param(encoded: &[u8], name: &str, value: &str) -> String {
    let others = form_urlencoded::parse(encoded).filter(|(found, _)| found != name);
    let new = (!value.is_empty()).then(|| (name.into(), value.into()));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(others.chain(new)).finish()
}
