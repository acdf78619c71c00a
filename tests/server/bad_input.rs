//! A target that cannot be judged ends the run with one line that names the cause.

use http::StatusCode;
use mcpassay::faults::{Layer, Reply};
use mcpassay_protocol::http::{Body, response};

use crate::support::{Folder, Server, free_port};

#[track_caller]
fn ends_in_one_line(arguments: &str, code: i32, cause: &str) {
    let ran = Folder::new().run(&format!("server {arguments}")).ends(code, cause);
    let lines = ran.stdout.lines().chain(ran.stderr.lines()).filter(|line| !line.starts_with('['));
    assert_eq!(lines.count(), 1, "{ran:?}");
}

fn answering(reply: fn() -> Reply) -> Server {
    Server::under(Layer::new().instead(move |_| Some(reply())))
}

#[test]
fn mistakes_on_the_command_line() {
    ends_in_one_line("", 2, "name a server");
    ends_in_one_line("localhost:3000/mcp", 2, "must start with http://");
    ends_in_one_line("http://127.0.0.1:1/ --header 'Bearer x'", 2, "no colon");
    ends_in_one_line("--reference --only headers/name-mismach", 2, "did you mean `headers/name-mismatch`");
    ends_in_one_line("--reference --fault id-stringifed", 2, "did you mean `id-stringified`");
}

#[test]
fn urls_that_are_not_mcp() {
    ends_in_one_line(&format!("http://127.0.0.1:{}/mcp", free_port()), 3, "cannot reach the server");
    let page = answering(|| Reply::Http(response(StatusCode::OK, "text/html", Body::Full("<p>Hello".into()))));
    ends_in_one_line(&page.url(), 3, "web page");
    let (nothing, silent) = (answering(|| Reply::Status(404)), answering(|| Reply::Silence));
    ends_in_one_line(&nothing.url(), 3, "no MCP endpoint");
    ends_in_one_line(&format!("{} --timeout 0.2", silent.url()), 3, "no answer within 0.2 s");
}

#[test]
fn a_server_that_wants_credentials() {
    let locked = answering(|| Reply::Status(401));
    Folder::new().run(&format!("server {} --skip oauth", locked.url())).ends(3, "not authorized");
}

#[test]
fn a_revision_that_is_not_offered() {
    ends_in_one_line("--reference --fault legacy-only --revision 2026-07-28", 3, "does not accept 2026-07-28");
}

#[cfg(unix)]
#[test]
fn commands_that_are_not_servers() {
    ends_in_one_line("-- no-such-command-here", 3, "cannot start `no-such-command-here`");
    ends_in_one_line(
        "-- sh -c 'echo Error: no module >&2; exit 7'",
        3,
        "exit status: 7; its log says: Error: no module",
    );
    ends_in_one_line(&format!("http://127.0.0.1:{}/mcp -- false", free_port()), 3, "`false` ended");
}
