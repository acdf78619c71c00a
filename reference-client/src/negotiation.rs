//! Finding out which transport and revision a server speaks.

use std::{
    collections::HashSet,
    io::ErrorKind,
    sync::{Arc, Mutex},
};

use http::StatusCode;
use mcpassay_protocol::{
    Revision, Revisions,
    jsonrpc::{self, code},
    meta,
};
use serde_json::{Value, json};

use crate::{
    CallOptions, Error, Options, Server,
    error::within,
    lock,
    peer::{Connection, Peer, finished},
    transport::{self, HttpSse, Stdio, Streamable, Transport},
};

/// What client and server settled on.
#[derive(Clone, Debug, PartialEq)]
pub struct Agreement {
    pub revision: Revision,
    /// The server's. They are unknown if a modern server refused `server/discover`.
    pub capabilities: Option<Value>,
    pub server_info: Option<Value>,
    pub instructions: Option<String>,
}

impl Agreement {
    fn new(revision: Revision, result: &Value) -> Self {
        let server_info = result.get("serverInfo").or(result["_meta"].get(meta::SERVER_INFO)).cloned();
        let instructions = result["instructions"].as_str().map(str::to_owned);
        Self { revision, capabilities: result.get("capabilities").cloned(), server_info, instructions }
    }

    /// Whether the server declares the capability at a JSON pointer, such as `/resources/subscribe`.
    pub fn offers(&self, pointer: &str) -> bool {
        let declared = self.capabilities.as_ref().and_then(|capabilities| capabilities.pointer(pointer));
        declared.is_some_and(|value| value.is_object() || value == true)
    }
}

/// The servers that were last found to be legacy, which need no probe.
/// A modern one is probed every time, as that is how its capabilities are learnt.
#[derive(Clone, Debug, Default)]
pub struct EraCache(Arc<Mutex<HashSet<String>>>);

enum Era {
    Modern(Agreement),
    /// With the newest revision worth offering.
    Legacy(Revision),
    /// The probe was not sent, or not answered in time.
    Unknown,
}

pub(crate) async fn connect(server: &Server, options: &Options) -> Result<(Connection, Agreement), Error> {
    let was_legacy = lock(&options.eras.0).remove(&server.era_key());
    let should_probe = can_be_modern(server, options) && !(was_legacy && can_be_legacy(options));
    let connected = match (attempt(server, options, should_probe).await, server) {
        // Some legacy servers exit on a request that comes before `initialize`.
        (Err(Error::Closed), Server::Stdio(_)) if should_probe && can_be_legacy(options) => {
            attempt(server, options, false).await
        }
        (Err(refusal), Server::Http { url, handler }) if suggests_http_sse(&refusal) && can_be_legacy(options) => {
            let server = Server::HttpSse { url: url.clone(), handler: handler.clone() };
            // If the GET is refused too, the first refusal is the one that tells what is wrong.
            attempt(&server, options, false).await.map_err(|error| match error {
                Error::Status { .. } | Error::Timeout(_) => refusal,
                error => error,
            })
        }
        (outcome, _) => outcome,
    }?;
    // Without a probe, a legacy agreement says nothing of what else the server speaks.
    if !connected.1.revision.is_modern() && (should_probe || was_legacy) {
        lock(&options.eras.0).insert(server.era_key());
    }
    Ok(connected)
}

fn can_be_modern(server: &Server, options: &Options) -> bool {
    options.revisions.last.is_modern() && !matches!(server, Server::HttpSse { .. })
}

fn can_be_legacy(options: &Options) -> bool {
    !options.revisions.first.is_modern()
}

fn suggests_http_sse(error: &Error) -> bool {
    matches!(error, Error::Status { status, .. } if matches!(status.as_u16(), 400 | 404 | 405)) && !error.is_modern()
}

async fn attempt(server: &Server, options: &Options, should_probe: bool) -> Result<(Connection, Agreement), Error> {
    let connection = open(server, options).await?;
    match negotiate(&connection.peer, should_probe, can_be_modern(server, options)).await {
        Ok(agreement) => {
            if agreement.revision.is_modern() {
                connection.peer.modern.get_or_init(|| agreement.revision);
            }
            Ok((connection, agreement))
        }
        Err(error) => {
            connection.peer.close().await;
            Err(error)
        }
    }
}

async fn open(server: &Server, options: &Options) -> Result<Connection, Error> {
    let headers = transport::request_headers(options.headers.clone(), &[], &*options.host)?;
    let options = Options { headers: headers.clone(), ..options.clone() };
    let (transport, shared) = match server.clone() {
        Server::Http { url, handler } => (Transport::Streamable(Streamable::new(url, handler, headers)), None),
        Server::HttpSse { url, handler } => {
            let (sse, messages) = within(options.request_timeout, HttpSse::open(url, handler, headers)).await?;
            (Transport::HttpSse(sse), Some(messages))
        }
        Server::Stdio(launcher) => {
            let (stdio, messages) = Stdio::open(&launcher)?;
            (Transport::Stdio(stdio), Some(messages))
        }
    };
    Ok(Connection::new(transport, shared, options))
}

