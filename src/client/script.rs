//! A stage as an HTTP server: the reference gateway, under a layer that plays the stage's tools.
//!
//! The gateway would refuse to list most of these tools, and would turn a flawed client away at its first request.
//! So the tools are answered in its place, and requests are repaired on their way in. The tap has seen them by then.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use http::Method;
use mcpassay_protocol::{
    Revision, Revisions,
    headers::{self, PROTOCOL_VERSION, SESSION_ID},
    http::{ACCEPT_BOTH, Handler, JSON, header},
    jsonrpc::{self, Kind, code},
    meta,
};
use mcpassay_reference_server::Gateway;
use serde_json::{Value, json};

use super::{Guest, Stage, Tool, Voice, lock, stage::Aside, voice::Questions};
use crate::faults::{Call, Layer, Reply};

struct Script {
    tools: Vec<Tool>,
    cursors: Vec<&'static str>,
    asides: Vec<(Revisions, Aside)>,
    has_spoken: AtomicBool,
    guest: Guest,
    questions: Questions,
}

impl Stage {
    /// `patience` is how long the server waits for the answer to a request of its own.
    pub(super) fn server(&self, patience: Duration) -> anyhow::Result<Handler> {
        let served =
            if self.revision.is_modern() { Revisions::only(self.revision) } else { Revisions::until(self.revision) };
        let builder = Gateway::builder("mcpassay", env!("CARGO_PKG_VERSION")).revisions(served.iter());
        let gateway = self.layer.configure(builder).build()?.http();
        let script = Script {
            tools: self.tools.clone(),
            cursors: self.cursors.clone(),
            asides: self.asides.clone(),
            has_spoken: false.into(),
            guest: self.guest(),
            questions: Questions::new(patience),
        };
        let repairs = if self.revision.is_modern() { modern_repairs(self.revision) } else { legacy_repairs() };
        let playing = Layer::new().instead(move |call| script.answer(call)).and(self.declarations());
        Ok([repairs, playing, self.layer.clone()].iter().fold(gateway, |inner, layer| layer.wrap_http(inner)))
    }

    fn declarations(&self) -> Layer {
        let (guest, capabilities) = (self.guest(), self.capabilities.clone());
        Layer::new().message(move |call, message| {
            let Some(result) = message.get_mut("result").filter(|result| result.get("capabilities").is_some()) else {
                return;
            };
            result["capabilities"] = capabilities.clone();
            if let Some(agreed) = result["protocolVersion"].as_str().and_then(|version| version.parse().ok()) {
                guest.agree(agreed, call.params()["capabilities"].clone());
            }
        })
    }
}

impl Script {
    fn answer(&self, call: &Call) -> Option<Reply> {
        let messages = call.message.as_array().map_or(std::slice::from_ref(&call.message), Vec::as_slice);
        if messages.iter().all(|message| jsonrpc::kind(message) != Kind::Request) && call.verb() == Method::POST {
            messages
                .iter()
                .filter(|message| message.get("method").is_none())
                .for_each(|answer| self.questions.deliver(answer));
            return (call.method() != "notifications/initialized").then_some(Reply::Status(202));
        }
        match call.method() {
            "tools/list" => Some(call.listing(self.page(call.params()["cursor"].as_str()))),
            "tools/call" => Some(self.call(call)),
            _ => None,
        }
    }

    fn listed(&self) -> impl Iterator<Item = &Tool> {
        let revision = self.guest.revision();
        self.tools.iter().filter(move |tool| tool.owner.is_none_or(|owner| owner.revisions().contains(revision)))
    }

    /// A cursor that was never given out is a rule's finding, and leads to an empty last page.
    fn page(&self, cursor: Option<&str>) -> Value {
        let tools: Vec<_> = self.listed().filter(|tool| tool.page == cursor).map(|tool| &tool.definition).collect();
        let next = match cursor {
            None => self.cursors.first(),
            Some(cursor) => self.cursors.iter().skip_while(|given| **given != cursor).nth(1),
        };
        next.map_or_else(|| json!({"tools": tools}), |next| json!({"tools": tools, "nextCursor": next}))
    }

    fn call(&self, call: &Call) -> Reply {
        let Some(tool) = self.tools.iter().find(|tool| call.params()["name"] == tool.name()) else {
            return call.error(200, code::INVALID_PARAMS);
        };
        let applicable = self.asides.iter().filter(|(revisions, _)| revisions.contains(self.guest.revision()));
        let asides: Vec<_> = applicable.map(|(_, aside)| aside.clone()).collect();
        match (tool.answer)(call) {
            Reply::Message(200, last) if !asides.is_empty() && !self.has_spoken.swap(true, Ordering::Relaxed) => {
                Voice::stream(call, self.guest.clone(), self.questions.clone(), asides, last)
            }
            reply => reply,
        }
    }
}

impl Call {
    /// A result that the modern era lets a client cache. Unless it says otherwise, it is stale at once.
    pub fn listing(&self, mut result: Value) -> Reply {
        if let Some(members) = result.as_object_mut().filter(|_| self.is_modern()) {
            members.entry("ttlMs").or_insert(0.into());
            members.entry("cacheScope").or_insert("private".into());
        }
        self.result(result)
    }
}

fn repair_media_types(call: &mut Call) {
    call.set_header("accept", ACCEPT_BOTH);
    call.set_header("content-type", JSON);
}

fn modern_repairs(revision: Revision) -> Layer {
    Layer::new().request(move |call| {
        repair_media_types(call);
        if jsonrpc::kind(&call.message) != Kind::Request || call.method() == "initialize" {
            return;
        }
        let version = meta::of_request(&call.message, meta::PROTOCOL_VERSION).cloned().unwrap_or(json!(revision));
        call.set("/jsonrpc", "2.0");
        call.set("/params/_meta", json!({meta::PROTOCOL_VERSION: version, meta::CLIENT_CAPABILITIES: {}}));
        for (name, value) in headers::mirror(&call.message, &[]) {
            call.set_header(&name, &value);
        }
    })
}

fn legacy_repairs() -> Layer {
    let session = Arc::new(Mutex::new(None::<String>));
    let latest = session.clone();
    let repair = move |call: &mut Call| {
        repair_media_types(call);
        call.remove_header(PROTOCOL_VERSION);
        match lock(&latest).as_deref() {
            _ if call.method() == "initialize" => call.remove_header(SESSION_ID),
            Some(id) if call.verb() == Method::POST => call.set_header(SESSION_ID, id),
            _ => {}
        }
    };
    Layer::new().request(repair).head(move |_, head, _| {
        if let Some(id) = header(&head.headers, SESSION_ID) {
            *lock(&session) = Some(id.to_owned());
        }
    })
}
