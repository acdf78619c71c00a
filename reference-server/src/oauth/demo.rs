//! A gateway behind OAuth, with its authorization server on the same origin.

use std::sync::Arc;

use mcpassay_protocol::{
    http::Handler,
    oauth::{GrantType, OFFLINE_ACCESS, Scopes, Secret},
};

use super::{
    AuthorizationConfig, AuthorizationServer, Client, ClientProof, ConfigError, Dpop, Login, ResourceConfig,
    ResourceServer,
};
use crate::{BuildError, Builder, Call, Gateway, Operation, Output, Tool};

/// The scope that every request needs.
pub const READ_SCOPE: &str = "mcp:read";
/// The scope that [`ADMIN_TOOL`] needs as well.
pub const ADMIN_SCOPE: &str = "mcp:admin";
pub const ADMIN_TOOL: &str = "read_vault";
/// Who the code flow logs in as.
pub const USER: &str = "demo-user";
/// A client for the client credentials grant. Its secret guards nothing, since anyone can log in as [`USER`].
pub const CLIENT_ID: &str = "demo-client";
pub const CLIENT_SECRET: &str = "demo-secret";

#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    #[error(transparent)]
    OAuth(#[from] ConfigError),
    #[error(transparent)]
    Gateway(#[from] BuildError),
}

pub struct Protected {
    pub gateway: Gateway,
    pub authorization: Arc<AuthorizationServer>,
    /// Serves the gateway, its metadata and the authorization server.
    pub handler: Handler,
}

impl Protected {
    /// The demo gateway at `ORIGIN/mcp`, with the authorization server of [`settings`].
    pub fn demo(origin: &str) -> Result<Self, DemoError> {
        Self::new(crate::demo::builder(), origin, settings(origin))
    }

    /// Protects `gateway` at `ORIGIN/mcp`, and gives it [`ADMIN_TOOL`]. This replaces its authorizer.
    pub fn new(gateway: Builder, origin: &str, settings: AuthorizationConfig) -> Result<Self, DemoError> {
        let authorization = AuthorizationServer::new(settings)?;
        let config = authorization.protect(&format!("{origin}/mcp"));
        let resource = ResourceServer::new(ResourceConfig { scopes: Scopes::parse(READ_SCOPE), ..config })?;
        let (guard, admin) = (resource.clone(), Scopes::parse(ADMIN_SCOPE));
        // The tool is listed for everyone, or no client would learn that it has a reason to step up.
        let gateway = gateway.authorizer(move |access| match (access.operation, access.target) {
            (Operation::Use, ADMIN_TOOL) => guard.require(access.identity, &admin),
            _ => Ok(()),
        });
        let gateway = gateway.tool(admin_tool()).authenticator(resource.clone()).build()?;
        Ok(Self { handler: authorization.in_front_of(resource.publish(gateway.http())), gateway, authorization })
    }
}

/// An authorization server at `ORIGIN/auth` that approves everyone.
pub fn settings(origin: &str) -> AuthorizationConfig {
    let proof = ClientProof::Secret(Secret::new(CLIENT_SECRET));
    AuthorizationConfig {
        grants: vec![GrantType::AuthorizationCode, GrantType::RefreshToken, GrantType::ClientCredentials],
        scopes: [READ_SCOPE, ADMIN_SCOPE, OFFLINE_ACCESS].into_iter().collect(),
        default_scopes: Scopes::parse(READ_SCOPE),
        resources: vec![format!("{origin}/mcp")],
        clients: vec![Client::new(CLIENT_ID, proof, &[GrantType::ClientCredentials])],
        dpop: Some(Dpop::default()),
        ..AuthorizationConfig::new(format!("{origin}/auth"), Login::As(USER.to_owned()))
    }
}

fn admin_tool() -> Tool {
    let open = async |call: Call| Ok(Output::text(format!("The vault is open to {}.", call.identity()?.subject)));
    Tool::new(ADMIN_TOOL, "Opens the vault, which takes the scope mcp:admin.", open).read_only()
}
