//! The metadata of the protected resource (RFC 9728) and of its authorization servers (RFC 8414, OpenID discovery).

use mcpassay_protocol::{
    Revision,
    http::JSON,
    meta::CLIENT_CREDENTIALS_EXTENSION,
    oauth::{
        AuthMethod, GrantType,
        boundary::is_secure,
        metadata::{ResourceMatch, on_origin, parse_resource},
        pkce,
    },
};
use serde_json::Value;
use url::Url;

use super::{Context, oauth, quoted, remote};
use crate::{
    cases::cases,
    discover::protection::{Fetched, IssuerLookup, Lookup, strings, web_url},
    target::is_loopback,
    transcript::brief,
    verdict::{Outcome, blocked, combine, fail, skip},
};

cases! {
    "oauth/resource-metadata" => resource_published,
    "oauth/resource-metadata-shape" => resource_shape,
    "oauth/resource-matches" => resource_matches,
    "oauth/resource-no-slash" => resource_without_slash,
    "oauth/authorization-servers" => lists_issuers,
    "oauth/server-metadata" => server_published,
    "oauth/server-metadata-shape" => server_shape,
    "oauth/issuer-matches" => issuer_matches,
    "oauth/pkce-advertised" => advertises_pkce,
    "oauth/registration" => offers_registration,
    "oauth/client-credentials-metadata" => client_credentials,
    "oauth/https" => uses_https,
}

/// A member, what it must be, and the test for that.
type Member = (&'static str, &'static str, fn(&Value) -> bool);

const fn url(name: &'static str) -> Member {
    (name, "an absolute URL", |value| value.as_str().and_then(web_url).is_some())
}

const fn list(name: &'static str) -> Member {
    (name, "an array of strings", |value| value.as_array().is_some_and(|items| items.iter().all(Value::is_string)))
}

const fn flag(name: &'static str) -> Member {
    (name, "a boolean", Value::is_boolean)
}

const RESOURCE_MEMBERS: &[Member] = &[
    ("resource", "a URL without a fragment", |value| {
        value.as_str().and_then(parse_resource).is_some_and(|it| it.has_host())
    }),
    ("resource_name", "a string", Value::is_string),
    url("jwks_uri"),
    list("scopes_supported"),
    list("bearer_methods_supported"),
    list("resource_signing_alg_values_supported"),
    list("dpop_signing_alg_values_supported"),
    flag("dpop_bound_access_tokens_required"),
];
const ENDPOINTS: [&str; 5] =
    ["authorization_endpoint", "token_endpoint", "registration_endpoint", "revocation_endpoint", "jwks_uri"];
const SERVER_MEMBERS: &[Member] = &[
    url("issuer"),
    list("response_types_supported"),
    list("grant_types_supported"),
    list("scopes_supported"),
    list("token_endpoint_auth_methods_supported"),
    list("code_challenge_methods_supported"),
    flag("client_id_metadata_document_supported"),
    flag("authorization_response_iss_parameter_supported"),
];

/// Null stands for absent: common libraries write it, and clients read it so.
fn has_members(document: &Fetched, required: &[&str], typed: &[Member]) -> Outcome {
    let json = document.json();
    if let Some(name) = required.iter().find(|name| json[name].is_null()) {
        return fail(&document.exchange, format!("the metadata has no {name}"));
    }
    match typed.iter().find(|(name, _, is_right)| !json[name].is_null() && !is_right(&json[name])) {
        Some((name, kind, _)) => fail(&document.exchange, format!("{name} is {}; expected {kind}", brief(&json[name]))),
        None => Ok(()),
    }
}

