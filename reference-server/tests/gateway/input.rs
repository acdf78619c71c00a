//! Gates: rounds of questions in both eras, and the rules for retries.

use std::{future::ready, time::Duration};

use mcpassay_protocol::{Revision, jsonrpc};
use mcpassay_reference_server::{Ask, Builder, Call, Decision, Limits, Output, Round, TaskSupport, Tool};
use serde_json::{Value, json};

use crate::support::*;

/// Asks until the answer is `yes` or `no`. Its result is its idempotency key.
fn confirming(name: &str) -> Tool {
    let gate = |round: Round| {
        ready(Ok(match round.answers.field("q", "say").as_str() {
            Some("yes") => Decision::Proceed(Value::Null),
            Some("no") => Decision::Decline("As you wish.".into()),
            _ => Ask::new().form("q", "Well?", json!({"type": "object", "properties": {}})).into(),
        }))
    };
    let key = |call: Call| ready(Ok(Output::text(call.idempotency_key.unwrap_or_default())));
    Tool::new(name, "A tool.", key).input(json!({"type": "object"})).gate(gate)
}

fn gated() -> Builder {
    builder().tool(confirming("t")).tool(confirming("other")).authenticator(Names)
}

fn ann(builder: Builder) -> Client {
    Client::new(&builder.build().unwrap()).named("ann")
}

fn state(response: &Value) -> &str {
    response["result"]["requestState"].as_str().unwrap_or_else(|| panic!("no state in {response}"))
}

fn saying(state: &str, word: &str) -> Value {
    json!({"name": "t", "requestState": state, "inputResponses": {"q": accept(json!({"say": word}))}})
}

async fn say(client: &Client, asked: &Value, word: &str) -> Value {
    client.request("tools/call", saying(state(asked), word)).await
}

fn refused(response: &Value) -> &str {
    assert_eq!(code(response), -32602);
    response["error"]["message"].as_str().unwrap()
}

#[tokio::test]
async fn state_is_bound_to_its_principal_request_and_time_with_one_message() {
    let client = ann(gated());
    let asked = client.call("t", json!({})).await;
    let with = |member: &str, value: Value| {
        let mut params = saying(state(&asked), "yes");
        params[member] = value;
        params
    };
    let hasty = ann(gated().limits(Limits { input_ttl: Duration::ZERO, ..Limits::default() }));
    for response in [
        say(&client.named("bob"), &asked, "yes").await,
        say(&ann(gated()), &asked, "yes").await,
        say(&hasty, &hasty.call("t", json!({})).await, "yes").await,
        client.request("tools/call", with("name", "other".into())).await,
        client.request("tools/call", with("arguments", json!({"more": 1}))).await,
        client.request("tools/call", with("requestState", format!("{}A", state(&asked)).into())).await,
    ] {
        assert_eq!(refused(&response), "The request state is invalid or has expired");
    }
    refused(&client.request("tools/call", with("inputResponses", json!({"q": {"action": "shrug"}}))).await);
    assert_eq!(text(&say(&client, &asked, "yes").await).len(), 32);
}

#[tokio::test]
async fn answers_need_their_state() {
    let mut params = saying("", "yes");
    params.as_object_mut().unwrap().remove("requestState");
    refused(&ann(gated()).request("tools/call", params.clone()).await);
    let lenient = ann(builder().tool(confirming("t").accept_unprompted_answers()));
    assert_eq!(text(&lenient.request("tools/call", params).await), "");
}

#[tokio::test]
async fn a_state_is_spent_on_its_first_answers_and_a_chain_on_its_first_ending() {
    let client = ann(gated());
    let first = client.call("t", json!({})).await;
    let unanswered = client.request("tools/call", json!({"name": "t", "requestState": state(&first)})).await;
    let (second, sibling) = (say(&client, &first, "maybe").await, say(&client, &first, "maybe").await);
    assert_ne!(state(&second), state(&sibling));
    assert!(refused(&say(&client, &first, "yes").await).contains("already used"));

    let done = say(&client, &second, "yes").await;
    assert_eq!(text(&say(&client, &second, "yes").await), text(&done), "a repeat runs with the same key");
    for (asked, word) in [(&second, "no"), (&sibling, "yes"), (&unanswered, "yes"), (&first, "maybe")] {
        assert!(refused(&say(&client, asked, word).await).contains("already resolved"));
    }
    assert_ne!(text(&say(&client, &client.call("t", json!({})).await, "yes").await), text(&done));
}

