//! The launches of one era: finding out whether the client speaks it, and then judging it there.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, try_join_all},
};
use mcpassay_protocol::Revision;
use tokio::sync::OnceCell;

use super::{
    Company, Contract, Ending, Official, Run, Scenario, Visit, lock,
    plan::{Launch, pack},
    scenarios::{self, era, http, oauth},
};
use crate::verdict::{Outcome, Stop, blocked, skip};

pub struct Lane<'a> {
    run: &'a Run,
    /// The newest revision of the era that the client speaks.
    pub revision: Revision,
    /// How a legacy server turns a modern request away, unless a rider does that.
    refusal: Option<&'static Scenario>,
    /// The launch of each scenario that has had one to itself, by name. A premise need not be launched again.
    solos: Mutex<HashMap<&'static str, Arc<OnceCell<Arc<Visit>>>>>,
}

/// What the first launches of a lane have shown.
pub enum Opening {
    /// The client does not speak this era.
    Unspoken(Box<Visit>),
    /// It fails against a plain server, so its exit status says nothing.
    Broken(Box<Visit>),
    Working(Box<Start>),
}

pub struct Start {
    first: Launch,
    visit: Visit,
    /// A launch against a plain server, if the first left a doubt.
    control: Option<Visit>,
}

impl Start {
    /// A launch that went well.
    pub fn baseline(&self) -> &Visit {
        self.control.as_ref().unwrap_or(&self.visit)
    }
}

impl<'a> Lane<'a> {
    pub fn new(run: &'a Run, revision: Revision) -> Self {
        let refusal = (!revision.is_modern()).then(|| era::usual_refusal(run.driver().transport));
        Self { run, revision, refusal, solos: Mutex::default() }
    }

    /// Launches the client against all that can share a launch. With a sound client that also serves as the control.
    pub async fn open(&mut self) -> anyhow::Result<Opening> {
        let first = self.first_launch();
        let mut visit = self.launch(&first).await?;
        if self.refusal.is_some()
            && visit.has_tried_modern()
            && !visit.has_sent("initialize")
            && self.find_refusal(&visit).await?
        {
            visit = self.launch(&first).await?;
        }
        let has_tried = if self.revision.is_modern() { visit.has_tried_modern() } else { visit.has_sent("initialize") };
        if !has_tried {
            return Ok(Opening::Unspoken(visit.into()));
        }
        self.revision = visit.revision;
        let is_plain = self.run.driver().contract == Contract::Plain;
        if visit.ending == Ending::Clean && (visit.is_thorough() || (!is_plain && visit.calls_tools().is_ok())) {
            return Ok(Opening::Working(Start { first, visit, control: None }.into()));
        }
        let control = self.launch(&Launch::of(self.revision, Vec::new())).await?;
        if control.ending == Ending::Clean && control.has_begun() {
            return Ok(Opening::Working(Start { first, visit, control: Some(control) }.into()));
        }
        let offered = control.requests("initialize").last().map(|sent| sent.params()["protocolVersion"].clone());
        if !self.revision.is_modern()
            && offered.is_some_and(|offered| offered != self.revision.as_str())
            && !control.has_begun()
        {
            return Ok(Opening::Unspoken(control.into()));
        }
        self.judge(&era::PLAIN, &control).await?;
        self.judge(&http::JSON_BODIES, &control).await?;
        Ok(Opening::Broken(control.into()))
    }

    /// Judges the first launch, and makes all the others. `newer` is the revision of the other lane, if that is newer.
    pub async fn complete(&self, start: &Start, newer: Option<Revision>) -> anyhow::Result<()> {
        let is_done = |scenario: &Scenario, revision| {
            let was_staged =
                revision == self.revision && start.first.scenarios.iter().any(|staged| staged.name == scenario.name);
            let is_once = scenario.lead().is_some_and(|check| check.once && check.runs_on(self.run.driver().transport));
            was_staged
                || self.refusal.is_some_and(|refusal| refusal.name == scenario.name)
                || (is_once && newer.is_some_and(|newer| scenario.revisions().contains(newer)))
        };
        let mut due = self.planned();
        due.retain(|(scenario, revision)| !is_done(scenario, *revision));
        let (logins, mut due): (Vec<_>, _) = due.into_iter().partition(|(it, _)| it.company == Company::LogsIn);
        self.keep_worthwhile(&mut due, |scenario| (scenario.needs)(start.baseline()));
        if let Some(refusal) = self.refusal {
            self.judge(refusal, &start.visit).await?;
        }
        let mut first = Launch { revision: self.revision, ..start.first.clone() };
        first.scenarios.retain(|scenario| scenario.revisions().contains(self.revision));
        let is_thorough = start.baseline().is_thorough();
        let others = pack(due, self.run.driver().contract).into_iter().map(|launch| self.settle(launch, is_thorough));
        tokio::try_join!(self.log_in(logins), try_join_all(others), self.conclude(&first, &start.visit, is_thorough))
            .map(drop)
    }

