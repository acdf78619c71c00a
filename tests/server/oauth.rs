//! Protected servers: what is judged without credentials, and the ways of getting a token.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

use mcpassay::{
    faults::{self, Layer, Reply},
    results::{Level, Status},
};
use mcpassay_protocol::oauth::{Params, Scopes};
use mcpassay_reference_server::oauth::demo::{CLIENT_ID, CLIENT_SECRET};

use crate::support::{Folder, Ran, Server, free_port};

fn under(layer: &str) -> Server {
    Server::under(faults::stack(&[layer.to_owned()]).unwrap())
}

fn judge(server: &Server, options: &str) -> Ran {
    Folder::new().run(&format!("server {} --format json {options}", server.url()))
}

#[track_caller]
fn result(ran: &Ran, id: &str) -> (Status, String) {
    let found = ran.report().results.into_iter().filter(|result| result.id == id).max_by_key(|result| result.revision);
    found.map(|result| (result.status, result.message)).unwrap_or_else(|| panic!("no {id} in {}", ran.stdout))
}

fn token_for(server: &Server, subject: &str) -> String {
    let issuer = mcpassay::reference::protected::protect(mcpassay_reference_server::demo::builder(), server.origin());
    let issuer = issuer.unwrap().authorization;
    issuer.sign(&issuer.access_claims(subject, &server.url(), &Scopes::parse("mcp:read")))
}

#[test]
fn without_credentials_discovery_is_judged_and_the_verdict_is_whole_only_if_nothing_else_was_asked() {
    let server = under("auth");
    let ran = judge(&server, "").ends(3, "not authorized");
    assert_eq!(result(&ran, "oauth/issuer-matches").0, Status::Pass);
    assert_eq!(result(&ran, "oauth/invalid-token-401").0, Status::Pass);
    let (status, message) = result(&ran, "oauth/audience");
    assert!(status == Status::Blocked && message.contains("--mint"), "{message}");
    assert_eq!(judge(&server, "--only oauth").code, 0);
}

#[test]
fn a_lost_challenge_or_lost_metadata_fails_without_credentials() {
    for (fault, id) in [("challenge-dropped", "oauth/challenge"), ("resource-metadata-lost", "oauth/resource-metadata")]
    {
        let ran = judge(&under(fault), "").ends(1, "not authorized");
        assert_eq!(ran.failures().iter().map(|failure| &failure.id).collect::<Vec<_>>(), [id]);
    }
}

#[test]
fn a_server_that_hides_its_revision_is_not_blamed_for_a_later_ones_requirement() {
    let (server, id) = (
        Server::under(faults::stack(&["auth".into(), "challenge-offline-access".into()]).unwrap()),
        "oauth/no-offline-access",
    );
    let (status, message) = result(&judge(&server, ""), id);
    assert!(status == Status::Blocked && message.contains("2025-11-25 allows"), "{message}");
    assert_eq!(result(&judge(&server, "--revision 2026-07-28"), id).0, Status::Fail);
}

#[test]
fn a_static_key_gets_advice_at_most() {
    let wants_key = |call: &faults::Call| (call.header("x-api-key") != Some("the-key")).then_some(Reply::Status(401));
    let server = Server::under(Layer::new().instead(wants_key));
    for options in ["--only oauth", "--only oauth --header 'X-Api-Key: the-key'"] {
        let failures = judge(&server, options).failures();
        assert_eq!(
            failures.iter().map(|it| (it.id.as_str(), it.level)).collect::<Vec<_>>(),
            [("oauth/offered", Level::Advice)]
        );
    }
}

#[test]
fn an_open_server_skips_every_check() {
    let ran = judge(&Server::under(Layer::new()), "--only oauth");
    assert!(ran.report().results.iter().all(|result| result.status == Status::Skip), "{}", ran.stdout);
}

#[test]
fn a_server_that_guards_only_calls_is_judged_from_inside() {
    let ran = judge(&under("oauth-calls-only"), "--only oauth");
    assert_eq!((ran.code, result(&ran, "oauth/invalid-token-401").0), (0, Status::Pass));
}

