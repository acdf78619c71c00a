use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, ChildStderr, Command, Stdio},
    time::Duration,
};

use mcpassay::{faults::Layer, results::Side};

use crate::{
    INITIALIZE, INITIALIZED, assert_both_sides_pass,
    support::{Folder, Ran, Server},
    violations,
};

struct Watching {
    child: Child,
    url: String,
    _stderr: BufReader<ChildStderr>,
}

/// A watch whose server is played by the test.
struct ByHand {
    watching: Watching,
    server: TcpListener,
}

impl Watching {
    fn start(url: &str) -> Self {
        let mut command = Command::new(crate::support::BINARY);
        command.args(["watch", url, "--format", "json", "--time", "120"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stderr = BufReader::new(child.stderr.take().unwrap());
        let url = stderr.by_ref().lines().nth(1).unwrap().unwrap();
        Self { child, url, _stderr: stderr }
    }

    fn stop(self) -> Ran {
        assert!(Command::new("kill").arg(self.child.id().to_string()).status().unwrap().success());
        self.child.wait_with_output().unwrap().into()
    }
}

impl ByHand {
    fn start() -> Self {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        Self { watching: Watching::start(&format!("http://{}/mcp", server.local_addr().unwrap())), server }
    }

    /// Gives the host's end of a new connection.
    fn post(&self, host: &str, headers: &str, body: &str) -> TcpStream {
        let address = self.watching.url.trim_start_matches("http://").trim_end_matches("/mcp");
        let mut stream = TcpStream::connect(address).unwrap();
        let usual = "accept: application/json, text/event-stream\r\ncontent-type: application/json";
        let head = format!("host: {host}\r\n{usual}\r\n{headers}content-length: {}", body.len());
        stream.write_all(format!("POST /mcp?a=%2f HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes()).unwrap();
        stream
    }

    /// Sends `initialize`, and gives the host's end, the server's end, and the request as the server got it.
    fn initialize(&self, headers: &str) -> (TcpStream, TcpStream, String) {
        let (host, (mut server, _)) = (self.post("localhost", headers, INITIALIZE), self.server.accept().unwrap());
        let request = read_until(&mut server, INITIALIZE);
        (host, server, request)
    }
}

/// Reads up to and including `end`, or to the end of the connection.
fn read_until(stream: &mut TcpStream, end: &str) -> String {
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let (mut read, mut byte) = (Vec::new(), [0]);
    while !read.ends_with(end.as_bytes()) && stream.read(&mut byte).unwrap() == 1 {
        read.extend(byte);
    }
    String::from_utf8(read).unwrap()
}

fn answer(server: &mut TcpStream, headers: &str, body: &str) {
    write!(server, "HTTP/1.1 200 OK\r\n{headers}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
}

#[test]
fn the_reference_pair_passes_in_both_eras() {
    let server = Server::under(Layer::new());
    for era in ["modern", "legacy"] {
        let watching = Watching::start(&server.url());
        Folder::new().run(&format!("reference client --revision {era} {}", watching.url));
        assert_both_sides_pass(&watching.stop().ends(0, "the host").report());
    }
}

#[test]
fn a_fault_is_laid_on_the_server_and_no_credential_is_reported() {
    let server = Server::under(Layer::new().set("tools/list", "/tools", "t-hush"));
    let watching = Watching::start(&server.url());
    Folder::new().run(&format!("reference client --header 'X-Api-Key: t-hush' {}", watching.url));
    let ran = watching.stop().ends(1, "[redacted]");
    assert_eq!(violations(&ran.report()), [(Side::Server, "tools/list-shape")]);
    assert!(!ran.stdout.contains("t-hush"));
}

#[test]
fn only_the_host_and_hop_by_hop_headers_change_and_a_stream_is_live_until_the_host_leaves() {
    let by_hand = ByHand::start();
    let (mut host, mut server, request) = by_hand.initialize("connection: x-hop\r\nx-hop: 1\r\nx-kept: 2\r\n");
    let mut lines: Vec<_> = request.lines().collect();
    lines[1..6].sort_unstable();
    let (length, own) = (INITIALIZE.len(), by_hand.server.local_addr().unwrap());
    let expected = format!(
        "POST /mcp?a=%2f HTTP/1.1|accept: application/json, text/event-stream|content-length: {length}|\
         content-type: application/json|host: {own}|x-kept: 2||{INITIALIZE}"
    );
    assert_eq!(lines.join("|"), expected);

    let start = ":hello\r\nid:1\rdata:\n\n";
    write!(server, "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{start}").unwrap();
    assert!(read_until(&mut host, "\n\n").ends_with(start));
    drop(host);
    assert_eq!(read_until(&mut server, "never"), "");
    by_hand.watching.stop();
}

#[test]
fn a_compressed_answer_and_a_resumable_stream_blame_nobody() {
    let by_hand = ByHand::start();
    let answers = [
        ("content-type: application/json\r\ncontent-encoding: br", "packed"),
        ("content-type: text/event-stream", "id: 1\nretry: 10\ndata:\n\n"),
        ("content-type: application/json", INITIALIZED),
    ];
    for (headers, body) in answers {
        let (mut host, mut server, _) = by_hand.initialize("");
        answer(&mut server, &format!("connection: close\r\n{headers}"), body);
        assert!(read_until(&mut host, body).ends_with(body));
    }
    assert_both_sides_pass(&by_hand.watching.stop().ends(0, "--no-compression").report());
}

#[test]
fn a_server_that_hangs_up_is_hung_up_for_and_gives_no_verdict() {
    let by_hand = ByHand::start();
    let (mut host, server, _) = by_hand.initialize("");
    drop(server);
    assert_eq!(read_until(&mut host, "never"), "");
    by_hand.watching.stop().ends(3, "the server did not answer");
}

#[test]
fn a_rebound_name_is_turned_away() {
    let by_hand = ByHand::start();
    assert!(read_until(&mut by_hand.post("rebound.invalid", "", INITIALIZE), "\r\n").contains("421"));
    by_hand.watching.stop().ends(3, "no message from a host");
}
