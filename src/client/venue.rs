//! A stage on loopback ports, with everything that reaches it recorded.

use std::{
    net::Ipv4Addr,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::future::join_all;
use http::StatusCode;
use mcpassay_protocol::http::{Body, Handler, Request, Response, empty_response};
use mcpassay_reference_server::listener::{Listener, Serving};
use tokio::{net::TcpListener, sync::watch, task::JoinSet, time::Instant};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::{Sent, Stage, bridge, lock};
use crate::{
    limits::{EXCHANGE_BYTES, VISIT_BYTES, VISIT_MESSAGES},
    probe::Observer,
    results::Transport,
    tap::Tap,
    transcript::{End, Exchange, Frame, ResponseHead},
};

const PIPE_BYTES: usize = 1 << 16;

/// Dropping it closes its ports.
pub struct Venue {
    pub address: Address,
    pub log: Arc<Log>,
    origins: Vec<Serving>,
    relays: TaskTracker,
    _accepting: Option<AbortOnDropHandle<()>>,
}

#[derive(Clone, Debug)]
pub enum Address {
    Url(String),
    /// Each connection to this loopback port is a stdio server.
    Relay {
        port: u16,
        /// What its process writes to stderr.
        log: Option<&'static str>,
    },
}

#[derive(Default)]
pub struct Log {
    pub records: Mutex<Records>,
    /// Changes whenever the client does more than ping. It is true once the client has passed the limits of a visit.
    pub activity: watch::Sender<bool>,
}

#[derive(Default)]
pub struct Records {
    pub sent: Vec<Sent>,
    pub answered: Vec<Arc<Exchange>>,
    pub fetches: Vec<Arc<Exchange>>,
    bytes: usize,
}

impl Venue {
    /// `rules` sees each thing that the client sends.
    pub async fn open(
        stage: &Stage,
        listeners: Vec<Listener>,
        (rules, case): (Observer, Option<&'static str>),
        patience: Duration,
    ) -> anyhow::Result<Self> {
        let (server, log) = (stage.server(patience)?, Arc::new(Log::default()));
        let tap = log.tap(rules, case);
        let (mut address, relays, mut accepting) = (Address::Url(stage.url()), TaskTracker::new(), None);
        let endpoint = match stage.transport {
            Transport::Http => Some(tap.http(server)),
            Transport::Sse => Some(tap.http(bridge::http_sse(server, stage.path.clone()))),
            Transport::Stdio => {
                let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
                address = Address::Relay { port: socket.local_addr()?.port(), log: stage.log };
                let serving = serve_relays(socket, tap, server, stage.pieces, relays.clone());
                accepting = Some(AbortOnDropHandle::new(tokio::spawn(serving)));
                None
            }
        };
        let serve = |(number, listener): (usize, Listener)| {
            let routes = stage.routes.iter().filter(|(origin, ..)| *origin == number);
            let site = Site {
                origin: listener.origin(),
                endpoint: endpoint.clone().filter(|_| number == 0).map(|endpoint| (stage.path.clone(), endpoint)),
                routes: routes.map(|(_, start, handler)| (start.clone(), handler.clone())).collect(),
                log: log.clone(),
                case,
            };
            let site = Arc::new(site);
            listener.serve(Handler::new(move |request| site.clone().answer(request)))
        };
        let origins = listeners.into_iter().enumerate().map(serve).collect();
        Ok(Self { address, log, origins, relays, _accepting: accepting })
    }

    /// Resolves when all is on record that a client sent before it ended.
    pub async fn drained(&self) {
        join_all(self.origins.iter().map(Serving::drained)).await;
        self.relays.close();
        self.relays.wait().await;
    }
}

async fn serve_relays(
    socket: TcpListener,
    tap: Tap,
    server: Handler,
    pieces: fn(bytes::Bytes) -> Vec<bytes::Bytes>,
    relays: TaskTracker,
) {
    let mut running = JoinSet::new();
    while let Ok((client, _)) = socket.accept().await {
        while running.try_join_next().is_some() {}
        let _ = client.set_nodelay(true);
        let ((to_server, input), (output, from_server)) =
            (tokio::io::duplex(PIPE_BYTES), tokio::io::duplex(PIPE_BYTES));
        let tap = tap.clone();
        running.spawn(bridge::stdio(server.clone(), pieces, input, output));
        running
            .spawn(relays.track_future(async move { tap.relay(client.into_split(), (from_server, to_server)).await }));
    }
}

/// One origin.
struct Site {
    origin: String,
    endpoint: Option<(String, Handler)>,
    routes: Vec<(String, Handler)>,
    log: Arc<Log>,
    case: Option<&'static str>,
}

impl Site {
    async fn answer(self: Arc<Self>, request: Request) -> std::io::Result<Response> {
        let serves = |start: &String| request.uri().path().starts_with(start);
        let route = self.routes.iter().filter(|(start, _)| serves(start)).max_by_key(|(start, _)| start.len());
        let is_outdone = |path: &String| route.is_some_and(|(start, _)| start.len() > path.len());
        if let Some((_, endpoint)) = self.endpoint.as_ref().filter(|(path, _)| serves(path) && !is_outdone(path)) {
            return endpoint.call(request).await;
        }
        let mut exchange = Exchange { end: End::Complete, case: self.case, ..Exchange::of_request(&request) };
        exchange.request_head.iter_mut().for_each(|head| head.target.insert_str(0, &self.origin));
        let (head, body) = match route {
            Some((_, handler)) => handler.call(request).await?.into_parts(),
            None => empty_response(StatusCode::NOT_FOUND).into_parts(),
        };
        let body = body.read(EXCHANGE_BYTES).await?;
        exchange.response_head = Some(ResponseHead { status: head.status, headers: head.headers.clone() });
        exchange.frames.extend((!body.is_empty()).then(|| Frame::parse(body.clone())));
        self.log.note(&Arc::new(exchange), |records, exchange| records.fetches.push(exchange));
        Ok(Response::from_parts(head, Body::Full(body)))
    }
}

impl Log {
    fn tap(self: &Arc<Self>, rules: Observer, case: Option<&'static str>) -> Tap {
        let (of_sent, of_answered) = (self.clone(), self.clone());
        let sent: Observer = Arc::new(move |exchange, conversation| {
            rules(exchange, conversation);
            let (at, revision) = (Instant::now(), conversation.revision());
            let handshake = conversation.history().map(|history| history.handshake).unwrap_or_default();
            of_sent.note(exchange, |records, exchange| records.sent.push(Sent { at, revision, handshake, exchange }));
        });
        let answered: Observer = Arc::new(move |exchange, _| {
            if !*of_answered.activity.borrow() {
                lock(&of_answered.records).answered.push(exchange.clone());
            }
        });
        Tap { sent, answered, case }
    }

    fn note(&self, exchange: &Arc<Exchange>, keep: impl FnOnce(&mut Records, Arc<Exchange>)) {
        let mut records = lock(&self.records);
        records.bytes += exchange.sent.as_ref().map_or(0, |frame| frame.bytes.len());
        let is_past_limits =
            records.sent.len() + records.fetches.len() >= VISIT_MESSAGES || records.bytes > VISIT_BYTES;
        if !is_past_limits {
            keep(&mut records, exchange.clone());
        }
        // A client may ping on a timer while it is stuck.
        if is_past_limits || exchange.method() != Some("ping") {
            self.activity.send_replace(is_past_limits);
        }
    }
}
