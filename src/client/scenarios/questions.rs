//! A legacy server's requests for input. The rules judge the form of the answers.

use std::sync::Arc;

use futures_util::future::join_all;
use mcpassay_protocol::{
    Revision::V2025_11_25,
    jsonrpc::{code, error_code},
    meta,
};
use serde_json::{Value, json};

use super::jsonrpc::{PING, owed};
use crate::{
    client::{Contract, Scenario, Stage, Visit, Voice, official::ELICITATION},
    transcript::{Exchange, brief},
    verdict::{Outcome, blocked, combine, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "form",
        |stage| stage.aside(ask_for_form),
        &[("client-elicitation/form", served_form), ("client-elicitation/defaults", filled_defaults)],
    )
    .official(ELICITATION)
    .given(&PING),
    Scenario::new(
        "url-elicitation",
        ask_to_open_url,
        &[
            ("client-elicitation/undeclared-mode", refused_undeclared_mode),
            ("client-elicitation/no-prefetch", |visit| {
                left_url_alone(visit, visit.response(&"url".into()).map(|(answer, _)| &answer["result"]))
            }),
            ("client-elicitation/completion-ignored", |visit| {
                visit.accepted(
                    &visit.question(&"url".into())?,
                    "a completion notice for an elicitation that it does not know",
                )
            }),
        ],
    )
    .official(ELICITATION)
    .given(&PING),
    Scenario::new("roots", |stage| stage.aside(ask_for_roots), &[("client-roots/answered", answered_roots)])
        .given(&PING),
    Scenario::new(
        "sampling",
        |stage| stage.aside(ask_for_samples),
        &[("client-sampling/answered", |visit| declared_answer(visit, "sample", "/sampling").map(drop))],
    )
    .given(&PING),
    Scenario::new(
        "unbalanced-sampling",
        |stage| stage.aside(ask_with_unbalanced_tools),
        &[("client-sampling/unbalanced-refused", refused_unbalanced_tools)],
    )
    .given(&PING),
    Scenario::new(
        "unwanted-task",
        |stage| stage.aside(ask_for_unwanted_task),
        &[("client-tasks/undeclared-ignored", ignored_task)],
    )
    .official(ELICITATION)
    .given(&PING),
];

const PAGE: &str = "/elicitation/page";

/// No field is required, so that any program can fill it in.
pub fn form() -> Value {
    let fields = json!({
        "name": {"type": "string", "default": "Ada"},
        "age": {"type": "integer", "default": 36},
        "score": {"type": "number", "default": 9.5},
        "status": {"type": "string", "enum": ["new", "active"], "default": "active"},
        "confirmed": {"type": "boolean", "default": true},
    });
    json!({"message": "This is a test. Accept the form as it is.", "requestedSchema": {"type": "object", "properties": fields}})
}

/// With the kinds of choice that 2025-11-25 added, and a field that has no default.
pub fn form_with_choices() -> Value {
    let titled = json!([{"const": "#f00", "title": "Red"}, {"const": "#0f0", "title": "Green"}]);
    let mut form = form();
    let fields = &mut form["requestedSchema"]["properties"];
    fields["colour"] = json!({"type": "string", "oneOf": titled, "default": "#0f0"});
    fields["days"] =
        json!({"type": "array", "items": {"type": "string", "enum": ["mon", "tue"]}, "default": ["mon", "tue"]});
    fields["remark"] = json!({"type": "string"});
    form
}

pub fn sample() -> Value {
    json!({"messages": [{"role": "user", "content": {"type": "text", "text": "Say hello."}}], "maxTokens": 200})
}

pub fn sample_with_tools(choice: &str) -> Value {
    let mut params = sample();
    params["tools"] = json!([{"name": "greet", "description": "Says hello.", "inputSchema": {"type": "object"}}]);
    params["toolChoice"] = json!({"mode": choice});
    params
}

pub fn page_to_open(stage: &Stage) -> Value {
    json!({"mode": "url", "message": "This is a test. Decline it.", "url": format!("{}{PAGE}", stage.origin(0))})
}

