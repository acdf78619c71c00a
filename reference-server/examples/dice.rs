//! A server with one tool, which asks before a big roll: `cargo run --example dice`.

use mcpassay_reference_server::{Ask, Call, Decision, Gateway, Output, Result, Round, Tool, listener::Listener};
use serde_json::{Value, json};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = json!({"type": "integer", "minimum": 1, "maximum": 1000});
    let tool = Tool::new("roll", "Rolls six-sided dice.", roll)
        .input(json!({"type": "object", "properties": {"count": count}, "required": ["count"]}))
        .output(json!({"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]}))
        .gate(confirm)
        .read_only();
    let gateway = Gateway::builder("dice", "1.0.0").tool(tool).build()?;

    let serving = Listener::bind(3000).await?.serve(gateway.http());
    println!("Serving {}/mcp", serving.origin());
    Ok(tokio::signal::ctrl_c().await?)
}

fn count(call: &Call) -> u32 {
    call.arguments["count"].as_f64().unwrap_or_default() as u32
}

async fn confirm(round: Round) -> Result<Decision> {
    let form = json!({"type": "object", "properties": {"sure": {"type": "boolean"}}});
    Ok(match round.answers.get("big") {
        _ if count(&round.call) <= 100 || round.answers.field("big", "sure") == true => Decision::Proceed(Value::Null),
        Some(_) => Decision::Complete(Output::text("Nothing was rolled.").with("isError", true)),
        None => Ask::new().form("big", "That is a lot of dice. Are you sure?", form).into(),
    })
}

async fn roll(call: Call) -> Result<Output> {
    let total: u32 = (0..count(&call)).map(|_| rand::random_range(1..=6)).sum();
    Ok(Output::structured(json!({"total": total})))
}
