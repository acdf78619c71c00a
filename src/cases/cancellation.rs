//! Cancelling requests. A server may ignore a cancellation, and one may come too late, so little can be blamed.

use std::{sync::Arc, time::Duration};

use futures_util::future::{join_all, try_join_all};
use mcpassay_protocol::meta;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Context, cases, talkers::is_affordable};
use crate::{
    catalogue::steps::{Answer, Base},
    discover::{List, Sample},
    probe::{Draft, Live, Session},
    results::Transport,
    rules::{CANCELLED, PROGRESS},
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, fail, skip},
};

/// A call that ends sooner is over before a cancellation can reach it.
const CANCELLABLE: Duration = Duration::from_millis(40);
/// How long the first progress of a call is waited for.
const FIRST_PROGRESS: Duration = Duration::from_millis(250);
/// An HTTP body is read from its connection only when asked for, which takes a moment.
const HTTP_READ: Duration = Duration::from_millis(10);
const TRIES: usize = 3;

cases! {
    "cancellation/invalid-ignored" => invalid_ignored,
    "cancellation/race" => race,
    "cancellation/honored" => honored,
    "cancellation/any-id" => any_id,
    "cancellation/progress-stops" => progress_stops,
}

/// What became of a cancelled call.
enum Fate {
    /// It ended before the server was seen to have read the cancellation.
    TooLate,
    /// It got no result. `late` counts its progress notifications that came once the server had read the cancellation.
    Stopped { late: usize, exchange: Arc<Exchange> },
    /// It was still running once the server had read the cancellation, and got its result all the same.
    Ignored(Arc<Exchange>),
}

fn reports_progress(sample: &Sample) -> bool {
    sample.exchange.calls(PROGRESS).next().is_some()
}

/// The call that leaves most time to cancel it. One that reports progress is surely at work, and it may be
/// of any length if it `will_be_left`.
fn lasting(context: &Context, will_be_left: bool) -> Option<&Sample> {
    let is_plain = |sample: &&Sample| sample.exchange.success().is_some() || sample.exchange.response().is_none();
    let is_suitable = |sample: &&Sample| match reports_progress(sample) {
        true => will_be_left || is_affordable(context, sample),
        false => sample.took >= CANCELLABLE && is_affordable(context, sample),
    };
    let calls = context.samples.of(List::Tools).filter(is_plain).filter(is_suitable);
    calls.max_by_key(|sample| (reports_progress(sample), sample.took))
}

/// Modern HTTP has no notification for it: the client closes the stream.
fn cancels_by_leaving(session: &Session) -> bool {
    session.revision().is_modern() && session.transport() == Transport::Http
}

/// Cancels `live` as the transport asks, and stops listening to it.
pub(super) async fn withdraw(session: &Session, live: Live) -> Outcome<Arc<Exchange>> {
    let id = live.exchange().request().map(|request| request["id"].clone());
    if let Some(id) = id.filter(|_| !cancels_by_leaving(session) && live.exchange().response().is_none()) {
        session.tell(cancellation(session, id)).await?;
    }
    Ok(live.close())
}

fn cancellation(session: &Session, id: Value) -> Draft {
    session.notification(CANCELLED, json!({"requestId": id, "reason": "mcpassay is checking cancellation"}))
}

/// Sends the sample under `id`, and waits for its first progress if it reports any.
async fn begin(session: &Session, sample: &Sample, id: Value) -> Outcome<Live> {
    let token = format!("progress-{}", session.next_id());
    let mut live = session.open(sample.again(session).set("/id", id).meta(meta::PROGRESS_TOKEN, token)).await?;
    if reports_progress(sample) {
        live.next_within(sample.took.min(FIRST_PROGRESS)).await;
    }
    Ok(live)
}

/// Takes in what has already come, and says whether the response is among it.
pub(super) async fn catch_up(live: &mut Live) -> bool {
    let patience = if live.exchange().transport == Transport::Http { HTTP_READ } else { Duration::ZERO };
    let deadline = Instant::now() + patience;
    while live.next_within(deadline.saturating_duration_since(Instant::now())).await.is_some() {}
    live.exchange().response().is_some()
}

/// Cancels the sample under each id. An uncancelled twin, begun later, shows when their responses would have come.
async fn fates(session: &Session, sample: &Sample, ids: &[Value]) -> Outcome<Vec<Fate>> {
    let mut calls = try_join_all(ids.iter().map(|id| begin(session, sample, id.clone())).collect::<Vec<_>>()).await?;
    for id in ids {
        session.tell(cancellation(session, id.clone())).await?;
    }
    // The first answer shows that the cancellations were read, and the second leaves time to act on them.
    for _ in 0..2 {
        session.send(session.heartbeat()).await?.expect(Answer::Response).setup()?;
    }
    let were_over = join_all(calls.iter_mut().map(catch_up).collect::<Vec<_>>()).await;
    let reports: Vec<_> = calls.iter().map(|call| call.exchange().calls(PROGRESS).count()).collect();
    session.send(sample.again(session)).await?.expect(Answer::Result).setup()?;
    join_all(calls.iter_mut().map(catch_up).collect::<Vec<_>>()).await;
    let mut fates = Vec::new();
    for ((call, was_over), reported) in calls.into_iter().zip(were_over).zip(reports) {
        let exchange = call.close();
        fates.push(match exchange.result() {
            None => Fate::Stopped { late: exchange.calls(PROGRESS).count() - reported, exchange },
            Some(_) if was_over => Fate::TooLate,
            Some(_) => Fate::Ignored(exchange),
        });
    }
    Ok(fates)
}

