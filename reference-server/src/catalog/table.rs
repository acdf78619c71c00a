//! The entries of one kind, sorted by key.

use std::{
    collections::BTreeMap,
    ops::Bound,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::{Behavior, Entry, RegistrationError};
use crate::{changes::Change, gateway::lock, seal};

type Rows<B> = BTreeMap<String, Arc<Entry<B>>>;

/// Every change is atomic, and is announced to subscribers.
pub struct Table<B: Behavior> {
    state: Mutex<State<B>>,
    changes: broadcast::Sender<Change>,
}

struct State<B: Behavior> {
    rows: Rows<B>,
    had: Had,
    /// That of the last [`Table::sync`].
    fingerprint: Option<String>,
}

/// What any entry, past or present, has had.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Had {
    pub entries: bool,
    pub completers: bool,
    pub tasks: bool,
}

impl<B: Behavior> State<B> {
    fn insert(&mut self, key: String, entry: Arc<Entry<B>>) {
        self.had.entries = true;
        self.had.completers |= !entry.completers.is_empty();
        self.had.tasks |= entry.behavior.supports_tasks();
        self.rows.insert(key, entry);
    }
}

impl<B: Behavior> Table<B> {
    pub(super) fn new(changes: broadcast::Sender<Change>) -> Self {
        Self { state: Mutex::new(State { rows: Rows::new(), had: Had::default(), fingerprint: None }), changes }
    }

    pub fn get(&self, key: &str) -> Option<Arc<Entry<B>>> {
        lock(&self.state).rows.get(key).cloned()
    }

    /// Makes these the only entries. If one is refused, nothing changes.
    pub fn replace(&self, entries: impl IntoIterator<Item: Into<Arc<Entry<B>>>>) -> Result<(), RegistrationError> {
        self.install(checked(entries)?, None);
        Ok(())
    }

    /// Replaces the entries unless they are declared just as at the last sync, and says whether it did. Handlers
    /// cannot be compared, so a new one needs a change elsewhere, such as a version in its metadata.
    pub fn sync(&self, entries: impl IntoIterator<Item: Into<Arc<Entry<B>>>>) -> Result<bool, RegistrationError> {
        let rows = checked(entries)?;
        let fingerprint = seal::digest(rows.values().map(|entry| declaration(entry)).collect());
        Ok(self.install(rows, Some(fingerprint)))
    }

    /// Adds an entry, or overwrites the one with its key. A gate is too easily lost that way, so losing one is refused.
    pub fn upsert(&self, entry: impl Into<Arc<Entry<B>>>) -> Result<(), RegistrationError> {
        let entry = entry.into();
        entry.prepared()?;
        let key = entry.key().to_owned();
        let mut state = lock(&self.state);
        if entry.gate.is_none() && state.rows.get(&key).is_some_and(|old| old.gate.is_some()) {
            return Err(RegistrationError { key, reason: "it would lose its gate; remove it first".into() });
        }
        state.insert(key, entry);
        self.announce();
        Ok(())
    }

    /// Says whether there was such an entry.
    pub fn remove(&self, key: &str) -> bool {
        lock(&self.state).rows.remove(key).inspect(|_| self.announce()).is_some()
    }

    pub fn clear(&self) {
        self.install(Rows::new(), None);
    }

    /// The entries whose keys follow `key`. The table is not locked between them.
    pub(crate) fn after(&self, key: Option<&str>) -> impl Iterator<Item = Arc<Entry<B>>> + use<'_, B> {
        let next = |bound: Bound<&str>| {
            lock(&self.state).rows.range::<str, _>((bound, Bound::Unbounded)).next().map(|(_, entry)| entry.clone())
        };
        let first = next(key.map_or(Bound::Unbounded, Bound::Excluded));
        std::iter::successors(first, move |entry| next(Bound::Excluded(entry.key())))
    }

    pub(super) fn had(&self) -> Had {
        lock(&self.state).had
    }

    fn install(&self, rows: Rows<B>, fingerprint: Option<String>) -> bool {
        let mut state = lock(&self.state);
        if fingerprint.is_some() && state.fingerprint == fingerprint {
            return false;
        }
        state.fingerprint = fingerprint;
        state.rows.clear();
        rows.into_iter().for_each(|(key, entry)| state.insert(key, entry));
        self.announce();
        true
    }

    fn announce(&self) {
        let _ = self.changes.send(Change::List(B::KIND));
    }
}

fn checked<B: Behavior>(entries: impl IntoIterator<Item: Into<Arc<Entry<B>>>>) -> Result<Rows<B>, RegistrationError> {
    let mut rows = Rows::new();
    for entry in entries.into_iter().map(Into::into) {
        entry.prepared()?;
        if let Some(twin) = rows.insert(entry.key().to_owned(), entry) {
            return Err(RegistrationError { key: twin.key().to_owned(), reason: "it is given twice".into() });
        }
    }
    Ok(rows)
}

/// All that can be compared of an entry.
fn declaration<B: Behavior>(entry: &Entry<B>) -> Value {
    let completed: Vec<_> = entry.completers.iter().map(|(argument, _)| argument).collect();
    let gate = entry.gate.as_ref().map(|_| entry.accepts_unprompted_answers);
    json!([entry.definition, entry.metadata, gate, completed, format!("{:?}", entry.behavior)])
}
