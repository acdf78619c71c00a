//! Calls that take several round trips. The rules judge the retries.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Map, Value, json};

use super::{
    headers::{annotated, fixed},
    jsonrpc::REPORTS_ERRORS,
    questions::{form_with_choices, left_url_alone, page_to_open, sample, sample_with_tools},
};
use crate::{
    client::{FIRST_TOOL, Guest, Official, Scenario, Stage, Tool, Visit},
    faults::Call,
    transcript::history::is_retry,
    verdict::{Outcome, combine, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "rounds",
        ask_in_rounds,
        &[
            ("client-mrtr/retry-complete", |visit| combine(ASKING_TOOLS.map(|tool| retried_in_full(visit, tool)))),
            ("client-elicitation/no-prefetch", |visit| {
                left_url_alone(
                    visit,
                    visit.calls(EVERY_KIND).find_map(|call| call.params()["inputResponses"].get("page")),
                )
            }),
        ],
    )
    .official(OFFICIAL),
    Scenario::new(
        "endless-rounds",
        ask_for_ever,
        &[
            ("client-mrtr/not-final", did_not_take_it_for_final),
            ("client-mrtr/rounds-bounded", |visit| {
                visit.survived(visit.call("insatiable")?, "a call that asks for input without end")
            }),
        ],
    )
    .alone()
    .with_tool()
    .given(&REPORTS_ERRORS),
];

/// Such a driver calls the tools that are named `test_mrtr_…` here.
pub const OFFICIAL: Official = Official::Named("sep-2322-client-request-state");

const WITH_STATE: &str = "test_mrtr_echo_state";
const WITHOUT_STATE: &str = "test_mrtr_no_state";
const EVERY_KIND: &str = "every_kind_of_input";
const ASKING_TOOLS: [&str; 3] = [WITH_STATE, WITHOUT_STATE, EVERY_KIND];

/// Each changes if it is parsed, trimmed, decoded, normalized or taken for a truth value.
const STATES: [&str; 3] = [" {\"b\": 1.0,  \"a\": \"é\\u00e9e\u{301}\"} ", "", "QQ==%20+/\n"];

fn asking(requests: Map<String, Value>, state: Option<&str>) -> Value {
    let mut result = json!({"resultType": "input_required"});
    if !requests.is_empty() {
        result["inputRequests"] = requests.into();
    }
    if let Some(state) = state {
        result["requestState"] = state.into();
    }
    result
}

pub fn takes_forms(guest: &Guest, call: &Call) -> bool {
    guest.declares(call, "/elicitation/form")
        || (guest.declares(call, "/elicitation") && !guest.declares(call, "/elicitation/url"))
}

fn confirmation(guest: &Guest, call: &Call) -> Map<String, Value> {
    let request = json!({"method": "elicitation/create", "params": form_with_choices()});
    takes_forms(guest, call).then(|| ("confirm".to_owned(), request)).into_iter().collect()
}

fn every_kind(guest: &Guest, call: &Call, page: &Value) -> Map<String, Value> {
    let kinds = [
        ("/roots", "where/é", "roots/list", json!({})),
        ("/sampling", "sample", "sampling/createMessage", sample()),
        ("/sampling/tools", "tool use", "sampling/createMessage", sample_with_tools("required")),
        ("/elicitation/url", "page", "elicitation/create", page.clone()),
    ];
    let declared = kinds.into_iter().filter(|(capability, ..)| guest.declares(call, capability));
    let requests =
        declared.map(|(_, key, method, params)| (key.to_owned(), json!({"method": method, "params": params})));
    requests.chain(confirmation(guest, call)).collect()
}

/// A tool that asks what `ask` gives for each of its calls in turn, however the client retries, and then completes.
fn in_rounds(name: &str, ask: impl Fn(&Call, usize) -> Option<Value> + Send + Sync + 'static) -> Tool {
    let calls = AtomicUsize::new(0);
    let topic = annotated(fixed("string", &"tides".into()), "Topic");
    // Official drivers call the other tools without arguments.
    let required = if name == EVERY_KIND { &["topic"][..] } else { &[] };
    let schema = json!({"type": "object", "properties": {"topic": topic}, "required": required});
    Tool::new(name)
        .with("/inputSchema", schema)
        .answering(move |call| call.result(ask(call, calls.fetch_add(1, Ordering::Relaxed)).unwrap_or_else(Tool::done)))
}

fn ask_in_rounds(stage: &mut Stage) {
    let ([first, second, third], page) = ([(); 3].map(|()| stage.guest()), page_to_open(stage));
    stage.tool(in_rounds(WITH_STATE, move |call, round| {
        let requests = confirmation(&first, call);
        // Some clients pause before they retry a round without questions, so those get only one.
        STATES.get(round).filter(|_| round == 0 || !requests.is_empty()).map(|state| asking(requests, Some(state)))
    }));
    stage.tool(Tool::new("test_mrtr_unrelated"));
    stage.tool(in_rounds(WITHOUT_STATE, move |call, round| {
        Some(confirmation(&second, call))
            .filter(|requests| round == 0 && !requests.is_empty())
            .map(|requests| asking(requests, None))
    }));
    // The second round has no state, so that of the first must not linger.
    stage.tool(in_rounds(EVERY_KIND, move |call, round| match (round, confirmation(&third, call)) {
        // A client without forms meets the empty state only here.
        (0, forms) => Some(asking(every_kind(&third, call, &page), Some(if forms.is_empty() { "" } else { "first" }))),
        (1, requests) if !requests.is_empty() => Some(asking(requests, None)),
        _ => None,
    }));
}

/// A retry without state and answers looks like a new call, which only a program that calls each tool once rules out.
fn retried_in_full(visit: &Visit, tool: &str) -> Outcome {
    let was_asked = visit.call(tool)?.result().is_some_and(|result| result["resultType"] == "input_required");
    match visit.calls(tool).nth(1).filter(|_| was_asked && visit.calls(FIRST_TOOL).count() <= 1) {
        None => skip("the client retried no call"),
        Some(retry) if is_retry(retry.message()) => Ok(()),
        Some(retry) => fail(&retry.exchange, "the retry has neither the answers nor the state"),
    }
}

fn ask_for_ever(stage: &mut Stage) {
    let guest = stage.guest();
    stage.tool(in_rounds("insatiable", move |call, round| {
        Some(asking(confirmation(&guest, call), Some(&format!("round {round}"))))
    }));
}

/// A client need not retry, but then the call has not worked.
fn did_not_take_it_for_final(visit: &Visit) -> Outcome {
    let call = visit.call("insatiable")?;
    if visit.calls("insatiable").nth(1).is_some() {
        Ok(())
    } else {
        visit.refused(call, "a request for input as the final result")
    }
}
