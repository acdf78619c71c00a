//! Opening and closing subscriptions. The rules judge what they carry.

use std::sync::Arc;

use mcpassay_protocol::meta;
use serde_json::{Value, json};

use super::{
    Context,
    cancellation::{catch_up, withdraw},
    cases,
    talkers::talkers,
};
use crate::{
    catalogue::steps::{Answer, Base},
    discover::List,
    probe::{Draft, Live},
    results::Transport,
    rules::{ACKNOWLEDGED, CANCELLED, LISTEN},
    transcript::{End, Exchange, brief},
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

cases! {
    "subscriptions/acknowledged-first" => acknowledged_first,
    "subscriptions/concurrent" => concurrent,
    "subscriptions/silent-after-cancel" => silent_after_cancel,
    "subscriptions/subscribe" => subscribe,
}

fn listed_resource(context: &Context) -> Option<&str> {
    context.offer.catalog.listing(List::Resources).keys().next()
}

fn everything(context: &Context) -> Value {
    let uris = Vec::from_iter(listed_resource(context));
    json!({"toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true, "resourceSubscriptions": uris})
}

/// A correct request for a subscription.
pub(super) fn listening(context: &Context) -> Draft {
    context.request(LISTEN, json!({"notifications": everything(context)})).timeout(context.probe().timeouts.patience())
}

/// Reads no further than the first message, as the stream of a subscription does not end.
pub(super) async fn first_answer(mut live: Live) -> Arc<Exchange> {
    live.next().await;
    live.close()
}

/// Opens a subscription, and reads its first message, which has to be the acknowledgment or a refusal.
async fn listen(context: &Context, id: Value, filter: Value) -> Outcome<Live> {
    let mut inbox = context.inbox();
    let mut live = context.open(context.request(LISTEN, json!({"notifications": filter})).set("/id", id)).await?;
    let mut first = live.next_within(context.probe().timeouts.patience()).await.cloned();
    let misdirected = std::iter::from_fn(|| inbox.try_recv().ok())
        .find(|message| message["method"] == ACKNOWLEDGED)
        .filter(|_| first.is_none() && context.transport() == Transport::Stdio);
    if first.is_none() && misdirected.is_none() {
        first = live.next().await.cloned();
    }
    if first.as_ref().is_some_and(|message| message["method"] == ACKNOWLEDGED) {
        return Ok(live);
    }
    let exchange = withdraw(context, live).await?;
    let named = misdirected.as_deref().and_then(|message| meta::of_request(message, meta::SUBSCRIPTION_ID));
    let named = named.filter(|id| exchange.request().is_some_and(|request| request["id"] != **id));
    match first.as_ref().and_then(|message| message["method"].as_str()) {
        _ if named.is_some_and(|id| context.conversation().is_subscription(id)) => {
            fail(&exchange, "a subscription is acknowledged under the id of an earlier one")
        }
        _ if misdirected.is_some() => blocked("the acknowledgment does not name its subscription"),
        Some(method) => fail(&exchange, format!("a subscription begins with {}", brief(&method.into()))),
        None if exchange.error().is_some() || exchange.status().is_some_and(|status| status >= 400) => {
            skip(format!("{LISTEN} got {}", exchange.outcome()))
        }
        None => fail(&exchange, format!("{LISTEN} got {}, and no acknowledgment", exchange.outcome())),
    }
}

/// While each is open, other requests are made, so that whatever leaks into it is there for the rules to see.
async fn acknowledged_first(context: &Context) -> Outcome {
    let subscriptions = [
        (json!(context.next_id()), everything(context)),
        (
            json!(format!("listen-{}", context.next_id())),
            json!({"toolsListChanged": true, "promptsListChanged": false}),
        ),
        (json!(context.next_id().to_string()), json!({"promptsListChanged": true})),
    ];
    let mut talker = talkers(context, |message| message.get("method").is_some()).into_iter().next();
    for (id, filter) in subscriptions {
        let mut live = listen(context, id, filter).await?;
        if let Some(sample) = talker.take() {
            let token = format!("progress-{}", context.next_id());
            context
                .send(sample.again(context).meta(meta::PROGRESS_TOKEN, token).meta(meta::LOG_LEVEL, "debug"))
                .await?;
        }
        context.send(context.heartbeat()).await?;
        catch_up(&mut live).await;
        withdraw(context, live).await?;
    }
    Ok(())
}

/// A subscription that was granted nothing may be ended at once.
async fn concurrent(context: &Context) -> Outcome {
    let mut first = listen(context, context.next_id().into(), everything(context)).await.setup()?;
    let granted = first.exchange().calls(ACKNOWLEDGED).next().map(|it| it["params"]["notifications"].clone());
    if !granted.is_some_and(|granted| granted.as_object().is_some_and(|it| it.values().any(|on| on == true))) {
        withdraw(context, first).await?;
        return skip("the server grants no list changes");
    }
    let second = match listen(context, context.next_id().into(), everything(context)).await {
        Ok(second) => withdraw(context, second).await.map(drop),
        Err(stop) => Err(stop),
    };
    context.send(context.heartbeat()).await?;
    let has_ended = catch_up(&mut first).await || first.exchange().end != End::Open;
    let exchange = withdraw(context, first).await?;
    match second {
        Err(stop) => fail(&exchange, format!("while one subscription was open, {}", stop.message())),
        Ok(()) if has_ended => fail(&exchange, "a subscription ended while a second was opened and closed"),
        Ok(()) => Ok(()),
    }
}

/// What was on its way may still come. Only what follows three later answers counts.
async fn silent_after_cancel(context: &Context) -> Outcome {
    let id = Value::from(context.next_id());
    let exchange = withdraw(context, listen(context, id.clone(), everything(context)).await.setup()?).await?;
    for _ in 0..3 {
        context.send(context.heartbeat()).await?.expect(Answer::Response).setup()?;
    }
    let mut inbox = context.inbox();
    let is_change = |message: &Value| {
        message["method"] != CANCELLED && meta::of_request(message, meta::SUBSCRIPTION_ID) == Some(&id)
    };
    let mut late = None;
    // A server may take a moment to act on the cancellation, so it has to go on in each of several turns.
    for _ in 0..3 {
        context.send(context.base(Base::Tool).or_else(|_| context.base(Base::Any))?).await?;
        let arrived: Vec<_> = std::iter::from_fn(|| inbox.try_recv().ok()).collect();
        late = arrived.into_iter().find(|message| is_change(message));
        if late.is_none() {
            break;
        }
    }
    late.map_or(Ok(()), |late| {
        fail(&exchange, format!("a cancelled subscription still gets {}", brief(&late["method"])))
    })
}

async fn subscribe(context: &Context) -> Outcome {
    let Some(uri) = listed_resource(context) else { return skip("the server lists no resources") };
    for method in ["resources/subscribe", "resources/unsubscribe"] {
        context.call(method, json!({"uri": uri})).await?.expect(Answer::Result)?;
    }
    Ok(())
}
