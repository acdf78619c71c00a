//! The `Mcp-Param-*` headers that mirror a tool's arguments.

use std::sync::Arc;

use mcpassay_protocol::{
    headers::{self, Binding, wrap},
    json::{as_integer, pointer_step},
    jsonrpc::code,
    schema::{Validator, Validity},
};
use serde_json::Value;

use super::{
    Context, cases,
    headers::{mismatch, send_with, swap_case, wrap_with_noise},
};
use crate::{
    catalogue::steps::{Answer, Expect},
    discover::List,
    probe::Draft,
    transcript::Tool,
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

/// How many mirrored arguments are tried. Each type and depth gets its turn first.
const MAX_PARAMS: usize = 6;
/// Text that has to be wrapped, or only looks as if it had been.
const AWKWARD_TEXT: [&str; 6] =
    ["Grüße, 世界", " padded ", "two\nlines", "=?base64?literal?=", "=?base64?aGFsZg==", ""];

cases! {
    "headers/param-missing" => missing,
    "headers/param-mismatch" => different,
    "headers/param-base64" => base64,
    "headers/param-values" => awkward_values,
    "headers/param-raw-characters" => raw_characters,
    "headers/param-integer" => integer,
    "headers/param-without-argument" => without_argument,
}

/// One mirrored argument, in a call that got past the header checks.
struct Param {
    tool: Arc<Tool>,
    binding: Binding,
    params: Value,
    argument: Value,
    /// The header's value before encoding.
    value: String,
}

impl Param {
    fn call(&self, context: &Context) -> Draft {
        context.request("tools/call", self.params.clone())
    }

    fn pointer(&self) -> String {
        self.binding
            .path
            .iter()
            .fold("/params/arguments".into(), |pointer, key| format!("{pointer}/{}", pointer_step(key)))
    }

    /// The call with this argument changed or left out, if the tool's schema allows that.
    fn changed(&self, context: &Context, argument: Option<Value>) -> Option<Draft> {
        let draft = match argument {
            Some(argument) => self.call(context).set(&self.pointer(), argument),
            None => self.call(context).remove(&self.pointer()),
        };
        let validity = Validator::new(self.tool.input_schema()).ok()?.validate(&draft.message["params"]["arguments"]);
        matches!(validity, Validity::Valid).then_some(draft)
    }

    async fn send_with(&self, context: &Context, value: String, expected: Expect) -> Outcome {
        let name = self.binding.header_name();
        context.confirmed(self.call(context), |draft| send_with(context, draft, &name, &value, expected.clone())).await
    }
}

fn params(context: &Context) -> Outcome<Vec<Param>> {
    let mut found: Vec<Param> = Vec::new();
    for sample in context.samples.of(List::Tools).filter(|sample| sample.exchange.result().is_some()) {
        let (Some(tool), arguments) = (context.conversation().tool(&sample.name), &sample.params["arguments"]) else {
            continue;
        };
        for binding in tool.bindings() {
            let is_new = !found.iter().any(|param| param.tool.name == tool.name && param.binding == *binding);
            if let Some((value, argument)) =
                binding.value(arguments).zip(binding.argument(arguments).cloned()).filter(|_| is_new)
            {
                found.push(Param {
                    tool: tool.clone(),
                    binding: binding.clone(),
                    params: sample.params.clone(),
                    argument,
                    value,
                });
            }
        }
    }
    let mut kinds = Vec::new();
    found.sort_by_cached_key(|param| {
        let kind = (param.binding.types.clone(), param.binding.path.len() > 1);
        kinds.push(kind.clone());
        kinds.iter().filter(|earlier| **earlier == kind).count()
    });
    found.truncate(MAX_PARAMS);
    let is_annotated = |name: &&str| context.conversation().tool(name).is_some_and(|tool| !tool.bindings().is_empty());
    match found.is_empty().then(|| context.offer.catalog.listing(List::Tools).keys().find(is_annotated)) {
        None => Ok(found),
        Some(None) => skip("no tool has an x-mcp-header annotation"),
        Some(Some(name)) if context.probe().policy.allows(name) => {
            blocked("no tool with x-mcp-header answered a correct call")
        }
        Some(Some(name)) => {
            blocked(format!("no read-only tool has x-mcp-header; --allow-tool {name} would let one be called"))
        }
    }
}

/// A working call that has an `Mcp-Param-*` header.
pub(super) fn mirrored_call(context: &Context) -> Outcome<Draft> {
    Ok(params(context)?[0].call(context))
}

fn strings(params: &[Param]) -> impl Iterator<Item = &Param> {
    params.iter().filter(|param| param.argument.is_string())
}

async fn missing(context: &Context) -> Outcome {
    let params = params(context)?;
    let trials = params.iter().map(|param| async {
        let exchange = context.send(param.call(context).without_header(&param.binding.header_name())).await?;
        exchange.expect(mismatch()).about(|| format!("without {}", param.binding.header_name()))
    });
    context.all_of(trials).await
}

async fn different(context: &Context) -> Outcome {
    let others = |param: &Param| match (&param.argument, as_integer(&param.argument)) {
        (Value::Bool(flag), _) => vec![(!flag).to_string(), param.value.to_ascii_uppercase()],
        (_, Some(number)) => vec![(number + 1).to_string(), format!("{number}.5"), format!("{number}x")],
        _ => [format!("{}x", param.value)].into_iter().chain(swap_case(&param.value)).collect(),
    };
    let params = params(context)?;
    let trials = params.iter().flat_map(|param| {
        others(param)
            .into_iter()
            .map(|other| param.send_with(context, headers::encode(&other).into_owned(), mismatch()))
    });
    context.all_of(trials).await
}

async fn base64(context: &Context) -> Outcome {
    let params = params(context)?;
    let trials = strings(&params).take(1).flat_map(|param| {
        let (right, wrong) = (wrap(&param.value), wrap(&format!("{}x", param.value)));
        let refused = [wrong, wrap_with_noise(&param.value), right.replacen("base64", "BASE64", 1)]
            .map(|value| (value, mismatch()));
        let trials = [(right, Answer::Result.into())].into_iter().chain(refused);
        trials.map(|(value, expected)| param.send_with(context, value, expected))
    });
    context.all_of(trials).await
}

/// If any of these is called a mismatch, the rule on correct headers says so.
async fn awkward_values(context: &Context) -> Outcome {
    let params = params(context)?;
    let open_text = strings(&params).find(|param| param.changed(context, Some(AWKWARD_TEXT[0].into())).is_some());
    let texts =
        open_text.into_iter().flat_map(|param| AWKWARD_TEXT.map(|text| param.changed(context, Some(text.into()))));
    let edges = params.iter().flat_map(|param| {
        let falsy =
            [Value::Null, false.into(), 0.into(), (-7).into()].into_iter().filter(|edge| *edge != param.argument);
        falsy.map(Some).chain([None]).map(|edge| param.changed(context, edge))
    });
    let trials = texts.chain(edges).flatten().map(|draft| async {
        let exchange = context.send(draft).await?;
        if exchange.response().is_some() { Ok(()) } else { exchange.expect(Answer::Response) }
    });
    context.all_of(trials).await
}

/// Servers read header bytes as UTF-8 or as Latin-1, so the value is sent in both.
async fn raw_characters(context: &Context) -> Outcome {
    let params = params(context)?;
    let trials = strings(&params).take(1).flat_map(|param| {
        ["é".as_bytes(), b"\xe9"].map(|bytes| async move {
            let draft = param.call(context).set(&param.pointer(), "é").header(&param.binding.header_name(), bytes);
            let exchange = context.send(draft).await?;
            // An HTTP layer may refuse the bytes before MCP sees them.
            exchange
                .expect_one_of(&[mismatch(), Expect::from(Answer::Silence).with_status(400)])
                .about(|| format!("with the bytes {bytes:x?} in {}", param.binding.header_name()))
        })
    });
    context.all_of(trials).await
}

async fn integer(context: &Context) -> Outcome {
    let params = params(context)?;
    let Some(param) = params.iter().find(|param| param.argument.is_number()) else {
        return skip("no integer argument has x-mcp-header");
    };
    param.send_with(context, format!("{}.0", param.value), Answer::Result.into()).await
}

async fn without_argument(context: &Context) -> Outcome {
    let params = params(context)?;
    let Some((param, draft)) = params.iter().find_map(|param| Some((param, param.changed(context, None)?))) else {
        return skip("no optional argument has x-mcp-header");
    };
    let exchange = context.send(draft.header(&param.binding.header_name(), &*headers::encode(&param.value))).await?;
    match exchange.error_code() {
        Some(code::HEADER_MISMATCH) => Ok(()),
        _ => fail(
            &exchange,
            format!("{} came without its argument, and got {}", param.binding.header_name(), exchange.outcome()),
        ),
    }
}
