//! Read-only tools that ask the client for each kind of input.

use mcpassay_protocol::schema::{Validator, Validity};
use serde_json::{Map, Value, json};

use super::{one_field, sampling};
use crate::{Ask, Call, Decision, Output, Result, Round, Tool};

pub(super) fn all() -> Vec<Tool> {
    let form = || Ask::new().form("name", "What is your name?", one_field("name", "string"));
    let mut with_tools = sampling("What is the weather like?");
    with_tools["tools"] =
        json!([{"name": "weather", "description": "Tells the weather.", "inputSchema": {"type": "object"}}]);
    let url = Ask::new().url("consent", "Please confirm on this page.", "https://mcpassay.invalid/consent");
    vec![
        asking("request_form", "Asks for a form.", form()),
        asking("request_form_or_not", "Asks for a form, if the client can answer one.", form().fallback(unasked())),
        asking("request_roots", "Asks for the client's roots.", Ask::new().roots("roots")),
        asking("request_sampling", "Asks the client's model.", Ask::new().sample("reply", sampling("Say hello."))),
        asking(
            "request_sampling_tools",
            "Offers a tool to the client's model.",
            Ask::new().sample("reply", with_tools),
        ),
        asking("request_several", "Asks three things at once.", form().roots("roots").sample("reply", sampling("Hi."))),
        asking("request_url", "Asks the user to visit a page.", url),
        Tool::new("request_rounds", "Asks twice, and keeps the first answer in its state.", report)
            .gate(two_rounds)
            .read_only(),
    ]
}

/// A tool that reports the answers to `ask`.
pub(super) fn asking(name: &str, description: &str, ask: Ask) -> Tool {
    Tool::new(name, description, report).gate(move |round| std::future::ready(Ok(gather(&ask, &round)))).read_only()
}

/// Asks until every question has an answer, then proceeds with the answers by key. Those so far are kept in the
/// state, so only what is missing is asked again.
pub(super) fn gather(ask: &Ask, round: &Round) -> Decision {
    let mut answers: Map<_, _> = round.state.as_object().cloned().unwrap_or_default();
    let mut missing = ask.clone();
    missing.requests.retain(|key, request| {
        let answer = round.answers.get(key).filter(|answer| fits(answer, request));
        answers.extend(answer.map(|answer| (key.clone(), answer.clone())));
        !answers.contains_key(key)
    });
    if missing.requests.is_empty() { Decision::Proceed(answers.into()) } else { missing.state(answers.into()).into() }
}

/// An accepted form that breaks its schema counts as no answer.
fn fits(answer: &Value, request: &Value) -> bool {
    let schema = request["params"].get("requestedSchema").filter(|_| answer["action"] == "accept");
    let (validator, empty) = (schema.and_then(|schema| Validator::new(schema).ok()), json!({}));
    validator.is_none_or(|it| matches!(it.validate(answer.get("content").unwrap_or(&empty)), Validity::Valid))
}

pub(super) async fn report(call: Call) -> Result<Output> {
    Ok(Output::text(format!("The client answered: {}", call.input)))
}

fn unasked() -> Output {
    Output::text("The client cannot be asked, so nothing was.")
}

pub(super) async fn two_rounds(Round { state, answers, .. }: Round) -> Result<Decision> {
    let name = state.as_str().or(answers.field("step1", "name").as_str());
    Ok(match (name, answers.field("step2", "color")) {
        _ if answers.any_refused() => Decision::Complete(Output::text("The user would rather not say.")),
        (None, _) => Ask::new().form("step1", "What is your name?", one_field("name", "string")).into(),
        (Some(name), color @ Value::String(_)) => Decision::Proceed(json!({"name": name, "color": color})),
        (Some(name), _) => Ask::new()
            .form("step2", "What is your favorite color?", one_field("color", "string"))
            .state(name.into())
            .into(),
    })
}