/// The document, served as JSON. If it is nowhere, that is a failure only where every location gave a real answer.
fn expect_found<'a>(context: &Context, lookup: &'a Lookup, complaint: &str) -> Outcome<&'a Fetched> {
    // Metadata is fetched without the credentials that a gateway on the way may want.
    let has_gateway = remote(context)?.has_other_credentials();
    let is_unread = |it: &&Fetched| !it.is_conclusive() || (has_gateway && it.exchange.wants_credentials());
    match (&lookup.found, lookup.missed.iter().find(is_unread), lookup.missed.first()) {
        (Some(found), ..) if found.exchange.has_media_type(JSON) => Ok(found),
        (Some(found), ..) => fail(&found.exchange, "the metadata is not served as application/json"),
        (None, Some(unread), _) => blocked(format!("the metadata could not be read: {}", unread.describe())),
        (None, None, Some(first)) => fail(&first.exchange, format!("{complaint}: {}", first.describe())),
        (None, None, None) => blocked("there is nowhere to look for the metadata"),
    }
}

async fn resource_published(context: &Context) -> Outcome {
    let protection = oauth(context).await?;
    let (lookup, complaint) = match &protection.published.named {
        Some(named) => (named, "the URL in the challenge has no resource metadata"),
        None if context.revision() == Revision::V2025_06_18 => {
            return fail(&protection.refusal, "the challenge has no resource_metadata, which this revision requires");
        }
        None => (&protection.published.well_known, "no challenge or well-known URL leads to resource metadata"),
    };
    expect_found(context, lookup, complaint).map(drop)
}

async fn on_each_resource(context: &Context, judge: impl Fn(&Fetched) -> Outcome) -> Outcome {
    let published = &oauth(context).await?.published;
    if published.resource().is_none() {
        blocked("no resource metadata was found")
    } else {
        combine(published.resources().map(judge))
    }
}

fn resource_of(document: &Fetched) -> Outcome<(&str, Url)> {
    let resource = document.json()["resource"].as_str().and_then(|text| Some((text, parse_resource(text)?)));
    resource.map_or_else(|| blocked("the metadata has no usable resource"), Ok)
}

async fn resource_shape(context: &Context) -> Outcome {
    on_each_resource(context, |document| has_members(document, &["resource"], RESOURCE_MEMBERS)).await
}

async fn resource_matches(context: &Context) -> Outcome {
    let (given, endpoint) = (remote(context)?.url(), &remote(context)?.endpoint());
    let named = oauth(context).await?.refusal.named_metadata().and_then(|named| web_url(&named));
    on_each_resource(context, |document| {
        let (text, resource) = resource_of(document)?;
        let is_related = |endpoint: &Url| ResourceMatch::of(text, endpoint) != ResourceMatch::Unrelated;
        let is_alias = is_loopback(&resource)
            && resource.port() == endpoint.port()
            && is_related(&on_origin(&resource, endpoint.path()));
        // A server that is reached from behind its proxy gives its public name in the challenge too.
        let is_public_name =
            !is_loopback(&resource) && named.as_ref().is_some_and(|named| named.origin() == resource.origin());
        match () {
            () if is_related(endpoint) || is_related(given) => Ok(()),
            () if is_loopback(endpoint) && (is_alias || is_public_name) => {
                blocked(format!("the server calls itself {}; test it under that name", quoted(text)))
            }
            () => {
                fail(&document.exchange, format!("resource is {}, which is not the URL that was called", quoted(text)))
            }
        }
    })
    .await
}

async fn resource_without_slash(context: &Context) -> Outcome {
    let endpoint = remote(context)?.endpoint();
    on_each_resource(context, |document| {
        let (text, resource) = resource_of(document)?;
        // Where the endpoint itself is called with the slash, it may well be significant.
        match text.ends_with('/')
            && (resource.path() == "/" || resource.path().strip_suffix('/') == Some(endpoint.path()))
        {
            true => fail(&document.exchange, "resource ends with a slash that the server's URL does not need"),
            false => Ok(()),
        }
    })
    .await
}

