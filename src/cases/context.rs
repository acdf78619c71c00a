//! What a case works with.

use std::{
    ops::Deref,
    sync::{Arc, Mutex},
};

use futures_util::future::join_all;
use mcpassay_protocol::{headers, jsonrpc};
use serde_json::{Value, json};

use crate::{
    catalogue::steps::{Answer, Base, Expect},
    discover::{self, List, Offer, Sample, Samples},
    probe::{Draft, History, Session, full_capabilities},
    results::Transport,
    run::Settings,
    transcript::{Exchange, Tool},
    verdict::{Outcome, OutcomeExt, Stop, blocked, combine, skip},
};

/// A handler that fails at random, however often, gets through this many rounds less than once in a hundred.
const CONFIRMATIONS: usize = 3;

/// It derefs to the revision's shared session. Over Streamable HTTP other cases use that session at the same time;
/// on stdio and HTTP+SSE a case has it to itself, and leaves it as it found it.
pub struct Context {
    pub session: Session,
    pub offer: Arc<Offer>,
    pub samples: Arc<Samples>,
    pub settings: Arc<Settings>,
    history: History,
    opened: Mutex<Vec<Session>>,
}

impl Deref for Context {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl Context {
    pub fn new(
        case: &'static str,
        session: &Session,
        offer: Arc<Offer>,
        samples: Arc<Samples>,
        settings: Arc<Settings>,
    ) -> Self {
        let history = History::of(case);
        Self { session: session.recording(&history), offer, samples, settings, history, opened: Mutex::default() }
    }

    /// A session of the case's own, after its handshake. On stdio it costs a process start.
    pub async fn fresh(&self) -> Outcome<Session> {
        self.fresh_declaring(full_capabilities(self.revision())).await
    }

    pub async fn fresh_declaring(&self, capabilities: Value) -> Outcome<Session> {
        let session = self.adopt(self.sibling(capabilities).await?);
        session.handshake().await.setup()?;
        Ok(session)
    }

    /// A connection of the case's own on which nothing has been sent. On stdio it costs a process start.
    pub async fn bare(&self) -> Outcome<Session> {
        Ok(self.adopt(self.sibling(full_capabilities(self.revision())).await?))
    }

    /// A session that no other case is using, for changing its state and changing it back. It starts no process.
    pub async fn undisturbed(&self) -> Outcome<Session> {
        match self.transport() == Transport::Http && !self.revision().is_modern() {
            true => self.fresh().await,
            false => Ok(self.session.clone()),
        }
    }

    /// Has `session` closed when the case ends, and its exchanges counted as the case's.
    pub fn adopt(&self, session: Session) -> Session {
        self.opened.lock().expect("no holder of the sessions panics").push(session.clone());
        session.recording(&self.history)
    }

    /// The listed tools that may be called.
    pub fn callable_tools(&self) -> Vec<Arc<Tool>> {
        discover::callable_tools(&self.session, &self.offer)
    }

    /// A call, prompt or read that was seen to work, to change one thing in.
    pub fn working(&self, list: List) -> Outcome<&Sample> {
        if let Some(sample) = self.samples.working(list).first() {
            return Ok(sample);
        }
        match list {
            _ if self.offer.catalog.listing(list).entries().next().is_none() => {
                skip(format!("the server lists no {}", list.member()))
            }
            List::Tools if self.callable_tools().is_empty() => blocked(crate::run::NO_CALLABLE_TOOL),
            List::Tools => {
                blocked("no callable tool worked with generated arguments; give an example in mcpassay.toml")
            }
            _ => blocked(format!("none of the {} that were tried worked", list.member())),
        }
    }

