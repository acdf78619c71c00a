//! Log notifications: when they may be sent, and what they may hold.

use std::sync::LazyLock;

use mcpassay_protocol::{meta, shape::Within};
use regex::Regex;
use serde_json::Value;

use super::{Rule, Ruling, Seen, each, require, subscriptions::LISTEN};

pub const LOG: &str = "notifications/message";

pub(super) const RULES: &[(&str, Rule)] = &[
    ("logging/shape", |seen| seen.keeps_shape(&[Within::Other], |inspected| inspected.method == LOG)),
    ("logging/declared", declared),
    ("logging/opt-in", opt_in),
    ("logging/request-scoped", request_scoped),
    ("logging/no-secrets", no_secrets),
];

/// The log notifications that surely belong to this exchange.
fn own_logs<'a>(seen: &Seen<'a>) -> impl Iterator<Item = &'a Value> {
    let frames = seen.exchange.protocol_frames().filter(|frame| !frame.guessed);
    frames.flat_map(|frame| frame.messages()).filter(|message| message["method"] == LOG)
}

fn declared(seen: &Seen) -> Ruling {
    seen.exchange.calls(LOG).next()?;
    require(seen.declares("/logging")?, || format!("the server sends {LOG}, but does not declare logging"))
}

fn opt_in(seen: &Seen) -> Ruling {
    let request = seen.exchange.request().filter(|request| request["method"] != LISTEN)?;
    if meta::of_request(request, meta::LOG_LEVEL).is_some() {
        return None;
    }
    require(own_logs(seen).next().is_none(), || {
        format!("{} names no log level, but gets {LOG}", seen.exchange.subject())
    })
}

fn request_scoped(seen: &Seen) -> Ruling {
    each(own_logs(seen), |log| {
        let is_on_subscription =
            seen.request(LISTEN).is_some() || meta::of_request(log, meta::SUBSCRIPTION_ID).is_some();
        let place = if is_on_subscription { "on a subscription" } else { "while no request is running" };
        require(!is_on_subscription && seen.exchange.sent.is_some(), || format!("{LOG} is sent {place}"))
    })
}

/// Only forms that nothing but a credential has: a bearer token, a private key, and some well-known kinds of key.
fn no_secrets(seen: &Seen) -> Ruling {
    static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"\bBearer [\w.~+/-]{8,}[0-9][\w.~+/-]{8,}",
            r"-----BEGIN [A-Z ]*PRIVATE KEY-----",
            r"\bgh[pousr]_[A-Za-z0-9]{36}",
            r"\b(sk_live_|xox[bp]-|sk-(ant|proj|live)-)[\w-]{20}",
        ];
        Regex::new(&format!("(?-u){}", forms.join("|"))).expect("a valid pattern")
    });
    each(seen.exchange.calls(LOG), |log| {
        require(!CREDENTIAL.is_match(&log["params"]["data"].to_string()), || format!("{LOG} holds a credential"))
    })
}
