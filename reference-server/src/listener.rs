//! Serves a [`Handler`] on a loopback port.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use http::StatusCode;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use mcpassay_protocol::http::{Handler, Request, Response, empty_response};
use tokio::{net::TcpListener, task::JoinSet};
use tokio_util::task::AbortOnDropHandle;

/// A longer request body is answered with 413.
pub const MAX_BODY_BYTES: usize = 16 << 20;
/// The time that a client has for a request's headers, and again for its body.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// A bound port that is not served yet, so that a handler can be built knowing its own URL.
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

/// A port being served. Dropping it closes the port and every connection.
#[derive(Debug)]
pub struct Serving {
    address: SocketAddr,
    _accepting: AbortOnDropHandle<()>,
}

impl Listener {
    /// Port 0 takes any free port.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self { address: socket.local_addr()?, socket })
    }

    /// `http://127.0.0.1:PORT`
    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn serve(self, handler: Handler) -> Serving {
        let accepting = tokio::spawn(accept(self.socket, handler));
        Serving { address: self.address, _accepting: AbortOnDropHandle::new(accepting) }
    }
}

impl Serving {
    /// `http://127.0.0.1:PORT`
    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }
}

async fn accept(socket: TcpListener, handler: Handler) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = socket.accept().await else {
            // Out of descriptors, most likely: let some connections end.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        let _ = stream.set_nodelay(true);
        let handler = handler.clone();
        let service = service_fn(move |request| answer(handler.clone(), request));
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT);
        connections.spawn(builder.serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(handler: Handler, request: http::Request<Incoming>) -> io::Result<Response> {
    let (head, body) = request.into_parts();
    match tokio::time::timeout(READ_TIMEOUT, Limited::new(body, MAX_BODY_BYTES).collect()).await {
        Ok(Ok(body)) => handler.call(Request::from_parts(head, body.to_bytes())).await,
        Ok(Err(error)) if error.is::<LengthLimitError>() => Ok(empty_response(StatusCode::PAYLOAD_TOO_LARGE)),
        Ok(Err(_)) => Ok(empty_response(StatusCode::BAD_REQUEST)),
        Err(_) => Ok(empty_response(StatusCode::REQUEST_TIMEOUT)),
    }
}
