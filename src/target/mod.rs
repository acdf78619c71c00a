//! The server under test, and how it is reached.

mod access;
mod host;
mod launcher;
mod network;
mod remote;
mod verbatim;

use std::{sync::Arc, time::Duration};

pub use access::{Access, Client, FIRST_SUBJECT, Identity, Issuer};
pub use launcher::{Child, Launched, Launcher};
pub use network::{Delivery, NetworkOptions, is_loopback};
pub use remote::{Anonymous, Remote};
use url::Url;

use self::host::Host;
use crate::{process::Program, secrets};

#[derive(Debug)]
pub struct Target {
    /// For reports; it holds no credentials.
    pub name: String,
    pub reach: Reach,
    /// What names this target on a command line, quoted for a POSIX shell. It goes last, as it may hold `--`.
    pub invocation: String,
    host: Option<Host>,
    _server: Option<Box<dyn Server>>,
}

/// Whatever serves until it is dropped.
pub trait Server: std::fmt::Debug + Send + Sync {}

impl<T: std::fmt::Debug + Send + Sync> Server for T {}

#[derive(Clone, Debug)]
pub enum Reach {
    Url(Arc<Remote>),
    Stdio(Launcher),
}

/// Why a target gives no verdict, in one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(pub String);

/// How the cause begins when the server is there, but does not let us in.
pub const NOT_AUTHORIZED: &str = "not authorized";

impl Target {
    /// A server at a URL. With `program`, we start and stop it.
    pub fn at(remote: Remote, program: Option<Program>) -> Self {
        let name = shown_url(remote.url());
        let mut invocation = shell_words::quote(&name).into_owned();
        if let Some(program) = &program {
            invocation = format!("{invocation} -- {}", program.shown());
        }
        let trust = remote.access().issuer.iter().flat_map(Issuer::environment);
        let host = program.map(|mut program| {
            program.env.extend(trust);
            Host::new(program)
        });
        Self { name, reach: Reach::Url(Arc::new(remote)), invocation, host, _server: None }
    }

    pub fn stdio(program: Program) -> Self {
        let name = program.shown();
        Self {
            invocation: format!("-- {name}"),
            ..Self::in_process(name, Reach::Stdio(Launcher::Program(program)), None)
        }
    }

    /// A server that lives in this process for as long as the target does.
    pub fn in_process(name: String, reach: Reach, server: Option<Box<dyn Server>>) -> Self {
        Self { name, reach, invocation: String::new(), host: None, _server: server }
    }

    pub fn remote(&self) -> Option<&Arc<Remote>> {
        match &self.reach {
            Reach::Url(remote) => Some(remote),
            Reach::Stdio(_) => None,
        }
    }

    /// Whether the process behind the URL is ours, so that we can start it again.
    pub fn is_hosted(&self) -> bool {
        self.host.is_some()
    }

    /// Starts the process behind the URL, or starts it again, waits until it answers, and gets our tokens.
    pub async fn start(&self, patience: Duration) -> Result<(), Unreachable> {
        let Some(remote) = self.remote() else { return Ok(()) };
        if let Some(host) = &self.host {
            host.start(remote, patience).await?;
        }
        let cause =
            |error| secrets::redact(&format!("{NOT_AUTHORIZED}: no token was obtained: {error:#}")).into_owned();
        remote.sign_in().await.map_err(|error| Unreachable(cause(error)))
    }

    pub async fn stop(&self) {
        if let Some(host) = &self.host {
            host.stop().await;
        }
    }
}

/// A URL without its user information or other credentials.
pub fn shown_url(url: &Url) -> String {
    let mut url = url.clone();
    let _ = url.set_username("").and(url.set_password(None));
    secrets::redact(url.as_str()).into_owned()
}
