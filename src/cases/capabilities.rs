//! Declared capabilities against what the server does, in both directions.

use std::sync::Arc;

use mcpassay_protocol::jsonrpc::code;
use serde_json::json;

use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Expect},
    discover::List,
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, combine, fail, skip},
};

cases! {
    "era/declared-capabilities" => declared_capabilities,
    "era/undeclared-capabilities" => undeclared_capabilities,
    "era/undeclared-methods" => undeclared_methods,
}

/// Templates are left out: a server may have resources without them.
const CAPABILITY_LISTS: [List; 3] = [List::Tools, List::Prompts, List::Resources];

async fn declared_capabilities(context: &Context) -> Outcome {
    let declared = context.offer.opening.expect_result().setup()?.get("capabilities");
    combine(CAPABILITY_LISTS.into_iter().filter_map(|list| {
        declared?.get(list.capability())?;
        let page = context.offer.catalog.listing(list).pages.first().filter(|page| page.response().is_some())?;
        Some(page.expect(Answer::Result).about(|| format!("though `{}` is declared", list.capability())))
    }))
}

/// Asks for each list whose capability is not declared.
async fn try_undeclared(context: &Context, judge: impl Fn(List, &Arc<Exchange>) -> Outcome) -> Outcome {
    let undeclared: Vec<_> =
        CAPABILITY_LISTS.into_iter().filter(|list| context.offer.catalog.listing(*list).pages.is_empty()).collect();
    if undeclared.is_empty() {
        return skip("the server declares tools, prompts and resources");
    }
    let judge = &judge;
    context
        .all_of(undeclared.into_iter().map(|list| async move {
            judge(list, &context.send(context.request(list.method(), json!({})).fenced()).await?)
        }))
        .await
}

/// An empty list offers nothing, and so needs no capability.
async fn undeclared_capabilities(context: &Context) -> Outcome {
    try_undeclared(context, |list, page| match list.entries(page) {
        [] => Ok(()),
        _ => fail(page, format!("{} gives entries, but `{}` is not declared", list.method(), list.capability())),
    })
    .await
}

async fn undeclared_methods(context: &Context) -> Outcome {
    try_undeclared(context, |list, page| match list.entries(page) {
        [] => page
            .expect(Expect::error(code::METHOD_NOT_FOUND))
            .about(|| format!("though `{}` is not declared", list.capability())),
        _ => skip("the server has what it does not declare"),
    })
    .await
}
