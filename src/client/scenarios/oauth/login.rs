//! A visit to a protected stage, read as the steps of OAuth.

use std::sync::{Arc, LazyLock};

use http::HeaderMap;
use mcpassay_protocol::oauth::{GrantType, Scopes, request::read_basic};
use regex::Regex;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::{
    guard::Guard,
    issuer::{AUTHORIZE, REGISTER, TOKEN},
};
use crate::{
    client::{Ending, Visit},
    secrets::REDACTED,
    transcript::{Exchange, Frame},
    verdict::{Outcome, Stop, blocked, fail, skip},
};

pub struct Login<'a> {
    pub guard: &'a Guard,
    /// The requests to the MCP endpoint, as they were sent.
    pub requests: Vec<Step<'a>>,
    /// All others, with their answers.
    pub fetches: Vec<Step<'a>>,
    visit: &'a Visit,
}

/// One HTTP request.
pub struct Step<'a> {
    pub exchange: &'a Exchange,
    pub url: Url,
    pub headers: &'a HeaderMap,
    /// Those of the form if it has a body, and else those of the query.
    pub params: Vec<(String, String)>,
}

/// Whether the client did anything about being asked to log in.
pub fn attempted(visit: &Visit) -> Outcome {
    let mut steps = ["/.well-known/", AUTHORIZE, REGISTER, TOKEN].into_iter().flat_map(|part| visit.fetches_of(part));
    if steps.next().is_some() { Ok(()) } else { skip("the client does not attempt OAuth") }
}

impl<'a> Login<'a> {
    pub fn of(visit: &'a Visit) -> Outcome<Self> {
        // An official driver that does not know a scenario's name ends at once, and a person may pass one over.
        if visit.sent.is_empty() || visit.ending == Ending::Unwatched {
            attempted(visit)?;
        }
        let Some(guard) = visit.kept.get::<Guard>() else { return skip("the server asked for no login") };
        let step = |exchange: &'a Arc<Exchange>| Step::new(exchange, &guard.endpoint);
        let requests = visit.sent.iter().map(|sent| &sent.exchange).filter_map(step).collect();
        Ok(Self { guard, requests, fetches: visit.fetches.iter().filter_map(step).collect(), visit })
    }

    pub fn registrations(&self) -> impl Iterator<Item = &Step<'a>> {
        self.at_endpoint(REGISTER)
    }

    pub fn authorizations(&self) -> impl Iterator<Item = &Step<'a>> {
        self.at_endpoint(AUTHORIZE)
    }

    pub fn token_requests(&self) -> impl Iterator<Item = &Step<'a>> {
        self.at_endpoint(TOKEN)
    }

    pub fn grants(&self, grant: GrantType) -> impl Iterator<Item = &Step<'a>> {
        self.token_requests().filter(move |step| step.param("grant_type") == Some(grant.name()))
    }

    /// The first authorization request, which a check cannot do without.
    pub fn authorization(&self) -> Outcome<&Step<'a>> {
        reached(self.authorizations().next(), "an authorization request")
    }

    pub fn token_request(&self) -> Outcome<&Step<'a>> {
        reached(self.token_requests().next(), "a token request")
    }

    /// The first answer that held resource metadata.
    pub fn resource_metadata(&self) -> Outcome<&Step<'a>> {
        reached(self.answers_with("authorization_servers").next(), "the resource metadata")
    }

    pub fn server_metadata(&self) -> Outcome<&Step<'a>> {
        reached(self.answers_with("token_endpoint").next(), "the authorization server's metadata")
    }

    pub fn answers_with(&self, member: &str) -> impl Iterator<Item = &Step<'a>> {
        self.fetches.iter().filter(move |step| step.answer().get(member).is_some())
    }

    /// The values that authorization servers gave this member, such as `access_token`.
    pub fn issued(&self, member: &str) -> impl Iterator<Item = &'a str> {
        self.fetches.iter().filter_map(move |step| step.answer()[member].as_str())
    }

    pub fn has_fetched(&self, url: &str) -> bool {
        self.fetches.iter().any(|step| step.url[..url::Position::AfterPath] == *url)
    }

    /// The endpoint's answers with this status.
    pub fn refusals(&self, status: u16) -> impl Iterator<Item = Step<'a>> {
        let refused = self.visit.answered.iter().filter(move |exchange| exchange.status() == Some(status));
        refused.filter_map(|exchange| Step::new(exchange, &self.guard.endpoint))
    }

    /// The first request that was asked to log in.
    pub fn challenge(&self) -> Outcome<Step<'a>> {
        match self.refusals(401).next() {
            None if self.got_in().is_ok() => skip("the client logged in before it was asked to"),
            first => reached(first, "a request to the endpoint"),
        }
    }

    /// Whether a request to the endpoint holds an access token that was issued, in any header or in its URL.
    pub fn bears_token(&self, request: &Step) -> bool {
        self.issued("access_token").any(|token| request.holds(token))
    }

    /// The client used an access token that was issued.
    pub fn got_in(&self) -> Outcome {
        if self.requests.iter().any(|request| self.bears_token(request)) {
            return Ok(());
        }
        let last = self.fetches.last().map(|step| format!(" after {}", step.url.path())).unwrap_or_default();
        blocked(format!("the client does not get through an ordinary login: it {}{last}", self.visit.ending))
    }

    fn at_endpoint(&self, name: &str) -> impl Iterator<Item = &Step<'a>> {
        let is_served = |step: &&Step| !matches!(step.exchange.status(), Some(404 | 204));
        self.fetches.iter().filter(is_served).filter(move |step| step.url.path().ends_with(name))
    }
}

