//! A loopback port that stands in for the whole origin of a server.

use std::{
    io::{self, Write},
    net::Ipv4Addr,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts};
use http_body_util::BodyExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use mcpassay_protocol::http::{Body, Handler, Request, Response, empty_response, header as header_text};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Judge;
use crate::{
    limits::EXCHANGE_BYTES,
    report::words::plain,
    secrets::{self, Passing},
    tap::is_compressed,
    target::{NetworkOptions, is_loopback},
};

/// They describe one connection, as do those that `Connection` names.
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub struct Proxy {
    socket: TcpListener,
    upstream: Arc<Upstream>,
}

/// The server's origin.
struct Upstream {
    url: Url,
    client: reqwest::Client,
    forbids_compression: bool,
    credentials: Passing,
    judge: Arc<Judge>,
}

impl Proxy {
    /// Port 0 takes any free port. `forbids_compression` replaces the host's `Accept-Encoding`.
    pub async fn bind(
        port: u16,
        url: Url,
        network: &NetworkOptions,
        forbids_compression: bool,
        judge: Arc<Judge>,
    ) -> anyhow::Result<Self> {
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "the URL holds a user name or password; watch adds no credentials, so give them to the host"
        );
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let socket = socket.with_context(|| format!("cannot listen on port {port}"))?;
        let is_own_port = is_loopback(&url) && url.port_or_known_default() == Some(socket.local_addr()?.port());
        ensure!(!is_own_port, "--port must not be the server's own");
        let (client, credentials) = (network.client(&url)?, Passing::default());
        Ok(Self { socket, upstream: Arc::new(Upstream { url, client, forbids_compression, credentials, judge }) })
    }

    /// What the host is given in place of the server's URL.
    pub fn url(&self) -> io::Result<String> {
        let rest = &self.upstream.url[url::Position::BeforePath..url::Position::AfterQuery];
        Ok(format!("http://{}{rest}", self.socket.local_addr()?))
    }

    /// Serves until `stop` is cancelled. What is then still open has been judged as it stands when this returns.
    pub async fn serve(self, stop: CancellationToken) {
        let upstream = self.upstream.clone();
        let untapped = Handler::new(move |request: Request| upstream.clone().send(request.map(Into::into)));
        let (tapped, mut connections) = (self.upstream.judge.tap().http(untapped), JoinSet::new());
        while let Some(accepted) = stop.run_until_cancelled(self.socket.accept()).await {
            while connections.try_join_next().is_some() {}
            match accepted {
                Ok((stream, _)) => drop(connections.spawn(serve_one(stream, self.upstream.clone(), tapped.clone()))),
                // Out of descriptors, most likely.
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
        connections.shutdown().await;
    }
}

/// An error closes the connection, which is how the host learns that the server did the same.
async fn serve_one(stream: TcpStream, upstream: Arc<Upstream>, tapped: Handler) -> hyper::Result<()> {
    let _ = stream.set_nodelay(true);
    let service = service_fn(move |request| upstream.clone().pass(request, tapped.clone()));
    http1::Builder::new().auto_date_header(false).serve_connection(TokioIo::new(stream), service).await
}

impl Upstream {
    async fn pass(self: Arc<Self>, request: http::Request<Incoming>, tapped: Handler) -> io::Result<Response> {
        let (head, body) = request.into_parts();
        if !is_meant_for_us(&head) {
            return Ok(empty_response(StatusCode::MISDIRECTED_REQUEST));
        }
        self.credentials.see_headers(&head.headers);
        self.credentials.see_query(head.uri.query().unwrap_or_default());
        let (mut start, mut rest) = (BytesMut::new(), body.into_data_stream().map_err(io::Error::other));
        while let Some(chunk) = rest.try_next().await? {
            start.extend_from_slice(&chunk);
            if start.len() > EXCHANGE_BYTES {
                self.judge.note("a request was past the size limit, and was passed on without being judged");
                let whole = stream::iter([Ok(start.freeze())]).chain(rest);
                return self.send(http::Request::from_parts(head, reqwest::Body::wrap_stream(whole))).await;
            }
        }
        let request = Request::from_parts(head, start.freeze());
        if self.is_mcp(&request) { tapped.call(request).await } else { self.send(request.map(Into::into)).await }
    }

    /// OAuth and whatever else the origin serves are passed on unjudged. HTTP+SSE posts to a path of its own choosing.
    fn is_mcp(&self, request: &Request) -> bool {
        let is_endpoint = request.uri().path().trim_end_matches('/') == self.url.path().trim_end_matches('/');
        let says_jsonrpc = |body: &Bytes| body.windows(9).any(|word| word == br#""jsonrpc""#);
        let is_relevant = match *request.method() {
            Method::POST => is_endpoint || says_jsonrpc(request.body()),
            Method::GET | Method::DELETE => is_endpoint,
            _ => false,
        };
        is_relevant && !is_compressed(request.headers())
    }

    async fn send(self: Arc<Self>, mut request: http::Request<reqwest::Body>) -> io::Result<Response> {
        let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
        let url = format!("{}{target}", &self.url[..url::Position::BeforePath]);
        *request.uri_mut() = url.parse().map_err(io::Error::other)?;
        let headers = request.headers_mut();
        remove_hop_by_hop(headers);
        headers.remove(header::HOST);
        if self.forbids_compression {
            headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        let answer = self.client.execute(request.try_into().map_err(io::Error::other)?).await;
        let mut response = http::Response::from(answer.map_err(|error| self.lost(error))?);
        // The server's connection may be HTTP/2, and the host's is not.
        *response.version_mut() = http::Version::HTTP_11;
        remove_hop_by_hop(response.headers_mut());
        self.credentials.see_headers(response.headers());
        self.note_blind_spots(response.status(), response.headers());
        Ok(response.map(|body| Body::stream(body.into_data_stream().map_err(io::Error::other))))
    }

    fn note_blind_spots(&self, status: StatusCode, headers: &HeaderMap) {
        if is_compressed(headers) {
            self.judge.note("compressed answers are not judged; --no-compression asks the server for plain ones");
        }
        if status.is_redirection() && header_text(headers, "location").is_some_and(|to| Url::parse(to).is_ok()) {
            self.judge.note("a redirect led the host round the proxy; watch the URL that it leads to instead");
        }
    }

    fn lost(&self, error: reqwest::Error) -> io::Error {
        let cause = format!("the server did not answer: {}", anyhow::Error::new(error.without_url()).root_cause());
        if self.judge.trouble(&cause) {
            let _ = writeln!(io::stderr(), "warning: {}", plain(&secrets::redact(&cause)));
        }
        io::Error::other(cause)
    }
}

/// Replacing `Host` would switch off the server's own guard against DNS rebinding, so we keep that guard for it.
fn is_meant_for_us(head: &Parts) -> bool {
    let named = header_text(&head.headers, "host").and_then(|host| Url::parse(&format!("http://{host}")).ok());
    named.is_some_and(|url| is_loopback(&url)) && head.uri.path().starts_with('/')
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let lists = headers.get_all(header::CONNECTION).iter().filter_map(|list| list.to_str().ok());
    let named: Vec<_> = lists.flat_map(|list| list.split(',')).map(|name| name.trim().to_owned()).collect();
    for name in named.iter().map(String::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
}
