//! The network as a [`Handler`].

use std::{error::Error, io};

use futures_util::TryStreamExt;
use mcpassay_protocol::http::{Body, Handler, Request, Response};

/// A client that sends each request once, to where it says: no redirects, retries or system proxy.
pub fn client_builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never()).no_proxy()
}

/// Sends requests, whose URIs must be absolute, through `client`.
pub fn handler(client: reqwest::Client) -> Handler {
    Handler::new(move |request: Request| {
        let client = client.clone();
        async move {
            let mut answer = client.execute(request.try_into().map_err(to_io)?).await.map_err(to_io)?;
            let (status, headers) = (answer.status(), std::mem::take(answer.headers_mut()));
            let mut response = Response::new(Body::stream(answer.bytes_stream().map_err(to_io)));
            *response.status_mut() = status;
            *response.headers_mut() = headers;
            Ok(response)
        }
    })
}

/// Keeps the root cause alone: the outer errors say little, and repeat a URL that may hold a secret.
/// Any failure to connect has the kind `ConnectionRefused`, as the request was not sent.
fn to_io(error: reqwest::Error) -> io::Error {
    let kind = if error.is_connect() { io::ErrorKind::ConnectionRefused } else { io::ErrorKind::ConnectionAborted };
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |cause| (*cause).source());
    io::Error::new(kind, causes.last().map(ToString::to_string).unwrap_or_default())
}