async fn negotiate(peer: &Arc<Peer>, should_probe: bool, may_probe: bool) -> Result<Agreement, Error> {
    match if should_probe { probe(peer).await? } else { Era::Unknown } {
        Era::Modern(agreement) => Ok(agreement),
        _ if !can_be_legacy(&peer.options) => Err(Error::NoSharedRevision("no modern one".into())),
        Era::Legacy(offer) => handshake(peer, offer).await,
        Era::Unknown => match handshake(peer, newest_legacy(peer)).await {
            // The server may be a modern one that was slow to start, or has become one since it was cached.
            Err(
                refusal @ (Error::Rpc(_)
                | Error::Status { status: StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND, .. }),
            ) if may_probe => match probe(peer).await {
                Ok(Era::Modern(agreement)) => Ok(agreement),
                _ => Err(refusal),
            },
            outcome => outcome,
        },
    }
}

fn newest_legacy(peer: &Peer) -> Revision {
    peer.options.revisions.last.min(Revision::LATEST_LEGACY)
}

async fn probe(peer: &Arc<Peer>) -> Result<Era, Error> {
    let ours = peer.options.revisions;
    match discover(peer, ours.last).await {
        Ok(result) if result["supportedVersions"].as_array().is_some_and(|versions| !versions.is_empty()) => {
            let revision = newest_shared(ours, &result["supportedVersions"])?;
            Ok(if revision.is_modern() {
                Era::Modern(Agreement::new(revision, &result))
            } else {
                Era::Legacy(revision)
            })
        }
        Err(error) if error.has_code(code::UNSUPPORTED_VERSION) => {
            // This error rules out falling back to `initialize`, whatever it lists.
            let modern = Revisions::between(ours.first.max(Revision::FIRST_MODERN), ours.last);
            let supported = error.rpc().and_then(|error| error.data.as_ref()?.get("supported"));
            let revision = newest_shared(modern, supported.ok_or_else(|| error.clone())?)?;
            Ok(Era::Modern(Agreement::new(revision, &discover(peer, revision).await.unwrap_or_default())))
        }
        Err(error) if error.is_modern() => Ok(Era::Modern(Agreement::new(ours.last, &Value::Null))),
        Err(error) if is_about_access(&error) => Err(error),
        Err(Error::Timeout(_)) if can_be_legacy(&peer.options) => Ok(Era::Unknown),
        Err(error @ Error::Timeout(_)) => Err(error),
        Ok(_) | Err(_) => Ok(Era::Legacy(newest_legacy(peer))),
    }
}

/// Whether the request never got as far as the server's protocol, so that `initialize` would fare no better.
fn is_about_access(error: &Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    match error {
        Error::Closed | Error::Status { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. } => true,
        Error::Io(error) => !matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof),
        _ => false,
    }
}

/// The request runs on when the wait for it ends: a legacy server would not understand its cancellation either.
async fn discover(peer: &Arc<Peer>, revision: Revision) -> Result<Value, Error> {
    let Options { probe_timeout, request_timeout, .. } = peer.options;
    let request = peer.prepare(Some(revision), ("server/discover", json!({})), &[], &CallOptions::default())?;
    let running = peer.spawn(|peer| async move { within(request_timeout, peer.exchange(request)).await });
    let patience = if can_be_legacy(&peer.options) { probe_timeout } else { request_timeout };
    within(patience, finished(running)).await
}

fn newest_shared(ours: Revisions, theirs: &Value) -> Result<Revision, Error> {
    let listed = theirs.as_array().into_iter().flatten().filter_map(|version| version.as_str()?.parse().ok());
    listed.filter(|revision| ours.contains(*revision)).max().ok_or_else(|| Error::NoSharedRevision(theirs.to_string()))
}

/// Opens a legacy session, the first or a later one.
pub(crate) async fn handshake(peer: &Arc<Peer>, offer: Revision) -> Result<Agreement, Error> {
    let Options { host, info, revisions, log_level, .. } = &peer.options;
    let params = json!({"protocolVersion": offer, "capabilities": host.capabilities(), "clientInfo": info});
    let result = peer.request(("initialize", params), &[], &CallOptions::default()).await?;
    let revision = match result.get("protocolVersion") {
        Some(version) => newest_shared(Revisions::between(revisions.first, newest_legacy(peer)), &json!([version]))?,
        None => offer,
    };
    let agreement = Agreement::new(revision, &result);
    if let Some(http) = peer.transport.streamable() {
        http.begin_session(revision);
    }
    match peer.tell(&jsonrpc::notification("notifications/initialized", Value::Null)).await {
        // The next request finds the session lost, and opens another.
        Err(Error::SessionLost) => return Ok(agreement),
        outcome => outcome?,
    }
    if let Some(level) = log_level.as_ref().filter(|_| agreement.offers("/logging"))
        && let Err(error) =
            peer.request(("logging/setLevel", json!({"level": level})), &[], &CallOptions::default()).await
    {
        host.warn(&format!("could not set the log level: {error}"));
    }
    Ok(agreement)
}
