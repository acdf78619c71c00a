//! Progress tokens of every kind, and none, for the rules to judge what comes back.

use futures_util::future::try_join_all;
use mcpassay_protocol::meta;
use serde_json::{Value, json};

use super::{Context, cases, talkers::talkers};
use crate::{
    rules::PROGRESS,
    verdict::{Outcome, fail, skip},
};

cases! {
    "progress/any-token" => any_token,
}

/// The calls run at once, so that a server which mixes up its tokens shows it.
async fn any_token(context: &Context) -> Outcome {
    let reporters = talkers(context, |message| message["method"] == PROGRESS);
    let Some(sample) = reporters.into_iter().min_by_key(|sample| !sample.is_quick()) else {
        return skip("nothing that was sampled reports progress and ends soon");
    };
    let tokens = [
        ("the token 0", json!(0)),
        ("an integer token", json!(context.next_id())),
        ("a token that is a string of digits", json!(context.next_id().to_string())),
        ("no token", Value::Null),
    ];
    let mut inbox = context.inbox();
    let calls = tokens.iter().map(|(_, token)| match token {
        Value::Null => context.send(sample.again(context)),
        token => context.send(sample.again(context).meta(meta::PROGRESS_TOKEN, token.clone())),
    });
    let exchanges = try_join_all(calls.collect::<Vec<_>>()).await?;
    // A token that comes back with another type is a rule's finding.
    let text = |token: &Value| token.to_string().trim_matches('"').to_owned();
    let heard = std::iter::from_fn(|| inbox.try_recv().ok());
    let heard: Vec<_> = heard.map(|message| text(&message["params"][meta::PROGRESS_TOKEN])).collect();
    for ((what, token), exchange) in tokens.iter().zip(&exchanges).filter(|((_, token), _)| !token.is_null()) {
        if exchange.calls(PROGRESS).next().is_none() && !heard.contains(&text(token)) {
            return fail(
                exchange,
                format!("with {what}, {} reports no progress, though it does with others", exchange.subject()),
            );
        }
    }
    Ok(())
}
