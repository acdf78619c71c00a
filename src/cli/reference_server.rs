//! `mcpassay reference server`: the reference gateway with its demo catalog.

use std::{io::Write, path::PathBuf};

use anyhow::Context;
use mcpassay_protocol::{Revision, Revisions};
use mcpassay_reference_server::{
    Builder, Gateway, Output, Tool, demo,
    oauth::demo::{ADMIN_SCOPE, ADMIN_TOOL, CLIENT_ID, CLIENT_SECRET, Protected, READ_SCOPE},
};
use serde_json::json;

use super::Exit;
use crate::{
    faults::{self, Layer},
    interrupt::interrupted,
    reference::{self, Served},
};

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
    /// List this many more tools, to try a client or the harness on a large catalog
    #[arg(long, value_name = "N", default_value_t = 0)]
    extra_tools: u16,
    /// Require OAuth tokens, and serve an authorization server that approves everyone
    #[arg(long, conflicts_with = "stdio")]
    auth: bool,
    /// Serve under this fault or legal oddity; `mcpassay list --faults` names them
    #[arg(long, value_name = "NAME")]
    fault: Vec<String>,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let (stop, layer) = (interrupted(), faults::stack(&self.fault)?);
        let builder = layer.configure(self.builder());
        let (gateway, listening) =
            if self.stdio { (builder.build()?, None) } else { self.listen(builder, &layer).await? };
        let on_stdio = async {
            let (input, output) = (tokio::io::stdin(), tokio::io::stdout());
            if self.fault.is_empty() {
                return gateway.serve_stdio(input, output).await.context("stdio failed");
            }
            reference::serve_stdio(gateway.clone(), layer, input, output).await;
            Ok(())
        };
        let served = tokio::select! {
            served = on_stdio, if listening.is_none() => served,
            () = stop => Ok(()),
        };
        if self.db.is_some() {
            gateway.audit().flush().await?;
        }
        served.map(|()| Exit::Passed)
    }

    async fn listen(&self, builder: Builder, layer: &Layer) -> anyhow::Result<(Gateway, Option<Served>)> {
        let (mut built, is_protected) = (None, self.auth || layer.is_protected());
        let peer = |origin: &str| {
            if !is_protected {
                return Ok(built.insert(builder.build()?).http());
            }
            let Protected { handler, gateway, .. } = reference::protected::protect(builder, origin)?;
            built = Some(gateway);
            Ok(handler)
        };
        let served = reference::serve_http(self.port, layer, peer).await?;
        let advice = if is_protected { how_to_log_in(served.origin()) } else { String::new() };
        writeln!(std::io::stderr(), "Serving {}/mcp{advice}", served.origin())?;
        Ok((built.context("no gateway was built")?, Some(served)))
    }

    fn builder(&self) -> Builder {
        let is_served =
            |revision: &Revision| self.revision.is_empty() || self.revision.iter().any(|it| it.contains(*revision));
        let builder = demo::builder()
            .revisions(Revision::ALL.into_iter().filter(is_served))
            .sessions(!self.no_sessions)
            .prefer_sse(self.prefer_sse);
        let builder = (0..self.extra_tools).map(numbered_tool).fold(builder, Builder::tool);
        self.db.iter().fold(builder, Builder::database)
    }
}

fn numbered_tool(number: u16) -> Tool {
    let properties = json!({
        format!("query_{number}"): {"type": "string", "description": "What to look for", "maxLength": 200},
        "limit": {"type": "integer", "minimum": 1, "maximum": 100, "default": 10},
        "order": {"enum": ["newest", "oldest"]},
    });
    Tool::new(&format!("x_search_{number:05}"), "Searches nothing.", async |_| Ok(Output::text("Nothing found.")))
        .input(json!({"type": "object", "properties": properties}))
        .read_only()
}

fn how_to_log_in(origin: &str) -> String {
    format!(
        "
An OAuth client can register and log in by itself; every login is approved. Or get a token with:
  curl -u {CLIENT_ID}:{CLIENT_SECRET} -d grant_type=client_credentials {origin}/auth/token
The tool {ADMIN_TOOL} needs a further scope: add -d 'scope={READ_SCOPE} {ADMIN_SCOPE}'"
    )
}