#[test]
fn nothing_is_registered_unless_the_user_logs_in() {
    let registered = Arc::new(AtomicBool::new(false));
    let seen = registered.clone();
    let server = Server::under(Layer::protected().request(move |call| {
        seen.fetch_or(call.path() == "/auth/register", Ordering::Relaxed);
    }));
    judge(&server, "--only oauth");
    assert!(!registered.load(Ordering::Relaxed));
    let ran = judge(&server, "--only oauth --login=headless");
    assert_eq!((ran.code, result(&ran, "oauth/pkce-enforced").0), (0, Status::Pass));
    assert!(registered.load(Ordering::Relaxed));
}

#[test]
fn a_token_from_a_variable_is_in_no_report_even_after_it_went_into_a_url() {
    let server = under("query-token-accepted");
    let token = token_for(&server, "someone");
    let arguments = format!("server {} --format json --only oauth --token-env TOKEN", server.url());
    let ran = Ran::from(Folder::new().command(&arguments).env("TOKEN", &token).output().unwrap())
        .ends(1, "access_token=[redacted]");
    assert!(token.split('.').skip(1).all(|part| !ran.stdout.contains(part)));
    assert!(ran.failures()[0].reproduce.as_ref().unwrap().contains("--token-env=TOKEN"));
}

#[test]
fn the_file_names_both_identities() {
    let (server, folder) = (under("auth"), Folder::new());
    let first = format!("[identities.first]\nclient-id = '{CLIENT_ID}'\nclient-secret-env = 'SECRET'");
    folder.write("mcpassay.toml", format!("{first}\n[identities.second]\ntoken-env = 'OTHER'"));
    let arguments = format!("server {} --format json --only oauth/session-isolated", server.url());
    folder.run(&arguments).ends(2, "SECRET is not set");
    let ran = Ran::from(
        folder
            .command(&arguments)
            .env("SECRET", CLIENT_SECRET)
            .env("OTHER", token_for(&server, "other"))
            .output()
            .unwrap(),
    );
    assert_eq!(result(&ran, "oauth/session-isolated").0, Status::Pass);
}

#[test]
fn a_token_that_runs_out_is_renewed_without_another_login() {
    let grants = Arc::new(Mutex::new(Vec::new()));
    let seen = grants.clone();
    let server = Server::under(Layer::protected().message(move |call, answer| {
        if answer.get("access_token").is_some() {
            let mut seen = seen.lock().unwrap();
            answer["expires_in"] = if seen.is_empty() { 0 } else { 3600 }.into();
            seen.push(Params::parse(&call.body).unwrap().get("grant_type").unwrap().to_owned());
        }
    }));
    assert_eq!(judge(&server, &format!("{} --login=headless", crate::ONE_CHECK)).code, 0);
    assert_eq!(*grants.lock().unwrap(), ["authorization_code", "refresh_token"]);
}

#[cfg(unix)]
#[test]
fn a_child_is_told_of_our_issuer() {
    let (port, issuer) = (free_port(), free_port());
    let child = "sh -c 'echo $MCPASSAY_ISSUER $MCPASSAY_JWKS_URL >&2; exit 1'";
    let told = format!("http://127.0.0.1:{issuer} http://127.0.0.1:{issuer}/jwks");
    Folder::new().run(&format!("server http://127.0.0.1:{port}/mcp --mint {issuer} -- {child}")).ends(3, &told);
}

#[test]
fn a_server_that_does_not_trust_our_issuer_gives_no_verdict() {
    let ran = judge(&under("auth"), &format!("--only oauth --mint {}", free_port())).ends(3, "refuses the credentials");
    assert_eq!(result(&ran, "oauth/expired-token").0, Status::Blocked);
}

#[test]
fn a_request_for_credentials_is_not_held_against_another_check() {
    let is_guarded = |call: &faults::Call| call.method() == "notifications/cancelled";
    let server = Server::under(Layer::new().instead(move |call| is_guarded(call).then_some(Reply::Status(401))));
    let ran = judge(&server, "--revision 2025-11-25 --only cancellation/invalid-ignored");
    assert_eq!(result(&ran, "cancellation/invalid-ignored").0, Status::Blocked);
}
