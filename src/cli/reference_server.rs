//! `mcpassay reference server`: the reference gateway with its demo catalog.

use std::{io::Write, path::PathBuf};

use anyhow::Context;
use mcpassay_protocol::{Revision, Revisions};
use mcpassay_reference_client::network;
use mcpassay_reference_server::{
    Builder, Gateway, demo,
    listener::{Listener, Serving},
    oauth::{
        self,
        demo::{ADMIN_SCOPE, ADMIN_TOOL, CLIENT_ID, CLIENT_SECRET, Protected, READ_SCOPE},
    },
};

use super::Exit;
use crate::interrupt::interrupted;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The loopback port to serve /mcp and /sse on; 0 takes any free one
    #[arg(long, default_value_t = 3000, conflicts_with = "stdio")]
    port: u16,
    /// Serve one client on standard input and output
    #[arg(long)]
    stdio: bool,
    /// Keep sessions, tasks, claims and the audit log in this SQLite file instead of in memory
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    /// Serve only these revisions: one, a range such as 2025-06-18.., `legacy` or `modern`; may be repeated
    #[arg(long, value_name = "R")]
    revision: Vec<Revisions>,
    /// Give legacy HTTP clients no session
    #[arg(long, conflicts_with = "stdio")]
    no_sessions: bool,
    /// Answer every request with an event stream
    #[arg(long, conflicts_with = "stdio")]
    prefer_sse: bool,
    /// Require OAuth tokens, and serve an authorization server that approves everyone
    #[arg(long, conflicts_with = "stdio")]
    auth: bool,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let stop = interrupted();
        let (gateway, listening) = if self.stdio { (self.builder().build()?, None) } else { self.listen().await? };
        let served = tokio::select! {
            served = gateway.serve_stdio(tokio::io::stdin(), tokio::io::stdout()), if listening.is_none() => {
                served.context("stdio failed")
            }
            () = stop => Ok(()),
        };
        if self.db.is_some() {
            gateway.audit().flush().await?;
        }
        served.map(|()| Exit::Passed)
    }

    async fn listen(&self) -> anyhow::Result<(Gateway, Option<Serving>)> {
        let listener =
            Listener::bind(self.port).await.with_context(|| format!("cannot listen on port {}", self.port))?;
        let origin = listener.origin();
        let (handler, gateway) = if self.auth {
            let client_documents = Some(network::guarded(network::client_builder(), None)?);
            let settings = oauth::AuthorizationConfig { client_documents, ..oauth::demo::settings(&origin) };
            let Protected { handler, gateway, .. } = Protected::new(self.builder(), &origin, settings)?;
            (handler, gateway)
        } else {
            let gateway = self.builder().build()?;
            (gateway.http(), gateway)
        };
        let serving = listener.serve(handler);
        let advice = if self.auth { how_to_log_in(&origin) } else { String::new() };
        writeln!(std::io::stderr(), "Serving {origin}/mcp{advice}")?;
        Ok((gateway, Some(serving)))
    }

    fn builder(&self) -> Builder {
        let is_served =
            |revision: &Revision| self.revision.is_empty() || self.revision.iter().any(|it| it.contains(*revision));
        let builder = demo::builder()
            .revisions(Revision::ALL.into_iter().filter(is_served))
            .sessions(!self.no_sessions)
            .prefer_sse(self.prefer_sse);
        self.db.iter().fold(builder, Builder::database)
    }
}

fn how_to_log_in(origin: &str) -> String {
    format!(
        "
An OAuth client can register and log in by itself; every login is approved. Or get a token with:
  curl -u {CLIENT_ID}:{CLIENT_SECRET} -d grant_type=client_credentials {origin}/auth/token
The tool {ADMIN_TOOL} needs a further scope: add -d 'scope={READ_SCOPE} {ADMIN_SCOPE}'"
    )
}
