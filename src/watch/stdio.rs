//! Standing in for a stdio server: our standard streams are joined to its own.

use std::{io, sync::Arc, time::Duration};

use tokio_util::{io::InspectReader, sync::CancellationToken};

use super::Judge;
use crate::{process::Program, secrets};

/// How long the server's output may stay open once the host's input or the server itself has ended.
const GRACE: Duration = Duration::from_secs(5);
/// How long a server that has closed its output gets to exit by itself.
const EXIT_GRACE: Duration = Duration::from_millis(500);

/// Starts the server, and relays until either side ends or `stop` is cancelled. The server is then gone.
pub async fn relay(program: Program, judge: Arc<Judge>, stop: CancellationToken) -> io::Result<()> {
    // Hosts hand servers their keys in the environment.
    for (name, value) in std::env::vars_os() {
        if secrets::is_sensitive_name(&name.to_string_lossy()) {
            secrets::add(&value.to_string_lossy());
        }
    }
    let (mut server, to_server, from_server) = program.spawn_sharing_stderr()?;
    let input_ended = CancellationToken::new();
    let from_host = InspectReader::new(tokio::io::stdin(), |read| {
        if read.is_empty() {
            input_ended.cancel();
        }
    });
    let overdue = async {
        input_ended.run_until_cancelled(server.wait()).await;
        tokio::time::sleep(GRACE).await;
    };
    let tap = judge.tap();
    let has_closed = tokio::select! {
        // An error means that the host has stopped reading, which is one way to leave.
        ended = tap.relay((from_host, tokio::io::stdout()), (from_server, to_server)) => ended.is_ok(),
        () = overdue => false,
        () = stop.cancelled() => false,
    };
    if has_closed
        && let Ok(Ok(status)) = tokio::time::timeout(EXIT_GRACE, server.wait()).await
        && !status.success()
    {
        judge.trouble(&format!("the server ended ({status})"));
        judge.note("the server ended with a failure");
    }
    server.stop().await;
    Ok(())
}
