//! The audit log: who ran what, and how it ended.
//!
//! Rows are queued and written in batches, so a call never waits for the disk unless the queue is full.

use std::{
    path::Path,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Error, Identity, StoreError,
    gateway::lock,
    store::{self, Store},
};

pub const MAX_QUERY_ROWS: usize = 1000;
const MAX_TEXT_BYTES: usize = 1024;
const MAX_ARGUMENT_BYTES: usize = 4096;
const MAX_QUEUED_BYTES: usize = 4 << 20;
/// An in-memory log keeps only its newest rows.
const MEMORY_ROWS: i64 = 5000;
const BATCH_DELAY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Tool,
    Resource,
    Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Allowed,
    Denied,
    Error,
    /// The caller withdrew the request while it ran.
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// ISO 8601, in UTC.
    pub time: String,
    pub category: Category,
    /// A tool's name, a resource's URI or a task's id.
    pub target: String,
    /// `call`, `read`, `list`, or the status that a task moved to.
    pub operation: String,
    pub outcome: Outcome,
    /// None for an anonymous caller.
    pub subject: Option<String>,
    pub duration_ms: u64,
    /// For a list, the number of entries.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub arguments: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<i64>,
    /// The error's own text, including that of a crash, which the caller did not see.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Row {
    pub(crate) fn new(category: Category, target: &str, operation: &str, subject: Option<&str>) -> Self {
        Self {
            time: store::iso_8601(store::now()),
            category,
            target: shorten(target),
            operation: operation.to_owned(),
            outcome: Outcome::Allowed,
            subject: subject.map(str::to_owned),
            duration_ms: 0,
            arguments: Value::Null,
            code: None,
            error: None,
        }
    }

    pub(crate) fn fail(&mut self, error: &Error) {
        self.outcome = if matches!(error, Error::Denied(_)) { Outcome::Denied } else { Outcome::Error };
        self.code = (!matches!(error, Error::Failed(_))).then(|| error.to_rpc().code);
        self.error = Some(shorten(&error.to_string()));
    }
}

fn shorten(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}

/// What a tool keeps out of the log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Redaction {
    pub all_arguments: bool,
    /// Dotted paths through objects, such as `card.number`, whose values become `[redacted]`.
    pub paths: Vec<String>,
    pub error_text: bool,
}

impl Redaction {
    fn arguments(&self, arguments: &Value) -> Value {
        if self.all_arguments {
            return Value::Null;
        }
        if crate::message::exceeds(arguments, MAX_ARGUMENT_BYTES) {
            return "[too large]".into();
        }
        let mut kept = arguments.clone();
        for path in &self.paths {
            if let Some(secret) = path.split('.').try_fold(&mut kept, |value, key| value.get_mut(key)) {
                *secret = "[redacted]".into();
            }
        }
        kept
    }
}

/// Which rows to read. Every field that is set must match.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub category: Option<Category>,
    pub target: Option<String>,
    pub subject: Option<String>,
    pub outcome: Option<Outcome>,
    /// 100 by default, and at most [`MAX_QUERY_ROWS`].
    pub limit: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Log {
    store: Store,
    queue: Arc<Mutex<Queue>>,
}

#[derive(Debug, Default)]
struct Queue {
    records: Vec<String>,
    bytes: usize,
}

impl Log {
    pub(crate) fn new(store: Store) -> Self {
        Self { store, queue: Arc::default() }
    }

