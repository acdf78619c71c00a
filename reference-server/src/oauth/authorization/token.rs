//! The token endpoint.

use std::{sync::Arc, time::Duration};

use http::{StatusCode, header::AUTHORIZATION};
use mcpassay_protocol::{
    http::{Request, Response},
    oauth::{GrantType, Params, Scopes, Secret, dpop, pkce, sha256},
};
use serde_json::{Value, json};
use url::Url;

use super::{
    Access, AuthorizationServer, Client, ClientProof, authorize::Approved, clients::INVALID_CLIENT, ensure, params,
    same_resource,
};
use crate::oauth::reply::{self, Failure};

pub(super) const INVALID_GRANT: &str = "invalid_grant";
const REFRESH_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// The newest of a family of refresh tokens, each of which is `FAMILY.SECRET`.
#[derive(Clone)]
pub(super) struct Refreshable {
    access: Access,
    secret: Secret,
    dpop_key: Option<String>,
}

/// A request to the token endpoint, whose DPoP proof has been checked.
pub(super) struct TokenRequest<'a> {
    pub http: &'a Request,
    pub params: Params,
    pub dpop_key: Option<String>,
}

impl AuthorizationServer {
    pub(super) async fn token(&self, request: &Request) -> Result<Response, Failure> {
        match self.grant(request).await {
            Ok(answer) => Ok(reply::private(StatusCode::OK, &answer)),
            Err(failure) if failure.code == INVALID_CLIENT && request.headers().contains_key(AUTHORIZATION) => {
                let challenge = [("www-authenticate", r#"Basic realm="token endpoint""#)];
                Ok(reply::with_headers(failure.response(StatusCode::UNAUTHORIZED), challenge))
            }
            Err(failure) => Err(failure),
        }
    }

    async fn grant(&self, http: &Request) -> Result<Value, Failure> {
        let params = params(http)?;
        let name = params.get("grant_type").ok_or(Failure::new("invalid_request", "grant_type is needed"))?;
        let grant = self.config.grants.iter().copied().find(|grant| grant.name() == name);
        let grant = grant.ok_or(Failure::new("unsupported_grant_type", "that grant type is not offered"))?;
        // The proof comes first, so that a client that is asked for a nonce has spent nothing.
        let request = TokenRequest { http, params, dpop_key: self.dpop_key(http)? };
        match grant {
            GrantType::AuthorizationCode => self.redeem_code(&*self.client_for(grant, &request).await?, &request),
            GrantType::RefreshToken => self.refresh(&*self.client_for(grant, &request).await?, &request),
            GrantType::ClientCredentials => self.grant_to_client(&*self.client_for(grant, &request).await?, &request),
            GrantType::TokenExchange => self.exchange_id_token(&*self.client_for(grant, &request).await?, &request),
            GrantType::JwtBearer => self.redeem_assertion(&request).await,
        }
    }

    /// The authenticated client, if it may use `grant`. A public one can prove nothing, so some are closed to it.
    pub(super) async fn client_for(
        &self,
        grant: GrantType,
        request: &TokenRequest<'_>,
    ) -> Result<Arc<Client>, Failure> {
        let client = self.authenticate(request.http, &request.params).await?;
        let needs_proof = matches!(grant, GrantType::ClientCredentials | GrantType::JwtBearer);
        let permitted = self.permits(&client, grant) && !(needs_proof && matches!(client.proof, ClientProof::None));
        ensure(permitted, "unauthorized_client", "this client may not use that grant type")?;
        Ok(client)
    }

    fn dpop_key(&self, request: &Request) -> Result<Option<String>, Failure> {
        let has_proof = request.headers().contains_key(dpop::PROOF_HEADER);
        let proofs = self.proofs.as_ref().filter(|proofs| has_proof || proofs.policy.required);
        proofs.map(|proofs| proofs.check(request, &self.endpoint("token"), None)).transpose()
    }

    fn redeem_code(&self, client: &Client, request: &TokenRequest<'_>) -> Result<Value, Failure> {
        let code = request.required("code")?;
        let family = sha256(code);
        let Some(Approved { asked, subject }) = self.codes.take(code) else {
            // A code that comes twice was stolen, so what it bought is withdrawn.
            self.refreshable.take(&family);
            return Err(Failure::new(INVALID_GRANT, "the code is unknown, expired or used"));
        };
        let verified = pkce::verify(request.required("code_verifier")?, &asked.code_challenge);
        let is_callback = |uri| Url::parse(uri).as_ref() == Ok(&asked.callback.uri);
        ensure(verified, INVALID_GRANT, "code_verifier does not match the challenge")?;
        ensure(request.params.get("redirect_uri").is_none_or(is_callback), INVALID_GRANT, "redirect_uri has changed")?;
        let access =
            Access { subject, client_id: asked.client.id.clone(), resource: asked.resource, scopes: asked.scopes };
        request.check_entitled(client, &access, asked.dpop_key.as_ref())?;
        let mut answer = self.issue(&access, request);
        if access.scopes.contains("openid") {
            answer["id_token"] = json!(self.id_token(&access.subject, &client.id, asked.nonce.as_deref()));
        }
        if self.permits(client, GrantType::RefreshToken) {
            answer["refresh_token"] = json!(self.rotate(&family, access, client, request));
        }
        Ok(answer)
    }

    fn refresh(&self, client: &Client, request: &TokenRequest<'_>) -> Result<Value, Failure> {
        const UNKNOWN: Failure = Failure::new(INVALID_GRANT, "the refresh token is unknown, expired or used");
        let (family, secret) = request.required("refresh_token")?.split_once('.').ok_or(UNKNOWN)?;
        let Refreshable { access, dpop_key, .. } = self.refreshable.get(family).ok_or(UNKNOWN)?;
        request.check_entitled(client, &access, dpop_key.as_ref())?;
        let scopes = request.narrow(&access.scopes)?;
        // An outdated token shows that two parties hold the family, and taking it ends it for both.
        self.refreshable.take(family).filter(|newest| newest.secret.is(secret)).ok_or(UNKNOWN)?;
        let mut answer = self.issue(&Access { scopes, ..access.clone() }, request);
        answer["refresh_token"] = json!(self.rotate(family, access, client, request));
        Ok(answer)
    }

    fn grant_to_client(&self, client: &Client, request: &TokenRequest<'_>) -> Result<Value, Failure> {
        Ok(self.issue(&self.own_access(&client.id, &request.params)?, request))
    }

    /// What a program that acts for itself, and for no user, is asking for.
    pub(super) fn own_access(&self, id: &str, params: &Params) -> Result<Access, Failure> {
        let (resource, scopes) = (self.audience(params.get("resource"))?, self.scopes(params.get("scope"))?);
        Ok(Access { subject: id.to_owned(), client_id: id.to_owned(), resource, scopes })
    }

    pub(super) fn issue(&self, access: &Access, request: &TokenRequest<'_>) -> Value {
        let mut claims = self.access_claims(&access.subject, &access.resource, &access.scopes);
        claims["client_id"] = json!(access.client_id);
        if let Some(thumbprint) = &request.dpop_key {
            claims["cnf"] = json!({ "jkt": thumbprint });
        }
        let mut answer = json!({
            "access_token": self.sign(&claims),
            "token_type": if request.dpop_key.is_some() { dpop::SCHEME } else { "Bearer" },
            "expires_in": self.config.access_token_lifetime.as_secs(),
        });
        if let Some(scope) = claims.get("scope") {
            answer["scope"] = scope.clone();
        }
        answer
    }

    /// The family's next refresh token. That of a public client is bound to its DPoP key, as it has no other proof.
    fn rotate(&self, family: &str, access: Access, client: &Client, request: &TokenRequest<'_>) -> String {
        let dpop_key = request.dpop_key.clone().filter(|_| matches!(client.proof, ClientProof::None));
        let secret = Secret::random();
        let token = format!("{family}.{}", secret.expose());
        self.refreshable.insert(family, Refreshable { access, secret, dpop_key }, REFRESH_LIFETIME);
        token
    }
}

impl TokenRequest<'_> {
    pub fn required(&self, name: &str) -> Result<&str, Failure> {
        self.params.get(name).ok_or(Failure::new("invalid_request", "a parameter that this grant needs is missing"))
    }

    /// The scopes asked for now, which may be fewer than `granted` but never more.
    pub fn narrow(&self, granted: &Scopes) -> Result<Scopes, Failure> {
        let scopes = self.params.get("scope").map_or_else(|| granted.clone(), Scopes::parse);
        ensure(granted.covers(&scopes), "invalid_scope", "a scope is beyond the grant")?;
        Ok(scopes)
    }

    /// A grant is good only for the client, resource and key that it was made for.
    pub fn check_entitled(&self, client: &Client, access: &Access, dpop_key: Option<&String>) -> Result<(), Failure> {
        let same_target = self.params.get("resource").is_none_or(|resource| same_resource(resource, &access.resource));
        ensure(client.id == access.client_id, INVALID_GRANT, "the grant belongs to another client")?;
        ensure(dpop_key.is_none() || dpop_key == self.dpop_key.as_ref(), INVALID_GRANT, "the grant is bound to a key")?;
        ensure(same_target, "invalid_target", "the grant is for another resource")
    }
}