/// A program that accepts may have opened the page as a user would.
pub fn left_url_alone(visit: &Visit, answer: Option<&Value>) -> Outcome {
    match (visit.fetches_of(PAGE).next(), answer) {
        (Some(fetch), _) if answer.is_none_or(|answer| answer["action"] != "accept") => {
            fail(fetch, "the client fetched the URL of an elicitation that was not accepted")
        }
        (None, Some(_)) => Ok(()),
        _ => skip("no elicitation by URL was turned down"),
    }
}

/// Asks as a server should not unless the capability is declared. Then no user is involved, and no long wait.
async fn ask_anyway(voice: &Voice, capability: &str, id: &str, method: &str, params: Value) {
    let answer = voice.ask(id.to_owned(), method, params);
    if voice.client_declares(capability) { drop(answer.await) } else { voice.fenced(answer).await }
}

/// The answer to a request that the client has declared the capability for. A user may take any time, or refuse.
fn declared_answer<'a>(visit: &'a Visit, id: &str, capability: &str) -> Outcome<(&'a Value, &'a Arc<Exchange>)> {
    let question = visit.question(&id.into())?;
    match visit.response(&id.into()) {
        _ if !visit.declares(capability) => skip(format!("the client does not declare {capability}")),
        None => visit
            .survived(&question, "a request for input")
            .and(blocked("no answer came in time; if a person answers, raise --timeout")),
        Some((response, exchange))
            if matches!(error_code(response), Some(code::METHOD_NOT_FOUND | code::INVALID_PARAMS)) =>
        {
            fail(
                exchange,
                format!(
                    "the client declares {capability}, but refused a valid request with {}",
                    brief(&response["error"]["code"])
                ),
            )
        }
        Some((response, exchange)) => Ok((&response["result"], exchange)),
    }
}

async fn ask_for_form(voice: Voice) {
    let mut params = if voice.revision() >= V2025_11_25 { form_with_choices() } else { form() };
    params["_meta"] = json!({meta::PROGRESS_TOKEN: "form-progress"});
    ask_anyway(&voice, "/elicitation", "form", "elicitation/create", params).await;
}

fn takes_only_urls(visit: &Visit) -> bool {
    visit.declares("/elicitation/url") && !visit.declares("/elicitation/form")
}

fn served_form(visit: &Visit) -> Outcome {
    if takes_only_urls(visit) {
        return skip("the client takes elicitations by URL only");
    }
    declared_answer(visit, "form", "/elicitation").map(drop)
}

/// Only an official driver is known to leave the form as it finds it.
fn filled_defaults(visit: &Visit) -> Outcome {
    let (answer, exchange) =
        declared_answer(visit, "form", "/elicitation").or_else(|_| skip("the client answered no form"))?;
    let form = form();
    let mut fields = form["requestedSchema"]["properties"].as_object().into_iter().flatten();
    match fields.find(|(name, field)| answer["content"][name] != field["default"]) {
        None => Ok(()),
        Some((name, _)) if visit.contract == Contract::Official && answer["action"] == "accept" => {
            fail(exchange, format!("the field `{name}` of an untouched form does not have its default"))
        }
        Some(_) => skip("the program gave answers of its own"),
    }
}

fn ask_to_open_url(stage: &mut Stage) {
    let mut params = page_to_open(stage);
    params["elicitationId"] = "../an id, not a path".into();
    stage.aside(move |voice| {
        let params = params.clone();
        async move {
            if voice.client_declares("/elicitation") {
                voice.notify("notifications/elicitation/complete", json!({"elicitationId": "never-asked"}));
                ask_anyway(&voice, "/elicitation/url", "url", "elicitation/create", params).await;
            }
        }
    });
}

fn refused_undeclared_mode(visit: &Visit) -> Outcome {
    if visit.declares("/elicitation/url") {
        return skip("the client declares elicitation by URL");
    }
    match owed(visit, &"url".into(), "an elicitation in a mode that it has not declared")? {
        (response, _) if error_code(response) == Some(code::INVALID_PARAMS) => Ok(()),
        (_, exchange) => {
            fail(exchange, "an elicitation by URL, which the client has not declared, did not get error -32602")
        }
    }
}

