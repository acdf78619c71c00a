//! The process behind `server URL -- CMD`.

use std::time::Duration;

use http::Method;
use tokio::{
    sync::Mutex,
    time::{sleep, timeout},
};

use super::{Remote, Unreachable, launcher::last_words, shown_url};
use crate::process::{Process, Program};

const POLL_INTERVAL: Duration = Duration::from_millis(15);

#[derive(Debug)]
pub struct Host {
    program: Program,
    running: Mutex<Option<Process>>,
}

impl Host {
    pub fn new(program: Program) -> Self {
        Self { program, running: Mutex::default() }
    }

    pub async fn start(&self, remote: &Remote, patience: Duration) -> Result<(), Unreachable> {
        let (url, command) = (shown_url(remote.url()), self.program.shown());
        let mut running = self.running.lock().await;
        match running.take() {
            Some(old) => old.stop().await,
            None if timeout(Duration::from_secs(1), is_up(remote)).await == Ok(true) => {
                return Err(Unreachable(format!(
                    "another server already answers at {url}; stop it, or leave out `-- CMD`"
                )));
            }
            None => {}
        }
        let process = running.insert(self.program.spawn().map_err(|error| Unreachable(error.to_string()))?);
        let comes_up = async {
            while !is_up(remote).await {
                sleep(POLL_INTERVAL).await;
            }
        };
        let problem = tokio::select! {
            () = comes_up => return Ok(()),
            // A command that ends well may have left the server running in the background.
            Some(status) = async { process.wait().await.ok().filter(|status| !status.success()) } => {
                format!("`{command}` ended ({status}) before {url} answered")
            }
            () = sleep(patience) => format!("{url} did not answer within {} s of starting `{command}`", patience.as_secs_f64()),
        };
        Err(Unreachable(format!("{problem}{}", last_words(process))))
    }

    pub async fn stop(&self) {
        if let Some(process) = self.running.lock().await.take() {
            process.stop().await;
        }
    }
}

/// An open port is not enough: a container's port, or a proxy, opens before the server behind it does.
async fn is_up(remote: &Remote) -> bool {
    let Ok(request) = remote.request(Method::OPTIONS, remote.url()) else { return false };
    remote.send(&request).await.is_ok_and(|response| !(502..=504).contains(&response.status().as_u16()))
}