pub fn reached<T>(step: Option<T>, what: &str) -> Outcome<T> {
    step.ok_or_else(|| Stop::Blocked(format!("the client did not get as far as {what}")))
}

impl<'a> Step<'a> {
    fn new(exchange: &'a Exchange, endpoint: &str) -> Option<Self> {
        let head = exchange.request_head.as_ref()?;
        let url = Url::parse(endpoint).ok()?.join(&head.target).ok()?;
        let encoded = exchange.sent.as_ref().map_or(url.query().unwrap_or_default().as_bytes(), |body| &body.bytes);
        let params = form_urlencoded::parse(encoded).into_owned().filter(|(_, value)| !value.is_empty()).collect();
        Some(Self { exchange, headers: &head.headers, params, url })
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.iter().find(|(found, _)| found == name).map(|(_, value)| value.as_str())
    }

    /// Fails without the parameter.
    pub fn required(&self, name: &str) -> Outcome<&str> {
        self.param(name).map_or_else(|| self.fail(format!("the request to {} has no `{name}`", self.url.path())), Ok)
    }

    pub fn scopes(&self) -> Scopes {
        Scopes::parse(self.param("scope").unwrap_or_default())
    }

    pub fn client_id(&self) -> Option<String> {
        read_basic(self.headers).map(|(id, _)| id).or_else(|| self.param("client_id").map(str::to_owned))
    }

    /// Null unless it is JSON.
    pub fn body(&self) -> &'a Value {
        self.exchange.sent_json().unwrap_or(&Value::Null)
    }

    /// Null unless it is JSON.
    pub fn answer(&self) -> &'a Value {
        self.exchange.frames.first().and_then(|frame| frame.json.as_ref().ok()).unwrap_or(&Value::Null)
    }

    /// A parameter of the redirect that answered it.
    pub fn called_back(&self, name: &str) -> Option<String> {
        let location = Url::parse(self.exchange.response_header("location")?).ok()?;
        location.query_pairs().find(|(found, _)| found == name).map(|(_, value)| value.into_owned())
    }

    pub fn is_at(&self, origin: &str) -> bool {
        self.url.origin().ascii_serialization() == origin
    }

    /// Whether `text` is anywhere in the request.
    pub fn holds(&self, text: &str) -> bool {
        let basic = read_basic(self.headers).into_iter().flat_map(|(id, secret)| [id, secret]);
        let headers = self.headers.values().map(|value| value.as_bytes());
        let raw = headers.chain(self.exchange.sent.iter().map(|body| &*body.bytes)).map(String::from_utf8_lossy);
        raw.chain(basic.map(Into::into)).chain([self.url.as_str().into()]).any(|part| part.contains(text))
    }

    /// Fails with this request as the evidence.
    pub fn fail<T>(&self, message: impl Into<String>) -> Outcome<T> {
        let mut shown = self.exchange.clone();
        shown.request_head.iter_mut().for_each(|head| head.target = without_credentials(&head.target));
        for frame in shown.sent.iter_mut().chain(&mut shown.frames) {
            *frame = Frame::parse(without_credentials(&String::from_utf8_lossy(&frame.bytes)).into());
        }
        fail(&Arc::new(shown), message)
    }

    pub fn ensure(&self, condition: bool, otherwise: impl Into<String>) -> Outcome {
        if condition { Ok(()) } else { self.fail(otherwise) }
    }
}

/// Ours are worthless, but a client may bring real ones.
fn without_credentials(text: &str) -> String {
    static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?<name>(?:token|secret|assertion)(?:=|"\s*:\s*"))[^&"]+"#).expect("the pattern is valid")
    });
    CREDENTIAL.replace_all(text, format!("${{name}}{REDACTED}")).into_owned()
}
