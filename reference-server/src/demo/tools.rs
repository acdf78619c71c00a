//! Read-only tools: one for each kind of schema, content, notification and task.

use serde_json::{Value, json};

use super::{media, object, one_field, pause, resources::PLANETS};
use crate::{Ask, Call, Error, Level, Output, Result, TaskSupport, Tool, content};

pub(super) fn all() -> Vec<Tool> {
    [schemas(), notifications(), tasks()].into_iter().flatten().map(Tool::read_only).collect()
}

fn schemas() -> Vec<Tool> {
    let number = |default: u8| json!({"type": "number", "minimum": -1e9, "maximum": 1e9, "default": default});
    let echo_input = json!({
        "text": {"type": "string", "description": "What to send back", "examples": ["hello"]},
        "uppercase": {"type": "boolean", "default": false},
    });
    let header_input = json!({
        "region": {"type": "string", "x-mcp-header": "Region", "examples": ["north"]},
        "shard": {"type": "integer", "x-mcp-header": "Shard", "examples": [7]},
        "verbose": {"type": "boolean", "x-mcp-header": "Verbose", "examples": [true]},
        "routing": object(json!({"tenant": {"type": "string", "x-mcp-header": "Tenant", "examples": ["acme"]}}), &[]),
    });
    let mut route_input =
        object(json!({"from": {"$ref": "#/$defs/point"}, "to": {"$ref": "#/$defs/point"}}), &["from", "to"]);
    route_input["$defs"] = json!({"point": object(json!({"x": number(3), "y": number(4)}), &["x", "y"])});
    let word = json!({"type": "string", "pattern": "^[a-z]{1,12}$", "examples": ["pear"]});
    let mut sort_input =
        object(json!({"words": {"type": "array", "items": {"$ref": "#/definitions/word"}}}), &["words"]);
    sort_input["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    sort_input["definitions"] = json!({"word": word});
    vec![
        Tool::new("add", "Adds two numbers.", add)
            .title("Add")
            .icons(media::icons())
            .hint("idempotentHint", true)
            .hint("openWorldHint", false)
            .input(object(json!({"a": number(1), "b": number(2)}), &["a", "b"]))
            .output(object(json!({"sum": {"type": "number"}}), &["sum"])),
        Tool::new("echo", "Sends text back.", echo)
            .title("Echo")
            .with("_meta", json!({"invalid.mcpassay/example": true}))
            .input(object(echo_input, &["text"])),
        Tool::new("echo_headers", "Sends back arguments that also travel as headers.", echo_arguments)
            .input(object(header_input, &["region"])),
        Tool::new("list_planets", "Lists the planets, as an array.", list_planets)
            .output(json!({"type": "array", "items": {"type": "string"}})),
        Tool::new("measure_route", "Measures the distance between two points.", measure_route)
            .input(route_input)
            .output(object(json!({"distance": {"type": "number", "minimum": 0}}), &["distance"])),
        Tool::new("show_content", "Returns a block of every content type.", show_content),
        Tool::new("sort_words", "Sorts words. Its schema is draft-07.", sort_words).input(sort_input),
        Tool::new("whoami", "Names the caller.", whoami),
    ]
}

fn notifications() -> Vec<Tool> {
    let steps = json!({"steps": {"type": "integer", "minimum": 1, "maximum": 100, "default": 3}});
    vec![
        Tool::new("report_logs", "Logs a message at every level.", report_logs),
        Tool::new("report_progress", "Reports progress at each step.", report_progress).input(object(steps, &[])),
        Tool::new("wait", "Waits, so that there is time to cancel it.", wait).input(waiting(100)),
    ]
}

fn tasks() -> Vec<Tool> {
    vec![
        Tool::new("task_optional", "Waits, as a task if the client can take one.", wait)
            .input(waiting(50))
            .tasks(TaskSupport::Optional),
        Tool::new("task_required", "Waits, always as a task.", wait).input(waiting(50)).tasks(TaskSupport::Required),
        Tool::new("task_with_input", "A task that asks for a name midway.", task_with_input)
            .tasks(TaskSupport::Required),
    ]
}

fn waiting(default: u64) -> Value {
    object(json!({"milliseconds": {"type": "integer", "minimum": 0, "maximum": 60_000, "default": default}}), &[])
}

/// A numeric argument, or the default that the tool's schema gives it.
fn number(call: &Call, name: &str) -> f64 {
    let default = || {
        call.gateway().catalog().tools.get(&call.target)?.definition["inputSchema"]["properties"][name]["default"]
            .as_f64()
    };
    call.arguments[name].as_f64().or_else(default).unwrap_or_default()
}

async fn add(call: Call) -> Result<Output> {
    Ok(Output::structured(json!({"sum": number(&call, "a") + number(&call, "b")})))
}

async fn echo(call: Call) -> Result<Output> {
    let text = call.text("text");
    Ok(Output::text(if call.arguments["uppercase"] == true { text.to_uppercase() } else { text.to_owned() }))
}

pub(super) async fn echo_arguments(call: Call) -> Result<Output> {
    Ok(Output::text(call.arguments.to_string()))
}

async fn list_planets(_: Call) -> Result<Output> {
    Ok(Output::structured(json!(PLANETS)))
}

async fn measure_route(call: Call) -> Result<Output> {
    let at = |point: &str, axis: &str| call.arguments[point][axis].as_f64().unwrap_or_default();
    let along = |axis| at("to", axis) - at("from", axis);
    Ok(Output::structured(json!({"distance": along("x").hypot(along("y"))})))
}

async fn show_content(_: Call) -> Result<Output> {
    Ok(Output::content(every_block()))
}

pub(super) fn every_block() -> [Value; 6] {
    let mut text = content::text("One block of each type follows.");
    text["annotations"] = json!({"audience": ["user"], "priority": 0.5, "lastModified": "2026-01-01T00:00:00Z"});
    let mut link = content::resource_link("demo://about", "about");
    link["icons"] = media::icons();
    [
        text,
        media::image(),
        media::audio(),
        link,
        content::embedded(content::text_contents("demo://echo/hello", "text/plain", "hello")),
        content::embedded(content::blob_contents("demo://pixel", "image/png", media::PNG)),
    ]
}

async fn sort_words(call: Call) -> Result<Output> {
    let mut words: Vec<_> =
        call.arguments["words"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    words.sort_unstable();
    Ok(Output::text(format!("Sorted: {}", words.join(" "))))
}

async fn whoami(call: Call) -> Result<Output> {
    Ok(Output::text(&call.identity()?.subject))
}

async fn report_logs(call: Call) -> Result<Output> {
    use Level::{Alert, Critical, Debug, Emergency, Info, Notice, Warning};
    for level in [Debug, Info, Notice, Warning, Level::Error, Critical, Alert, Emergency] {
        call.log(level, format!("An example at level {level:?}")).await;
    }
    Ok(Output::text("Logged at every level."))
}

async fn report_progress(call: Call) -> Result<Output> {
    let steps = number(&call, "steps");
    for step in 1..=steps as u32 {
        call.progress(step.into(), Some(steps), &format!("Step {step}")).await;
        pause(5).await;
    }
    Ok(Output::text(format!("Took {steps} steps.")))
}

/// It reports progress first, so a client that asks for that knows when the call has begun.
async fn wait(call: Call) -> Result<Output> {
    let milliseconds = number(&call, "milliseconds");
    call.progress(0.0, Some(milliseconds), "Waiting").await;
    pause(milliseconds as u64).await;
    Ok(Output::text(format!("Waited {milliseconds} ms.")))
}

async fn task_with_input(call: Call) -> Result<Output> {
    let ask = Ask::new().form("name", "Who is waiting for this task?", one_field("name", "string"));
    if !call.can_ask(&ask) {
        return Ok(Output::text("Hello, whoever you are."));
    }
    let answers = call.ask(ask).await?;
    let name = answers.field("name", "name").as_str().ok_or_else(|| Error::failed("No name was given."))?;
    Ok(Output::text(format!("Hello, {name}.")))
}
