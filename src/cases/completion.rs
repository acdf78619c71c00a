//! Completing the arguments of prompts and the variables of templates.

use mcpassay_protocol::{Revision, generate::template_variables, jsonrpc::code};
use serde_json::{Value, json};

use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Expect},
    discover::List,
    probe::{Draft, NONEXISTENT},
    transcript::brief,
    verdict::{Outcome, OutcomeExt, blocked, skip},
};

cases! {
    "completion/answered" => answered,
    "completion/unsupported" => unsupported,
    "completion/unknown-prompt" => unknown_prompt,
    "completion/missing-argument" => missing_argument,
    "completion/inputs-validated" => inputs_validated,
}

pub(super) const COMPLETE: &str = "completion/complete";
/// How many arguments of prompts, and how many variables of templates, are completed.
const COMPLETED: usize = 4;

/// Nothing typed yet, which draws the most suggestions.
fn params(reference: Value, argument: &str) -> Value {
    json!({"ref": reference, "argument": {"name": argument, "value": ""}})
}

fn of_unknown_prompt() -> Value {
    params(json!({"type": "ref/prompt", "name": format!("{NONEXISTENT}-prompt")}), "name")
}

pub(super) fn completable(context: &Context) -> Vec<Value> {
    let catalog = &context.offer.catalog;
    let of_prompts = catalog.listing(List::Prompts).entries().flat_map(|prompt| {
        let names =
            prompt["arguments"].as_array().into_iter().flatten().filter_map(|argument| argument["name"].as_str());
        names.map(|name| params(json!({"type": "ref/prompt", "name": prompt["name"]}), name))
    });
    let of_templates = catalog.listing(List::Templates).keys().flat_map(|template| {
        let names = template_variables(template).into_iter();
        names.map(move |name| params(json!({"type": "ref/resource", "uri": template}), &name))
    });
    of_prompts.take(COMPLETED).chain(of_templates.take(COMPLETED)).collect()
}

/// The oldest revision has no capability for completions, so there only an answer shows that they are offered.
fn offered(context: &Context) -> Outcome<Vec<Value>> {
    match completable(context) {
        _ if context.revision() > Revision::OLDEST && !context.offer.declares("/completions") => {
            skip("the server does not declare completions")
        }
        all if all.is_empty() => skip("no prompt or template has an argument"),
        all => Ok(all),
    }
}

/// The parameters of a completion that has just worked.
async fn working(context: &Context) -> Outcome<Value> {
    for params in offered(context)? {
        let exchange = context.call(COMPLETE, params.clone()).await?;
        match exchange.error_code() {
            Some(code::METHOD_NOT_FOUND) => return skip("the server does not offer completions"),
            Some(_) => {}
            None => return exchange.expect(Answer::Result).setup().map(|()| params),
        }
    }
    blocked("no completion request worked")
}

async fn answered(context: &Context) -> Outcome {
    let trials = offered(context)?.into_iter().map(|params| async {
        let argument = brief(&params["argument"]["name"]);
        let exchange = context.call(COMPLETE, params).await?;
        if exchange.error_code() == Some(code::METHOD_NOT_FOUND) {
            return skip("the server does not offer completions");
        }
        exchange.expect(Answer::Result).about(|| format!("for the listed argument {argument}"))
    });
    context.all_of(trials.collect::<Vec<_>>()).await
}

async fn unsupported(context: &Context) -> Outcome {
    if context.offer.declares("/completions") {
        return skip("the server declares completions");
    }
    let params = completable(context).into_iter().next().unwrap_or_else(of_unknown_prompt);
    let exchange = context.call(COMPLETE, params).await?;
    if exchange.result().is_some_and(|result| result["completion"]["values"].get(0).is_some()) {
        return skip("the server offers completions without declaring them");
    }
    exchange.expect(Expect::error(code::METHOD_NOT_FOUND)).about(|| "without the completions capability".into())
}

async fn unknown_prompt(context: &Context) -> Outcome {
    let exchange = context.call(COMPLETE, of_unknown_prompt()).await?;
    if exchange.error_code() == Some(code::METHOD_NOT_FOUND) {
        working(context).await?;
    }
    exchange.expect(Expect::error(code::INVALID_PARAMS)).about(|| "for a prompt that does not exist".into())
}

async fn missing_argument(context: &Context) -> Outcome {
    let params = Draft::of(working(context).await?);
    let flawed = [("with no argument", "/argument"), ("with no ref", "/ref")]
        .map(|(flaw, pointer)| (flaw, params.clone().remove(pointer).message));
    context.refuses_each(COMPLETE, flawed.into(), Expect::error(code::INVALID_PARAMS)).await
}

async fn inputs_validated(context: &Context) -> Outcome {
    let params = Draft::of(working(context).await?);
    let flawed = [
        ("with an unknown type of ref", "/ref/type", json!(format!("ref/{NONEXISTENT}"))),
        ("with an object as the argument's value", "/argument/value", json!({"not": "a string"})),
    ];
    let flawed = flawed.map(|(flaw, pointer, value)| (flaw, params.clone().set(pointer, value).message));
    context.refuses_each(COMPLETE, flawed.into(), Answer::Rejection.into()).await
}
