//! Grants that rest on another token: enterprise-managed authorization, from both ends, and workload identity.

use mcpassay_protocol::oauth::{
    GrantType, ID_JAG, ID_TOKEN,
    jwt::{self, Claims, Invalid, Unverified},
};
use serde_json::{Value, json};

use super::{
    Access, AssertionKind, AuthorizationServer, Client, ensure,
    token::{INVALID_GRANT, TokenRequest},
};
use crate::oauth::{keys::KeysError, reply::Failure};

const ID_JAG_TYPE: &str = "oauth-id-jag+jwt";
const ID_JAG_SECONDS: u64 = 300;

impl AuthorizationServer {
    /// As an identity provider: turns one of our ID tokens into a grant for another authorization server (RFC 8693).
    pub(super) fn exchange_id_token(&self, client: &Client, request: &TokenRequest<'_>) -> Result<Value, Failure> {
        let types = (request.required("subject_token_type")?, request.required("requested_token_type")?);
        ensure(
            types == (ID_TOKEN, ID_JAG),
            "invalid_request",
            "only an ID token is exchanged, and only for an ID-JAG",
        )?;
        let subject = self.subject_of_id_token(request.required("subject_token")?, client);
        let subject = subject.map_err(|error| Failure::of_token(INVALID_GRANT, error))?;
        let mut claims = self.claims(&subject, request.required("audience")?, ID_JAG_SECONDS);
        claims["resource"] = json!(self.audience(Some(request.required("resource")?))?);
        claims["client_id"] = json!(client.downstream_id.as_ref().unwrap_or(&client.id));
        let scopes = self.scopes(request.params.get("scope"))?;
        if !scopes.is_empty() {
            claims["scope"] = json!(scopes.to_string());
        }
        let grant = self.config.key.sign(ID_JAG_TYPE, &claims);
        Ok(
            json!({ "access_token": grant, "issued_token_type": ID_JAG, "token_type": "N_A", "expires_in": ID_JAG_SECONDS }),
        )
    }

    /// Turns a trusted issuer's assertion into an access token (RFC 7523).
    pub(super) async fn redeem_assertion(&self, request: &TokenRequest<'_>) -> Result<Value, Failure> {
        let verified = self.verify_assertion(request.required("assertion")?).await;
        let (kind, subject, claims) = verified.map_err(|error| Failure::of_token(INVALID_GRANT, error))?;
        let access = match kind {
            AssertionKind::Workload => self.own_access(&subject, &request.params)?,
            AssertionKind::Enterprise => {
                let client = self.client_for(GrantType::JwtBearer, request).await?;
                let access = self.asserted_access(subject, &claims)?;
                request.check_entitled(&client, &access, None)?;
                Access { scopes: request.narrow(&access.scopes)?, ..access }
            }
        };
        Ok(self.issue(&access, request))
    }

    fn subject_of_id_token(&self, token: &str, client: &Client) -> Result<String, Invalid> {
        let token = Unverified::parse(token)?;
        if !token.has_type("JWT") {
            return Err(Invalid("the subject token is not an ID token"));
        }
        let claims = token.verify(&self.config.key.public().into())?;
        claims.check(self.issuer(), |audience| audience == client.id, jwt::now())?;
        claims.subject().map(str::to_owned)
    }

    async fn verify_assertion(&self, assertion: &str) -> Result<(AssertionKind, String, Claims), KeysError> {
        let assertion = Unverified::parse(assertion)?;
        let kind = if assertion.has_type(ID_JAG_TYPE) { AssertionKind::Enterprise } else { AssertionKind::Workload };
        let mut trusted = self.config.trusted_issuers.iter().filter(|trusted| trusted.kind == kind);
        let trusted = trusted.find(|trusted| assertion.claims.text("iss") == Some(&trusted.issuer));
        let trusted = trusted.ok_or(Invalid("the issuer is not trusted for this type of assertion"))?;
        let claims = trusted.keys.verify(&trusted.issuer, &assertion).await?;
        self.check_addressed_to_us(&trusted.issuer, &claims)?;
        Ok((kind, claims.subject()?.to_owned(), claims))
    }

    fn asserted_access(&self, subject: String, claims: &Claims) -> Result<Access, Failure> {
        let claim =
            |name| claims.text(name).ok_or(Failure::new(INVALID_GRANT, "the grant needs client_id and resource"));
        let scopes = self.scopes(claims.text("scope"))?;
        let resource = self.audience(Some(claim("resource")?))?;
        Ok(Access { subject, client_id: claim("client_id")?.to_owned(), resource, scopes })
    }
}
