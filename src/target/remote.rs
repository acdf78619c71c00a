//! A server behind a URL: its credentials, its redirects and its pace.

use std::{
    io,
    sync::{Mutex, RwLock},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Uri, header};
use mcpassay_protocol::{
    http::{EVENT_STREAM, Handler, JSON, Request, Response, has_media_type, header as header_text, introduce_client},
    oauth::{Secret, request::credential},
};
use mcpassay_reference_client::{network::Guard, oauth::Flow};
use tokio::time::{Instant, sleep_until};
use url::Url;

use super::{Access, NetworkOptions};
use crate::{limits, secrets};

/// All the waiting that one run grants a server that says it is busy.
const THROTTLE_BUDGET: Duration = Duration::from_secs(120);
/// The pause for a busy server that names none.
const DEFAULT_PAUSE: Duration = Duration::from_secs(1);

/// A request extension: leave the user's `Authorization` out, or if there is none, every other credential.
#[derive(Clone, Copy, Debug)]
pub struct Anonymous;

#[derive(Debug)]
pub struct Remote {
    url: Url,
    network: Handler,
    headers: RwLock<HeaderMap>,
    /// Where the endpoint has redirected us, so that later requests skip the detour.
    moved_to: RwLock<Option<Url>>,
    pace: Mutex<Pace>,
    access: Access,
    /// For the URLs that the server supplies. It adds no headers.
    supplied: Handler,
    flow: Flow,
}

#[derive(Debug)]
struct Pace {
    next: Instant,
    interval: Duration,
    waited: Duration,
}

impl Remote {
    /// `headers` go with every request to the origin of `url`, and nowhere else.
    pub fn new(mut url: Url, mut headers: HeaderMap, options: &NetworkOptions) -> anyhow::Result<Self> {
        secrets::add_from_url(&url);
        headers.extend(take_user_information(&mut url).map(|basic| (header::AUTHORIZATION, basic)));
        url.set_fragment(None);
        let interval = options.rate.map_or(Duration::ZERO, |rate| Duration::from_secs(1) / rate);
        let pace = Mutex::new(Pace { next: Instant::now(), interval, waited: Duration::ZERO });
        let guard = Guard::around(Some(&url));
        let network = options.handler(&url, guard.clone())?;
        let supplied = by_origin(&url, network.clone(), options.beyond(guard));
        let (flow, access) = (Flow::new(url.clone(), supplied.clone()), Access::default());
        let remote = Self {
            url,
            network,
            headers: RwLock::default(),
            moved_to: RwLock::default(),
            pace,
            access,
            supplied,
            flow,
        };
        for (name, value) in &headers {
            remote.set_header(name.clone(), value.clone());
        }
        Ok(remote)
    }

    pub fn with_access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    pub fn access(&self) -> &Access {
        &self.access
    }

    /// The network for URLs that the server supplies: guarded, and without our headers.
    pub fn supplied(&self) -> &Handler {
        &self.supplied
    }

    pub(super) async fn sign_in(&self) -> anyhow::Result<()> {
        for identity in self.access.first.iter().chain(&self.access.second) {
            identity.sign_in(&self.access, &self.flow).await?;
        }
        self.keep_token_fresh().await;
        Ok(())
    }

    async fn keep_token_fresh(&self) {
        if let Some(identity) = &self.access.first
            && let Some(token) = identity.token(&self.access, &self.flow).await
            && self.token().is_none_or(|sent| sent.expose() != token.expose())
            && let Ok(value) = format!("Bearer {}", token.expose()).try_into()
        {
            self.set_header(header::AUTHORIZATION, value);
        }
    }

    /// The bearer token that goes with every request.
    pub fn token(&self) -> Option<Secret> {
        credential(&self.headers.read().expect("no holder of the headers panics"), "Bearer").map(Secret::new)
    }

