//! The `requestState` of a modern round, and the records that stop its reuse.
//!
//! The rounds of one request form a *chain*. A *redemption* pins a state to the first answers sent with it. A *claim*
//! pins the chain to the retry that ended it. The identical retry may come again, as after a lost response; any other
//! is refused.

use std::{collections::BTreeMap, time::Duration};

use mcpassay_protocol::Revision;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Answers, Ask};
use crate::{
    Call, Error, Result, StoreError,
    catalog::Kind,
    message::{exceeds, take_object},
    seal,
    store::{self, Store},
};

const FORMAT: u32 = 1;
const MAX_STATE_BYTES: usize = 8192;
const MAX_TTL: Duration = Duration::from_hours(1);
/// A claim outlives every state of its chain by this much.
const CLAIM_MARGIN: Duration = Duration::from_mins(1);

/// The parameters by which a modern request continues an earlier one.
#[derive(Debug, Default)]
pub(crate) struct Retry {
    pub state: Option<String>,
    pub responses: Option<Map<String, Value>>,
}

impl Retry {
    /// To a legacy revision these parameters mean nothing.
    pub fn take(params: &mut Value, revision: Revision) -> Result<Self> {
        if !revision.is_modern() {
            return Ok(Self::default());
        }
        let state = match params.get_mut("requestState").map(Value::take) {
            None => None,
            Some(Value::String(state)) => Some(state),
            Some(_) => return Err(Error::invalid_params("`requestState` must be a string")),
        };
        Ok(Self { state, responses: take_object(params, "inputResponses")? })
    }

    /// For a request that never asks: no state can be its own, and answers that it does not need are ignored.
    pub fn refuse_state(&self) -> Result<()> {
        self.state.as_ref().map_or(Ok(()), |_| Err(Error::invalid_params("This request has no state to continue")))
    }
}

/// What a `requestState` holds.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Token {
    format: u32,
    id: String,
    /// The same in every round, and the handler's idempotency key.
    pub chain: String,
    /// A digest of the principal, the method, its target and its arguments.
    request: String,
    expires: i64,
    pub round: u32,
    asked: BTreeMap<String, String>,
    pub state: Value,
}

impl Token {
    /// Seals the state for an ask that follows `previous`, or that begins a chain.
    pub fn mint(kind: Kind, call: &Call, previous: Option<&Self>, ask: &Ask) -> Result<String> {
        if exceeds(&ask.state, MAX_STATE_BYTES) {
            return Err(Error::Crashed(format!("the gate's state is over {MAX_STATE_BYTES} bytes")));
        }
        let gateway = call.gateway();
        Ok(gateway.0.key.seal(&Self {
            format: FORMAT,
            id: seal::random_id(),
            chain: previous.map_or_else(seal::random_id, |previous| previous.chain.clone()),
            request: request_digest(kind, call),
            expires: store::now() + store::millis(gateway.config().limits.input_ttl.min(MAX_TTL)),
            round: previous.map_or(0, |previous| previous.round) + 1,
            asked: super::methods(&ask.requests),
            state: ask.state.clone(),
        }))
    }
}

fn request_digest(kind: Kind, call: &Call) -> String {
    seal::digest(json!([call.exchange.peer.subject(), kind.method(), call.target, call.arguments]))
}

/// A retry whose state is genuine and not spent on other answers.
pub(super) struct Continuation {
    pub token: Token,
    pub answers: Answers,
    /// Names this state with these answers.
    attempt: String,
    /// Whether this same attempt has ended the chain before.
    pub is_repeat: bool,
    /// How long any state of the chain may last. Other processes that share a file may grant more than this one.
    longest_ttl: Duration,
    store: Store,
}

impl Continuation {
    pub async fn redeem(kind: Kind, call: &Call, state: &str, responses: Option<Map<String, Value>>) -> Result<Self> {
        let is_current = |token: &Token| {
            token.format == FORMAT && token.expires > store::now() && token.request == request_digest(kind, call)
        };
        // One message for every cause, so that a forger learns nothing.
        let token = call.gateway().0.key.open(state).filter(is_current);
        let token = token.ok_or_else(|| Error::invalid_params("The request state is invalid or has expired"))?;
        let answers = responses.map(|responses| Answers::to(&token.asked, responses)).transpose()?;
        let attempt = seal::digest(json!([token.id, answers.as_ref().map(|answers| &answers.0)]));

        let (chain, id, expires) = (token.chain.clone(), token.id.clone(), token.expires);
        let (ours, is_answered) = (attempt.clone(), answers.is_some());
        let redeem = move |db: &rusqlite::Transaction<'_>| match pinned(db, &chain)? {
            Some(claim) if claim.starts_with(&ours) => Ok(Ok(true)),
            Some(_) => Ok(Err(already_resolved())),
            None if !is_answered || pin(db, &id, &ours, expires)? => Ok(Ok(false)),
            None => Ok(Err(Error::invalid_params("The request state was already used with other answers"))),
        };
        let store = call.gateway().0.store.clone();
        let is_repeat = store.write(redeem).await??;
        let longest_ttl = if store.is_file { MAX_TTL } else { call.gateway().config().limits.input_ttl.min(MAX_TTL) };
        Ok(Self { token, answers: answers.unwrap_or_default(), attempt, is_repeat, longest_ttl, store })
    }

    /// Ends the chain, on disk, with a decision of the named kind.
    pub async fn claim(&self, decision: &str) -> Result<()> {
        let (chain, claim) = (self.token.chain.clone(), format!("{} {decision}", self.attempt));
        let expires = store::now() + store::millis(self.longest_ttl + CLAIM_MARGIN);
        let is_ours = self.store.write(move |db| pin(db, &chain, &claim, expires)).await?;
        is_ours.then_some(()).ok_or_else(already_resolved)
    }
}

pub(super) fn already_resolved() -> Error {
    Error::invalid_params("The request was already resolved")
}

fn pinned(db: &Connection, id: &str) -> Result<Option<String>, StoreError> {
    let mut select = db.prepare_cached("SELECT value FROM pins WHERE id = ?1")?;
    Ok(select.query_map([id], |row| row.get(0))?.next().transpose()?)
}

/// Pins `id` to `value` unless it is pinned already, and says whether it now has that value.
fn pin(db: &Connection, id: &str, value: &str, expires: i64) -> Result<bool, StoreError> {
    db.prepare_cached("INSERT OR IGNORE INTO pins VALUES (?1, ?2, ?3)")?.execute(params![id, value, expires])?;
    Ok(pinned(db, id)?.is_some_and(|held| held == value))
}

pub(crate) async fn prune(store: &Store) -> Result<(), StoreError> {
    store.prune("pins", "expires", store::now()).await
}
