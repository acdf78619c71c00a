use std::{
    fs::File,
    io::Write,
    process::{Output, Stdio},
    time::Duration,
};

use mcpassay::results::{Report, Side};

use crate::{INITIALIZE, INITIALIZED, assert_both_sides_pass, support::Folder, violations};

/// Watches a shell script that is given `input`.
fn watch(folder: &Folder, input: impl AsRef<[u8]>, script: &str) -> Output {
    folder.write("input", input).write("server.sh", script);
    folder.command("watch --out out -- sh server.sh").stdin(File::open(folder.path("input")).unwrap()).output().unwrap()
}

fn report(folder: &Folder) -> Report {
    serde_json::from_str(&folder.read("out/report.json")).unwrap()
}

#[test]
fn the_reference_pair_passes_in_both_eras() {
    for era in ["modern", "legacy"] {
        let folder = Folder::new();
        let server = "mcpassay watch --out out -- mcpassay reference server --stdio";
        folder.run(&format!("reference client --revision {era} -- {server}"));
        assert_both_sides_pass(&report(&folder));
    }
}

#[test]
fn bytes_pass_unchanged_and_each_side_is_blamed_for_its_own() {
    let (folder, input) = (Folder::new(), b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"} \r\n");
    let ran = watch(&folder, input, r"cat > received; echo grumble >&2; printf 'ready\r\nno end'");
    assert_eq!((ran.status.code(), ran.stdout.as_slice()), (Some(1), b"ready\r\nno end".as_slice()));
    assert_eq!(folder.read("received").as_bytes(), input);
    let stderr = String::from_utf8(ran.stderr).unwrap();
    assert!(stderr.contains("grumble") && stderr.contains("Failed"), "{stderr}");
    assert_eq!(
        violations(&report(&folder)),
        [(Side::Client, "client-era/initialize-first"), (Side::Server, "stdio/only-messages")]
    );
}

#[test]
fn a_legacy_server_is_not_judged_on_the_modern_probe_that_it_declines() {
    let probe = r#"{"jsonrpc":"2.0","id":"p","method":"server/discover"}"#;
    let refusal = r#"{"jsonrpc":"2.0","id":"p","error":{"code":-32002,"message":"Not initialized"}}"#;
    let folder = Folder::new();
    watch(&folder, format!("{probe}\n{INITIALIZE}\n"), &format!("cat > received; echo '{refusal}\n{INITIALIZED}'"));
    let report = report(&folder);
    let mut of_server = report.results.iter().filter(|result| result.side == Some(Side::Server)).peekable();
    assert!(of_server.peek().is_some() && of_server.all(|result| !result.revision.is_modern()));
}

#[test]
fn a_line_past_the_limit_is_passed_on_and_blames_nobody() {
    let (folder, padding) = (Folder::new(), " ".repeat(mcpassay::limits::EXCHANGE_BYTES));
    let ran = watch(&folder, format!("{padding}{INITIALIZE}\n"), &format!("wc -c > received; echo '{INITIALIZED}'"));
    assert_eq!(folder.read("received").trim().parse(), Ok(padding.len() + INITIALIZE.len() + 1));
    assert_eq!((ran.status.code(), ran.stdout), (Some(3), format!("{INITIALIZED}\n").into_bytes()));
    assert!(report(&folder).targets[0].notes[0].contains("past a limit"));
}

#[test]
fn more_open_requests_than_are_remembered_blame_nobody() {
    let lines = |rest: &str| (1..=1500).map(|id| format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},{rest}}}\n")).collect();
    let (pings, pongs): (String, String) = (lines(r#""method":"ping""#), lines(r#""result":{}"#));
    let folder = Folder::new();
    watch(folder.write("pongs", pongs), pings, "cat > received; cat pongs");
    assert_both_sides_pass(&report(&folder));
}

#[test]
fn no_traffic_is_no_verdict() {
    assert_eq!(watch(&Folder::new(), "", "cat").status.code(), Some(3));
}

#[test]
fn a_failure_is_on_disk_before_a_hard_kill_and_holds_no_key_from_the_environment() {
    let folder = Folder::new();
    let mut command = folder.command("watch --out out -- sh -c 'read line; echo \"key $API_KEY\"; cat'");
    command.env("API_KEY", "k-hush").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut watching = command.spawn().unwrap();
    writeln!(watching.stdin.as_ref().unwrap(), "{INITIALIZE}").unwrap();
    let is_saved = || folder.path("out/report.json").exists() && !violations(&report(&folder)).is_empty();
    let was_saved = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        is_saved()
    });
    watching.kill().and_then(|()| watching.wait()).unwrap();
    assert!(was_saved);
    let saved = folder.read("out/report.json");
    assert!(saved.contains("key [redacted]") && !saved.contains("k-hush"));
}
