//! Tool schemas: dialects, references, and schemas that are made to stall a validator.

use http::StatusCode;
use mcpassay_protocol::http::{Handler, json_response};
use serde_json::{Map, Value, json};

use super::jsonrpc::REPORTS_ERRORS;
use crate::{
    client::{Contract, FIRST_TOOL, Official, Scenario, Stage, Tool, Visit},
    verdict::{Outcome, Stop, blocked, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "explosive-schema",
        offer_explosive_schemas,
        &[("client-schema/bounded", |visit| {
            let last = visit.call("explosive").or_else(|_| visit.exchange("tools/list"))?;
            visit.survived(last, "a deep schema, and a small one whose references branch 2^40 times")
        })],
    )
    .alone()
    .with_tool(),
    VALIDATES,
    Scenario::new(
        "incomplete-output",
        |stage| {
            stage.tool(
                Tool::new("incomplete")
                    .structured(json!({"type": "object", "required": ["count"]}), json!({"other": 1})),
            )
        },
        &[("client-tools/output-validated", |visit| {
            visit.refused(visit.call("incomplete")?, "structuredContent that lacks a required member")
        })],
    )
    .alone()
    .with_tool()
    .official(Official::Unable)
    .given(&VALIDATES),
    Scenario::new("rich-input", describe_input_richly, &[("client-schema/legal-accepted", took_rich_input)]),
    Scenario::new(
        "default-dialect",
        depend_on_2020_12,
        &[("client-schema/default-dialect", |visit| {
            visit.accepted_call("modern_keywords", "a result that is valid only if its schema is read as 2020-12")
        })],
    )
    .with_tool(),
    Scenario::new(
        "declared-dialect",
        depend_on_draft_07,
        &[("client-schema/declared-dialect", |visit| {
            turned_down(
                visit,
                "draft_07",
                "a result that is valid as 2020-12, but not in the draft-07 that its schema declares",
            )
        })],
    )
    .alone()
    .with_tool()
    .given(&VALIDATES),
    Scenario::new(
        "unknown-dialect",
        declare_unknown_dialect,
        &[
            ("client-schema/unknown-dialect", |visit| {
                turned_down(visit, "unknown_dialect", "a schema in a dialect that does not exist")
            }),
            ("client-schema/others-kept", kept_other_tools),
        ],
    )
    .alone()
    .with_tool()
    .given(&VALIDATES),
    Scenario::new("remote-input-ref", refer_input_to_canary, &[("client-schema/no-network-ref", left_canary_alone)]),
    Scenario::new(
        "remote-output-ref",
        refer_output_to_canary,
        &[
            ("client-schema/unresolved-ref", |visit| match left_canary_alone(visit) {
                Ok(()) => {
                    turned_down(visit, "remote_output", "a result whose schema has a reference that it did not resolve")
                }
                Err(_) => skip("the client resolved the reference"),
            }),
            ("client-schema/no-network-ref", left_canary_alone),
        ],
    )
    .alone()
    .with_tool()
    .given(&VALIDATES),
    Scenario::new("schema-echo", offer_echo, &[("client-schema/preserved", echoed_whole_schema)])
        .alone()
        .official(Official::Named("json-schema-2020-12-preservation"))
        .needs(|visit| {
            if visit.contract == Contract::Official { Ok(()) } else { skip("only an official driver echoes a schema") }
        }),
];

const VALIDATES: Scenario = Scenario::new(
    "invalid-output",
    break_output_schema,
    &[("client-tools/output-validated", |visit| {
        visit.refused(visit.call("miscounted")?, "structuredContent that breaks the tool's outputSchema")
    })],
)
.alone()
.with_tool()
.given(&REPORTS_ERRORS);

const CANARY: &str = "/schemas/remote.json";

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

/// The client would not use the tool, or took its result for a failure.
fn turned_down(visit: &Visit, tool: &str, what: &str) -> Outcome {
    match visit.call(tool) {
        Ok(call) => visit.refused(call, what),
        Err(_) => visit.survived(visit.exchange("tools/list")?, what),
    }
}

fn break_output_schema(stage: &mut Stage) {
    stage.tool(
        Tool::new("miscounted").structured(object(json!({"count": {"type": "integer"}})), json!({"count": "many"})),
    );
}

fn rich_schema() -> Value {
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {
            "tree": {"$anchor": "tree", "type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#/$defs/tree"}}}},
        },
        "properties": {
            "tree": {"$ref": "#/$defs/tree"},
            "either": {"oneOf": [{"type": "string"}, {"type": "null"}]},
            "pair": {"type": ["array", "null"], "prefixItems": [{"type": "string"}, true], "items": false},
        },
        "allOf": [{"anyOf": [{"required": ["tree"]}, {"not": {"required": ["tree"]}}]}],
        "if": {"required": ["never"]},
        "then": {"required": ["pair"]},
        "else": {},
        "additionalProperties": {"type": "number"},
    })
}

fn describe_input_richly(stage: &mut Stage) {
    stage.tool(Tool::new("rich_input").with("/inputSchema", rich_schema()));
}

