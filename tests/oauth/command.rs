//! `reference client --login` against `reference server --auth`, as processes.

use std::process::Stdio;

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

fn reference(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcpassay"));
    command.arg("reference").args(arguments.split_whitespace()).kill_on_drop(true);
    command
}

#[tokio::test]
async fn the_client_gets_in_only_by_logging_in() {
    let mut server = reference("server --auth --port 0").stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let url = log.next_line().await.unwrap().unwrap().replace("Serving ", "");
    for (options, secret, code, expected) in [
        ("", "", 3, "401"),
        ("--login=headless", "", 0, "ok   tools/call read_vault"),
        ("--login=client-credentials --client-id demo-client", "wrong-secret", 3, "invalid_client"),
        ("--login=client-credentials --client-id demo-client --issuer https://a.invalid", "demo-secret", 3, "now uses"),
        ("--login=client-credentials --client-id demo-client", "", 2, "MCPASSAY_CLIENT_SECRET"),
    ] {
        let mut client = reference(&format!("client --read-only {options} {url}"));
        let output = client.env("MCPASSAY_CLIENT_SECRET", secret).output().await.unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(code) && text.contains(expected), "{options}: {text}");
    }
}
