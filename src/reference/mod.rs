//! The reference gateway as a target, under any layers.

pub mod protected;

use std::sync::Arc;

use anyhow::Context;
use futures_util::future::BoxFuture;
use mcpassay_protocol::http::Handler;
use mcpassay_reference_server::{Gateway, demo, listener::Listener};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use crate::{
    config::Mrtr,
    faults::{self, Layer},
    results::Transport,
    run::Settings,
    target::{Access, Launcher, NetworkOptions, Reach, Remote, Target},
};
use globset::Glob;

/// A gateway on a loopback port. Dropping it closes the port.
#[derive(Debug)]
pub struct Served {
    origin: String,
    _serving: mcpassay_reference_server::listener::Serving,
    _relay: Option<AbortOnDropHandle<()>>,
}

/// How the reference is judged when nobody says otherwise.
pub fn settings() -> Settings {
    let single_use = Vec::from_iter(Glob::new("request_roots").ok());
    let allowed_tools = globset::GlobSet::new(crate::fixtures::globs()).unwrap_or_default();
    Settings { allowed_tools, mrtr: Mrtr { single_use, ..Mrtr::default() }, ..Settings::default() }
}

/// The demo gateway under the layers with these names.
pub async fn target(layers: &[String], transport: Transport) -> anyhow::Result<Target> {
    let mut target = target_under(faults::stack(layers)?, transport).await?;
    let flags = layers.iter().map(|name| format!(" --fault {name}"));
    target.invocation = format!("--reference={transport}{}", flags.collect::<String>());
    Ok(target)
}

pub async fn target_under(layer: Layer, transport: Transport) -> anyhow::Result<Target> {
    let name = "reference gateway".to_owned();
    let path = match transport {
        Transport::Http => "/mcp",
        Transport::Sse => "/sse",
        Transport::Stdio => {
            layer.configure(demo::builder()).build()?;
            // Each launch is a new server, as it is with a process.
            let launch = move |input, output| match layer.configure(demo::builder()).build() {
                Ok(gateway) => serve_stdio(gateway, layer.clone(), input, output),
                Err(_) => Box::pin(async {}),
            };
            return Ok(Target::in_process(name, Reach::Stdio(Launcher::InProcess(Arc::new(launch))), None));
        }
    };
    let (served, access) = serve_demo_with_access(&layer).await?;
    let url = Url::parse(&format!("{}{path}", served.origin()))?;
    let remote = Remote::new(url, http::HeaderMap::new(), &NetworkOptions::default())?.with_access(access);
    Ok(Target::in_process(name, Reach::Url(Arc::new(remote)), Some(Box::new(served))))
}

/// Serves the handler that `peer` makes for its own origin, under `layer`. Port 0 takes any free port.
pub async fn serve_http(
    port: u16,
    layer: &Layer,
    peer: impl FnOnce(&str) -> anyhow::Result<Handler>,
) -> anyhow::Result<Served> {
    let cannot_listen = || format!("cannot listen on port {port}");
    let listener = Listener::bind(if layer.edits_sockets() { 0 } else { port }).await.with_context(cannot_listen)?;
    let (mut origin, mut relay) = (listener.origin(), None);
    if layer.edits_sockets() {
        let front = tokio::net::TcpListener::bind(("127.0.0.1", port)).await.with_context(cannot_listen)?;
        let back = std::mem::replace(&mut origin, format!("http://{}", front.local_addr()?)).replace("http://", "");
        relay = Some(AbortOnDropHandle::new(tokio::spawn(layer.clone().relay(front, back))));
    }
    let serving = listener.serve(layer.wrap_http(peer(&origin)?));
    Ok(Served { origin, _serving: serving, _relay: relay })
}

/// The demo gateway under `layer`, on any free port.
pub async fn serve_demo(layer: &Layer) -> anyhow::Result<Served> {
    Ok(serve_demo_with_access(layer).await?.0)
}

async fn serve_demo_with_access(layer: &Layer) -> anyhow::Result<(Served, Access)> {
    let (builder, mut access) = (layer.configure(demo::builder()), Access::default());
    let peer = |origin: &str| {
        if !layer.is_protected() {
            return Ok(builder.build()?.http());
        }
        let protected = protected::protect(builder, origin)?;
        access = protected::access(&protected, origin);
        Ok(protected.handler)
    };
    Ok((serve_http(0, layer, peer).await?, access))
}

pub fn serve_stdio(
    gateway: Gateway,
    layer: Layer,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> BoxFuture<'static, ()> {
    layer.serve_stdio(|input, output| async move { drop(gateway.serve_stdio(input, output).await) }, input, output)
}

impl Served {
    /// `http://127.0.0.1:PORT`
    pub fn origin(&self) -> &str {
        &self.origin
    }
}

/// The definition of one of the demo's tools.
pub fn demo_tool(name: &str) -> Option<serde_json::Value> {
    static DEMO: std::sync::LazyLock<Option<Gateway>> = std::sync::LazyLock::new(|| demo::builder().build().ok());
    Some(DEMO.as_ref()?.catalog().tools.get(name)?.definition().clone())
}
