//! Serves a [`Handler`] on a loopback port.

use std::{
    collections::VecDeque,
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use futures_util::StreamExt;
use http::{StatusCode, header::RETRY_AFTER};
use http_body_util::BodyExt;
use hyper::{
    body::{Body as _, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use mcpassay_protocol::http::{Body, Handler, Request, Response, empty_response};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore},
};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

/// A longer request body is answered with 413.
pub const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 2048;
/// Bodies longer than this share a pool; when that is spent they get 503, and short ones are still served.
const SMALL_BODY_BYTES: usize = 16 << 10;
const POOL_BYTES: usize = 64 << 20;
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
    connections: TaskTracker,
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
        let connections = TaskTracker::new();
        let accepting = tokio::spawn(accept(self.socket, handler, connections.clone()));
        Serving { address: self.address, connections, _accepting: AbortOnDropHandle::new(accepting) }
    }
}

impl Serving {
    /// `http://127.0.0.1:PORT`
    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Resolves when every connection that was made before this call has ended.
    pub async fn drained(&self) -> io::Result<()> {
        // Connections are accepted in order, so the others are tracked by the time this one has been closed.
        let mut last = TcpStream::connect(self.address).await?;
        last.shutdown().await?;
        last.read_to_end(&mut Vec::new()).await?;
        self.connections.close();
        self.connections.wait().await;
        Ok(())
    }
}

/// Dropping it closes the connection.
struct Connection {
    task: AbortOnDropHandle<()>,
    /// Gains a strong reference for as long as a request is being answered.
    answering: Arc<()>,
}

async fn accept(socket: TcpListener, handler: Handler, tasks: TaskTracker) {
    let (mut connections, pool) = (VecDeque::new(), Arc::new(Semaphore::new(POOL_BYTES)));
    loop {
        match socket.accept().await {
            Ok((stream, _)) if connections.len() < MAX_CONNECTIONS || make_room(&mut connections) => {
                connections.push_back(connect(stream, handler.clone(), pool.clone(), &tasks));
            }
            Ok(_) => {}
            // Out of descriptors, most likely.
            Err(_) if make_room(&mut connections) => tokio::task::yield_now().await,
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

/// Forgets closed connections or, with none, closes the oldest that is idle or still sending. So clients that dawdle
/// cannot lock others out.
fn make_room(connections: &mut VecDeque<Connection>) -> bool {
    let before = connections.len();
    connections.retain(|connection| !connection.task.is_finished());
    let dawdler = connections.iter().position(|connection| Arc::strong_count(&connection.answering) == 1);
    connections.len() < before || dawdler.and_then(|index| connections.remove(index)).is_some()
}

fn connect(stream: TcpStream, handler: Handler, pool: Arc<Semaphore>, tasks: &TaskTracker) -> Connection {
    let _ = stream.set_nodelay(true);
    let answering = Arc::new(());
    let marker = Arc::downgrade(&answering);
    let service = service_fn(move |request: http::Request<Incoming>| {
        let (handler, pool, marker) = (handler.clone(), pool.clone(), marker.clone());
        async move {
            let (head, body) = request.into_parts();
            let read = tokio::time::timeout(READ_TIMEOUT, read_body(body, pool)).await;
            let (body, share) = match read.unwrap_or(Err(StatusCode::REQUEST_TIMEOUT)) {
                Ok(read) => read,
                Err(status) => return Ok(refusal(status)),
            };
            let held = (marker.upgrade(), share);
            io::Result::Ok(handler.call(Request::from_parts(head, body)).await?.map(|body| holding(body, held)))
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    let serving = builder.serve_connection(TokioIo::new(stream), service);
    Connection { task: AbortOnDropHandle::new(tasks.spawn(async { drop(serving.await) })), answering }
}

/// The body, and its share of the pool.
async fn read_body(mut body: Incoming, pool: Arc<Semaphore>) -> Result<(Bytes, OwnedSemaphorePermit), StatusCode> {
    let take =
        |bytes: usize| pool.clone().try_acquire_many_owned(bytes as u32).or(Err(StatusCode::SERVICE_UNAVAILABLE));
    let (mut whole, mut share) = (Vec::new(), take(0)?);
    while let Some(frame) = body.frame().await {
        let chunk = frame.or(Err(StatusCode::BAD_REQUEST))?.into_data().unwrap_or_default();
        let length = whole.len() + chunk.len();
        if body.size_hint().lower().saturating_add(length as u64) > MAX_BODY_BYTES as u64 {
            return Err(StatusCode::PAYLOAD_TOO_LARGE);
        }
        if length > SMALL_BODY_BYTES {
            share.merge(take(length - share.num_permits())?);
        }
        whole.extend_from_slice(&chunk);
    }
    Ok((whole.into(), share))
}

fn refusal(status: StatusCode) -> Response {
    let mut response = empty_response(status);
    if status == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().insert(RETRY_AFTER, 1.into());
    }
    response
}

/// A body that keeps `held` until it has been written. A response may be as large as its request, and a client may
/// never read it.
fn holding(body: Body, held: impl Send + 'static) -> Body {
    struct Owner<T>(Bytes, T);
    impl<T> AsRef<[u8]> for Owner<T> {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    match body {
        Body::Full(bytes) => Body::Full(Bytes::from_owner(Owner(bytes, held))),
        Body::Stream(chunks) => Body::stream(chunks.inspect(move |_| {
            let _held = &held;
        })),
    }
}
