//! HTTP clients for a target: TLS, proxies, and the ways in which a request can be delivered.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::Context;
use hyper_util::client::proxy::matcher::Matcher;
use mcpassay_protocol::http::{Handler, Request};
use mcpassay_reference_client::network::{self, Guard};
use reqwest::{Certificate, ClientBuilder, Identity};
use url::{Host, Url};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Network")]
pub struct NetworkOptions {
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
    /// Present the client certificate in this PEM file
    #[arg(long, value_name = "FILE")]
    pub client_cert: Option<PathBuf>,
    /// The client certificate's private key, if it is in a PEM file of its own
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    pub client_key: Option<PathBuf>,
    /// Send at most this many HTTP requests a second
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub rate: Option<u32>,
}

/// A request extension: how the request travels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    /// On a reused connection, with header names in lower case.
    #[default]
    Pooled,
    /// On a connection of its own, with header names in Title-Case.
    Fresh,
    /// With header names in UPPER CASE. That takes a raw socket, so over TLS or off this machine it is `Fresh`.
    UpperCase,
}

impl NetworkOptions {
    /// The network as seen from here, for requests to the origin of `url`.
    pub(super) fn handler(&self, url: &Url, guard: Guard) -> anyhow::Result<Handler> {
        let builders = Builders::read(self, url)?;
        let builder = move || guard.pin(builders.builder());
        let is_plain_loopback = is_plain_loopback(url);
        let pooled = match is_plain_loopback {
            true => network::plain(),
            false => network::handler(builder().build().context("cannot set up TLS")?),
        };
        let fresh = Arc::new(OnceLock::new());
        Ok(Handler::new(move |request: Request| match request.extensions().get() {
            None | Some(Delivery::Pooled) => pooled.call(request),
            Some(Delivery::UpperCase) if is_plain_loopback => Box::pin(super::verbatim::send_upper_case(request)),
            Some(_) => {
                let build = || builder().pool_max_idle_per_host(0).http1_title_case_headers().build();
                match fresh.get_or_init(|| build().map(network::handler)) {
                    Ok(fresh) => fresh.call(request),
                    Err(error) => Box::pin(std::future::ready(Err(io::Error::other(error.to_string())))),
                }
            }
        }))
    }

    /// A bare client for the origin of `url`, for requests whose bodies are streams.
    pub fn client(&self, url: &Url) -> anyhow::Result<reqwest::Client> {
        Builders::read(self, url)?.builder().build().context("cannot set up TLS")
    }

    /// The network for URLs on other origins that the target supplies. It never leads further in than the target is,
    /// and presents no client certificate. Most runs never use it, so each client is set up when it is first needed.
    pub(super) fn beyond(&self, guard: Guard) -> Handler {
        let options = Self { client_cert: None, ..self.clone() };
        let clients: [OnceLock<anyhow::Result<Handler>>; 3] = Default::default();
        Handler::new(move |request: Request| {
            let send = || {
                let url = Url::parse(&request.uri().to_string())?;
                let is_proxied = !is_loopback(&url) && Matcher::from_system().intercept(request.uri()).is_some();
                let build = || {
                    let builder = Builders::read(&options, &url)?.builder();
                    Ok(if is_proxied { guard.via_proxy(builder)? } else { guard.direct(builder)? })
                };
                match clients[if is_proxied { 2 } else { usize::from(is_plain_loopback(&url)) }].get_or_init(build) {
                    Ok(client) => Ok(client.call(request)),
                    Err(error) => anyhow::bail!("{error:#}"),
                }
            };
            let sending = send().map_err(io::Error::other);
            async { sending?.await }
        })
    }
}

struct Builders {
    url: Url,
    authorities: Vec<Certificate>,
    identity: Option<Identity>,
}

impl Builders {
    fn read(options: &NetworkOptions, url: &Url) -> anyhow::Result<Self> {
        let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let mut builders = Self { url: url.clone(), authorities: Vec::new(), identity: None };
        if let Some(path) = &options.ca_cert {
            builders.authorities = Certificate::from_pem_bundle(&read(path)?).unwrap_or_default();
            anyhow::ensure!(!builders.authorities.is_empty(), "{} holds no PEM certificate", path.display());
        }
        if let Some(path) = &options.client_cert {
            let key = options.client_key.as_deref().map(read).transpose()?.unwrap_or_default();
            let identity = Identity::from_pem(&[read(path)?, key].join(&b'\n')).ok();
            let problem =
                || format!("{} needs a PEM certificate and its key, there or in --client-key", path.display());
            builders.identity = Some(identity.with_context(problem)?);
        }
        Ok(builders)
    }

    fn builder(&self) -> ClientBuilder {
        // Proxy variables are for remote targets: a proxy cannot reach our loopback.
        let mut builder = match is_loopback(&self.url) {
            true => network::client_builder(),
            false => network::proxied_client_builder(),
        };
        if let Some(identity) = &self.identity {
            builder = builder.identity(identity.clone());
        }
        // Reading the system's roots takes longer than a whole run against a local server.
        match is_plain_loopback(&self.url) {
            true => builder.tls_certs_only([]),
            false => builder.tls_certs_merge(self.authorities.clone()),
        }
    }
}

fn is_plain_loopback(url: &Url) -> bool {
    url.scheme() == "http" && is_loopback(url)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        None => false,
    }
}