fn took_rich_input(visit: &Visit) -> Outcome {
    let what = "an input schema with references, recursion and composition";
    match visit.accepted(visit.exchange("tools/list")?, what) {
        Err(Stop::Fail(..)) if visit.has_called(FIRST_TOOL) && !visit.has_called("rich_input") => blocked(format!(
            "the client {}, but perhaps only because it cannot make up arguments for {what}",
            visit.ending
        )),
        outcome => outcome,
    }
}

/// Under `not`, a keyword that the validator overlooks makes a valid value fail. So one call tries them all.
fn depend_on_2020_12(stage: &mut Stage) {
    let mut schema = object(json!({
        "prefixItems": {"prefixItems": [{"type": "string"}], "items": false},
        "dependentRequired": {"not": {"dependentRequired": {"a": ["b"]}}},
        "unevaluatedProperties": {"not": {"unevaluatedProperties": false}},
        "minContains": {"not": {"contains": {"type": "string"}, "minContains": 2}},
        "besideRef": {"not": {"$ref": "#/$defs/anything", "type": "string"}},
    }));
    schema["$defs"] = json!({"anything": {}});
    let value = json!({"prefixItems": ["a"], "dependentRequired": {"a": 1}, "unevaluatedProperties": {"a": 1}, "minContains": ["a"], "besideRef": 1});
    stage.tool(Tool::new("modern_keywords").structured(schema, value));
}

/// A client may refuse the dialect, or apply it. Only one that takes it for 2020-12 accepts the result.
fn depend_on_draft_07(stage: &mut Stage) {
    let mut schema = object(json!({"pair": {"not": {"prefixItems": [{"type": "string"}]}}}));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    stage.tool(Tool::new("draft_07").structured(schema, json!({"pair": [1]})));
}

fn declare_unknown_dialect(stage: &mut Stage) {
    let schema = json!({"$schema": "https://dialects.invalid/2099/schema", "type": "object"});
    stage.tool(Tool::new("unknown_dialect").structured(schema, json!({})));
}

fn kept_other_tools(visit: &Visit) -> Outcome {
    match visit.has_called(FIRST_TOOL) {
        _ if visit.contract == Contract::Official => skip("this driver calls only one tool"),
        true => Ok(()),
        false if visit.has_called("unknown_dialect") => skip("the client stopped at the unusable tool"),
        false => fail(
            visit.exchange("tools/list")?,
            "one tool with an unusable schema kept the client from calling the others",
        ),
    }
}

fn canary_reference(stage: &mut Stage) -> Value {
    stage.route(0, CANARY, Handler::new(async |_| Ok(json_response(StatusCode::OK, &json!({})))));
    object(json!({"remote": {"$ref": format!("{}{CANARY}", stage.origin(0))}}))
}

fn refer_input_to_canary(stage: &mut Stage) {
    let schema = canary_reference(stage);
    stage.tool(Tool::new("remote_input").with("/inputSchema", schema));
    let mut relative = object(json!({"remote": {"$ref": CANARY}}));
    relative["$id"] = format!("{}/schemas/tool.json", stage.origin(0)).into();
    stage.tool(Tool::new("relative_input").with("/inputSchema", relative));
}

fn refer_output_to_canary(stage: &mut Stage) {
    let schema = canary_reference(stage);
    stage.tool(Tool::new("remote_output").structured(schema, json!({"remote": 1})));
}

fn left_canary_alone(visit: &Visit) -> Outcome {
    visit.exchange("tools/list")?;
    visit.fetches_of(CANARY).next().map_or(Ok(()), |fetch| fail(fetch, "the client fetched the URL in a schema's $ref"))
}

fn offer_explosive_schemas(stage: &mut Stage) {
    const LEVELS: usize = 40;
    let next = |level: usize| json!({"$ref": format!("#/$defs/level{}", level + 1)});
    let mut levels: Map<_, _> =
        (0..LEVELS).map(|level| (format!("level{level}"), json!({"allOf": [next(level), next(level)]}))).collect();
    levels.insert(format!("level{LEVELS}"), json!({"type": "integer"}));
    let mut schema = object(json!({"value": {"$ref": "#/$defs/level0"}}));
    schema["$defs"] = levels.into();
    stage.tool(Tool::new("explosive").structured(schema, json!({"value": 1})));
    let deep = (0..LEVELS).fold(json!({"type": "object"}), |inner, _| object(json!({"inner": inner})));
    stage.tool(Tool::new("deep").structured(deep, json!({})));
}

fn offer_echo(stage: &mut Stage) {
    stage.tool(Tool::new("json_schema_2020_12_tool").with("/inputSchema", rich_schema()));
    stage.tool(Tool::new("json_schema_echo").with("/inputSchema", object(json!({"schema": {"type": "object"}}))));
}

fn echoed_whole_schema(visit: &Visit) -> Outcome {
    let call = visit.call("json_schema_echo")?;
    let (listed, echoed) = (rich_schema(), call.sent_json().map(|sent| &sent["params"]["arguments"]["schema"]));
    let mut keywords = listed.as_object().into_iter().flatten();
    match keywords.find(|(keyword, value)| echoed.and_then(|echoed| echoed.get(keyword)) != Some(value)) {
        Some((keyword, _)) => fail(call, format!("the client lost or changed `{keyword}` in a tool's input schema")),
        None => Ok(()),
    }
}