    pub async fn second_token(&self) -> Option<Secret> {
        self.access.second.as_ref()?.token(&self.access, &self.flow).await
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The URL that answers: the one that was given, or where that redirects to.
    pub fn endpoint(&self) -> Url {
        self.moved_to.read().expect("no holder of the URL panics").as_ref().unwrap_or(&self.url).clone()
    }

    /// Adds or replaces a header of every later request.
    pub fn set_header(&self, name: HeaderName, value: HeaderValue) {
        secrets::add_named(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
        self.headers.write().expect("no holder of the headers panics").insert(name, value);
    }

    pub fn has_authorization(&self) -> bool {
        self.headers.read().expect("no holder of the headers panics").contains_key(header::AUTHORIZATION)
    }

    pub fn has_credentials(&self) -> bool {
        self.headers.read().expect("no holder of the headers panics").keys().any(is_credential)
    }

    /// Whether any credential goes in another header than `Authorization`, as that for a gateway on the way does.
    pub fn has_other_credentials(&self) -> bool {
        let headers = self.headers.read().expect("no holder of the headers panics");
        headers.keys().any(|name| is_credential(name) && name != header::AUTHORIZATION)
    }

    /// An empty request.
    pub fn request(&self, verb: Method, url: &Url) -> io::Result<Request> {
        http::Request::builder().method(verb).uri(url.as_str()).body(Bytes::new()).map_err(io::Error::other)
    }

    /// Sends a request to the target's origin, following 307 and 308 within it.
    pub async fn send(&self, request: &Request) -> io::Result<Response> {
        let is_for_endpoint = *request.uri() == self.url.as_str();
        if !is_for_endpoint && url_of(request.uri())?.origin() != self.url.origin() {
            return Err(io::Error::other("the harness sends requests to the target's origin only"));
        }
        let mut uri = match &*self.moved_to.read().expect("no holder of the URL panics") {
            Some(moved_to) if is_for_endpoint => uri_of(moved_to)?,
            _ => request.uri().clone(),
        };
        for hops in 0..=limits::REDIRECTS {
            let response = self.network.call(self.addressed(request, &uri)).await?;
            if let Some(to) = redirection(&uri, &response) {
                uri = uri_of(&to)?;
                continue;
            }
            let is_usual = || request.method() == Method::POST && request.extensions().get::<Anonymous>().is_none();
            if hops > 0 && is_for_endpoint && is_usual() && is_endpoint(&response) {
                *self.moved_to.write().expect("no holder of the URL panics") = Some(url_of(&uri)?);
            }
            return Ok(response);
        }
        Err(io::Error::other(format!("more than the limit of {} redirects", limits::REDIRECTS)))
    }

    /// Keeps to `rate` requests a second, unless a rate was given.
    pub fn default_to_rate(&self, rate: u32) {
        let mut pace = self.pace.lock().expect("no holder of the pace panics");
        if pace.interval.is_zero() {
            pace.interval = Duration::from_secs(1) / rate;
        }
    }

    /// Waits until `--rate`, and any pause that the server asked for, allow one more request, and its token is fresh.
    pub async fn wait_for_turn(&self) {
        self.keep_token_fresh().await;
        let now = Instant::now();
        let turn = {
            let mut pace = self.pace.lock().expect("no holder of the pace panics");
            let turn = pace.next.max(now);
            pace.next = turn + pace.interval;
            turn
        };
        if turn > now {
            sleep_until(turn).await;
        }
    }

    /// The pause that `response` asks for, if it says that the server is busy. A bare 503 is how nginx limits a rate, and
    /// also how a proxy reports a dead server, so it counts only while the caller `may_guess`.
    pub fn pause_asked(response: &Response, may_guess: bool) -> Option<Duration> {
        let asked = || header_text(response.headers(), "retry-after");
        let is_busy = match response.status().as_u16() {
            429 => true,
            503 => asked().is_some() || (may_guess && !has_media_type(response.headers(), JSON)),
            _ => false,
        };
        is_busy.then(|| asked().and_then(parse_retry_after).unwrap_or(DEFAULT_PAUSE))
    }

    /// Holds all requests back for `pause`. False once the run has waited as long as it will.
    pub fn hold_back(&self, pause: Duration) -> bool {
        let mut pace = self.pace.lock().expect("no holder of the pace panics");
        let now = Instant::now();
        let until = now + pause.clamp(Duration::from_millis(50), 2 * THROTTLE_BUDGET);
        let added = until.saturating_duration_since(pace.next.max(now));
        if pace.waited + added > THROTTLE_BUDGET {
            return false;
        }
        pace.waited += added;
        pace.next = pace.next.max(until);
        true
    }

    /// A copy of `request` for `uri`, with the user's headers.
    fn addressed(&self, request: &Request, uri: &Uri) -> Request {
        let mut request = request.clone();
        *request.uri_mut() = uri.clone();
        let is_anonymous = request.extensions().get::<Anonymous>().is_some();
        let ours = request.headers_mut();
        let users = self.headers.read().expect("no holder of the headers panics");
        // Beside a token, another credential is for a gateway on the way, which must still let us through.
        let has_token = users.contains_key(header::AUTHORIZATION);
        let identifies =
            |name: &HeaderName| if has_token { name == header::AUTHORIZATION } else { is_credential(name) };
        for (name, value) in users.iter() {
            if !(is_anonymous && identifies(name)) {
                ours.entry(name).or_insert_with(|| value.clone());
            }
        }
        introduce_client(ours);
        request
    }
}

fn url_of(uri: &Uri) -> io::Result<Url> {
    Url::parse(&uri.to_string()).map_err(io::Error::other)
}

fn uri_of(url: &Url) -> io::Result<Uri> {
    url.as_str().parse().map_err(io::Error::other)
}

/// Where `response` sends a request for `uri` on to, if that is within its origin.
fn redirection(uri: &Uri, response: &Response) -> Option<Url> {
    matches!(response.status().as_u16(), 307 | 308).then_some(())?;
    let from = url_of(uri).ok()?;
    from.join(header_text(response.headers(), "location")?).ok().filter(|to| to.origin() == from.origin())
}

/// A redirect may also lead to a page for logging in, or for an error, where later requests must not go.
fn is_endpoint(response: &Response) -> bool {
    let is_message = [JSON, EVENT_STREAM].iter().any(|kind| has_media_type(response.headers(), kind));
    (response.status().is_success() && is_message) || response.headers().contains_key(header::WWW_AUTHENTICATE)
}

fn by_origin(target: &Url, own: Handler, beyond: Handler) -> Handler {
    let origin = target.origin();
    Handler::new(move |request: Request| {
        let is_own = url_of(request.uri()).is_ok_and(|url| url.origin() == origin);
        if is_own { own.call(request) } else { beyond.call(request) }
    })
}

fn is_credential(name: &HeaderName) -> bool {
    secrets::is_sensitive_name(name.as_str())
}

/// Takes `user:password@` out of `url`, as the value of an `Authorization` header.
fn take_user_information(url: &mut Url) -> Option<HeaderValue> {
    let pair = Some(format!("{}:{}", url.username(), url.password().unwrap_or_default())).filter(|pair| pair != ":")?;
    url.set_username("").and(url.set_password(None)).ok()?;
    let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
    format!("Basic {}", BASE64_STANDARD.encode(pair)).try_into().ok()
}

/// Seconds, or a date.
fn parse_retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
    Some(date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retry_after_in_an_obsolete_form_still_says_that_the_server_is_busy() {
        let mut response = mcpassay_protocol::http::empty_response(http::StatusCode::SERVICE_UNAVAILABLE);
        assert_eq!(Remote::pause_asked(&response, false), None);
        response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("Sun Nov  6 08:49:37 1994"));
        assert_eq!(Remote::pause_asked(&response, false), Some(DEFAULT_PAUSE));
    }
}
