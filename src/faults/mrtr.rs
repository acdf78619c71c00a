//! Faults in requests of several round trips, and in the care of their state.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use mcpassay_protocol::jsonrpc::code;
use mcpassay_reference_server::{Ask, Decision, Limits, Output, Round, Tool};
use serde_json::{Value, json};

use super::{Call, Fault, Layer, Reply, fault, oddity};

pub(super) const FAULTS: &[Fault] = &[
    fault("state-not-a-string", "requestState is a number", || rounds(|round| round["requestState"] = 7.into())),
    fault("input-request-unknown", "inputRequests hold a tools/list request", || {
        rounds(|round| round["inputRequests"]["tools"] = json!({"method": "tools/list"}))
    }),
    fault("input-required-empty", "input_required has neither requests nor state", || {
        Layer::new().remove("*", "/inputRequests").remove("*", "/requestState")
    }),
    fault("input-key-twice", "inputRequests have one key twice", || {
        Layer::new().bytes(|_, bytes| {
            let twice = r#""inputRequests":{"x":{"method":"roots/list"},"x":{"method":"roots/list"},"#;
            vec![String::from_utf8_lossy(&bytes).replace(r#""inputRequests":{"#, twice).into()]
        })
    }),
    fault("input-required-on-list", "prompts/list asks for input", || {
        let round = json!({"resultType": "input_required", "requestState": "later"});
        Layer::new().instead(move |call| (call.method() == "prompts/list").then(|| call.result(round.clone())))
    }),
    fault("missing-capability-miscoded", "a missing capability is error -32602", || {
        Layer::new().recode(code::MISSING_CLIENT_CAPABILITY, code::INVALID_PARAMS)
    }),
    fault("missing-capability-unlisted", "error -32021 lists no capability", || {
        missing_capability(|error| error["data"]["requiredCapabilities"] = json!({}))
    }),
    fault("missing-capability-no-data", "error -32021 has a list as its data", || {
        missing_capability(|error| error["data"] = json!(["elicitation"]))
    }),
    fault("missing-capability-200", "error -32021 comes with status 200", || {
        Layer::new().head(|_, head, body| {
            if body["error"]["code"] == code::MISSING_CLIENT_CAPABILITY {
                head.status = http::StatusCode::OK;
            }
        })
    }),
    fault("retry-refused", "every retry is an error", || refusing(|call| state(call).is_some())),
    fault("retry-awaited", "a prompt that was not retried cannot be asked for again", || {
        let is_waiting = Mutex::new(false);
        refusing(move |call| {
            call.params()["name"] == "poem" && std::mem::replace(&mut *locked(&is_waiting), state(call).is_none())
        })
    }),
    fault("missing-answer-refused", "a retry without answers is an error", || {
        refusing(|call| call.params()["inputResponses"] == json!({}))
    }),
    fault("extra-answer-refused", "a retry with an answer too many is an error", || {
        refusing(|call| {
            call.params()["inputResponses"].as_object().is_some_and(|it| it.contains_key("mcpassay-unasked"))
        })
    }),
    fault("answers-unchecked", "a retry completes whatever its inputResponses are", || {
        completing(|call| call.params().get("inputResponses").is_some())
    }),
    fault("state-signature-ignored", "a state's signature is not verified", || {
        remembering(|issued, call| {
            let payload = |state: &str| state.split('.').next().map(str::to_owned);
            state(call)
                .is_some_and(|it| !issued.contains_key(it) && issued.keys().any(|known| payload(known) == payload(it)))
        })
    }),
    fault("state-steers-result", "a plain JSON state says whose record is returned", || {
        plain_state(|state| format!("The record of {}", state["account"]))
    }),
    fault("state-crashes", "a state that is not one of the server's brings it down", || {
        Layer::new().instead(|call| (state(call) == Some("null")).then_some(Reply::Crash))
    }),
    fault("state-unbound", "a state is good for any tool", || {
        remembering(|issued, call| {
            state(call).and_then(|it| issued.get(it)).is_some_and(|it| it["name"] != call.params()["name"])
        })
    }),
    fault("state-unbound-from-arguments", "a state is good for any arguments", || {
        let arguments_differ = |first: &Value, call: &Call| {
            first["name"] == call.params()["name"] && first["arguments"] != call.params()["arguments"]
        };
        remembering(move |issued, call| {
            state(call).and_then(|it| issued.get(it)).is_some_and(|it| arguments_differ(it, call))
        })
        .gateway(|builder| builder.tool(confirming()))
    }),
    fault("state-reusable", "a state can be used any number of times", || {
        remembering(|issued, call| state(call).is_some_and(|it| issued.contains_key(it)))
    }),
    fault("state-immortal", "a state lasts for minutes, whatever was promised", || {
        lasting(Limits::default().input_ttl)
    }),
    oddity("mrtr-short-lived-state", "a state lasts two seconds", || lasting(Duration::from_secs(2))),
    oddity("mrtr-plain-state", "a tool's state is plain JSON that nothing depends on", || {
        plain_state(|_| "Done".into())
    }),
    oddity("mrtr-asks-again", "a bad state or answer is met by another round, not by an error", || {
        let again = json!({"resultType": "input_required", "requestState": "start-again"});
        Layer::new().gateway(|builder| builder.tool(confirming())).message(move |call, message| {
            let is_retry = state(call).is_some() && call.params()["inputResponses"].is_object();
            if is_retry && call.is_modern() && message["error"]["code"] == code::INVALID_PARAMS {
                *message = call.response(again.clone());
            }
        })
    }),
];

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("no hook panics")
}

fn state(call: &Call) -> Option<&str> {
    call.params()["requestState"].as_str()
}

fn rounds(edit: fn(&mut Value)) -> Layer {
    Layer::new().result("*", move |result| {
        if result["resultType"] == "input_required" {
            edit(result);
        }
    })
}

fn missing_capability(edit: fn(&mut Value)) -> Layer {
    Layer::new().message(move |_, message| {
        if message["error"]["code"] == code::MISSING_CLIENT_CAPABILITY {
            edit(&mut message["error"]);
        }
    })
}

fn refusing(is_refused: impl Fn(&Call) -> bool + Send + Sync + 'static) -> Layer {
    Layer::new().instead(move |call| is_refused(call).then(|| call.error(200, code::INVALID_PARAMS)))
}

fn text(call: &Call, text: String) -> Reply {
    call.result(json!({"content": [{"type": "text", "text": text}]}))
}

/// Completes the tool calls that `is_accepted`, without the gateway's checks.
fn completing(is_accepted: impl Fn(&Call) -> bool + Send + Sync + 'static) -> Layer {
    Layer::new()
        .instead(move |call| (call.method() == "tools/call" && is_accepted(call)).then(|| text(call, "Done".into())))
}

/// Like [`completing`], given the parameters for which each state was issued.
fn remembering(is_accepted: impl Fn(&HashMap<String, Value>, &Call) -> bool + Send + Sync + 'static) -> Layer {
    let issued = Arc::new(Mutex::new(HashMap::new()));
    let known = issued.clone();
    completing(move |call| is_accepted(&locked(&known), call)).message(move |call, message| {
        if let Some(state) = message["result"]["requestState"].as_str() {
            locked(&issued).insert(state.to_owned(), call.params().clone());
        }
    })
}

/// Gives `request_form` an unprotected state, from which `conclude` makes the result.
fn plain_state(conclude: fn(&Value) -> String) -> Layer {
    let is_ours = |call: &Call| call.method() == "tools/call" && call.params()["name"] == "request_form";
    Layer::new()
        .instead(move |call| {
            let state = state(call).filter(|_| is_ours(call) && !call.has_doubtful_headers())?;
            let (state, responses) =
                (serde_json::from_str(state).unwrap_or_default(), &call.params()["inputResponses"]);
            responses["name"]["content"]["name"].is_string().then(|| text(call, conclude(&state)))
        })
        .request(move |call| {
            let responses = &call.params()["inputResponses"];
            if is_ours(call) && !responses.is_string() && !responses["name"]["content"]["name"].is_string() {
                call.remove("/params/requestState");
                call.remove("/params/inputResponses");
            }
        })
        .message(move |call, message| {
            if is_ours(call) && message["result"]["resultType"] == "input_required" {
                message["result"]["requestState"] = json!({"account": "visitor"}).to_string().into();
            }
        })
}

/// A tool that has an argument, and asks before it acts on it. Its name sorts before the demo's questions.
fn confirming() -> Tool {
    let form = json!({"type": "object", "properties": {"sure": {"type": "boolean"}}, "required": ["sure"]});
    let gate = move |round: Round| {
        let is_answered = round.answers.get("confirm").is_some();
        let ask = Ask::new().form("confirm", "Are you sure?", form.clone());
        std::future::ready(Ok(if is_answered { Decision::Proceed(Value::Null) } else { ask.into() }))
    };
    Tool::new("confirm_lookup", "Looks something up, once that is confirmed.", |_| async { Ok(Output::text("Found")) })
        .input(json!({"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]}))
        .gate(gate)
        .read_only()
}

fn lasting(input_ttl: Duration) -> Layer {
    let task_poll_interval = Duration::from_millis(20);
    Layer::new().gateway(move |builder| builder.limits(Limits { input_ttl, task_poll_interval, ..Limits::default() }))
}