    /// New copies of the working requests that `base` stands for, each with what stands in its way if there is none.
    pub fn bases(&self, base: Base) -> Vec<Outcome<Draft>> {
        let again = |list| self.working(list).map(|sample| sample.again(self));
        let read = || again(List::Resources).or_else(|stop| again(List::Templates).or(Err(stop)));
        let listings = self.offer.catalog.listings().iter().filter(|listing| listing.works());
        let mut lists = listings.map(|listing| Ok(self.request(listing.list.method(), json!({}))));
        match base {
            Base::Any if self.offer.heartbeat_works => vec![Ok(self.heartbeat())],
            Base::Any => vec![lists.next().unwrap_or_else(|| blocked("no request was seen to work"))],
            Base::Lists => lists.collect(),
            Base::Tool => vec![again(List::Tools)],
            Base::Prompt => vec![again(List::Prompts)],
            Base::Resource => vec![read()],
            Base::Named => vec![again(List::Tools), again(List::Prompts), read()],
            Base::Every => {
                let heartbeat = self.offer.heartbeat_works.then(|| Ok(self.heartbeat()));
                heartbeat.into_iter().chain(lists).chain(self.bases(Base::Named)).collect()
            }
        }
    }

    /// One working request of the kind.
    pub fn base(&self, base: Base) -> Outcome<Draft> {
        self.bases(base).into_iter().min_by_key(Result::is_err).unwrap_or_else(|| skip("the server lists nothing"))
    }

    /// Tries `trial` on each working request of the kind. The first failure counts, else any pass.
    pub async fn on_each<F>(&self, base: Base, trial: impl Fn(Draft) -> F) -> Outcome
    where
        F: Future<Output = Outcome>,
    {
        let trials = self.bases(base).into_iter().map(|draft| draft.map(|draft| self.confirmed(draft, &trial)));
        self.all_of(trials.map(|trial| async { trial?.await })).await
    }

    /// Tries `trial` on a request that worked. A tool, prompt or resource may fail by itself, so its error counts only
    /// if, several times in turn, the unchanged request works and the trial fails.
    pub async fn confirmed<F>(&self, draft: Draft, trial: impl Fn(Draft) -> F) -> Outcome
    where
        F: Future<Output = Outcome>,
    {
        let outcome = trial(draft.clone()).await;
        let runs_handler = jsonrpc::method(&draft.message).and_then(headers::name_parameter).is_some();
        let may_be_handlers =
            |answer: &Exchange| answer.error().is_some() && !matches!(answer.status(), Some(400..500));
        if runs_handler && matches!(&outcome, Err(Stop::Fail(_, answer)) if may_be_handlers(answer)) {
            let anew = || draft.clone().set("/id", self.next_id());
            for _ in 0..CONFIRMATIONS {
                self.send(anew()).await?.expect(Answer::Result).setup()?;
                let again = trial(anew()).await;
                if !matches!(again, Err(Stop::Fail(..))) {
                    return again;
                }
            }
        }
        outcome
    }

    /// Runs `trials` at once over Streamable HTTP, and in turn on a shared channel. The first failure counts, else any pass.
    pub fn all_of<F>(&self, trials: impl IntoIterator<Item = F>) -> impl Future<Output = Outcome>
    where
        F: Future<Output = Outcome>,
    {
        let width = if self.transport() == Transport::Http { self.settings.jobs } else { 1 };
        let mut trials: Vec<_> = trials.into_iter().collect();
        async move {
            let mut outcomes = Vec::new();
            while !trials.is_empty() && !outcomes.iter().any(|outcome| matches!(outcome, Err(Stop::Fail(..)))) {
                let rest = trials.split_off(width.min(trials.len()));
                outcomes.extend(join_all(std::mem::replace(&mut trials, rest)).await);
            }
            combine(outcomes)
        }
    }

    /// Calls `method` with each of the `flawed` parameters, which come with words for their flaw.
    pub async fn refuses_each(&self, method: &str, flawed: Vec<(&str, Value)>, refusal: Expect) -> Outcome {
        let refusal = &refusal;
        let trials = flawed.into_iter().map(|(flaw, params)| async move {
            self.call(method, params).await?.expect(refusal.clone()).about(|| flaw.into())
        });
        self.all_of(trials.collect::<Vec<_>>()).await
    }

    /// Closes the case's own sessions. Gives its exchanges, and whether it opened any session.
    pub async fn finish(self) -> (Vec<Arc<Exchange>>, bool) {
        let opened = self.opened.into_inner().expect("no holder of the sessions panics");
        join_all(opened.iter().map(Session::close)).await;
        (self.history.take(), !opened.is_empty())
    }
}
