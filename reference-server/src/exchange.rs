//! One request in flight: who sent it, on which wire, and the way back to them.

use std::{sync::Arc, time::Duration};

use mcpassay_protocol::{
    Revision,
    jsonrpc::{self, RpcError, code},
    meta,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    Access, Error, Gateway, Identity, Operation, Result,
    catalog::{Behavior, Entry, Kind},
    input::Capabilities,
    message::{Request, quote},
    session::Session,
};

/// The severity of a log message, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

impl Level {
    pub(crate) fn read(level: &Value) -> Result<Self> {
        let unknown = || Error::invalid_params(format!("A log level is one of {}", meta::LOG_LEVELS.join(", ")));
        level.as_str().and_then(|_| Self::deserialize(level).ok()).ok_or_else(unknown)
    }
}

#[derive(Debug)]
pub(crate) enum Outgoing {
    Message(Value),
    /// Closes the connection under a resumable stream, and tells the client when to come back.
    Disconnect(Duration),
}

/// A bounded queue to the client: one that does not read slows its own requests and no others.
pub(crate) type Outbox = mpsc::Sender<Outgoing>;

pub(crate) fn outbox() -> (Outbox, mpsc::Receiver<Outgoing>) {
    mpsc::channel(8)
}

/// Who is calling, and how they are reached.
#[derive(Clone)]
pub(crate) struct Peer {
    pub gateway: Gateway,
    pub identity: Option<Arc<Identity>>,
    pub outbox: Outbox,
    /// Cancelled when the client will send nothing more, where the transport can tell.
    pub input_ended: Option<CancellationToken>,
}

impl Peer {
    /// A client that has gone misses the message.
    pub async fn send(&self, message: Value) {
        let _ = self.outbox.send(Outgoing::Message(message)).await;
    }

    pub async fn input_ended(&self) {
        match &self.input_ended {
            Some(ended) => ended.cancelled().await,
            None => std::future::pending().await,
        }
    }

    pub fn subject(&self) -> Option<&str> {
        self.identity.as_ref().map(|identity| identity.subject.as_str())
    }
}

pub(crate) struct Exchange {
    pub peer: Peer,
    pub revision: Revision,
    pub capabilities: Capabilities,
    /// Legacy requests only.
    pub session: Option<Arc<Session>>,
    /// The least severe log message to send; none are sent without it.
    pub log_level: Option<Level>,
    pub progress_token: Option<Value>,
}

impl Exchange {
    /// Reads the fields that every modern request carries.
    pub fn modern(peer: Peer, request: &Request) -> Result<Self> {
        let version = modern_version(&peer.gateway, request)?;
        let revision = peer.gateway.config().served(version).filter(|revision| revision.is_modern());
        let revision = revision.ok_or_else(|| unsupported_version(&peer.gateway, version))?;
        let Some(declared) = request.meta(meta::CLIENT_CAPABILITIES).filter(|declared| declared.is_object()) else {
            return Err(Error::invalid_params(format!("`_meta` needs the object {}", meta::CLIENT_CAPABILITIES)));
        };
        request.meta(meta::CLIENT_INFO).map(check_client_info).transpose()?;
        Ok(Self {
            peer,
            revision,
            capabilities: Capabilities::read(declared, revision),
            session: None,
            log_level: request.meta(meta::LOG_LEVEL).map(Level::read).transpose()?,
            progress_token: progress_token(request)?,
        })
    }

    pub fn legacy(peer: Peer, session: Arc<Session>, request: &Request) -> Result<Self> {
        Ok(Self {
            peer,
            revision: session.terms.revision,
            capabilities: session.terms.capabilities,
            log_level: session.log_level(),
            progress_token: progress_token(request)?,
            session: Some(session),
        })
    }

    pub fn gateway(&self) -> &Gateway {
        &self.peer.gateway
    }

    pub fn identity(&self) -> Option<&Identity> {
        self.peer.identity.as_deref()
    }

    /// Asks the authorizer about a registered entry.
    pub fn authorize<B: Behavior>(
        &self,
        operation: Operation,
        entry: &Entry<B>,
        target: &str,
        arguments: &Value,
    ) -> Result<()> {
        let (definition, metadata, identity) = (&entry.definition, &entry.metadata, self.identity());
        self.gateway().authorize(&Access {
            operation,
            kind: B::KIND,
            target,
            definition,
            metadata,
            arguments,
            identity,
        })
    }

    /// The question for the authorizer about a URI that nothing registered matches.
    pub fn unregistered<'a>(&'a self, operation: Operation, uri: &'a str) -> Access<'a> {
        let (definition, metadata, arguments) = (&Value::Null, &Value::Null, &Value::Null);
        Access {
            operation,
            kind: Kind::Resource,
            target: uri,
            definition,
            metadata,
            arguments,
            identity: self.identity(),
        }
    }
}

/// The version that a modern request names.
pub(crate) fn modern_version<'a>(gateway: &Gateway, request: &'a Request) -> Result<&'a str> {
    request.meta(meta::PROTOCOL_VERSION).and_then(Value::as_str).ok_or_else(|| {
        match request.params["protocolVersion"].as_str() {
            // This may be all that the user of a legacy client gets to see.
            Some(version) if request.method == "initialize" && !gateway.config().serves_legacy() => {
                unsupported_version(gateway, version)
            }
            _ => Error::invalid_params(format!("`_meta` needs the string {}", meta::PROTOCOL_VERSION)),
        }
    })
}

pub(crate) fn unsupported_version(gateway: &Gateway, requested: &str) -> Error {
    let supported = gateway.config().version_names();
    let text = format!("Unsupported protocol version {}; this server has {}", quote(requested), supported.join(", "));
    // Clients take the modern code as proof of a modern server.
    let code = if gateway.config().serves_modern() { code::UNSUPPORTED_VERSION } else { code::INVALID_REQUEST };
    RpcError::new(code, text).with_data(json!({"supported": supported, "requested": requested})).into()
}

pub(crate) fn check_client_info(info: &Value) -> Result<()> {
    let is_valid = info["name"].is_string() && info["version"].is_string();
    is_valid.then_some(()).ok_or_else(|| Error::invalid_params("`clientInfo` needs the strings `name` and `version`"))
}

fn progress_token(request: &Request) -> Result<Option<Value>> {
    if request.params.get("_meta").is_some_and(|meta| !meta.is_object()) {
        return Err(Error::invalid_params("`_meta` must be an object"));
    }
    match request.meta(meta::PROGRESS_TOKEN) {
        Some(token) if !jsonrpc::is_valid_id(token) => {
            Err(Error::invalid_params("`progressToken` must be a string or an integer"))
        }
        token => Ok(token.cloned()),
    }
}
