//! The ways in which a call can fail.

use std::{io, sync::Arc, time::Duration};

use http::StatusCode;
use mcpassay_protocol::{
    jsonrpc::{RpcError, code},
    lines::TooLong,
};

/// The messages can quote the server, so escape them for wherever they are shown.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Io(Arc<io::Error>),
    #[error("the connection is closed")]
    Closed,
    #[error("the stream ended before its answer")]
    StreamEnded,
    #[error("the server has ended the session")]
    SessionLost,
    #[error("no answer within {0:?}")]
    Timeout(Duration),
    /// An HTTP status other than success, with the JSON-RPC error in its body, if any.
    #[error("HTTP {status}{}", error.as_ref().map(|error| format!(": {error}")).unwrap_or_default())]
    Status { status: StatusCode, error: Option<Box<RpcError>> },
    #[error("{0}")]
    Rpc(Box<RpcError>),
    #[error("no revision in common; the server offers {0}")]
    NoSharedRevision(String),
    #[error("invalid answer: {0}")]
    Invalid(String),
    #[error("past the limit of {limit} {of}")]
    Limit { limit: usize, of: &'static str },
    #[error("cannot answer `{method}`: {reason}")]
    Unanswered { method: String, reason: String },
    #[error("the tool cannot be used: {0}")]
    UnusableTool(String),
    /// The server ran the task, and this is its outcome.
    #[error("the task failed: {0}")]
    TaskFailed(Box<RpcError>),
    #[error("the task was cancelled")]
    TaskCancelled,
}

impl Error {
    /// The server's JSON-RPC error, whichever HTTP status it came with.
    pub fn rpc(&self) -> Option<&RpcError> {
        match self {
            Self::Rpc(error) | Self::TaskFailed(error) | Self::Status { error: Some(error), .. } => Some(error),
            _ => None,
        }
    }

    pub fn has_code(&self, code: i64) -> bool {
        self.rpc().is_some_and(|error| error.code == code)
    }

    /// Whether only a modern server would have answered this way.
    pub(crate) fn is_modern(&self) -> bool {
        let is_unknown_method =
            matches!(self, Self::Status { status: StatusCode::NOT_FOUND, .. }) && self.has_code(code::METHOD_NOT_FOUND);
        let modern_codes = [code::HEADER_MISMATCH, code::MISSING_CLIENT_CAPABILITY, code::UNSUPPORTED_VERSION];
        is_unknown_method || modern_codes.into_iter().any(|code| self.has_code(code))
    }

    /// The same error, as the outcome of a task whose status is `failed`.
    pub(crate) fn of_task(self) -> Self {
        if let Self::Rpc(error) = self { Self::TaskFailed(error) } else { self }
    }

    pub(crate) fn invalid(reason: impl ToString) -> Self {
        Self::Invalid(reason.to_string())
    }

    /// What the `error` member of a response or of a task stands for.
    pub(crate) fn from_member(error: &serde_json::Value) -> Self {
        serde::Deserialize::deserialize(error).map_or_else(|_| Self::invalid("`error` is malformed"), Self::Rpc)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast::<TooLong>().map_or_else(|error| Self::Io(Arc::new(error)), Self::from)
    }
}

impl From<TooLong> for Error {
    fn from(TooLong(limit): TooLong) -> Self {
        Self::Limit { limit, of: "bytes in a message" }
    }
}

/// Gives `work` at most `time`, and drops it then.
pub(crate) async fn within<T>(time: Duration, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::time::timeout(time, work).await.unwrap_or(Err(Error::Timeout(time)))
}
