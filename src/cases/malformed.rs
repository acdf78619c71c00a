//! Input that is not a valid message, or that is very deep or very large.

use futures_util::future::join_all;
use mcpassay_protocol::jsonrpc::code;
use serde_json::{Value, json};

use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Base, Expect},
    probe::Draft,
    verdict::{Outcome, OutcomeExt, combine},
};

/// Past the recursion limit of common parsers.
const DEEP_LEVELS: usize = 20_000;
/// Many reads long, and below the limits that SDKs set.
const LARGE_BYTES: usize = 1 << 20;
const PADDING_KEY: &str = "invalid.mcpassay/padding";

cases! {
    "jsonrpc/parse-error" => parse_error,
    "jsonrpc/invalid-request" => invalid_request,
    "jsonrpc/params-not-object" => params_not_object,
    "jsonrpc/invalid-id" => invalid_id,
    "jsonrpc/survives-garbage" => survives_garbage,
    "jsonrpc/survives-deep-input" => survives_deep_input,
    "jsonrpc/survives-large-input" => survives_large_input,
}

/// Sends all at once, so that a server which ignores them costs one proof of silence, and not one each.
async fn try_all<const N: usize>(context: &Context, drafts: [(&str, Draft); N], legal: &[Expect]) -> Outcome {
    let trials =
        drafts.map(|(how, draft)| async move { context.send(draft).await?.expect_one_of(legal).about(|| how.into()) });
    combine(join_all(trials).await)
}

/// That silence is unhelpful is one piece of advice for all of these.
fn refused_or_ignored() -> [Expect; 2] {
    [Answer::Rejection.into(), Answer::Silence.into()]
}

/// An HTTP status without a JSON-RPC body counts as silence.
async fn parse_error(context: &Context) -> Outcome {
    let whole = context.base(Base::Any)?;
    let text = whole.message.to_string();
    let drafts = [
        ("with text that is not JSON", context.base(Base::Any)?.raw("not json")),
        ("without its closing brace", whole.raw(text.strip_suffix('}').unwrap_or(&text).to_owned())),
    ];
    try_all(context, drafts, &[Expect::error(code::PARSE_ERROR), Answer::Silence.into()]).await
}

async fn invalid_request(context: &Context) -> Outcome {
    let base = || context.base(Base::Any);
    // The headers stay those of the working request.
    let with_method = |method: Option<Value>| {
        let draft = base()?;
        let changed = method.map_or(draft.clone().remove("/method"), |method| draft.clone().set("/method", method));
        Outcome::Ok(draft.raw(changed.message.to_string()))
    };
    let drafts = [
        ("without `jsonrpc`", base()?.remove("/jsonrpc")),
        ("with `jsonrpc` \"1.0\"", base()?.set("/jsonrpc", "1.0")),
        ("without `method`", with_method(None)?),
        ("with a number for `method`", with_method(Some(7.into()))?),
    ];
    try_all(context, drafts, &refused_or_ignored()).await
}

/// The id and the method are there to read, so an answer is due. An array is valid JSON-RPC, and may even be served.
async fn params_not_object(context: &Context) -> Outcome {
    let (text, array) =
        (context.base(Base::Any)?.set("/params", "x"), context.base(Base::Any)?.set("/params", json!([])));
    let (refused, answered) = ([Answer::Rejection.into()], [Answer::Rejection.into(), Answer::Response.into()]);
    let trials = [
        try_all(context, [("with a string for `params`", text)], &refused),
        try_all(context, [("with an array for `params`", array)], &answered),
    ];
    combine(join_all(trials).await)
}

async fn invalid_id(context: &Context) -> Outcome {
    let with_id = |id: Value| context.base(Base::Any).map(|draft| draft.set("/id", id));
    let drafts = [
        ("with a null id", with_id(Value::Null)?),
        ("with the id 1.5", with_id(json!(1.5))?),
        ("with an object for its id", with_id(json!({}))?),
    ];
    try_all(context, drafts, &refused_or_ignored()).await
}

/// Any answer will do, or none: the runner then sees whether the server is still up.
async fn survives(context: &Context, drafts: impl IntoIterator<Item = Draft>) -> Outcome {
    let sending = drafts.into_iter().map(|draft| context.send(draft.fenced()));
    combine(join_all(sending).await.into_iter().map(|sent| sent.map(drop)))
}

async fn survives_garbage(context: &Context) -> Outcome {
    let base = context.base(Base::Any)?;
    // The empty line goes last: it may rightly be skipped, and errors without an id are matched in order.
    let garbage: [&[u8]; 5] = [b"null", b"7", b"[7]", b"{\"jsonrpc\":\"2.0\",\"method\":\"\xff\0\"}", b""];
    survives(context, garbage.map(|bytes| base.clone().raw(bytes))).await
}

async fn survives_deep_input(context: &Context) -> Outcome {
    let draft = context.base(Base::Any)?.meta(PADDING_KEY, "nested");
    let text =
        draft.message.to_string().replace("\"nested\"", &["[".repeat(DEEP_LEVELS), "]".repeat(DEEP_LEVELS)].concat());
    survives(context, [draft.raw(text)]).await
}

async fn survives_large_input(context: &Context) -> Outcome {
    survives(context, [context.base(Base::Any)?.meta(PADDING_KEY, "x".repeat(LARGE_BYTES))]).await
}
