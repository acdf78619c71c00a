//! Clients that would exhaust a naive server. Each test ends by checking that it still serves, and its peak memory.

use futures_util::future::join_all;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{Server, modern};

const MAX_PEAK_KIB: u64 = 256 << 10;

impl Server {
    async fn connect(&self, opening: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.client.url.authority()).await.unwrap();
        // The server may refuse, and close, before it has read everything.
        let _ = stream.write_all(opening.as_bytes()).await;
        stream
    }

    async fn assert_unharmed(&self) {
        let response = self.client.request("tools/call", json!({"name": "whoami"})).await.unwrap();
        assert_eq!(response["result"]["content"][0]["text"], "local");
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id().unwrap())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")).unwrap();
        assert!(peak.parse::<u64>().unwrap() < MAX_PEAK_KIB, "the peak was {peak} KiB");
    }
}

fn post(headers: &str) -> String {
    format!("POST /mcp HTTP/1.1\r\nhost: localhost\r\n{headers}\r\n")
}

#[tokio::test]
async fn endless_bodies_and_headers_are_cut_off() {
    let server = Server::start(&[]).await;
    let chunk = format!("10000\r\n{}\r\n", " ".repeat(0x10000));
    for (opening, forever) in
        [(post("transfer-encoding: chunked\r\n"), chunk), ("POST /mcp HTTP/1.1\r\nx: ".into(), "x".repeat(1000))]
    {
        let mut stream = server.connect(&opening).await;
        while stream.write_all(forever.as_bytes()).await.is_ok() {}
    }
    let mut status = [0; 12];
    server.connect(&(post("content-length: 1000000000\r\n") + "{")).await.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
    server.assert_unharmed().await;
}

#[tokio::test]
async fn slow_senders_lock_nobody_out() {
    let server = Server::start(&[]).await;
    let almost_whole = post("content-length: 8000000\r\n") + &" ".repeat(7_999_999);
    let _large = join_all((0..40).map(|_| server.connect(&almost_whole))).await;
    let _small = join_all((0..300).map(|_| server.connect("POST /mcp HT"))).await;
    server.assert_unharmed().await;
}

#[tokio::test]
async fn large_responses_that_are_never_read_do_not_pile_up() {
    let server = Server::start(&[]).await;
    let (headers, body) = modern("tools/call", json!({"name": "echo", "arguments": {"text": "x".repeat(7 << 20)}}));
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let request = post(&format!("{headers}content-length: {}\r\n", body.len())) + &body;
    let mut held = Vec::new();
    for _ in 0..40 {
        held.push(server.connect(&request).await);
    }
    server.assert_unharmed().await;
}

#[tokio::test]
async fn a_flood_of_tasks_stops_at_the_limit() {
    let server = Server::start(&[]).await;
    let params = json!({"name": "slow_compute", "arguments": {"seconds": 3600, "label": "x".repeat(10_000)}});
    let mut created = 0;
    for _ in 0..300 {
        let response = server.client.request("tools/call", params.clone()).await.unwrap();
        created += usize::from(response["result"]["resultType"] == "task");
    }
    assert_eq!(created, 256);
    server.assert_unharmed().await;
}
