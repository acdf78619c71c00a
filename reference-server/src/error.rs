//! How handlers and methods fail, and how much of that a client is told.

use std::{fmt::Display, panic::AssertUnwindSafe};

use futures_util::FutureExt;
use mcpassay_protocol::jsonrpc::{RpcError, code};

use crate::{Denial, StoreError};

/// The gateway's own codes lie outside the range that JSON-RPC and MCP reserve.
pub(crate) const UNAUTHENTICATED: i64 = -31401;
pub(crate) const FORBIDDEN: i64 = -31403;
pub(crate) const TOO_LARGE: i64 = -31413;
pub(crate) const BUSY: i64 = -31429;

/// All that a client learns of a crash.
pub(crate) const CRASH_TEXT: &str = "Internal error";

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A deliberate failure whose text is meant for the caller. From a tool, it is a result with `isError`.
    #[error("{0}")]
    Failed(String),
    /// An accident or a panic. Its text goes to the audit log and never to the caller.
    #[error("{0}")]
    Crashed(String),
    /// A JSON-RPC error, sent as it is.
    #[error(transparent)]
    Rpc(#[from] RpcError),
    #[error(transparent)]
    Denied(#[from] Denial),
}

impl Error {
    pub fn failed(text: impl Display) -> Self {
        Self::Failed(text.to_string())
    }

    pub fn crashed(cause: impl Display) -> Self {
        Self::Crashed(cause.to_string())
    }

    pub fn invalid_params(text: impl Into<String>) -> Self {
        RpcError::invalid_params(text).into()
    }

    pub(crate) fn invalid_request(text: impl Into<String>) -> Self {
        RpcError::new(code::INVALID_REQUEST, text).into()
    }

    pub(crate) fn method_not_found(text: impl Into<String>) -> Self {
        RpcError::new(code::METHOD_NOT_FOUND, text).into()
    }

    pub(crate) fn too_large(text: impl Into<String>) -> Self {
        RpcError::new(TOO_LARGE, text).into()
    }

    pub(crate) fn busy(text: impl Into<String>) -> Self {
        RpcError::new(BUSY, text).into()
    }

    /// The error as the caller sees it.
    pub(crate) fn to_rpc(&self) -> RpcError {
        match self {
            Self::Failed(text) => RpcError::new(code::INTERNAL_ERROR, text),
            Self::Crashed(_) => RpcError::new(code::INTERNAL_ERROR, CRASH_TEXT),
            Self::Rpc(error) => error.clone(),
            Self::Denied(denial @ Denial::Unauthenticated) => RpcError::new(UNAUTHENTICATED, denial.to_string()),
            Self::Denied(denial) => RpcError::new(FORBIDDEN, denial.to_string()),
        }
    }
}

macro_rules! crash_from {
    ($($cause:ty),*) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::crashed(cause)
            }
        }
    )*};
}

crash_from!(StoreError, std::io::Error, serde_json::Error, Box<dyn std::error::Error + Send + Sync>);

/// Runs the host's code, turning a panic into [`Error::Crashed`].
pub(crate) async fn guarded<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Err(Error::Crashed(format!("panicked: {}", text.unwrap_or("no message"))))
    })
}

/// Asks one of the host's predicates. A panic gives no answer.
pub(crate) fn consult<T>(predicate: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(AssertUnwindSafe(predicate)).ok()
}
