//! The user agent: whatever takes an authorization URL and comes back with the redirect.

use std::{convert::Infallible, fmt, io, net::Ipv4Addr, sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use http::StatusCode;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use mcpassay_protocol::{
    http::{Body, empty_response, response},
    oauth::metadata::on_origin,
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use url::Url;

use super::{Error, Flow};

/// The time that a person has to log in.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(300);

type Visit = dyn Fn(Url) -> BoxFuture<'static, io::Result<Url>> + Send + Sync;

#[derive(Clone)]
pub struct UserAgent {
    redirect_uri: Url,
    visit: Option<Arc<Visit>>,
}

impl UserAgent {
    /// `visit` gets the authorization URL, and gives the URL that the user was redirected to.
    pub fn new<F>(redirect_uri: Url, visit: impl Fn(Url) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<Url>> + Send + 'static,
    {
        Self { redirect_uri, visit: Some(Arc::new(move |url| visit(url).boxed())) }
    }

    /// Follows the redirects itself, which suits a server that approves without a page. Nothing connects to
    /// `redirect_uri`.
    pub fn headless(redirect_uri: Url) -> Self {
        Self { redirect_uri, visit: None }
    }

    /// A [`headless`](Self::headless) agent with the redirect URI that is customary in tests.
    pub fn unattended() -> Self {
        Self::headless(Url::parse("http://localhost:3000/callback").expect("the URL is valid"))
    }

    /// Has `show` put the URL before a person, then waits at `http://127.0.0.1:PORT/callback` for five minutes.
    /// Port 0 takes any free port.
    pub async fn loopback(port: u16, show: impl Fn(&Url) + Send + Sync + 'static) -> io::Result<Self> {
        let listener = Arc::new(TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?);
        let redirect_uri =
            Url::parse(&format!("http://{}/callback", listener.local_addr()?)).map_err(io::Error::other)?;
        Ok(Self::new(redirect_uri.clone(), move |request| {
            show(&request);
            let waiting = await_callback(listener.clone(), redirect_uri.clone(), state_of(&request));
            async { tokio::time::timeout(LOGIN_TIMEOUT, waiting).await? }
        }))
    }

    /// Whether it follows redirects by itself, with no person.
    pub fn is_headless(&self) -> bool {
        self.visit.is_none()
    }

    pub fn redirect_uri(&self) -> &Url {
        &self.redirect_uri
    }

    pub(super) async fn visit(&self, flow: &Flow, request: Url) -> Result<Url, Error> {
        if let Some(visit) = &self.visit {
            return visit(request).await.map_err(Error::UserAgent);
        }
        let answer = flow.follow(&request, |url| same_place(url, &self.redirect_uri)).await?;
        let status = answer.status();
        answer.location().ok_or_else(|| answer.malformed(format_args!("HTTP {status} in place of a redirect")))
    }
}

impl fmt::Debug for UserAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("UserAgent").field(&self.redirect_uri.as_str()).finish()
    }
}

/// Browsers open spare connections and ask for icons, and any page can send a request here: all that is ignored.
async fn await_callback(listener: Arc<TcpListener>, redirect_uri: Url, state: Option<String>) -> io::Result<Url> {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                connections.spawn(answer_browser(accepted?.0, redirect_uri.clone(), state.clone()));
            }
            Some(finished) = connections.join_next() => {
                if let Some(callback) = finished? {
                    return Ok(callback);
                }
            }
        }
    }
}

/// Answers one request, and gives its URL if it is the callback.
async fn answer_browser(stream: TcpStream, redirect_uri: Url, state: Option<String>) -> Option<Url> {
    let found = std::sync::OnceLock::new();
    let service = service_fn(|request: http::Request<_>| {
        let url = redirect_uri.join(&request.uri().to_string()).ok();
        let answer = match url.filter(|url| same_place(url, &redirect_uri) && state_of(url) == state) {
            Some(url) => {
                found.get_or_init(|| url);
                response(StatusCode::OK, "text/plain", Body::Full("You can close this page.\n".into()))
            }
            None => empty_response(StatusCode::NOT_FOUND),
        };
        std::future::ready(Ok::<_, Infallible>(answer))
    });
    // The code is good even if the browser leaves before it has read the page.
    let _ = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service).await;
    found.into_inner()
}

fn state_of(url: &Url) -> Option<String> {
    url.query_pairs().find(|(name, _)| name == "state").map(|(_, state)| state.into_owned())
}

fn same_place(one: &Url, other: &Url) -> bool {
    on_origin(one, one.path()) == on_origin(other, other.path())
}
