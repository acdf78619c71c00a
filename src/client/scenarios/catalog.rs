//! Lists in pages, what they hold, and what tools return.

use std::sync::Arc;

use mcpassay_protocol::Revision::{V2025_03_26, V2025_06_18};
use serde_json::{Value, json};

use crate::{
    client::{Contract, Ending, FIRST_TOOL, Official, Scenario, Stage, Tool, Visit, official::CUSTOM_HEADERS},
    faults::Layer,
    transcript::Exchange,
    verdict::{Outcome, combine, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "pages",
        list_in_pages,
        &[
            ("client-pagination/follows-cursor", followed_cursor),
            ("client-pagination/empty-page", passed_empty_page),
            ("client-pagination/empty-cursor", followed_empty_cursor),
        ],
    ),
    Scenario::new(
        "resources-and-prompts",
        offer_resources_and_prompts,
        &[("client-prompts/follows-cursor", paged_prompts)],
    )
    .official(Official::Named("http-standard-headers")),
    Scenario::new(
        "bad-ttl",
        |stage| stage.layer(Layer::new().set("tools/list", "/ttlMs", -1)),
        &[("client-caching/bad-ttl", |visit| {
            visit.accepted(visit.exchange("tools/list")?, "a listing with a negative ttlMs")
        })],
    )
    .alone(),
    Scenario::new(
        "content-types",
        return_every_content_type,
        &[("client-tools/content-types", |visit| {
            visit.accepted(visit.exchange("tools/call")?, "a result with every type of content that the revision has")
        })],
    ),
    Scenario::new(
        "structured-array",
        return_an_array,
        &[("client-tools/structured-any-value", |visit| {
            visit.accepted_call("listing", "an array as its structuredContent")
        })],
    )
    .official(CUSTOM_HEADERS),
    Scenario::new(
        "bare-tool",
        offer_bare_tool,
        &[("client-tools/optional-members", |visit| match visit.call("bare") {
            Ok(call) => visit.accepted(call, "a result whose content is an empty array"),
            Err(_) => visit.accepted(visit.exchange("tools/list")?, "a tool with only a name and an input schema"),
        })],
    ),
    Scenario::new("similar-names", offer_similar_names, &[("client-tools/name-case", told_names_apart)])
        .official(Official::Unable),
];

/// It changes if it is trimmed, decoded, parsed, normalized or put in another case.
const SECOND_PAGE: &str = " {\"Page\": 2.0, \"ée\u{301}\": \"a%20b+c==\"} ";
const EMPTY_PAGE: &str = "0003";
const FOURTH_PAGE: &str = "null";
const SIMILAR_NAMES: [&str; 2] = ["lookup.v2-A", "Lookup.v2-a"];

/// The pages may be cached, so a cache that overlooks the cursor serves the wrong one.
fn list_in_pages(stage: &mut Stage) {
    stage.cursors = vec![SECOND_PAGE, EMPTY_PAGE, FOURTH_PAGE];
    stage.tool(Tool::new("on_page_two").on_page(SECOND_PAGE));
    stage.tool(Tool::new("on_page_four").on_page(FOURTH_PAGE));
    if stage.revision.is_modern() {
        stage.cursors.push("");
        stage.tool(Tool::new("on_page_five").on_page(""));
        stage.layer(Layer::new().set("tools/list", "/cacheScope", "public").set("tools/list", "/ttlMs", 60_000));
    }
}

/// Whether the client asked for the page after the one that names `cursor`. A changed cursor is a rule's finding.
fn went_on(visit: &Visit, method: &str, cursor: &str, what: &str) -> Outcome {
    let names_cursor = |exchange: &&Arc<Exchange>| {
        exchange.method() == Some(method) && exchange.result().is_some_and(|page| page["nextCursor"] == cursor)
    };
    let Some(page) = visit.answered.iter().find(names_cursor) else {
        return skip("the client did not get to this page");
    };
    let own_cursor = page.sent_json().map(|request| &request["params"]["cursor"]);
    let mut cursors =
        visit.requests(method).map(|sent| &sent.params()["cursor"]).skip_while(|sent| Some(*sent) != own_cursor);
    match cursors.any(|sent| sent.is_string() && Some(sent) != own_cursor) {
        true => Ok(()),
        false if visit.contract == Contract::Official && own_cursor.is_some_and(Value::is_null) => {
            skip("this driver lists one page")
        }
        false if matches!(visit.ending, Ending::Failed(_)) && !visit.has_called(FIRST_TOOL) => {
            visit.accepted(page, what)
        }
        false => fail(page, format!("the client did not ask for the next page after {what}")),
    }
}

