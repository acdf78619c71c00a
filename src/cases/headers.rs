//! The standard headers that mirror a modern request's body, and the version header of the legacy era.

use mcpassay_protocol::{
    Revision,
    headers::{self, METHOD, NAME, PROTOCOL_VERSION, wrap},
    jsonrpc::code,
};

use super::{
    Context, cases,
    completion::completable,
    mrtr::chain::{Round, askers},
    subscriptions::{first_answer, listening},
};
use crate::{
    catalogue::steps::{Answer, Base, Expect},
    probe::{Draft, NONEXISTENT},
    rules::ACKNOWLEDGED,
    target::Delivery,
    transcript::brief,
    verdict::{Outcome, OutcomeExt, fail, skip},
};

cases! {
    "headers/version-missing" => version_missing,
    "headers/version-mismatch-legacy" => version_mismatch_legacy,
    "headers/version-default" => version_default,
    "headers/method-mismatch" => method_mismatch,
    "headers/name-mismatch" => name_mismatch,
    "headers/checked-everywhere" => checked_everywhere,
    "headers/values-keep-case" => values_keep_case,
    "headers/names-ignore-case" => names_ignore_case,
    "headers/base64-decoded" => base64_decoded,
    "headers/base64-checked" => base64_checked,
    "headers/base64-markers" => base64_markers,
    "headers/base64-padding" => base64_padding,
    "headers/surrounding-space" => surrounding_space,
    "headers/repeated" => repeated,
}

pub(super) fn mismatch() -> Expect {
    Expect::error(code::HEADER_MISMATCH).with_status(400)
}

/// Sends `draft` under a new id with this header, and says which value it was if the answer is not as expected.
pub(super) async fn send_with(context: &Context, draft: Draft, name: &str, value: &str, expected: Expect) -> Outcome {
    let exchange = context.send(draft.set("/id", context.next_id()).header(name, value)).await?;
    exchange.expect(expected).about(|| format!("with {name}: {}", brief(&value.into())))
}

/// The value with base64 characters that no strict decoder takes, and that a lenient one skips.
pub(super) fn wrap_with_noise(value: &str) -> String {
    wrap(value).replacen("=?base64?", "=?base64?!!!!", 1)
}

/// The value with the case of each letter turned; none if it has no letters.
pub(super) fn swap_case(value: &str) -> Option<String> {
    let swap = |c: char| if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() };
    Some(value.chars().map(swap).collect::<String>()).filter(|swapped| swapped != value)
}

/// What `header` mirrors in `draft`.
fn mirrored(draft: &Draft, header: &str) -> String {
    let method = draft.message["method"].as_str().unwrap_or_default();
    let name = headers::name_parameter(method).and_then(|parameter| draft.message["params"][parameter].as_str());
    if header == METHOD { method } else { name.unwrap_or_default() }.to_owned()
}

/// Tries each working request of the kind with each of the `values` made from the right value of `header`.
async fn vary(
    context: &Context,
    base: Base,
    header: &str,
    expected: Expect,
    values: fn(&str) -> Vec<String>,
) -> Outcome {
    let trial = |draft: Draft| {
        let values = values(&mirrored(&draft, header));
        let expected = &expected;
        context.all_of(values.into_iter().map(move |value| {
            let draft = draft.clone();
            async move { send_with(context, draft, header, &value, expected.clone()).await }
        }))
    };
    context.on_each(base, trial).await
}

/// A server that also has 2025-03-26 may take a request without the header as one of that revision.
async fn version_missing(context: &Context) -> Outcome {
    let trial = |draft: Draft| async {
        let exchange = context.send(draft.without_header(PROTOCOL_VERSION)).await?;
        let is_served_as_modern = exchange.result().is_some_and(|result| result.get("resultType").is_some());
        let may_be_legacy = context.offer.serves_legacy() && exchange.error_code() != Some(code::HEADER_MISMATCH);
        if may_be_legacy && !is_served_as_modern && !exchange.is_troubled() {
            Ok(())
        } else {
            exchange.expect(mismatch())
        }
    };
    context.on_each(Base::Every, trial).await
}

async fn version_mismatch_legacy(context: &Context) -> Outcome {
    let (mut expected, legacy) = (mismatch(), Revision::LATEST_LEGACY);
    if !context.offer.accepted.contains(&legacy) {
        expected.error.push(code::UNSUPPORTED_VERSION);
    }
    context
        .on_each(Base::Lists, |draft| send_with(context, draft, PROTOCOL_VERSION, legacy.as_str(), expected.clone()))
        .await
}

async fn version_default(context: &Context) -> Outcome {
    let exchange = context.send(context.base(Base::Any)?.without_header(PROTOCOL_VERSION)).await?;
    if exchange.result().is_none() && !context.offer.accepted.contains(&Revision::V2025_03_26) {
        return skip("the server was not seen to accept 2025-03-26, which such a request stands for");
    }
    exchange.expect(Answer::Result)
}

async fn method_mismatch(context: &Context) -> Outcome {
    let another = |method: &str| vec![if method == "tools/list" { "prompts/list" } else { "tools/list" }.into()];
    vary(context, Base::Every, METHOD, mismatch(), another).await?;
    // Only Mcp-Name and Mcp-Param-* may be wrapped.
    let near =
        |method: &str| vec![format!("{method}x"), method.split('/').next().unwrap_or_default().into(), wrap(method)];
    vary(context, Base::Any, METHOD, mismatch(), near).await
}

