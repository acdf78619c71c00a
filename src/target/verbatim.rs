//! Requests whose bytes we write ourselves, because an HTTP library would tidy them.

use std::io;

use bytes::Bytes;
use futures_util::TryStreamExt;
use http_body_util::{BodyExt, Empty};
use hyper_util::rt::TokioIo;
use mcpassay_protocol::http::{Body, Request, Response};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

pub async fn send_upper_case(request: Request) -> io::Result<Response> {
    let uri = request.uri();
    let (host, port) = (uri.host().unwrap_or_default(), uri.port_u16().unwrap_or(80));
    let path = uri.path_and_query().map_or("/", |path| path.as_str());
    let (verb, length) = (request.method(), request.body().len());
    let mut bytes =
        format!("{verb} {path} HTTP/1.1\r\nHost: {host}:{port}\r\nContent-Length: {length}\r\n").into_bytes();
    for (name, value) in request.headers() {
        bytes.extend([name.as_str().to_ascii_uppercase().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
    }
    bytes.extend([b"\r\n".as_slice(), request.body()].concat());
    send(&format!("{host}:{port}"), &bytes).await
}

/// Writes `bytes` to a new plain connection, and reads one response.
pub async fn send(address: &str, bytes: &[u8]) -> io::Result<Response> {
    let (reader, mut writer) = tokio::io::split(TcpStream::connect(address).await?);
    // hyper reads a response only after it has sent a request, so it sends one into a pipe that we discard.
    let (decoy, mut discarded) = tokio::io::duplex(1024);
    let handshake = hyper::client::conn::http1::handshake(TokioIo::new(tokio::io::join(reader, decoy)));
    let (mut sender, connection) = handshake.await.map_err(io::Error::other)?;
    tokio::spawn(connection);
    let response = sender.send_request(http::Request::new(Empty::<Bytes>::new()));
    discarded.read_u8().await?;
    writer.write_all(bytes).await?;
    let response = response.await.map_err(io::Error::other)?;
    Ok(response.map(|body| Body::stream(body.into_data_stream().map_err(io::Error::other))))
}
