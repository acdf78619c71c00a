//! `completion/complete`.

use serde_json::{Value, json};

use super::unknown;
use crate::{
    Error, Operation, Result,
    catalog::{Behavior, Entry},
    error::consult,
    exchange::Exchange,
    message::text,
};

const MAX_VALUES: usize = 100;

pub(super) fn complete(exchange: &Exchange, params: &Value) -> Result<Value> {
    let (catalog, reference) = (exchange.gateway().catalog(), &params["ref"]);
    let mut values = match reference["type"].as_str() {
        Some("ref/prompt") => {
            let name = text(reference, "name")?;
            let prompt = catalog.prompts.get(name).ok_or_else(|| unknown("prompt", name))?;
            suggest(exchange, &prompt, params)?
        }
        Some("ref/resource") => {
            let uri = text(reference, "uri")?;
            match (catalog.templates.get(uri), catalog.resources.get(uri)) {
                (Some(template), _) => suggest(exchange, &template, params)?,
                (None, Some(resource)) => suggest(exchange, &resource, params)?,
                (None, None) => return Err(unknown("resource template", uri)),
            }
        }
        _ => return Err(Error::invalid_params("`ref.type` must be `ref/prompt` or `ref/resource`")),
    };
    let total = values.len();
    values.truncate(MAX_VALUES);
    Ok(json!({"completion": {"values": values, "total": total, "hasMore": total > MAX_VALUES}}))
}

fn suggest<B: Behavior>(exchange: &Exchange, entry: &Entry<B>, params: &Value) -> Result<Vec<String>> {
    let (name, value) = (text(&params["argument"], "name")?, text(&params["argument"], "value")?);
    exchange.authorize(Operation::Use, entry, entry.key(), &Value::Null)?;
    let Some((_, completer)) = entry.completers.iter().find(|(argument, _)| argument == name) else {
        return Ok(vec![]);
    };
    consult(|| completer(value, &params["context"]["arguments"])).ok_or_else(|| Error::crashed("a completer panicked"))
}
