//! The SQLite database behind sessions, claims, tasks and the audit log.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use crate::seal::MIN_SECRET_BYTES;

const FORMAT: i32 = 1;
/// "MCPG", which tells our files from other SQLite files.
const APPLICATION_ID: i32 = 0x4d43_5047;
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// 128 MiB. A full database refuses new tasks and claims instead of growing.
const MEMORY_PAGES: i32 = 32_768;
/// Pruning deletes this many rows in a transaction, so that requests get their turn.
pub(crate) const PRUNE_BATCH: usize = 200;

const TABLES: &str = "
    CREATE TABLE secret (bytes BLOB NOT NULL);
    CREATE TABLE sessions (id TEXT PRIMARY KEY, record TEXT NOT NULL, expires INTEGER NOT NULL);
    CREATE TABLE pins (id TEXT PRIMARY KEY, value TEXT NOT NULL, expires INTEGER NOT NULL);
    CREATE INDEX pins_by_expiry ON pins (expires);
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY, idempotency_key TEXT NOT NULL UNIQUE, subject TEXT NOT NULL, scope TEXT NOT NULL,
        live INTEGER NOT NULL, expires INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE INDEX tasks_by_owner ON tasks (subject, scope, id);
    CREATE INDEX live_tasks ON tasks (subject) WHERE live;
    CREATE INDEX tasks_by_expiry ON tasks (expires);
    CREATE TABLE audit (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, record TEXT NOT NULL);
";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use {} as the gateway's database: {reason}", path.display())]
    Open { path: PathBuf, reason: String },
    #[error("the gateway's database failed: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("the gateway's database holds a damaged record: {0}")]
    Record(#[from] serde_json::Error),
    #[error("the gateway's database was interrupted: {0}")]
    Interrupted(#[from] tokio::task::JoinError),
}

/// One connection. In memory, it is not opened until it is needed.
#[derive(Clone, Debug)]
pub(crate) struct Store {
    connection: Arc<Mutex<Option<Connection>>>,
    /// Whether it outlives the process, and other processes may be writing to it.
    pub is_file: bool,
}

impl Store {
    /// The store, and the secret of all who share it.
    pub fn open(path: Option<&Path>) -> Result<(Self, Vec<u8>), StoreError> {
        let secret = rand::random::<[u8; MIN_SECRET_BYTES]>().to_vec();
        let Some(path) = path else { return Ok((Self::new(None), secret)) };
        let (connection, secret) = open_file(path, &secret).map_err(|reason| cannot_open(path, &*reason))?;
        Ok((Self::new(Some(connection)), secret))
    }

    /// An existing file, which is only read.
    pub fn inspect(path: &Path) -> Result<Self, StoreError> {
        let open = || {
            std::fs::metadata(path)?;
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            if is_blank(&connection)? { Err("it is empty".into()) } else { Ok(connection) }
        };
        open().map(|connection| Self::new(Some(connection))).map_err(|reason: Reason| cannot_open(path, &*reason))
    }

    fn new(connection: Option<Connection>) -> Self {
        Self { is_file: connection.is_some(), connection: Arc::new(Mutex::new(connection)) }
    }

    /// Runs `work`, on a blocking thread if it may wait for a disk. Once begun, it finishes even if the caller goes away.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let mut slot = self.connection.clone().lock_owned().await;
        let work = move || match &mut *slot {
            Some(connection) => work(connection),
            None => work(slot.insert(open_memory()?)),
        };
        if self.is_file { tokio::task::spawn_blocking(work).await? } else { work() }
    }

    /// Runs `work` with no other writer in any process. What it wrote is on disk when this returns.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction<'_>) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        self.run(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
        .await
    }

    /// Deletes the rows of `table` whose `column` is before `time`.
    pub async fn prune(&self, table: &'static str, column: &'static str, time: i64) -> Result<(), StoreError> {
        loop {
            let old = format!("SELECT rowid FROM {table} WHERE {column} < ?1 LIMIT {PRUNE_BATCH}");
            let delete = format!("DELETE FROM {table} WHERE rowid IN ({old})");
            if self.write(move |db| Ok(db.execute(&delete, [time])?)).await? < PRUNE_BATCH {
                return Ok(());
            }
        }
    }
}

/// The JSON records in the first column of a query.
pub(crate) fn records<T: DeserializeOwned>(
    db: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<T>, StoreError> {
    let mut statement = db.prepare_cached(query)?;
    let texts = statement.query_map(parameters, |row| row.get::<_, String>(0))?;
    texts.map(|text| Ok(decode(text?.as_bytes())?)).collect()
}

/// Reads JSON that the gateway wrote. It may hold a client's values, which nest deeper than `serde_json` allows.
pub(crate) fn decode<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    let mut reader = serde_json::Deserializer::from_slice(json);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader)
}

/// Whether an in-memory database has used half of its room.
pub(crate) fn is_crowded(db: &Connection) -> rusqlite::Result<bool> {
    let pages = |pragma| db.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0));
    Ok(pages("page_count")? - pages("freelist_count")? > MEMORY_PAGES / 2)
}

/// Stored times are milliseconds since the Unix epoch.
pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

pub(crate) fn millis(duration: Duration) -> i64 {
    // Far enough for any purpose, and safe to add to a time.
    duration.as_millis().min(1 << 50) as i64
}

pub(crate) fn iso_8601(time: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(time).unwrap_or_default())
}

type Reason = Box<dyn std::error::Error>;

fn cannot_open(path: &Path, reason: &dyn std::error::Error) -> StoreError {
    StoreError::Open { path: path.to_owned(), reason: reason.to_string() }
}

fn open_memory() -> rusqlite::Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.pragma_update(None, "max_page_count", MEMORY_PAGES)?;
    connection.execute_batch(TABLES)?;
    Ok(connection)
}

fn open_file(path: &Path, new_secret: &[u8]) -> Result<(Connection, Vec<u8>), Reason> {
    create_private(path)?;
    let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if is_blank(&transaction)? {
        transaction.execute_batch(TABLES)?;
        transaction.execute("INSERT INTO secret VALUES (?1)", [new_secret])?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
    }
    let secret = transaction.query_row("SELECT bytes FROM secret", [], |row| row.get(0))?;
    transaction.commit()?;
    use_write_ahead_log(&connection)?;
    connection.pragma_update(None, "synchronous", "FULL")?;
    Ok((connection, secret))
}

/// The file holds the secret and callers' arguments, so only its owner may read it.
fn create_private(path: &Path) -> std::io::Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// SQLite does not always wait for this switch when two processes start together.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && started.elapsed() < BUSY_TIMEOUT =>
            {
                std::thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
}

/// Whether the database is still to be set up. Someone else's, or one of a later format, is an error.
fn is_blank(connection: &Connection) -> Result<bool, Reason> {
    let number = |query| connection.query_row(query, [], |row| row.get::<_, i32>(0));
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        (APPLICATION_ID, FORMAT) => Ok(false),
        (APPLICATION_ID, format) => Err(format!("it has format {format}, and this version reads {FORMAT}").into()),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(true),
        _ => Err("it belongs to another program".into()),
    }
}
