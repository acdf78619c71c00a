//! The options by which a command gets OAuth tokens.

use std::io::Write;

use anyhow::{Context, ensure};
use mcpassay_protocol::{
    http::{Handler, Request, header},
    oauth::Secret,
};
use mcpassay_reference_client::oauth::{Authorizer, Config, Credential, Grant, Preregistered, UserAgent};
use url::Url;

use crate::secrets;

/// A variable and not an option, which other users could read in the process list.
const SECRET_VARIABLE: &str = "MCPASSAY_CLIENT_SECRET";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "OAuth")]
pub struct LoginArgs {
    /// Get OAuth tokens if the server asks for them. This may register a client at its authorization server
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "browser")]
    login: Option<How>,
    /// A pre-registered client. Its secret, if it has one, is read from MCPASSAY_CLIENT_SECRET
    #[arg(long, value_name = "ID", requires = "login", required_if_eq("login", "client-credentials"))]
    client_id: Option<String>,
    /// The only authorization server that may see that client. By default, the first that the server names
    #[arg(long, value_name = "URL", requires = "client_id")]
    issuer: Option<String>,
    /// The port of the redirect URI http://127.0.0.1:PORT/callback. By default, any free one
    #[arg(long, value_name = "PORT", requires = "login")]
    callback_port: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum How {
    /// Print a URL to open, and wait for the redirect
    Browser,
    /// Follow the redirects without a browser, for a server that approves without a page
    Headless,
    /// Act as the client itself, with no user
    ClientCredentials,
}

impl LoginArgs {
    pub fn is_wanted(&self) -> bool {
        self.login.is_some()
    }

    /// `None` without `--login`. Discovery and token requests go through `http`.
    pub async fn authorizer(&self, endpoint: &Url, http: &Handler) -> anyhow::Result<Option<Authorizer>> {
        Ok(self.config().await?.map(|config| Authorizer::new(endpoint.clone(), config, http.clone())))
    }

    /// Each option's name and value.
    pub fn values(&self) -> [(&'static str, Option<String>); 4] {
        let how = self.login.and_then(|how| clap::ValueEnum::to_possible_value(&how));
        [
            ("login", how.map(|how| how.get_name().to_owned())),
            ("client-id", self.client_id.clone()),
            ("issuer", self.issuer.clone()),
            ("callback-port", self.callback_port.map(|port| port.to_string())),
        ]
    }

    /// `None` without `--login`.
    pub async fn config(&self) -> anyhow::Result<Option<Config>> {
        let Some(how) = self.login else { return Ok(None) };
        let secret = std::env::var(SECRET_VARIABLE).ok().filter(|secret| !secret.is_empty());
        ensure!(secret.is_some() || how != How::ClientCredentials, "client credentials need {SECRET_VARIABLE}");
        let secret = secret.inspect(|secret| secrets::add(secret));
        let credential = secret.map_or(Credential::None, |secret| Credential::Secret(Secret::new(secret)));
        let client = self.client_id.clone().map(|id| Preregistered { id, credential, issuer: self.issuer.clone() });
        Ok(Some(Config { client, ..Config::new(self.grant(how).await?) }))
    }

    async fn grant(&self, how: How) -> anyhow::Result<Grant> {
        let agent = match (how, self.callback_port) {
            (How::ClientCredentials, _) => return Ok(Grant::ClientCredentials),
            (How::Headless, None) => UserAgent::unattended(),
            (How::Headless, Some(port)) => UserAgent::headless(format!("http://127.0.0.1:{port}/callback").parse()?),
            (How::Browser, port) => {
                let show = |url: &Url| drop(writeln!(std::io::stderr(), "To log in, open {url}"));
                UserAgent::loopback(port.unwrap_or(0), show).await.context("cannot listen for the redirect")?
            }
        };
        Ok(Grant::AuthorizationCode(agent))
    }
}

/// Goes under an [`Authorizer`], so that a token which the server repeats is redacted like any other credential.
pub fn remembering_tokens(inner: Handler) -> Handler {
    Handler::new(move |request: Request| {
        if let Some(value) = header(request.headers(), "authorization") {
            secrets::add_named("authorization", value);
        }
        inner.call(request)
    })
}
