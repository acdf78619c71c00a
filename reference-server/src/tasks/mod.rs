//! Tasks: calls that outlive their request. Every change is on disk before anyone is told of it.

mod executor;
mod handle;
mod record;

use std::sync::Arc;

pub(crate) use executor::start;
pub use handle::TaskHandle;
use mcpassay_protocol::jsonrpc::{RpcError, code};
pub(crate) use record::{Owner, State, Task};
use rusqlite::{Connection, params};
use tokio::sync::broadcast;

use crate::{
    Error, Gateway, StoreError,
    audit::{self, Category, Row},
    store::{self, PRUNE_BATCH, Store},
};

#[derive(Debug, thiserror::Error)]
pub enum TaskError {
    #[error("Unknown or expired task")]
    NotFound,
    #[error("The task has ended, or is not in a state that allows this")]
    Conflict,
    #[error("The limit for a task's {0} is {1} bytes")]
    TooLarge(&'static str, usize),
    /// The result is malformed, or the client cannot answer the questions.
    #[error(transparent)]
    Unfit(Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<TaskError> for Error {
    fn from(error: TaskError) -> Self {
        match error {
            TaskError::Unfit(error) => error,
            TaskError::Store(error) => error.into(),
            error => Self::invalid_params(error.to_string()),
        }
    }
}

impl Gateway {
    /// The task with this id, for the host that runs it.
    pub fn task(&self, id: &str) -> TaskHandle {
        TaskHandle::new(self.clone(), id)
    }

    /// Cancels every unfinished task of a subject, as when its access is revoked, and counts them. With a `scope`,
    /// only those made under that [`task_scope`](crate::Builder::task_scope).
    pub async fn revoke_tasks(&self, subject: &str, scope: Option<&str>) -> Result<usize, TaskError> {
        const SELECT: &str =
            "SELECT record FROM tasks WHERE subject = ?1 AND live AND coalesce(scope ->> 0 = ?2, TRUE)";
        let owner = (subject.to_owned(), scope.map(str::to_owned));
        let live: Vec<Task> = self.0.store.run(move |db| store::records(db, SELECT, owner)).await?;
        let mut revoked = 0;
        for task in live {
            match self.task(&task.id).cancel().await {
                Ok(()) => revoked += 1,
                Err(TaskError::Conflict | TaskError::NotFound) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(revoked)
    }
}

/// The table of tasks.
#[derive(Clone, Debug)]
pub(crate) struct Tasks {
    store: Store,
    audit: audit::Log,
    changes: broadcast::Sender<Arc<Task>>,
}

/// What came of adding a task.
enum Insertion {
    New(Task),
    /// A repeated request gets the task that it made the first time.
    Existing(Task),
    TooMany,
}

impl Tasks {
    pub fn new(store: Store, audit: audit::Log) -> Self {
        Self { store, audit, changes: broadcast::Sender::new(64) }
    }

    /// Every change that this process makes.
    pub fn changes(&self) -> broadcast::Receiver<Arc<Task>> {
        self.changes.subscribe()
    }

    async fn insert(&self, task: Task, idempotency_key: String, max_live: usize) -> Result<Insertion, StoreError> {
        const TWIN: &str = "SELECT record FROM tasks WHERE idempotency_key = ?1";
        const LIVE: &str =
            "SELECT count(*) FROM tasks INDEXED BY live_tasks WHERE subject = ?1 AND live AND expires > ?2";
        const EVICT: &str = "DELETE FROM tasks WHERE rowid = (SELECT min(rowid) FROM tasks WHERE NOT live)";
        let is_file = self.store.is_file;
        let insert = move |db: &rusqlite::Transaction<'_>| {
            if let Some(twin) = store::records(db, TWIN, [&idempotency_key])?.pop() {
                return Ok(Insertion::Existing(twin));
            }
            let Owner { subject, scope } = &task.owner;
            let live: i64 = db.prepare_cached(LIVE)?.query_row(params![subject, task.created], |row| row.get(0))?;
            if live as usize >= max_live {
                return Ok(Insertion::TooMany);
            }
            // Memory that is running out forgets the oldest tasks that have ended.
            while !is_file && store::is_crowded(db)? && db.execute(EVICT, [])? > 0 {}
            let record = serde_json::to_string(&task)?;
            let values = params![task.id, idempotency_key, subject, scope, task.expires(), record];
            db.prepare_cached("INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, TRUE, ?5, ?6)")?.execute(values)?;
            Ok(Insertion::New(task))
        };
        let insertion = self.store.write(insert).await?;
        if let Insertion::New(task) = &insertion {
            self.record(task);
        }
        Ok(insertion)
    }

    async fn read(&self, id: &str) -> Result<Task, TaskError> {
        let id = id.to_owned();
        self.store.run(move |db| load(db, &id)).await?.ok_or(TaskError::NotFound)
    }

    /// Changes an unfinished task, atomically across processes. One that has ended never changes again.
    async fn update(
        &self,
        id: &str,
        change: impl FnOnce(&mut Task) -> Result<(), TaskError> + Send + 'static,
    ) -> Result<Task, TaskError> {
        let (id, tasks) = (id.to_owned(), self.clone());
        let update = move |db: &mut Connection| {
            let db = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
            let Some(mut task) = load(&db, &id)? else { return Ok(Err(TaskError::NotFound)) };
            let before = task.state.clone();
            if let Err(error) = if task.is_live() { change(&mut task) } else { Err(TaskError::Conflict) } {
                return Ok(Err(error));
            }
            let has_moved = task.state != before;
            if has_moved {
                task.updated = store::now().max(task.updated);
            }
            let values = params![id, task.is_live(), serde_json::to_string(&task)?];
            db.prepare_cached("UPDATE tasks SET live = ?2, record = ?3 WHERE id = ?1")?.execute(values)?;
            db.commit()?;
            // Announced while the connection is held, so that listeners see changes in their order.
            if has_moved {
                tasks.record(&task);
                let _ = tasks.changes.send(Arc::new(task.clone()));
            }
            Ok(Ok(task))
        };
        self.store.run(update).await?
    }

    pub async fn list(&self, owner: Owner, after: Option<String>, limit: usize) -> Result<Vec<Task>, StoreError> {
        const SELECT: &str = "SELECT record FROM tasks
            WHERE subject = ?1 AND scope = ?2 AND id > ?3 AND expires > ?4 ORDER BY id LIMIT ?5";
        let (after, limit) = (after.unwrap_or_default(), i64::try_from(limit).unwrap_or(i64::MAX));
        self.store
            .run(move |db| store::records(db, SELECT, params![owner.subject, owner.scope, after, store::now(), limit]))
            .await
    }

    /// Deletes expired tasks. Those that never ended are audited as failures.
    pub async fn prune(&self) -> Result<(), StoreError> {
        const DELETE: &str =
            "DELETE FROM tasks WHERE id IN (SELECT id FROM tasks WHERE expires <= ?1 LIMIT ?2) RETURNING record";
        loop {
            let expired: Vec<Task> =
                self.store.write(|db| store::records(db, DELETE, [store::now(), PRUNE_BATCH as i64])).await?;
            let is_last_batch = expired.len() < PRUNE_BATCH;
            for task in expired.into_iter().filter(Task::is_live) {
                self.record(&Task { state: failure("The task expired"), ..task });
            }
            if is_last_batch {
                return Ok(());
            }
        }
    }

    fn record(&self, task: &Task) {
        let mut row = Row::new(Category::Task, &task.id, task.status(), Some(&task.owner.subject));
        row.duration_ms = task.updated.abs_diff(task.created);
        if let State::Failed(error) = &task.state {
            // The error's text is in the tool's own row, where the tool's redaction applies.
            (row.outcome, row.code) = (audit::Outcome::Error, Some(error.code));
        }
        self.audit.record(&row);
    }
}

fn load(db: &Connection, id: &str) -> Result<Option<Task>, StoreError> {
    Ok(store::records(db, "SELECT record FROM tasks WHERE id = ?1 AND expires > ?2", params![id, store::now()])?.pop())
}

fn failure(text: impl Into<String>) -> State {
    State::Failed(RpcError::new(code::INTERNAL_ERROR, text))
}