async fn name_mismatch(context: &Context) -> Outcome {
    let others = |name: &str| {
        let (longer, shorter) =
            (format!("{name}-{NONEXISTENT}"), name.chars().take(name.chars().count().saturating_sub(1)));
        [NONEXISTENT.into(), longer, shorter.collect()].map(|other: String| headers::encode(&other).into_owned()).into()
    };
    vary(context, Base::Named, NAME, mismatch(), others).await
}

/// Subscriptions, completions and retries often take a path of their own through a server. Only serving one is a failure.
async fn checked_everywhere(context: &Context) -> Outcome {
    let mut drafts = vec![listening(context)];
    drafts
        .extend(completable(context).into_iter().take(1).map(|params| context.request("completion/complete", params)));
    if let Some(sample) = askers(context, |_| true).first() {
        drafts.extend(Round::first(context, sample).await.map(|round| round.retry(context)));
    }
    let is_served = async |draft: Draft, header: &str, value: &str| {
        let exchange =
            first_answer(context.open(draft.set("/id", context.next_id()).header(header, value)).await?).await;
        Outcome::Ok((exchange.result().is_some() || exchange.calls(ACKNOWLEDGED).next().is_some()).then_some(exchange))
    };
    let wrong = [
        (METHOD, "resources/templates/list", Base::Any),
        (PROTOCOL_VERSION, "2099-01-01", Base::Any),
        (NAME, NONEXISTENT, Base::Named),
    ];
    for (header, value, ordinary) in wrong {
        // A header that is never compared is another check's finding.
        let Ok(ordinary) = context.base(ordinary) else { continue };
        if context.send(ordinary.header(header, value)).await?.result().is_some() {
            continue;
        }
        for draft in &drafts {
            if (header != NAME || !mirrored(draft, NAME).is_empty())
                && let Some(exchange) = is_served(draft.clone(), header, value).await?
            {
                let retry = if mirrored(draft, NAME).is_empty() { "" } else { "a retry of " };
                return fail(&exchange, format!("{retry}{} was served with {header}: {value}", exchange.subject()));
            }
        }
    }
    Ok(())
}

async fn values_keep_case(context: &Context) -> Outcome {
    let swapped = |value: &str| swap_case(value).iter().map(|swapped| headers::encode(swapped).into_owned()).collect();
    context
        .all_of(
            [(Base::Lists, METHOD), (Base::Named, NAME)]
                .map(|(base, header)| vary(context, base, header, mismatch(), swapped)),
        )
        .await
}

async fn names_ignore_case(context: &Context) -> Outcome {
    let trials = [Delivery::Fresh, Delivery::UpperCase].map(|delivery| async move {
        let draft = super::param_headers::mirrored_call(context).or_else(|_| context.base(Base::Named));
        let trial =
            |draft: Draft| async { context.send(draft.delivery(delivery.clone())).await?.expect(Answer::Result) };
        context.confirmed(draft.or_else(|_| context.base(Base::Any))?, trial).await
    });
    context.all_of(trials).await
}

async fn base64_decoded(context: &Context) -> Outcome {
    vary(context, Base::Named, NAME, Answer::Result.into(), |name| vec![wrap(name)]).await
}

async fn base64_checked(context: &Context) -> Outcome {
    vary(context, Base::Named, NAME, mismatch(), |name| vec![wrap(NONEXISTENT), wrap_with_noise(name)]).await
}

async fn base64_markers(context: &Context) -> Outcome {
    let draft = context.base(Base::Named)?;
    let wrapped = wrap(&mirrored(&draft, NAME));
    let values = [
        wrapped.replacen("base64", "BASE64", 1),
        wrapped[..wrapped.len() - 2].into(),
        wrapped["=?base64?".len()..wrapped.len() - 2].into(),
    ];
    context.all_of(values.iter().map(|value| send_with(context, draft.clone(), NAME, value, mismatch()))).await
}

async fn base64_padding(context: &Context) -> Outcome {
    let unpadded = |name: &str| {
        let wrapped = wrap(name);
        let digits = wrapped[..wrapped.len() - 2].trim_end_matches('=');
        [format!("{digits}?=")].into_iter().filter(|value| *value != wrapped).collect()
    };
    vary(context, Base::Named, NAME, mismatch(), unpadded).await
}

async fn surrounding_space(context: &Context) -> Outcome {
    let draft = context.base(Base::Named)?;
    let padded = format!("  {}  ", headers::encode(&mirrored(&draft, NAME)));
    send_with(context, draft, NAME, &padded, Answer::Result.into()).await
}

async fn repeated(context: &Context) -> Outcome {
    let draft = context.base(Base::Any)?;
    let method = mirrored(&draft, METHOD);
    let exchange =
        context.send(draft.header(METHOD, method).header(METHOD, "resources/templates/list")).await.setup()?;
    match exchange.result() {
        Some(_) => fail(&exchange, "a request with two different Mcp-Method headers was served"),
        None => exchange.expect(Answer::Rejection),
    }
}