fn followed_cursor(visit: &Visit) -> Outcome {
    for cursor in [SECOND_PAGE, EMPTY_PAGE] {
        went_on(visit, "tools/list", cursor, "a page with a nextCursor")?;
    }
    let listing = visit.exchange("tools/list")?;
    match visit.ending == Ending::Clean && visit.is_thorough() && !visit.has_called("on_page_two") {
        true => fail(listing, "the client asked for the second page, but called only the tools of the first"),
        false => visit.survived(listing, "a list of several pages"),
    }
}

fn passed_empty_page(visit: &Visit) -> Outcome {
    went_on(visit, "tools/list", FOURTH_PAGE, "an empty page with a nextCursor")
}

fn followed_empty_cursor(visit: &Visit) -> Outcome {
    went_on(visit, "tools/list", "", "a page whose nextCursor is the empty string")
}

fn offer_resources_and_prompts(stage: &mut Stage) {
    const URI: &str = "file:///notes/first%20draft.txt?rev=1";
    for capability in ["resources", "prompts", "completions"] {
        stage.capabilities[capability] = json!({});
    }
    stage.answer("resources/list", |call| call.listing(json!({"resources": [{"uri": URI, "name": "draft"}]})));
    stage.answer("resources/templates/list", |call| call.listing(json!({"resourceTemplates": []})));
    stage.answer("resources/read", |call| call.listing(json!({"contents": [{"uri": URI, "text": "A draft."}]})));
    stage.answer("prompts/list", |call| {
        call.listing(match call.params()["cursor"].is_string() {
            false => {
                json!({"prompts": [{"name": "greeting", "arguments": [{"name": "whom"}]}], "nextCursor": SECOND_PAGE})
            }
            true => json!({"prompts": [{"name": "résumé"}]}),
        })
    });
    stage.answer("prompts/get", |call| {
        call.result(json!({"messages": [{"role": "user", "content": Tool::done()["content"][0]}]}))
    });
    stage.answer("completion/complete", |call| call.result(json!({"completion": {"values": []}})));
}

fn paged_prompts(visit: &Visit) -> Outcome {
    visit.exchange("prompts/list")?;
    went_on(visit, "prompts/list", SECOND_PAGE, "a page of prompts with a nextCursor")
}

fn return_every_content_type(stage: &mut Stage) {
    let guest = stage.guest();
    stage.layer(Layer::new().result("tools/call", move |result| {
        let content = result.get_mut("content").and_then(Value::as_array_mut);
        // An empty result is another scenario's.
        let Some(content) = content.filter(|content| !content.is_empty()) else { return };
        content.extend([
            json!({"type": "text", "text": "", "annotations": {"audience": ["user", "assistant"], "priority": 0}}),
            json!({"type": "image", "data": super::icons::PNG, "mimeType": "image/png"}),
            json!({"type": "resource", "resource": {"uri": "note://example/1", "text": "A note."}}),
            json!({"type": "resource", "resource": {"uri": "file:///a.bin", "mimeType": "application/octet-stream", "blob": "AAEC"}}),
        ]);
        content.extend((guest.revision() >= V2025_03_26).then(|| json!({"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"})));
        content.extend((guest.revision() >= V2025_06_18).then(|| json!({"type": "resource_link", "uri": "file:///b.txt", "name": "b"})));
    }));
}

fn return_an_array(stage: &mut Stage) {
    stage.tool(Tool::new("listing").structured(json!({"type": "array", "items": {"type": "integer"}}), json!([1, 2])));
}

fn offer_bare_tool(stage: &mut Stage) {
    let mut tool = Tool::new("bare").answering(|call| call.result(json!({"content": []})));
    tool.definition = json!({"name": "bare", "inputSchema": {"type": "object"}});
    stage.tool(tool);
}

fn offer_similar_names(stage: &mut Stage) {
    SIMILAR_NAMES.into_iter().for_each(|name| stage.tool(Tool::new(name)));
}

fn told_names_apart(visit: &Visit) -> Outcome {
    combine(SIMILAR_NAMES.map(|name| visit.accepted_call(name, "a name that differs from another only in case")))
}
