//! Finding out who issues tokens for an endpoint.

use http::{HeaderValue, StatusCode, header::ACCEPT};
use mcpassay_protocol::{
    http::{ACCEPT_BOTH, JSON},
    oauth::{
        Challenge, Scopes, dpop,
        metadata::{
            ResourceMatch, ResourceMetadata, ServerMetadata, canonical_resource, on_origin, resource_metadata_urls,
            server_metadata_urls,
        },
        pkce, request,
    },
};
use serde::de::DeserializeOwned;
use serde_json::json;
use url::Url;

use super::{Error, Flow, flow::shown};

/// A resource's further authorization servers are not tried.
const MAX_ISSUERS: usize = 4;

/// What an endpoint and its authorization server say about themselves, validated.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// The `resource` parameter.
    pub resource: String,
    /// What to ask for first: the challenge's scopes, or else all that the resource lists.
    pub scopes: Scopes,
    pub server: ServerMetadata,
    /// Whether the resource takes DPoP-bound tokens only.
    pub requires_dpop: bool,
    /// Whether the resource has metadata, as it need not under 2025-03-26.
    pub is_published: bool,
}

impl Flow {
    /// The challenges with which the endpoint answers a ping that has no token, or `None` if that is not a 401.
    pub async fn challenges(&self) -> Result<Option<Vec<Challenge>>, Error> {
        let ping = |url: &Url| {
            let mut ping =
                request::post(url, JSON, json!({ "jsonrpc": "2.0", "id": 0, "method": "ping" }).to_string())?;
            ping.headers_mut().insert(ACCEPT, HeaderValue::from_static(ACCEPT_BOTH));
            Ok(ping)
        };
        let mut answer = self.send(&self.endpoint, ping).await?;
        // Many frameworks add or drop a final slash this way, before they look for a token.
        let is_repeated = matches!(answer.status().as_u16(), 307 | 308);
        if let Some(moved) = answer.location().filter(|to| is_repeated && to.origin() == self.endpoint.origin()) {
            answer = self.send(&moved, ping).await?;
        }
        Ok((answer.status() == StatusCode::UNAUTHORIZED).then(|| Challenge::all(&answer.head.headers)))
    }

    /// `challenges` are those of the 401 or 403, if there was one. Of several authorization servers, the `preferred`
    /// one is used.
    pub async fn discover(&self, challenges: &[Challenge], preferred: Option<&str>) -> Result<Discovery, Error> {
        let ours = || challenges.iter().filter(|challenge| challenge.is_oauth());
        let challenged = ours().map(Challenge::scopes).find(|scopes| !scopes.is_empty());
        let only_dpop = ours().next().is_some() && ours().all(|challenge| challenge.has_scheme(dpop::SCHEME));
        let Some(metadata) = self.resource_metadata(challenges).await? else {
            let (resource, server) = (canonical_resource(&self.endpoint), self.own_server().await?);
            return Ok(Discovery {
                resource,
                scopes: challenged.unwrap_or_default(),
                server,
                requires_dpop: only_dpop,
                is_published: false,
            });
        };
        if ResourceMatch::of(&metadata.resource, &self.endpoint) == ResourceMatch::Unrelated {
            return Err(Error::OtherResource(metadata.resource));
        }
        Ok(Discovery {
            server: self.choose_server(&metadata, preferred).await?,
            resource: metadata.resource,
            scopes: challenged.or(metadata.scopes_supported).unwrap_or_default(),
            requires_dpop: only_dpop || metadata.dpop_bound_access_tokens_required == Some(true),
            is_published: true,
        })
    }

    /// The metadata of `issuer`, which must name exactly that issuer.
    pub async fn server_metadata(&self, issuer: &str) -> Result<ServerMetadata, Error> {
        let missing = || Error::NoMetadata(issuer.to_owned());
        let urls = server_metadata_urls(&Url::parse(issuer).map_err(|_| missing())?);
        issued_by(self.first_document(&urls, "issuer").await?.ok_or_else(missing)?, &[issuer])
    }

    /// The metadata that `challenges` name, or else the first at a well-known location.
    pub async fn resource_metadata(&self, challenges: &[Challenge]) -> Result<Option<ResourceMetadata>, Error> {
        let named = challenges.iter().filter(|it| it.is_oauth()).find_map(|it| it.param("resource_metadata"));
        let Some(url) = named.and_then(|url| self.endpoint.join(url).ok()) else {
            return self.first_document(&resource_metadata_urls(&self.endpoint), "resource").await;
        };
        let found = self.first_document(std::slice::from_ref(&url), "resource").await?;
        found.map(Some).ok_or_else(|| Error::NoMetadata(shown(&url)))
    }

    async fn choose_server(
        &self,
        resource: &ResourceMetadata,
        preferred: Option<&str>,
    ) -> Result<ServerMetadata, Error> {
        let issuers = &resource.authorization_servers;
        if let Some(issuer) = issuers.iter().find(|issuer| Some(issuer.as_str()) == preferred) {
            return self.server_metadata(issuer).await;
        }
        let mut first_error = None;
        for issuer in issuers.iter().take(MAX_ISSUERS) {
            match self.server_metadata(issuer).await {
                Ok(server) => return Ok(server),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let reason = "its metadata lists no authorization server".to_owned();
        Err(first_error.unwrap_or(Error::Malformed { url: shown(&self.endpoint), reason }))
    }

    /// Under 2025-03-26 the endpoint's origin is the authorization server, and need not publish any metadata.
    async fn own_server(&self) -> Result<ServerMetadata, Error> {
        let (root, origin) = (on_origin(&self.endpoint, "/"), self.endpoint.origin().ascii_serialization());
        if let Some(server) = self.first_document(&server_metadata_urls(&root), "issuer").await? {
            return issued_by(server, &[&origin, root.as_str()]);
        }
        let defaults = json!({
            "issuer": origin,
            "authorization_endpoint": on_origin(&root, "/authorize"),
            "token_endpoint": on_origin(&root, "/token"),
            "registration_endpoint": on_origin(&root, "/register"),
            "code_challenge_methods_supported": [pkce::METHOD],
        });
        Ok(serde_json::from_value(defaults).expect("the defaults are valid metadata"))
    }

    /// The first of `urls` that holds a JSON object with `key`. Anything else, such as a site's catch-all page, means
    /// that the document is not there.
    async fn first_document<T: DeserializeOwned>(&self, urls: &[Url], key: &str) -> Result<Option<T>, Error> {
        for url in urls {
            let answer = self.follow(url, |_| false).await?;
            let document = answer.json();
            if answer.status().is_success() && document.get(key).is_some() {
                return serde_json::from_value(document).map(Some).map_err(|error| answer.malformed(error));
            }
        }
        Ok(None)
    }
}

fn issued_by(server: ServerMetadata, spellings: &[&str]) -> Result<ServerMetadata, Error> {
    if spellings.contains(&server.issuer.as_str()) {
        Ok(server)
    } else {
        Err(Error::OtherIssuer { expected: spellings[0].to_owned(), found: server.issuer })
    }
}