#[tokio::test]
async fn a_repeat_cannot_end_the_chain_another_way() {
    let gateway = gated().build().unwrap();
    let client = Client::new(&gateway).named("ann");
    let asked = client.call("t", json!({})).await;
    assert_eq!(client.send("tools/call", saying(state(&asked), "no")).await.status, 403);
    let others: [fn() -> Decision; 2] = [|| Decision::Proceed(Value::Null), || Ask::new().into()];
    for decide in others {
        gateway.catalog().tools.upsert(tool("t").gate(move |_| ready(Ok(decide())))).unwrap();
        assert!(refused(&say(&client, &asked, "no").await).contains("already resolved"));
    }
}

#[tokio::test]
async fn a_repeat_gets_the_task_that_it_made() {
    let client = ann(builder().tool(confirming("t").tasks(TaskSupport::Required)));
    let asked = client.call("t", json!({})).await;
    let (first, again) = (say(&client, &asked, "yes").await, say(&client, &asked, "yes").await);
    assert_eq!(
        (&first["result"]["resultType"], &first["result"]["taskId"]),
        (&json!("task"), &again["result"]["taskId"])
    );
}

#[tokio::test]
async fn rounds_are_limited() {
    let client = ann(gated());
    let mut asked = client.call("t", json!({})).await;
    for _ in 0..16 {
        asked = say(&client, &asked, "maybe").await;
    }
    assert_eq!(code(&asked), -32603);
}

#[tokio::test]
async fn nothing_undeclared_is_asked() {
    let client = Client::new(&demo());
    for (name, declared, missing) in [
        ("request_form", json!({"elicitation": {"url": {}}}), json!({"elicitation": {"form": {}}})),
        ("request_url", json!({"elicitation": {}}), json!({"elicitation": {"url": {}}})),
        ("request_sampling_tools", json!({"sampling": {}}), json!({"sampling": {"tools": {}}})),
        ("request_several", json!({"elicitation": {}}), json!({"roots": {}, "sampling": {}})),
    ] {
        let mut answer = client.declaring(declared.clone()).send("tools/call", json!({"name": name})).await;
        let response = answer.response().await;
        assert_eq!((answer.status, code(&response)), (400, -32021));
        assert_eq!(response["error"]["data"]["requiredCapabilities"], missing);
        let legacy = client.declaring(declared).on(Revision::LATEST_LEGACY).await;
        assert_eq!(legacy.call(name, json!({})).await["result"]["isError"], true);
    }
    assert!(
        text(&client.declaring(json!({})).call("request_form_or_not", json!({})).await).contains("cannot be asked")
    );
    let older = client.on(Revision::V2025_06_18).await;
    assert!(text(&older.call("test_elicitation_sep1330_enums", json!({})).await).contains("2025-06-18 cannot ask"));
}

#[tokio::test]
async fn tools_prompts_and_reads_ask_in_both_eras() {
    let modern = Client::new(&demo());
    let legacy = modern.on(Revision::V2025_06_18).await;
    let answer = accept(json!({"name": "Ada", "topic": "Ada"}));
    for (method, mut params, key) in [
        ("tools/call", json!({"name": "request_form"}), "name"),
        ("prompts/get", json!({"name": "poem"}), "topic"),
        ("resources/read", json!({"uri": "demo://greeting"}), "name"),
    ] {
        let mut stream = legacy.send(method, params.clone()).await;
        let question = stream.response().await;
        assert_eq!((&question["method"], question["params"].get("mode")), (&json!("elicitation/create"), None));
        assert_eq!(legacy.post(&jsonrpc::result(question["id"].clone(), answer.clone())).await.status, 202);
        assert!(stream.response().await["result"].to_string().contains("Ada"));

        let asked = modern.request(method, params.clone()).await;
        assert_eq!((&asked["result"]["resultType"], asked["result"].get("ttlMs")), (&json!("input_required"), None));
        params["requestState"] = state(&asked).into();
        params["inputResponses"] = json!({key: answer, "unasked": 1});
        assert!(modern.request(method, params).await["result"].to_string().contains("Ada"));
    }
}
