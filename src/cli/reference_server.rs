//! `mcpassay reference server`: the reference gateway with its demo catalog.

use std::{io::Write, path::PathBuf};

use anyhow::Context;
use mcpassay_protocol::{Revision, Revisions, http::Handler};
use mcpassay_reference_server::{Builder, demo, listener::Listener};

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
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let (stop, gateway) = (interrupted(), self.builder().build()?);
        let serving = async {
            if self.stdio {
                return gateway.serve_stdio(tokio::io::stdin(), tokio::io::stdout()).await.context("stdio failed");
            }
            serve_http(self.port, gateway.http()).await
        };
        let served = tokio::select! {
            served = serving => served,
            () = stop => Ok(()),
        };
        if self.db.is_some() {
            gateway.audit().flush().await?;
        }
        served.map(|()| Exit::Passed)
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

async fn serve_http(port: u16, handler: Handler) -> anyhow::Result<()> {
    let listener = Listener::bind(port).await.with_context(|| format!("cannot listen on port {port}"))?;
    let serving = listener.serve(handler);
    writeln!(std::io::stderr(), "Serving {}/mcp", serving.origin())?;
    std::future::pending().await
}
