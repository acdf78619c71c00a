//! Both eras on one pair of pipes.

use mcpassay_protocol::{Revision, jsonrpc, meta};
use mcpassay_reference_server::Gateway;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines};

use crate::support::*;

pub struct Pipes {
    pub input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
}

impl Pipes {
    pub fn open(gateway: Gateway) -> Self {
        let ((input, reader), (writer, output)) = (tokio::io::duplex(1 << 16), tokio::io::duplex(1 << 16));
        tokio::spawn(async move { gateway.serve_stdio(reader, writer).await });
        Self { input, output: BufReader::new(output).lines() }
    }

    pub async fn send(&mut self, line: impl ToString) {
        self.input.write_all((line.to_string() + "\n").as_bytes()).await.unwrap();
    }

    pub async fn next(&mut self) -> Option<Value> {
        self.output.next_line().await.unwrap().map(|line| serde_json::from_str(&line).unwrap())
    }

    pub async fn exchange(&mut self, line: impl ToString) -> Value {
        self.send(line).await;
        self.next().await.unwrap()
    }
}

#[tokio::test]
async fn a_session_leaves_modern_requests_stateless() {
    let (modern, mut pipes) = (Client::new(&demo()).declaring(json!({})), Pipes::open(demo()));
    let roots = || json!({"name": "request_roots"});
    assert_eq!(code(&pipes.exchange(jsonrpc::request(1, "tools/call", roots())).await), -32602);
    assert_eq!(pipes.exchange(jsonrpc::request(1, "ping", Value::Null)).await["result"], json!({}));
    let hello = jsonrpc::request(1, "initialize", initialize(Revision::OLDEST, &json!({"roots": {}})));
    assert_eq!(pipes.exchange(&hello).await["result"]["protocolVersion"], "2024-11-05");
    assert_eq!(code(&pipes.exchange(&hello).await), -32600);

    assert_eq!(code(&pipes.exchange(modern.message("tools/call", roots())).await), -32021);
    let question = pipes.exchange(jsonrpc::request(2, "tools/call", roots())).await;
    let answer = jsonrpc::result(question["id"].clone(), json!({"roots": [{"uri": "file:///work"}]}));
    assert!(text(&pipes.exchange(answer).await).contains("file:///work"));
}

#[tokio::test]
async fn bad_lines_are_answered_and_survived() {
    let mut pipes = Pipes::open(demo());
    pipes.send("  \r").await;
    pipes.send(r#"{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": []}"#).await;
    for (line, expected) in [("not json", -32700), ("7", -32600), ("[]", -32600), (r#"{"jsonrpc": "2.0"}"#, -32600)] {
        assert_eq!(code(&pipes.exchange(line).await), expected, "{line}");
    }
    assert_eq!(pipes.exchange(jsonrpc::request(9, "ping", Value::Null)).await["id"], 9);
}

#[tokio::test]
async fn the_end_of_input_closes_subscriptions_and_cancelled_calls_stay_silent() {
    let (modern, mut pipes) = (Client::new(&demo()), Pipes::open(demo()));
    let listen = modern.message("subscriptions/listen", json!({"notifications": {}}));
    assert_eq!(pipes.exchange(&listen).await["method"], "notifications/subscriptions/acknowledged");
    let slow = modern.message("tools/call", json!({"name": "wait", "arguments": {"milliseconds": 500}}));
    let cancel = jsonrpc::notification("notifications/cancelled", json!({"requestId": slow["id"]}));
    pipes.send(format!("{slow}\n{cancel}")).await;
    pipes.input.shutdown().await.unwrap();
    assert_eq!(pipes.next().await.unwrap()["result"]["_meta"][meta::SUBSCRIPTION_ID], listen["id"]);
    assert_eq!(pipes.next().await, None);
}