    /// Judges an ordinary login, and then the others. The lane that gets here first finds out for both whether the
    /// client attempts OAuth at all.
    async fn log_in(&self, mut due: Vec<(&'static Scenario, Revision)>) -> anyhow::Result<()> {
        if due.is_empty() {
            return Ok(());
        }
        let (ordinary, cell) = (Launch::of(self.revision, vec![&oauth::LOGIN]), OnceCell::new());
        let visit = || cell.get_or_try_init(|| self.launch(&ordinary));
        let attempts = self.run.attempts_oauth.get_or_try_init(async || visit().await.map(oauth::attempted)).await?;
        self.keep_worthwhile(&mut due, |_| attempts.clone());
        if due.is_empty() {
            return Ok(());
        }
        let visit = visit().await?;
        self.judge(&oauth::LOGIN, visit).await?;
        due.retain(|(scenario, _)| scenario.name != oauth::LOGIN.name);
        self.keep_worthwhile(&mut due, |scenario| (scenario.needs)(visit));
        let launches = due.into_iter().map(|(scenario, revision)| Launch::of(revision, vec![scenario]));
        try_join_all(launches.map(|launch| self.settle(launch, false))).await.map(drop)
    }

    /// Drops the scenarios that `needs` stops, and records why.
    fn keep_worthwhile(&self, due: &mut Vec<(&'static Scenario, Revision)>, needs: impl Fn(&Scenario) -> Outcome) {
        due.retain(|(scenario, revision)| {
            needs(scenario).inspect_err(|stop| self.run.record_all(scenario, *revision, stop)).is_ok()
        });
    }

    /// Offers every launch at once, for a person to visit.
    pub async fn serve(&self) -> anyhow::Result<()> {
        let visit = async |launch: Launch| {
            let visit = self.launch(&launch).await?;
            let is_judged =
                |scenario: &Scenario| visit.has_begun() || matches!(scenario.company, Company::Alone | Company::LogsIn);
            for scenario in launch.scenarios.iter().chain(&launch.rider).filter(|scenario| is_judged(scenario)) {
                self.run.record(scenario, &visit, |outcome| outcome);
            }
            anyhow::Ok(())
        };
        try_join_all(pack(self.planned(), Contract::Plain).into_iter().map(visit)).await.map(drop)
    }

    /// The chosen scenarios that can run in this lane, each with the newest revision that suits it.
    fn planned(&self) -> Vec<(&'static Scenario, Revision)> {
        let in_lane =
            |revision: &Revision| revision.is_modern() == self.revision.is_modern() && *revision <= self.revision;
        let place = |scenario: &'static Scenario| {
            // A rider opens for whatever the lane serves.
            if scenario.company == Company::Opens {
                return (scenario.revisions().last.is_modern() == self.revision.is_modern())
                    .then_some((scenario, self.revision));
            }
            let mut revisions = scenario.revisions().iter().rev().filter(in_lane);
            Some((scenario, revisions.find(|revision| self.run.settings.revisions.contains(revision))?))
        };
        scenarios::all().filter(|scenario| self.run.is_chosen(scenario)).filter_map(place).collect()
    }

    fn first_launch(&self) -> Launch {
        let is_plain = self.run.driver().contract == Contract::Plain;
        let joins = |(scenario, revision): &(&Scenario, Revision)| {
            let suits_driver = is_plain || scenario.official == Official::AnyCall;
            scenario.company == Company::Shares && *revision == self.revision && suits_driver
        };
        Launch::of(self.revision, self.planned().into_iter().filter(joins).map(|(scenario, _)| scenario).collect())
    }

    /// The client has not fallen back. If it does after another refusal, it speaks this era, and that one is kept to.
    async fn find_refusal(&mut self, stuck: &Visit) -> anyhow::Result<bool> {
        let others = era::other_refusals(self.run.driver().transport);
        let tries: Vec<_> =
            others.map(|rider| Launch { rider: Some(rider), ..Launch::of(self.revision, Vec::new()) }).collect();
        let visits = try_join_all(tries.iter().map(|launch| self.launch(launch))).await?;
        let Some(working) = visits.iter().position(|visit| visit.has_sent("initialize")) else { return Ok(false) };
        if let Some(usual) = std::mem::replace(&mut self.refusal, tries[working].rider) {
            self.judge(usual, stuck).await?;
        }
        Ok(true)
    }

    async fn launch(&self, launch: &Launch) -> anyhow::Result<Visit> {
        let staged: Vec<_> = launch.scenarios.iter().copied().chain(launch.rider).collect();
        let refusal = self.refusal.filter(|_| launch.rider.is_none());
        self.run
            .launch(launch.revision, &staged, |stage| refusal.into_iter().for_each(|refusal| stage.set_up(refusal)))
            .await
    }

    fn settle(&self, launch: Launch, is_thorough: bool) -> BoxFuture<'_, anyhow::Result<()>> {
        async move { self.conclude(&launch, &*self.visit(&launch).await?, is_thorough).await }.boxed()
    }

