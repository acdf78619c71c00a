//! `mcpassay reference server` as a process: what survives it, what two of them share, and what it withstands.

mod durability;
#[cfg(target_os = "linux")]
mod floods;

use std::process::Stdio;

use mcpassay_protocol::{Revision, headers, http::ACCEPT_BOTH, jsonrpc, meta};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

const BINARY: &str = env!("CARGO_BIN_EXE_mcpassay");

/// Dropping it kills the process.
struct Server {
    process: Child,
    client: Client,
}

impl Server {
    async fn start(arguments: &[&str]) -> Self {
        let mut command = Command::new(BINARY);
        command.args(["reference", "server", "--port", "0"]).args(arguments).stderr(Stdio::piped()).kill_on_drop(true);
        let mut process = command.spawn().unwrap();
        let line = BufReader::new(process.stderr.take().unwrap()).lines().next_line().await.unwrap().unwrap();
        let url = line.strip_prefix("Serving ").unwrap_or_else(|| panic!("{line}")).parse().unwrap();
        Self { process, client: Client { url, http: reqwest::Client::builder().no_proxy().build().unwrap() } }
    }
}

#[derive(Clone)]
struct Client {
    url: url::Url,
    http: reqwest::Client,
}

impl Client {
    /// The response to a modern request, unless the connection fails.
    async fn request(&self, method: &str, params: Value) -> Option<Value> {
        let (headers, body) = modern(method, params);
        let request =
            headers.into_iter().fold(self.http.post(self.url.clone()), |it, (name, value)| it.header(name, value));
        request.body(body).send().await.ok()?.json().await.ok()
    }
}

/// The headers and body of a modern request from a client that has forms and tasks.
fn modern(method: &str, mut params: Value) -> (Vec<(String, String)>, String) {
    let capabilities = json!({"elicitation": {}, "extensions": {meta::TASKS_EXTENSION: {}}});
    params["_meta"] = json!({meta::PROTOCOL_VERSION: Revision::LATEST, meta::CLIENT_CAPABILITIES: capabilities});
    let message = jsonrpc::request(1, method, params);
    let mut headers = headers::mirror(&message, &[]);
    headers.extend([("accept".into(), ACCEPT_BOTH.into()), ("content-type".into(), "application/json".into())]);
    (headers, message.to_string())
}
