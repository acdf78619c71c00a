//! Choosing a log level: for each request in the modern era, by `logging/setLevel` before it.

use mcpassay_protocol::{
    jsonrpc::code,
    meta::{self, LOG_LEVELS},
};
use serde_json::{Value, json};

use super::{
    Context, cases,
    talkers::{is_affordable, talkers},
};
use crate::{
    catalogue::steps::{Answer, Base, Expect},
    discover::{List, Sample},
    probe::{Draft, Session},
    rules::LOG,
    transcript::brief,
    verdict::{Outcome, OutcomeExt, fail, skip},
};

/// How many tools are called in the hope of a log, when no sample had one.
const MAX_HOPEFUL: usize = 4;

cases! {
    "logging/set-level" => set_level,
    "logging/invalid-level" => invalid_level,
    "logging/level-respected" => level_respected,
}

async fn choose(session: &Session, level: &str) -> Outcome {
    let exchange = session.call("logging/setLevel", json!({"level": level})).await?;
    exchange.expect(Answer::Result).about(|| format!("with the level {level}"))
}

/// It ends on the lowest level, at which the session was found.
async fn set_level(context: &Context) -> Outcome {
    let session = context.undisturbed().await?;
    for level in LOG_LEVELS.into_iter().rev() {
        choose(&session, level).await?;
    }
    Ok(())
}

async fn invalid_level(context: &Context) -> Outcome {
    let (level, refusal) = ("verbose", || Expect::error(code::INVALID_PARAMS));
    let outcome = if context.revision().is_modern() {
        let trial =
            |draft: Draft| async move { context.send(draft.meta(meta::LOG_LEVEL, level)).await?.expect(refusal()) };
        context.on_each(Base::Named, trial).await
    } else {
        choose(context, "debug").await.setup()?;
        context.call("logging/setLevel", json!({"level": level})).await?.expect(refusal())
    };
    outcome.about(|| format!("with the level {level}"))
}

fn rank(level: &Value) -> Option<usize> {
    LOG_LEVELS.iter().position(|known| level == known)
}

/// Also calls with no level, and a server that declares no logging with one, for the rules to judge.
async fn level_respected(context: &Context) -> Outcome {
    let is_modern = context.revision().is_modern();
    if !context.offer.declares("/logging") {
        let tools =
            context.samples.working(List::Tools).into_iter().rev().filter(|it| is_modern && is_affordable(context, it));
        for sample in tools.take(MAX_HOPEFUL).collect::<Vec<_>>() {
            context.send(sample.again(context).meta(meta::LOG_LEVEL, "debug")).await?;
        }
        return skip("the server does not declare logging");
    }
    let logs = context.samples.all().iter().flat_map(|sample| sample.exchange.calls(LOG));
    let Some(lowest) = logs.filter_map(|log| rank(&log["params"]["level"])).min() else {
        return skip("nothing that was sampled logs");
    };
    let floor = (lowest + 1).min(LOG_LEVELS.len() - 1);
    let samples = talkers(context, |message| message["method"] == LOG);
    let session = context.undisturbed().await?;
    if is_modern {
        return stays_above(&session, &samples, floor).await;
    }
    choose(&session, LOG_LEVELS[floor]).await.setup()?;
    let outcome = stays_above(&session, &samples, floor).await;
    choose(&session, "debug").await.setup().and(outcome)
}

async fn stays_above(session: &Session, samples: &[&Sample], floor: usize) -> Outcome {
    for sample in samples {
        let mut draft = sample.again(session);
        if session.revision().is_modern() {
            session.send(sample.again(session)).await?;
            draft = draft.meta(meta::LOG_LEVEL, LOG_LEVELS[floor]);
        }
        let exchange = session.send(draft).await?;
        let mut levels = exchange.calls(LOG).map(|log| &log["params"]["level"]);
        if let Some(level) = levels.find(|level| rank(level).is_some_and(|rank| rank < floor)) {
            let (name, wanted) = (brief(&sample.name.as_str().into()), LOG_LEVELS[floor]);
            return fail(&exchange, format!("with the level {wanted}, {name} logs at {level}"));
        }
    }
    Ok(())
}
