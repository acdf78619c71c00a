//! `prompts/get`.

use std::sync::Arc;

use serde_json::Value;

use crate::{
    Call, Operation, Result,
    catalog::Kind,
    exchange::Exchange,
    input::{Passage, Retry, pass_gate},
    message::{take_object, text},
};

pub(super) async fn get(exchange: &Arc<Exchange>, mut params: Value) -> Result<Value> {
    let name = text(&params, "name")?.to_owned();
    let prompt = exchange.gateway().catalog().prompts.get(&name).ok_or_else(|| super::unknown("prompt", &name))?;
    let arguments = take_object(&mut params, "arguments")?.unwrap_or_default().into();
    exchange.authorize(Operation::Use, &prompt, &name, &arguments)?;
    prompt.check_arguments(&arguments)?;
    let retry = Retry::take(&mut params, exchange.revision)?;
    let output = match pass_gate(&prompt, Call::new(exchange.clone(), name, arguments), retry).await? {
        Passage::Run(call) => prompt.run(*call).await?,
        Passage::Answered(output) => output,
        Passage::Suspended(result) => return Ok(result),
    };
    super::deliver(Kind::Prompt, output, exchange.revision)
}