async fn lists_issuers(context: &Context) -> Outcome {
    on_each_resource(context, |document| {
        let listed = &document.json()["authorization_servers"];
        let is_issuer = |value: &Value| {
            value.as_str().and_then(web_url).is_some_and(|url| url.query().is_none() && url.fragment().is_none())
        };
        match listed
            .as_array()
            .filter(|issuers| !issuers.is_empty())
            .map(|issuers| issuers.iter().find(|it| !is_issuer(it)))
        {
            None => fail(&document.exchange, "authorization_servers is not an array with at least one issuer"),
            Some(Some(other)) => {
                fail(&document.exchange, format!("authorization_servers has {}, which is no issuer URL", brief(other)))
            }
            Some(None) => Ok(()),
        }
    })
    .await
}

/// The authorization servers that the target answers for.
pub(super) async fn issuers(context: &Context) -> Outcome<Vec<&IssuerLookup>> {
    let published = &oauth(context).await?.published;
    let at_root = published.at_root.iter().filter(|root| root.lookup.found.is_some() || is_early(context));
    let all: Vec<_> = published.listed.iter().chain(at_root).collect();
    let ours = remote(context)?.access().issuer.as_ref();
    let theirs: Vec<_> = all.iter().copied().filter(|it| ours.is_none_or(|ours| !ours.serves(&it.issuer))).collect();
    match (all.is_empty(), theirs.is_empty()) {
        (true, _) => blocked("the server names no authorization server"),
        (_, true) => skip("the authorization server is our own"),
        _ => Ok(theirs),
    }
}

fn is_early(context: &Context) -> bool {
    context.revision() == Revision::V2025_03_26
}

async fn on_each_server(context: &Context, judge: impl Fn(&str, &Fetched) -> Outcome) -> Outcome {
    combine(issuers(context).await?.into_iter().map(|IssuerLookup { issuer, lookup }| match &lookup.found {
        Some(document) => judge(issuer, document),
        None => blocked("no authorization server metadata was found"),
    }))
}

async fn server_published(context: &Context) -> Outcome {
    let issuers = issuers(context).await?;
    if is_early(context) && oauth(context).await?.published.at_root.as_ref().is_some_and(|it| it.lookup.found.is_none())
    {
        let default = Fetched::get(context.probe(), &on_origin(remote(context)?.url(), "/authorize"), |_| false).await;
        return match default.exchange.status() {
            Some(404) => fail(&default.exchange, "there is neither RFC 8414 metadata nor a default /authorize"),
            _ if default.is_conclusive() => Ok(()),
            _ => blocked(default.describe()),
        };
    }
    combine(issuers.into_iter().map(|IssuerLookup { issuer, lookup }| {
        expect_found(context, lookup, &format!("the issuer {} publishes no metadata", quoted(issuer)))?;
        match lookup.missed.first().filter(|it| it.is_conclusive() && context.revision() == Revision::V2025_06_18) {
            Some(first) => {
                fail(&first.exchange, format!("this revision requires RFC 8414 metadata: {}", first.describe()))
            }
            None => Ok(()),
        }
    }))
}

/// The code flow is offered unless the grants say otherwise.
fn has_code_flow(document: &Fetched) -> bool {
    let grants = &document.json()["grant_types_supported"];
    !grants.is_array() || strings(grants).any(|grant| grant == GrantType::AuthorizationCode.name())
}

async fn server_shape(context: &Context) -> Outcome {
    on_each_server(context, |_, document| {
        let mut required = vec!["issuer", "token_endpoint"];
        if has_code_flow(document) {
            required.extend(["authorization_endpoint", "response_types_supported"]);
        }
        let mut methods = strings(&document.json()["token_endpoint_auth_methods_supported"]);
        if document.url.path().contains("oauth-authorization-server")
            && methods.any(|it| it == AuthMethod::PrivateKeyJwt.name())
        {
            required.push("token_endpoint_auth_signing_alg_values_supported");
        }
        has_members(document, &required, &[SERVER_MEMBERS, &ENDPOINTS.map(url)].concat())
    })
    .await
}

