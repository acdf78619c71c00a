//! Runs the steps of a linear case.

use std::sync::Arc;

use super::{Context, Player};
use crate::{
    catalogue::steps::{Expect, Step, groups},
    probe::Draft,
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, fail},
};

pub async fn run(steps: &[Step], context: &Context) -> Outcome {
    let mut player = Player::new(context, &format!("m{:06x}", rand::random::<u32>() >> 8));
    for group in groups(steps) {
        for _ in 0..group[0].times.unwrap_or(1) {
            match group {
                [step @ Step { from: Some(base), .. }] if step.capture.is_empty() => {
                    let trial = |draft| perform(step, Ok(draft), &player);
                    let outcome = context.on_each(*base, |draft| async move { trial(draft).await.map(drop) }).await;
                    as_meant(step, outcome)?;
                }
                _ => perform_at_once(group, &mut player, context).await?,
            }
        }
    }
    Ok(())
}

async fn perform_at_once(group: &[Step], player: &mut Player<'_>, context: &Context) -> Outcome {
    let start = |step: &Step| step.from.map_or_else(|| Ok(player.start(step)), |base| context.base(base));
    let exchanges = futures_util::future::join_all(group.iter().map(|step| perform(step, start(step), player))).await;
    for (step, exchange) in group.iter().zip(exchanges) {
        as_meant(step, exchange.and_then(|exchange| player.capture(step, &exchange)))?;
    }
    Ok(())
}

fn as_meant(step: &Step, outcome: Outcome) -> Outcome {
    if step.setup { outcome.setup() } else { outcome }
}

async fn perform(step: &Step, start: Outcome<Draft>, player: &Player<'_>) -> Outcome<Arc<Exchange>> {
    let start = start?;
    let variables = player.variables_for(&start);
    let exchange = player.send(step, start, &variables).await?;
    if step.sound
        && let Some(symptom) = exchange.symptom(player.session().conversation())
    {
        return fail(&exchange, format!("{} {}", exchange.subject(), symptom.detail));
    }
    let fill = |expected: &Expect| {
        let has = expected.has.iter().map(|(pointer, value)| (pointer.clone(), variables.fill(value))).collect();
        Expect { has, ..expected.clone() }
    };
    let alternatives: Vec<_> = step.expect.iter().chain(&step.or).map(fill).collect();
    match alternatives.as_slice() {
        // An empty expectation still blocks the case if the answer only says "not you".
        [] if step.sound => exchange.expect(Expect::default())?,
        [] => {}
        _ => exchange.expect_one_of(&alternatives)?,
    }
    Ok(exchange)
}