async fn fates_of_lasting<'a>(context: &'a Context, ids: &[Value]) -> Outcome<(&'a Sample, Vec<Fate>)> {
    if cancels_by_leaving(context) {
        return skip("nothing can be seen of a request once its stream is closed");
    }
    let Some(sample) = lasting(context, false) else {
        return skip("no sampled tool runs long enough to cancel");
    };
    Ok((sample, fates(context, sample, ids).await?))
}

/// On a busy machine a call may end before its cancellation is read, so it gets a few tries.
async fn fate_of_lasting(context: &Context) -> Outcome<(&Sample, Fate)> {
    for _ in 0..TRIES {
        if let (sample, mut fates) = fates_of_lasting(context, &[context.next_id().into()]).await?
            && let Some(fate @ (Fate::Stopped { .. } | Fate::Ignored(_))) = fates.pop()
        {
            return Ok((sample, fate));
        }
    }
    skip("the call ended before the cancellation reached it")
}

async fn honored(context: &Context) -> Outcome {
    match fate_of_lasting(context).await? {
        (sample, Fate::Ignored(exchange)) => {
            fail(&exchange, format!("{} ran to its end after it was cancelled", brief(&sample.name.as_str().into())))
        }
        _ => Ok(()),
    }
}

/// One notification may already have been on its way.
async fn progress_stops(context: &Context) -> Outcome {
    match fate_of_lasting(context).await? {
        (sample, Fate::Stopped { late: 2.., exchange }) => {
            let name = brief(&sample.name.as_str().into());
            fail(&exchange, format!("{name} was cancelled and gets no result, but goes on reporting progress"))
        }
        (sample, Fate::Stopped { .. }) if reports_progress(sample) => Ok(()),
        _ => skip("no call that reports progress was seen to be stopped by a cancellation"),
    }
}

/// A call that is stopped under one id can be cancelled, so the server has no leave to ignore that under another.
/// Over Streamable HTTP it only gives the rules something to judge.
async fn any_id(context: &Context) -> Outcome {
    let unusual = [("the id 0", json!(0)), ("a string id", json!(format!("cancel-{}", context.next_id())))];
    // The control goes last, so that it is no better placed than the others.
    let ids: Vec<_> = unusual.iter().map(|(_, id)| id.clone()).chain([context.next_id().into()]).collect();
    let (sample, first) = fates_of_lasting(context, &ids).await?;
    if context.transport() == Transport::Http {
        return skip("the order of messages on different connections proves nothing");
    }
    let [.., Fate::Stopped { .. }] = first.as_slice() else {
        return skip("no call was seen to be stopped by a cancellation");
    };
    let Some(index) = first.iter().position(|fate| matches!(fate, Fate::Ignored(_))) else {
        let was_late = first.iter().any(|fate| matches!(fate, Fate::TooLate));
        return if was_late { skip("a call ended before its cancellation reached it") } else { Ok(()) };
    };
    // What a race brought about does not come again with the order reversed.
    match fates(context, sample, &[context.next_id().into(), ids[index].clone()]).await?.as_slice() {
        [Fate::Stopped { .. }, Fate::Ignored(exchange)] => {
            let what = unusual[index].0;
            fail(exchange, format!("a cancelled call with {what} is answered, though with other ids it is not"))
        }
        _ => skip("the cancellations raced with the calls"),
    }
}

async fn race(context: &Context) -> Outcome {
    let live = match lasting(context, true) {
        Some(sample) => begin(context, sample, context.next_id().into()).await?,
        None => context.open(context.base(Base::Any)?).await?,
    };
    withdraw(context, live).await?;
    let next = context.send(context.base(Base::Any)?).await?;
    next.expect(Answer::Result).about(|| "after a cancellation".into())
}

/// Over HTTP a malformed notification may be turned away with a status.
async fn invalid_ignored(context: &Context) -> Outcome {
    if cancels_by_leaving(context) {
        return skip("this transport has no cancellation notifications");
    }
    let finished = context.base(Base::Any)?;
    let finished_id = finished.message["id"].clone();
    context.send(finished).await?.expect(Answer::Result).setup()?;
    let bystander = match lasting(context, false) {
        Some(sample) => Some(begin(context, sample, context.next_id().into()).await?),
        None => None,
    };
    let trials = [
        ("an unknown request", json!({"requestId": context.next_id()}), true),
        ("a finished request", json!({"requestId": finished_id}), true),
        ("no request", json!({}), false),
        ("an object as requestId", json!({"requestId": {}}), false),
    ];
    for (what, params, is_well_formed) in trials {
        let exchange = context.send(context.notification(CANCELLED, params)).await?;
        let is_ignored = match exchange.status() {
            Some(400..500) => !is_well_formed,
            _ => exchange.response().is_none() && !exchange.is_troubled(),
        };
        if !is_ignored {
            return fail(&exchange, format!("a cancellation that names {what} got {}", exchange.outcome()));
        }
    }
    match bystander {
        Some(call) => {
            call.finish().await.expect(Answer::Result).about(|| "after cancellations of other requests".into())
        }
        None => Ok(()),
    }
}