async fn issuer_matches(context: &Context) -> Outcome {
    // No document spells out the issuer that is the server's own origin, so either form of it will do.
    let is_implied = oauth(context).await?.published.at_root.is_some();
    on_each_server(context, |expected, document| match document.json()["issuer"].as_str() {
        Some(found) if found == expected || (is_implied && found.strip_suffix('/') == Some(expected)) => Ok(()),
        Some(found) => {
            fail(&document.exchange, format!("the metadata of {} has the issuer {}", quoted(expected), quoted(found)))
        }
        None => blocked("the metadata has no issuer"),
    })
    .await
}

const NO_CODE_FLOW: &str = "the authorization server does not offer the code flow";

async fn advertises_pkce(context: &Context) -> Outcome {
    on_each_server(context, |_, document| match () {
        () if !has_code_flow(document) => skip(NO_CODE_FLOW),
        () if strings(&document.json()["code_challenge_methods_supported"]).any(|it| it == pkce::METHOD) => Ok(()),
        () => fail(&document.exchange, "code_challenge_methods_supported does not list S256"),
    })
    .await
}

async fn offers_registration(context: &Context) -> Outcome {
    let wants_documents = context.revision() >= Revision::V2025_11_25;
    on_each_server(context, |_, document| match () {
        () if !has_code_flow(document) => skip(NO_CODE_FLOW),
        () if wants_documents && document.json()["client_id_metadata_document_supported"] != true => {
            fail(&document.exchange, "client_id_metadata_document_supported is not true")
        }
        () if !wants_documents && document.json()["registration_endpoint"].is_null() => {
            fail(&document.exchange, "the metadata has no registration_endpoint")
        }
        () => Ok(()),
    })
    .await
}

async fn client_credentials(context: &Context) -> Outcome {
    oauth(context).await?;
    if context.offer.capabilities["extensions"].get(CLIENT_CREDENTIALS_EXTENSION).is_none() {
        return skip("the server was not seen to declare the client credentials extension");
    }
    let wanted = [AuthMethod::PrivateKeyJwt, AuthMethod::SecretBasic].map(AuthMethod::name);
    on_each_server(context, |_, document| {
        let mut grants = strings(&document.json()["grant_types_supported"]);
        let mut methods = strings(&document.json()["token_endpoint_auth_methods_supported"]);
        match () {
            () if !grants.any(|grant| grant == GrantType::ClientCredentials.name()) => skip("the grant is not listed"),
            () if methods.any(|method| wanted.contains(&method)) => Ok(()),
            () => fail(&document.exchange, format!("the metadata lists neither {}", wanted.join(" nor "))),
        }
    })
    .await
}

/// What is judged is each URL that the server publishes. One that stays on this machine crosses no network.
async fn uses_https(context: &Context) -> Outcome {
    let protection = oauth(context).await?;
    let (published, named) = (&protection.published, protection.refusal.named_metadata());
    let mut urls: Vec<_> = named.iter().map(|url| ("resource_metadata", url.as_str(), &protection.refusal)).collect();
    let servers = published.listed.iter().chain(&published.at_root).filter_map(|it| it.lookup.found.as_ref());
    for document in published.resources().chain(servers) {
        let (json, exchange) = (document.json(), &document.exchange);
        urls.extend(
            ["resource"].into_iter().chain(ENDPOINTS).filter_map(|name| Some((name, json[name].as_str()?, exchange))),
        );
        urls.extend(strings(&json["authorization_servers"]).map(|url| ("an authorization server", url, exchange)));
    }
    let is_plain = |url: &str| web_url(url).is_some_and(|url| !is_secure(&url) && !is_loopback(&url));
    match urls.iter().find(|(_, url, _)| is_plain(url)) {
        Some((name, url, exchange)) => fail(exchange, format!("{name} is {}, which is not HTTPS", quoted(url))),
        None if urls.is_empty() => blocked("the server publishes no URL"),
        None => Ok(()),
    }
}
