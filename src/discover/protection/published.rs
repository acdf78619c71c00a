//! The OAuth metadata that a server and its authorization servers publish, as it is and wherever it may be.

use futures_util::future::join_all;
use mcpassay_protocol::oauth::metadata::{on_origin, resource_metadata_urls, server_metadata_urls};
use serde_json::Value;
use url::Url;

use super::Fetched;
use crate::{limits, probe::Probe, target::Remote};

/// At a location that we only guessed, an object with none of these members is some other page.
const RESOURCE_MEMBERS: &[&str] = &["resource", "authorization_servers"];
const SERVER_MEMBERS: &[&str] = &["issuer", "authorization_endpoint", "token_endpoint"];

#[derive(Debug)]
pub struct Published {
    /// Where the challenge says that the resource metadata is.
    pub named: Option<Lookup>,
    pub well_known: Lookup,
    /// The authorization servers that the resource metadata lists.
    pub listed: Vec<IssuerLookup>,
    /// Without resource metadata: the server's own origin, which is the issuer under 2025-03-26.
    pub at_root: Option<IssuerLookup>,
}

#[derive(Debug)]
pub struct IssuerLookup {
    pub issuer: String,
    pub lookup: Lookup,
}

/// Locations, tried in order until one had the document.
#[derive(Debug, Default)]
pub struct Lookup {
    pub missed: Vec<Fetched>,
    pub found: Option<Fetched>,
}

impl Published {
    pub async fn fetch(probe: &Probe, remote: &Remote, named: Option<Url>) -> Self {
        let endpoint = &remote.endpoint();
        let mut locations = resource_metadata_urls(endpoint);
        // After a redirect, a client may look under either path.
        let as_given = resource_metadata_urls(remote.url()).swap_remove(0);
        if !locations.contains(&as_given) {
            locations.insert(1, as_given);
        }
        let named_lookup = match &named {
            Some(url) => Some(Lookup::of(probe, std::slice::from_ref(url), &[]).await),
            None => None,
        };
        if named_lookup.as_ref().is_some_and(|lookup| lookup.found.is_some()) {
            // Only the location for this very path is sure to be about this server too.
            locations.truncate(1);
        }
        locations.retain(|url| Some(url) != named.as_ref());
        let well_known = Lookup::of(probe, &locations, RESOURCE_MEMBERS).await;
        let mut published = Self { named: named_lookup, well_known, listed: Vec::new(), at_root: None };
        match published.resource().cloned() {
            Some(document) => {
                let issuers = strings(&document.json()["authorization_servers"]);
                let issuers = issuers.filter_map(|issuer| Some((issuer, server_metadata_urls(&web_url(issuer)?))));
                let lookups = issuers.take(limits::ISSUERS).map(|(issuer, urls)| IssuerLookup::of(probe, issuer, urls));
                published.listed = join_all(lookups).await;
            }
            None => {
                let mut urls = server_metadata_urls(&on_origin(endpoint, "/"));
                urls.truncate(1);
                published.at_root = Some(IssuerLookup::of(probe, &endpoint.origin().ascii_serialization(), urls).await);
            }
        }
        published
    }

    /// The resource metadata that a client would use.
    pub fn resource(&self) -> Option<&Fetched> {
        self.resources().next()
    }

    /// The resource metadata at each location that has it.
    pub fn resources(&self) -> impl Iterator<Item = &Fetched> {
        self.named.iter().chain([&self.well_known]).filter_map(|lookup| lookup.found.as_ref())
    }

    /// Whether all that is published is what 2025-03-26 asks for.
    pub fn is_early(&self) -> bool {
        self.named.is_none() && self.at_root.as_ref().is_some_and(|root| root.lookup.found.is_some())
    }
}

impl IssuerLookup {
    async fn of(probe: &Probe, issuer: &str, urls: Vec<Url>) -> Self {
        Self { issuer: issuer.to_owned(), lookup: Lookup::of(probe, &urls, SERVER_MEMBERS).await }
    }
}

impl Lookup {
    async fn of(probe: &Probe, urls: &[Url], telling: &[&str]) -> Self {
        let mut missed = Vec::new();
        for url in urls {
            let fetched = Fetched::get(probe, url, |_| true).await;
            let members = fetched.json().as_object().filter(|_| fetched.exchange.status() == Some(200));
            if members.is_some_and(|it| telling.is_empty() || telling.iter().any(|name| it.contains_key(*name))) {
                return Self { missed, found: Some(fetched) };
            }
            let is_unreachable = fetched.exchange.status().is_none();
            missed.push(fetched);
            if is_unreachable {
                break;
            }
        }
        Self { missed, found: None }
    }
}

/// The strings of an array.
pub fn strings(array: &Value) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// An absolute http or https URL.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
