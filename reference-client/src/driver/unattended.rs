//! A host with no user and no model.

use futures_util::{FutureExt, future::BoxFuture};
use mcpassay_protocol::{
    generate::{self, Consent},
    jsonrpc::RpcError,
};
use serde_json::{Value, json};

use crate::Host;

/// Accepts every form with made-up values, samples a fixed word, and has one root that does not exist.
pub struct Unattended {
    on_warning: Box<dyn Fn(&str) + Send + Sync>,
}

impl Unattended {
    pub fn new(on_warning: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_warning: Box::new(on_warning) }
    }
}

impl Host for Unattended {
    fn capabilities(&self) -> Value {
        // It cannot visit a page, so it does not offer elicitation by URL.
        json!({"elicitation": {"form": {}}, "sampling": {"tools": {}}, "roots": {}})
    }

    fn answer<'a>(&'a self, method: &'a str, params: &'a Value) -> BoxFuture<'a, Result<Value, RpcError>> {
        async move { generate::answer(method, params, Consent::Accept).ok_or_else(crate::host::not_offered) }.boxed()
    }

    fn warn(&self, warning: &str) {
        (self.on_warning)(warning);
    }
}