    async fn visit(&self, launch: &Launch) -> anyhow::Result<Arc<Visit>> {
        let cell = match launch.scenarios.as_slice() {
            [solo] if launch.revision == self.revision => lock(&self.solos).entry(solo.name).or_default().clone(),
            _ => Arc::default(),
        };
        cell.get_or_try_init(|| self.launch_with_rider(launch)).await.cloned()
    }

    /// Judges the rider. If the client did not get past it, the others get a launch without it.
    async fn launch_with_rider(&self, launch: &Launch) -> anyhow::Result<Arc<Visit>> {
        let mut visit = self.launch(launch).await?;
        if let Some(rider) = launch.rider {
            self.run.record(rider, &visit, |outcome| outcome);
            if !visit.has_begun() && !launch.scenarios.is_empty() {
                visit = self.launch(&Launch { rider: None, ..launch.clone() }).await?;
            }
        }
        Ok(visit.into())
    }

    /// Judges a launch, or its parts in launches of their own if it is not clear which of them went wrong.
    async fn conclude(&self, launch: &Launch, visit: &Visit, is_thorough: bool) -> anyhow::Result<()> {
        let went_well = visit.ending == Ending::Clean && (visit.is_thorough() || !is_thorough);
        let only_fed_rules =
            visit.has_sent("tools/call") && !launch.scenarios.iter().any(|scenario| self.run.reports(scenario));
        if went_well || only_fed_rules || visit.never_started() || launch.scenarios.len() < 2 {
            return try_join_all(launch.scenarios.iter().map(|scenario| self.judge(scenario, visit))).await.map(drop);
        }
        try_join_all(launch.split(visit).into_iter().map(|part| self.settle(part, is_thorough))).await.map(drop)
    }

    async fn judge(&self, scenario: &'static Scenario, visit: &Visit) -> anyhow::Result<()> {
        let has_failed = scenario.judges.iter().any(|(_, judge)| matches!(judge(visit), Err(Stop::Fail(..))));
        let premise = match scenario.premise.filter(|_| has_failed) {
            Some(premise) => self.premise(premise).await?,
            None => Ok(()),
        };
        self.run.record(scenario, visit, |outcome| match outcome {
            Err(Stop::Fail(..)) => premise.clone().and(outcome),
            other => other,
        });
        Ok(())
    }

    async fn premise(&self, premise: &'static Scenario) -> anyhow::Result<Outcome> {
        let visit = self.visit(&Launch::of(self.revision, vec![premise])).await?;
        Ok(match premise.judges.first().map_or(Ok(()), |(_, judge)| judge(&visit)) {
            _ if visit.never_started() => {
                blocked("the client did not connect in time when the failure was to be confirmed")
            }
            Err(Stop::Fail(reason, _)) if visit.ending == Ending::Clean => skip(reason),
            Err(Stop::Fail(reason, _)) => blocked(format!("something simpler fails already: {reason}")),
            other => other,
        })
    }
}