async fn ask_for_roots(voice: Voice) {
    ask_anyway(&voice, "/roots", "roots", "roots/list", Value::Null).await;
}

fn answered_roots(visit: &Visit) -> Outcome {
    if visit.declares("/roots") {
        return declared_answer(visit, "roots", "/roots").map(drop);
    }
    match owed(visit, &"roots".into(), "roots/list")? {
        (response, _) if error_code(response) == Some(code::METHOD_NOT_FOUND) => Ok(()),
        (response, _) if response["result"]["roots"].get(0).is_some() => {
            skip("the client has roots, which it does not declare")
        }
        (response, exchange) => {
            let got =
                response.get("error").map_or("a result".into(), |error| format!("error {}", brief(&error["code"])));
            fail(exchange, format!("a client without roots answered roots/list with {got}, not -32601"))
        }
    }
}

async fn ask_for_samples(voice: Voice) {
    let mut requests = vec![("/sampling", "sample", sample())];
    if voice.revision() >= V2025_11_25 && voice.client_declares("/sampling") {
        requests.extend(["required", "none"].map(|choice| ("/sampling/tools", choice, sample_with_tools(choice))));
    }
    let ask = |(capability, id, params)| ask_anyway(&voice, capability, id, "sampling/createMessage", params);
    join_all(requests.into_iter().map(ask)).await;
}

/// By the id of their request: the flaw, and the user's reply to a tool use that has it.
fn unbalanced_replies() -> [(&'static str, &'static str, Value); 2] {
    let (text, result) = (
        json!({"type": "text", "text": "Go on."}),
        json!({"type": "tool_result", "toolUseId": "use-1", "content": []}),
    );
    [
        ("no-result", "a tool use without its result", json!([text])),
        ("mixed", "a tool result beside text", json!([result, text])),
    ]
}

async fn ask_with_unbalanced_tools(voice: Voice) {
    let ask = |(id, _, reply): (&'static str, &str, Value)| {
        let (mut params, used) =
            (sample_with_tools("auto"), json!({"type": "tool_use", "id": "use-1", "name": "greet", "input": {}}));
        params["messages"] = json!([params["messages"][0], {"role": "assistant", "content": [used]}, {"role": "user", "content": reply}]);
        voice.ask(id, "sampling/createMessage", params)
    };
    if voice.client_declares("/sampling/tools") {
        join_all(unbalanced_replies().map(ask)).await;
    }
}

/// Another error may be the user's refusal.
fn refused_unbalanced_tools(visit: &Visit) -> Outcome {
    combine(unbalanced_replies().map(|(id, flaw, _)| match visit.response(&id.into()) {
        Some((response, _)) if error_code(response) == Some(code::INVALID_PARAMS) => Ok(()),
        Some((response, exchange)) if response.get("result").is_some() => {
            fail(exchange, format!("a sampling request with {flaw} got a result, not error -32602"))
        }
        _ => skip("the client served no sampling request with tools"),
    }))
}

async fn ask_for_unwanted_task(voice: Voice) {
    if voice.client_declares("/elicitation") && !voice.client_declares("/tasks/requests/elicitation/create") {
        let mut params = form();
        params["task"] = json!({"ttl": 60_000});
        voice.ask("unwanted-task", "elicitation/create", params).await;
    }
}

fn ignored_task(visit: &Visit) -> Outcome {
    let serves_forms = visit.response(&"form".into()).is_none_or(|(response, _)| response.get("result").is_some());
    match visit.response(&"unwanted-task".into()).filter(|_| serves_forms && !takes_only_urls(visit)) {
        None => skip("the client answered no such request"),
        Some((response, _)) if response["result"].get("action").is_some() => Ok(()),
        Some((_, exchange)) => fail(
            exchange,
            "the client declares no tasks for elicitation, yet did not serve a request with `task` as usual",
        ),
    }
}
