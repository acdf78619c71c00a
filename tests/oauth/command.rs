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
    let run = async |options: &str, secret: &str| {
        let mut client = reference(&format!("client {options} {url}"));
        let output = client.env("MCPASSAY_CLIENT_SECRET", secret).output().await.unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let robot = "--login=client-credentials --client-id demo-client";
    // The exit status says nothing of the login here, as the demo has a tool that fails on purpose.
    for (options, secret) in [("--login=headless", ""), (robot, "demo-secret")] {
        let (_, text) = run(options, secret).await;
        assert!(text.contains("ok   tools/call read_vault"), "{options}: {text}");
    }
    for (options, secret, expected_code, cause) in [
        ("", "", 3, "401"),
        (robot, "wrong-secret", 3, "invalid_client"),
        (&format!("{robot} --issuer https://a.invalid"), "demo-secret", 3, "now uses"),
        (robot, "", 2, "MCPASSAY_CLIENT_SECRET"),
    ] {
        let (code, text) = run(options, secret).await;
        assert!(code == Some(expected_code) && text.contains(cause), "{options}: {code:?} {text}");
    }
}
