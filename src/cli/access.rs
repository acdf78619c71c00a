//! The options that say who we are to a protected server.

use anyhow::{Context, bail, ensure};
use mcpassay_protocol::oauth::Secret;
use mcpassay_reference_client::oauth::{Config, Credential, Grant, Preregistered};

use super::login::LoginArgs;
use crate::{
    config::{self, Identities},
    secrets,
    target::{Access, Identity, Issuer},
};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "OAuth")]
pub struct AccessArgs {
    /// Send the access token that this environment variable holds
    #[arg(long, value_name = "VAR", conflicts_with = "login")]
    token_env: Option<String>,
    /// The token of another user, to check that users cannot reach each other's sessions, tasks and state
    #[arg(long, value_name = "VAR")]
    second_token_env: Option<String>,
    #[command(flatten)]
    login: LoginArgs,
    /// Serve the issuer http://127.0.0.1:PORT, which the server must trust, and mint good and bad tokens with it.
    /// A `-- CMD` is told of it in MCPASSAY_ISSUER and MCPASSAY_JWKS_URL
    #[arg(long, value_name = "PORT", conflicts_with_all = ["login", "token_env", "second_token_env"])]
    mint: Option<u16>,
    /// The audience of minted tokens. By default, the resource in the server's metadata
    #[arg(long, value_name = "URI", requires = "mint")]
    audience: Option<String>,
    /// Also ask for this scope when logging in or minting
    #[arg(long)]
    scope: Vec<String>,
}

impl AccessArgs {
    pub fn is_given(&self) -> bool {
        self.names_first() || self.second_token_env.is_some()
    }

    fn names_first(&self) -> bool {
        self.token_env.is_some() || self.login.is_wanted() || self.mint.is_some()
    }

    /// The identities of the options, or else of the file. An `Authorization` header is a first identity too.
    pub async fn access(&self, file: &Identities, has_header: bool) -> anyhow::Result<Access> {
        ensure!(
            !(has_header && self.names_first()),
            "an Authorization header excludes --token-env, --login and --mint"
        );
        let scopes = self.scope.iter().flat_map(|scopes| scopes.split_ascii_whitespace()).collect();
        if let Some(port) = self.mint {
            return Ok(Access { scopes, ..Access::minted_by(Issuer::serve(port, self.audience.clone()).await?) });
        }
        let first = match (&self.token_env, self.login.config().await?) {
            (Some(variable), _) => Some(given_in(variable)?),
            (_, Some(config)) => Some(Identity::logging_in(config)),
            _ => file.first.as_ref().filter(|_| !has_header).map(from_file).transpose()?,
        };
        let second = match &self.second_token_env {
            Some(variable) => Some(given_in(variable)?),
            None => file.second.as_ref().map(from_file).transpose()?,
        };
        Ok(Access { first, second, scopes, ..Access::default() })
    }

    /// For a reproducer: names of variables, and never what they hold.
    pub fn repeated(&self) -> Vec<String> {
        let values = [
            ("token-env", self.token_env.clone()),
            ("second-token-env", self.second_token_env.clone()),
            ("mint", self.mint.map(|port| port.to_string())),
            ("audience", self.audience.clone()),
        ];
        let scopes = self.scope.iter().map(|scope| ("scope", Some(scope.clone())));
        let options = values.into_iter().chain(self.login.values()).chain(scopes);
        options.filter_map(|(name, value)| Some(format!("--{name}={}", shell_words::quote(&value?)))).collect()
    }
}

fn from_file(identity: &config::Identity) -> anyhow::Result<Identity> {
    match identity {
        config::Identity { token_env: Some(variable), client_id: None, client_secret_env: None, issuer: None } => {
            given_in(variable)
        }
        config::Identity { token_env: None, client_id: Some(id), client_secret_env: Some(variable), issuer } => {
            let credential = Credential::Secret(Secret::new(read_secret(variable)?));
            let client = Some(Preregistered { id: id.clone(), credential, issuer: issuer.clone() });
            Ok(Identity::logging_in(Config { client, ..Config::new(Grant::ClientCredentials) }))
        }
        _ => bail!("an identity has either token-env, or client-id and client-secret-env"),
    }
}

fn given_in(variable: &str) -> anyhow::Result<Identity> {
    let token = read_secret(variable)?;
    ensure!(
        token.bytes().all(|byte| byte.is_ascii_graphic()),
        "{variable} must hold the token alone, with no `Bearer`"
    );
    Ok(Identity::given(&token))
}

/// The name is repeated only if it is written like one, as the secret itself is easily given by mistake.
fn read_secret(variable: &str) -> anyhow::Result<String> {
    let is_name = variable.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    let value = std::env::var(variable).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
    value.inspect(|value| secrets::add(value)).with_context(|| match is_name {
        true => format!("the environment variable {variable} is not set"),
        false => "an environment variable for a token or secret is not set; give its name, not its value".to_owned(),
    })
}
