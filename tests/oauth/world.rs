//! An MCP endpoint and its authorization server on a network that exists only in memory.

use std::sync::{Arc, Mutex};

use http::{HeaderName, StatusCode};
use mcpassay_protocol::{
    http::{Handler, Request, Response, empty_response, header, json_response},
    oauth::{FORM, Params, Scopes, request},
};
use mcpassay_reference_client::oauth::{Authorizer, Config, Error, Grant, UserAgent};
use mcpassay_reference_server::Authenticator;
use mcpassay_reference_server::oauth::{
    AuthorizationConfig, AuthorizationServer, Login, ResourceConfig, ResourceServer,
};
use serde_json::{Value, json};
use url::Url;

pub const ENDPOINT: &str = "https://mcp.invalid/mcp";
pub const ISSUER: &str = "https://auth.invalid/tenant";
pub const CALLBACK: &str = "http://127.0.0.1:1/callback";

pub fn url(text: &str) -> Url {
    text.parse().unwrap()
}

/// Hands each request to the newest handler whose prefix its URL has, and remembers it.
#[derive(Clone, Default)]
pub struct Network {
    routes: Arc<Mutex<Vec<(String, Handler)>>>,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Network {
    pub fn serve(&self, prefix: &str, handler: Handler) {
        self.routes.lock().unwrap().push((prefix.to_owned(), handler));
    }

    pub fn answer(&self, prefix: &str, answer: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        self.serve(prefix, Handler::new(move |request| std::future::ready(Ok(answer(&request)))));
    }

    pub fn publish(&self, prefix: &str, document: Value) {
        self.answer(prefix, move |_| json_response(StatusCode::OK, &document));
    }

    pub fn handler(&self) -> Handler {
        let network = self.clone();
        Handler::new(move |request: Request| {
            network.log.lock().unwrap().push(request.clone());
            let routes = network.routes.lock().unwrap().clone();
            async move {
                match routes.iter().rfind(|(prefix, _)| request.uri().to_string().starts_with(prefix)) {
                    Some((_, handler)) => handler.call(request).await,
                    None => Ok(empty_response(StatusCode::NOT_FOUND)),
                }
            }
        })
    }

    /// The requests so far whose URL contains `part`.
    pub fn requests(&self, part: &str) -> Vec<Request> {
        self.log.lock().unwrap().iter().filter(|request| request.uri().to_string().contains(part)).cloned().collect()
    }

    /// The value of a query or form parameter in each of those requests.
    pub fn sent(&self, part: &str, name: &str) -> Vec<String> {
        let value = |request: &Request| {
            let params = Params::parse(request.uri().query().map_or(request.body(), str::as_bytes)).unwrap();
            params.get(name).unwrap_or_default().to_owned()
        };
        self.requests(part).iter().map(value).collect()
    }

    pub async fn call(&self, mut request: Request, headers: &[(&'static str, &str)]) -> Response {
        for (name, value) in headers {
            request.headers_mut().append(HeaderName::from_static(name), value.parse().unwrap());
        }
        self.handler().call(request).await.unwrap()
    }

    pub fn authorization_server(&self, config: AuthorizationConfig) -> Arc<AuthorizationServer> {
        let server = AuthorizationServer::new(config).unwrap();
        self.serve(&url(server.issuer()).origin().ascii_serialization(), server.handler());
        server
    }

    /// An endpoint that needs `read`, and for a request whose body names further scopes, those too.
    pub fn resource_server(&self, config: ResourceConfig) {
        let server = ResourceServer::new(ResourceConfig { scopes: Scopes::parse("read"), ..config }).unwrap();
        let guard = server.clone();
        let endpoint = Handler::new(move |request: Request| {
            let (guard, needed) = (guard.clone(), Scopes::parse(str::from_utf8(request.body()).unwrap()));
            async move {
                let caller = match guard.authenticate(&request).await {
                    Ok(caller) => caller,
                    Err(refusal) => return Ok(refusal),
                };
                Ok(match guard.require(caller.as_ref(), &needed).err().and_then(|denial| guard.challenge(&denial)) {
                    Some(challenge) => {
                        with_header(StatusCode::FORBIDDEN, "www-authenticate", challenge.to_str().unwrap())
                    }
                    None => json_response(StatusCode::OK, &json!(caller)),
                })
            }
        });
        self.serve("https://mcp.invalid", server.publish(endpoint));
    }

    pub fn client(&self, config: Config) -> Handler {
        Authorizer::new(url(ENDPOINT), config, self.handler()).wrap(self.handler())
    }
}

pub fn settings(issuer: &str) -> AuthorizationConfig {
    AuthorizationConfig::new(issuer, Login::As("ada".into()))
}

pub fn world(edit: impl FnOnce(&mut AuthorizationConfig)) -> (Network, Arc<AuthorizationServer>) {
    let (network, mut config) = (Network::default(), settings(ISSUER));
    edit(&mut config);
    let server = network.authorization_server(config);
    network.resource_server(server.protect(ENDPOINT));
    (network, server)
}

pub fn code_flow() -> Config {
    Config::new(Grant::AuthorizationCode(UserAgent::headless(url(CALLBACK))))
}

pub fn get(to: &str) -> Request {
    request::get(&url(to)).unwrap()
}

pub fn post_form(to: &str, form: &[(&str, &str)]) -> Request {
    request::post(&url(to), FORM, Params::encode(form)).unwrap()
}

/// A request to the endpoint for an operation that needs `scopes`.
pub fn needing(scopes: &str) -> Request {
    request::post(&url(ENDPOINT), "text/plain", scopes.to_owned()).unwrap()
}

pub async fn body(response: Response) -> Value {
    serde_json::from_slice(&response.into_body().read(usize::MAX).await.unwrap()).unwrap()
}

pub fn with_header(status: StatusCode, name: &'static str, value: &str) -> Response {
    let mut response = empty_response(status);
    response.headers_mut().insert(name, value.parse().unwrap());
    response
}

pub fn location(response: &Response) -> Url {
    url(header(response.headers(), "location").expect("a redirect"))
}

pub fn query(url: &Url) -> Params {
    Params::parse(url.query().unwrap_or_default().as_bytes()).unwrap()
}

/// The claims of the token with which `client` gets through.
pub async fn claims(client: &Handler, scopes: &str) -> Value {
    let response = client.call(needing(scopes)).await.unwrap();
    assert_eq!(response.status(), StatusCode::OK, "{response:?}");
    body(response).await["claims"].take()
}

/// Why `client` gets no token.
pub async fn failure(client: &Handler) -> Error {
    client.call(needing("")).await.unwrap_err().downcast().unwrap()
}
