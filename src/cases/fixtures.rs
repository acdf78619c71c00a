//! What can be checked only on a server whose tools do known things.

use mcpassay_protocol::meta;
use serde_json::{Value, json};

use super::{Context, cases, tasks::journeys};
use crate::{
    catalogue::steps::Answer,
    discover::List,
    fixtures::{PROMPT_TRIGGER, TOOL_TRIGGER},
    transcript::{End, brief},
    verdict::{Outcome, OutcomeExt, blocked, combine, fail, skip},
};

/// Each tool, and the content types that it is meant to return.
const CONTENT: [(&str, &[&str]); 5] = [
    ("test_simple_text", &["text"]),
    ("test_image_content", &["image"]),
    ("test_audio_content", &["audio"]),
    ("test_embedded_resource", &["resource"]),
    ("test_multiple_content_types", &["text", "image", "resource"]),
];
const KEYWORDS: [&str; 5] = ["$schema", "$defs", "allOf", "if", "additionalProperties"];

cases! {
    "fixtures/content" => content,
    "fixtures/tool-error" => tool_error,
    "fixtures/schema-kept" => schema_kept,
    "fixtures/list-changed" => list_changed,
    "fixtures/task-outcomes" => task_outcomes,
}

async fn content(context: &Context) -> Outcome {
    combine(context.samples.of(List::Tools).filter_map(|sample| {
        let (_, promised) = CONTENT.iter().find(|(name, _)| *name == sample.name)?;
        let blocks =
            sample.exchange.success().and_then(|result| result["content"].as_array()).map_or(&[][..], Vec::as_slice);
        Some(match promised.iter().find(|kind| !blocks.iter().any(|block| block["type"] == **kind)) {
            Some(kind) => fail(
                &sample.exchange,
                format!("{} gave {}, with no {kind} block", sample.name, sample.exchange.outcome()),
            ),
            None => Ok(()),
        })
    }))
}

async fn tool_error(context: &Context) -> Outcome {
    let failing = context.samples.of(List::Tools).filter(|sample| sample.name == "test_error_handling");
    combine(failing.map(|sample| sample.exchange.expect(Answer::ToolError)))
}

async fn schema_kept(context: &Context) -> Outcome {
    let listing = context.offer.catalog.listing(List::Tools);
    let is_it = |tool: &&Value| tool["name"] == "json_schema_2020_12_tool" && tool.get("inputSchema").is_some();
    combine(listing.pages.iter().filter_map(|page| {
        let schema = &List::Tools.entries(page).iter().find(is_it)?["inputSchema"];
        Some(match KEYWORDS.iter().find(|keyword| schema.get(keyword).is_none()) {
            Some(lost) => fail(page, format!("the schema of json_schema_2020_12_tool has lost `{lost}`")),
            None => Ok(()),
        })
    }))
}

async fn list_changed(context: &Context) -> Outcome {
    let triggers = [("tools", TOOL_TRIGGER), ("prompts", PROMPT_TRIGGER)];
    context.all_of(triggers.map(|(list, trigger)| announces(context, list, trigger))).await
}

async fn announces(context: &Context, list: &str, trigger: &str) -> Outcome {
    if !context.offer.declares(&format!("/{list}/listChanged")) {
        return skip(format!("the server does not declare {list}.listChanged"));
    }
    let listen =
        context.request("subscriptions/listen", json!({"notifications": {format!("{list}ListChanged"): true}}));
    let (id, mut stream) = (listen.message["id"].clone(), context.open(listen).await?);
    if stream.next().await.is_none_or(|first| meta::of_request(first, meta::SUBSCRIPTION_ID).is_none()) {
        return blocked(format!("subscriptions/listen got {}", stream.close().outcome()));
    }
    let call = context.call("tools/call", json!({"name": trigger, "arguments": {}})).await?;
    let wanted = format!("notifications/{list}/list_changed");
    let mut is_announced = false;
    while call.success().is_some() && !is_announced {
        let Some(message) = stream.next_within(context.probe().timeouts.patience()).await else { break };
        is_announced = message["method"] == wanted;
    }
    let stream = stream.close();
    if context.transport() == crate::results::Transport::Stdio {
        context.tell(context.notification("notifications/cancelled", json!({"requestId": id}))).await.setup()?;
    }
    match (call.success(), is_announced) {
        (None, _) => skip(format!("the server has no working {trigger}")),
        (_, true) => Ok(()),
        _ if stream.end != End::Open || stream.calls("notifications/cancelled").next().is_some() => {
            blocked("the server ended the subscription before the change")
        }
        (_, false) => fail(&stream, format!("after {trigger}, the subscription got no {wanted}")),
    }
}

async fn task_outcomes(context: &Context) -> Outcome {
    combine(journeys(context).await?.iter().filter(|journey| journey.has_ended()).filter_map(|journey| {
        let (status, member) = match journey.tool.as_str() {
            "failing_job" => ("completed", "/result/isError"),
            "protocol_error_job" => ("failed", "/error/code"),
            _ => return None,
        };
        let task = journey.last().result()?;
        Some(match task["status"] == status && task.pointer(member).is_some_and(|found| *found != false) {
            true => Ok(()),
            false => fail(
                journey.last(),
                format!("{} ended as {}; expected \"{status}\" with {member}", journey.tool, brief(&task["status"])),
            ),
        })
    }))
}
