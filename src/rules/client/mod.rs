//! What must hold of everything that a client sends.
//!
//! These rules judge only what a [`Tap`](crate::tap::Tap) shows its `sent` observer. In a server run the sender is our
//! own probe, whose conversations have no history, and they say nothing.

mod answers;
mod era;
mod headers;
mod jsonrpc;
mod requests;
mod shapes;
mod tasks;

use std::sync::MutexGuard;

use mcpassay_protocol::{
    Revision,
    jsonrpc::{Kind, kind},
};
use serde_json::Value;

use super::{Rule, Seen};
use crate::{
    discover::is_declared,
    results::Transport,
    transcript::{Conversation, Exchange, Frame, history::History, is_sound_call},
};

pub(super) fn all() -> impl Iterator<Item = &'static (&'static str, Rule)> {
    [answers::RULES, era::RULES, headers::RULES, jsonrpc::RULES, requests::RULES, shapes::RULES, tasks::RULES]
        .into_iter()
        .flatten()
}

/// Lists functions of a [`Said`] as rules.
macro_rules! rules {
    ($($id:literal => $rule:expr,)*) => {
        pub(super) const RULES: &[(&str, $crate::rules::Rule)] = &[$(($id, |seen| super::Said::apply(seen, $rule))),*];
    };
}
use rules;

/// One thing that the client sent, and all that went before it.
struct Said<'a> {
    exchange: &'a Exchange,
    conversation: &'a Conversation,
    revision: Revision,
    history: MutexGuard<'a, History>,
}

impl<'a> Said<'a> {
    fn apply(seen: &Seen<'a>, rule: fn(&Said) -> super::Ruling) -> super::Ruling {
        let history = seen.conversation.history()?;
        rule(&Self { exchange: seen.exchange, conversation: seen.conversation, revision: seen.revision, history })
    }

    fn messages(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.exchange.sent.iter().flat_map(Frame::messages)
    }

    /// The requests and notifications with a sound envelope, each with its method.
    fn calls(&self) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        self.messages()
            .filter(|message| is_sound_call(message))
            .filter_map(|call| Some((call["method"].as_str()?, call)))
    }

    fn requests(&self) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        self.calls().filter(|(_, call)| call.get("id").is_some())
    }

    fn calls_of(&self, wanted: &'static str) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.calls().filter(move |(method, _)| *method == wanted).map(|(_, call)| call)
    }

    fn responses(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.messages().filter(|message| kind(message) == Kind::Response)
    }

    /// Over HTTP each message may take a connection of its own, and overtake one that was sent before it.
    fn is_in_order(&self) -> bool {
        self.exchange.transport == Transport::Stdio
    }

    fn client_declares(&self, pointer: &str) -> bool {
        is_declared(&self.conversation.client_capabilities(self.exchange), pointer)
    }
}