    /// The log in a gateway's database file, for reading. The gateway may be running.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        Store::inspect(path).map(Self::new)
    }

    /// Matching rows, newest first.
    pub async fn query(&self, query: Query) -> Result<Vec<Row>, StoreError> {
        const SELECT: &str = "SELECT record FROM audit
            WHERE (?1 IS NULL OR record ->> 'category' = ?1) AND (?2 IS NULL OR record ->> 'target' = ?2)
              AND (?3 IS NULL OR record ->> 'subject' = ?3) AND (?4 IS NULL OR record ->> 'outcome' = ?4)
            ORDER BY id DESC LIMIT ?5";
        self.flush().await?;
        let (category, outcome) = (serde_json::to_value(query.category)?, serde_json::to_value(query.outcome)?);
        let limit = query.limit.unwrap_or(100).min(MAX_QUERY_ROWS) as i64;
        let target = query.target.as_deref().map(shorten);
        let select = move |db: &mut rusqlite::Connection| {
            store::records(db, SELECT, params![category.as_str(), target, query.subject, outcome.as_str(), limit])
        };
        self.store.run(select).await
    }

    /// Writes the queued rows. Call it before the process ends.
    pub async fn flush(&self) -> Result<(), StoreError> {
        let (queue, is_file) = (self.queue.clone(), self.store.is_file);
        // The queue is taken while the connection is held, so batches keep their order.
        let write = move |db: &mut rusqlite::Connection| {
            let records = std::mem::take(&mut *lock(&queue)).records;
            if records.is_empty() {
                return Ok(());
            }
            let db = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
            if !is_file {
                db.execute("DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ?1", [MEMORY_ROWS])?;
            }
            let (mut insert, now) = (db.prepare_cached("INSERT INTO audit VALUES (NULL, ?1, ?2)")?, store::now());
            records.iter().try_for_each(|record| insert.execute(params![now, record]).map(drop))?;
            drop(insert);
            Ok(db.commit()?)
        };
        self.store.run(write).await
    }

    /// Queues a row. Writing is best effort: a failing database does not fail the request.
    pub(crate) fn record(&self, row: &Row) {
        let record = serde_json::to_string(row).expect("a row is plain data");
        let mut queue = lock(&self.queue);
        queue.bytes += record.len();
        queue.records.push(record);
        if let (1, Ok(runtime)) = (queue.records.len(), tokio::runtime::Handle::try_current()) {
            let log = self.clone();
            runtime.spawn(async move {
                tokio::time::sleep(BATCH_DELAY).await;
                log.flush().await
            });
        }
    }

    /// Starts the row of a request. When the queue is full this waits for the writer, which bounds the queue.
    pub(crate) async fn begin(
        &self,
        category: Category,
        target: &str,
        operation: &str,
        caller: Option<&Identity>,
    ) -> Pending<'_> {
        if lock(&self.queue).bytes > MAX_QUEUED_BYTES {
            let _ = self.flush().await;
        }
        let mut row = Row::new(category, target, operation, caller.map(|caller| caller.subject.as_str()));
        row.outcome = Outcome::Cancelled;
        Pending { log: Some(self), row, started: Instant::now(), hides_error: false }
    }

    pub(crate) async fn prune(&self, age: Duration) -> Result<(), StoreError> {
        self.store.prune("audit", "at", store::now() - store::millis(age)).await
    }
}

/// The row of a running request. It is queued when dropped, so a cancelled request leaves one too.
pub(crate) struct Pending<'a> {
    log: Option<&'a Log>,
    row: Row,
    started: Instant,
    hides_error: bool,
}

impl Pending<'_> {
    pub fn with_arguments(mut self, arguments: &Value, redaction: &Redaction) -> Self {
        self.row.arguments = redaction.arguments(arguments);
        self.hides_error = redaction.error_text;
        self
    }

    /// Ends a call that never reached its handler. The reason may quote arguments, so any redaction withholds it.
    pub fn refuse(mut self, error: &Error, redaction: &Redaction) {
        self.hides_error |= *redaction != Redaction::default() && !matches!(error, Error::Denied(_));
        self.end(Some(error));
    }

    /// Leaves no row, because nothing was run or refused.
    pub fn discard(mut self) {
        self.log = None;
    }

    pub fn end(mut self, error: Option<&Error>) {
        self.row.outcome = Outcome::Allowed;
        error.inspect(|error| self.row.fail(error));
        self.row.error.take_if(|_| self.hides_error);
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.row.duration_ms = self.started.elapsed().as_millis() as u64;
        self.log.inspect(|log| log.record(&self.row));
    }
}
