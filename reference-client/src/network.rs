//! The network as a [`Handler`].

use std::{
    error::Error,
    io,
    net::SocketAddr,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use futures_util::TryStreamExt;
use http_body_util::{BodyExt, Full};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use mcpassay_protocol::{
    http::{Body, Handler, Request, Response},
    oauth::boundary::{Boundary, Refusal, Zone},
};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::Url;

/// A client that sends each request once, to where it says: no redirects, retries or system proxy.
pub fn client_builder() -> reqwest::ClientBuilder {
    proxied_client_builder().no_proxy()
}

/// The same, but it heeds the proxy variables.
pub fn proxied_client_builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        // A user agent has to unfold a header of several lines (RFC 9112, section 5.2).
        .http1_allow_obsolete_multiline_headers_in_responses(true)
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

/// Like [`handler`] for `http` URLs that need no proxy or guard. It saves parsing each URL again.
pub fn plain() -> Handler {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    let client: Client<_, Full<Bytes>> = Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .build(connector);
    Handler::new(move |request: Request| {
        let sending = client.request(request.map(Full::new));
        async {
            let response = sending.await.map_err(|error| root_cause(&error, error.is_connect()))?;
            Ok(response.map(|body| Body::stream(body.into_data_stream().map_err(|error| root_cause(&error, false)))))
        }
    })
}

/// A handler for URLs that `target` supplied, or that anyone did if there is no target. See [`Guard::direct`].
pub fn guarded(builder: reqwest::ClientBuilder, target: Option<&Url>) -> reqwest::Result<Handler> {
    Guard::around(target).direct(builder)
}

/// Refuses the URLs and names that lead further in than the target is. Its clones agree on where that is.
#[derive(Clone, Debug)]
pub struct Guard {
    boundary: Boundary,
    target_name: Option<String>,
    /// The zone of a target given by name is that of its first answer, so that a later one cannot move it inwards.
    zone: Arc<OnceLock<Zone>>,
}

impl Guard {
    pub fn around(target: Option<&Url>) -> Self {
        let zone = target.map_or(Some(Zone::Public), Zone::of_literal).map_or_else(OnceLock::new, OnceLock::from);
        let boundary = target.map_or(Boundary::PUBLIC, Boundary::around);
        Self { boundary, target_name: target.and_then(Url::domain).map(str::to_owned), zone: Arc::new(zone) }
    }

    /// A handler that reaches nothing outside the target's [`Boundary`], by literal or by name: the addresses that are
    /// judged are the ones that are connected to.
    pub fn direct(&self, builder: reqwest::ClientBuilder) -> reqwest::Result<Handler> {
        Ok(self.bounded(handler(builder.no_proxy().dns_resolver(self.clone()).build()?)))
    }

    /// Like [`Self::direct`], for a `builder` that uses a proxy. The proxy resolves the name that counts, so all that
    /// can be done here is to refuse one that leads inwards as we resolve it.
    pub fn via_proxy(&self, builder: reqwest::ClientBuilder) -> reqwest::Result<Handler> {
        let (inner, guard) = (handler(builder.build()?), self.clone());
        Ok(self.bounded(Handler::new(move |request: Request| {
            let (inner, guard) = (inner.clone(), guard.clone());
            async move {
                let name = request.uri().host().unwrap_or_default();
                if let Ok(addresses) = addresses_of(name).await {
                    // With no address for the target, it counts as public.
                    let _ = guard.locate_target().await;
                    guard.judge(name, &addresses).map_err(io::Error::other)?;
                }
                inner.call(request).await
            }
        })))
    }

    /// For a client of the target itself. Its first connection settles the zone, and a public target stays public.
    pub fn pin(&self, builder: reqwest::ClientBuilder) -> reqwest::ClientBuilder {
        builder.dns_resolver(Pinning(self.clone()))
    }

    /// Refuses the URLs that lie outside the boundary as they are written.
    fn bounded(&self, inner: Handler) -> Handler {
        let boundary = self.boundary.clone();
        Handler::new(move |request: Request| {
            let url = Url::parse(&request.uri().to_string()).map_err(io::Error::other);
            let refused = |reason| io::Error::new(io::ErrorKind::ConnectionRefused, reason);
            let sending = url.and_then(|url| boundary.check(&url).map_err(refused)).map(|()| inner.call(request));
            async { sending?.await }
        })
    }

    /// The addresses that a client of the target may use. Any other name is that of the user's proxy.
    fn pinned(&self, name: &str, mut addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, Refusal> {
        if self.target_name.as_deref() == Some(name) && self.settle(&addresses) == Zone::Public {
            addresses.retain(|address| Zone::of(address.ip()) == Zone::Public);
        }
        if addresses.is_empty() { Err(Refusal::Inwards) } else { Ok(addresses) }
    }

    async fn locate_target(&self) -> io::Result<()> {
        if let (None, Some(target)) = (self.zone.get(), &self.target_name) {
            self.settle(&addresses_of(target).await?);
        }
        Ok(())
    }

    async fn look_up(self, name: Name) -> io::Result<Addrs> {
        self.locate_target().await?;
        let addresses = addresses_of(name.as_str()).await?;
        self.judge(name.as_str(), &addresses).map_err(io::Error::other)?;
        Ok(Box::new(addresses.into_iter()))
    }

    /// Of several addresses the most public counts, or a public target could list a private one to gain its reach.
    fn settle(&self, target: &[SocketAddr]) -> Zone {
        *self.zone.get_or_init(|| target.iter().map(|address| Zone::of(address.ip())).min().unwrap_or(Zone::Public))
    }

    fn judge(&self, name: &str, addresses: &[SocketAddr]) -> Result<(), Refusal> {
        let home = self.zone.get().copied().unwrap_or(Zone::Public);
        let allowed = |zone| home.may_name(zone) || (zone == home && self.target_name.as_deref() == Some(name));
        addresses.iter().all(|address| allowed(Zone::of(address.ip()))).then_some(()).ok_or(Refusal::Inwards)
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let looking = self.clone().look_up(name);
        Box::pin(async { Ok(looking.await?) })
    }
}

struct Pinning(Guard);

impl Resolve for Pinning {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.0.clone();
        Box::pin(async move {
            let addresses = guard.pinned(name.as_str(), addresses_of(name.as_str()).await?)?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

async fn addresses_of(name: &str) -> io::Result<Vec<SocketAddr>> {
    Ok(tokio::net::lookup_host((name, 0)).await?.collect())
}

/// The URL may hold a secret.
fn to_io(error: reqwest::Error) -> io::Error {
    let error = error.without_url();
    root_cause(&error, error.is_connect())
}

/// The outer errors say little. Any failure to connect has the kind `ConnectionRefused`, as the request was not sent.
fn root_cause(error: &dyn Error, is_connect: bool) -> io::Error {
    let kind = if is_connect { io::ErrorKind::ConnectionRefused } else { io::ErrorKind::ConnectionAborted };
    let causes = std::iter::successors(Some(error), |cause| (*cause).source());
    io::Error::new(kind, causes.last().map(ToString::to_string).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made-up DNS answers: nothing is resolved or connected to.
    fn answer(addresses: &str) -> Vec<SocketAddr> {
        addresses.split(' ').map(|address| SocketAddr::new(address.parse().unwrap(), 0)).collect()
    }

    fn guard_for_target_at(addresses: &str) -> Guard {
        let guard = Guard::around(Some(&"https://mcp.invalid/mcp".parse().unwrap()));
        guard.settle(&answer(addresses));
        guard
    }

    #[test]
    fn a_public_target_cannot_lead_inwards_by_any_answer() {
        let guard = guard_for_target_at("1.2.3.4 127.0.0.1");
        guard.settle(&answer("127.0.0.1"));
        assert_eq!(guard.judge("auth.invalid", &answer("1.2.3.5")), Ok(()));
        for inwards in ["127.0.0.1", "1.2.3.5 10.0.0.1", "fe80::1"] {
            assert_eq!(guard.judge("auth.invalid", &answer(inwards)), Err(Refusal::Inwards));
            assert_eq!(guard.judge("mcp.invalid", &answer(inwards)), Err(Refusal::Inwards));
        }
    }

    #[test]
    fn the_first_connection_to_a_public_target_pins_it() {
        let guard = Guard::around(Some(&"http://mcp.invalid/mcp".parse().unwrap()));
        assert_eq!(guard.pinned("proxy.invalid", answer("10.0.0.9")), Ok(answer("10.0.0.9")));
        assert_eq!(guard.pinned("mcp.invalid", answer("127.0.0.1 1.2.3.4")), Ok(answer("1.2.3.4")));
        assert_eq!(guard.pinned("mcp.invalid", answer("10.0.0.1")), Err(Refusal::Inwards));
        assert_eq!(guard.judge("auth.invalid", &answer("10.0.0.2")), Err(Refusal::Inwards));
    }

    #[test]
    fn a_target_on_an_intranet_may_name_its_neighbours() {
        let guard = guard_for_target_at("10.0.0.1");
        assert_eq!(guard.pinned("mcp.invalid", answer("fe80::1 10.0.0.1")), Ok(answer("fe80::1 10.0.0.1")));
        assert_eq!(guard.judge("auth.invalid", &answer("10.0.0.2")), Ok(()));
        assert_eq!(guard.judge("auth.invalid", &answer("127.0.0.1")), Err(Refusal::Inwards));
    }
}
