//! A target's text stays text in every format. `tests/browser` has real parsers read the same output.

use mcpassay::{
    results::{Citation, Evidence, Report, Status},
    secrets,
};

use super::{Folder, weather};

const FORMATS: [&str; 8] = ["text", "json", "junit", "sarif", "markdown", "html", "badge", "github"];

fn payload() -> String {
    serde_json::from_str(include_str!("hostile.json")).unwrap()
}

/// A report with `text` wherever a target can put some.
fn echoing(text: &str) -> Report {
    let text = || text.to_owned();
    let mut report = weather();
    let target = &mut report.targets[0];
    (target.name, target.implementation, target.incomplete, target.notes) =
        (text(), Some(text()), Some(text()), vec![text()]);
    for result in &mut report.results {
        (result.target, result.message, result.reproduce) = (text(), text(), Some(text()));
        result.exchange = Some(Evidence { request: text(), response: text() });
    }
    report
}

/// A saved report may be forged whole, so our own text is not trusted either.
pub fn hostile() -> Report {
    let mut report = echoing(&payload());
    (report.version, report.stale) = (payload(), vec![payload()]);
    for result in &mut report.results {
        (result.title, result.fix) = (payload(), Some(payload()));
        result.accepted = (result.id == "tools/description").then(payload);
        result.id += &payload();
        result.requirements = vec![Citation { id: payload(), text: payload(), url: "javascript:alert(1)".into() }];
    }
    report
}

fn rendered(format: &str) -> String {
    Folder::with(&hostile()).run(&format!("run.json --verbose --compare --format {format}")).ends(1, "").stdout
}

#[test]
fn no_format_can_act_on_a_terminal_or_a_ci_runner() {
    for format in FORMATS {
        let output = rendered(format);
        assert_eq!(output.contains("forged"), format != "badge", "{format} should show the text");
        assert!(!output.contains(['\x1b', '\u{9b}', '\0', '\r', '\u{202e}', '\u{ffff}']), "{format}");
        let commands = output.lines().filter(|line| line.trim_start().starts_with("::")).count();
        // One each for the stale entry, the unfinished target and the two findings that are not accepted.
        assert_eq!(commands, if format == "github" { 4 } else { 0 }, "{format}");
    }
}

#[test]
fn escapes_are_shown_rather_than_obeyed_with_colour_on() {
    let folder = Folder::with(&hostile());
    let output = super::Ran::from(
        folder.command("run.json").env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap(),
    );
    assert!(output.stdout.contains(r"\u{1b}[2J") && !output.stdout.contains("\x1b[2J"));
}

#[test]
fn the_cause_on_stderr_is_one_plain_line() {
    let stderr =
        Folder::with(&Report { results: vec![], ..echoing(&payload()) }).run("run.json").ends(3, "forged").stderr;
    assert!(stderr.lines().count() == 1 && !stderr.contains('\x1b'));
}

#[test]
fn markup_is_escaped() {
    for format in ["junit", "html"] {
        let output = rendered(format);
        for markup in ["<script>alert", "<img", "]]>", "onfocus=\"", "\"javascript:"] {
            assert!(!output.contains(markup), "{format} holds {markup}");
        }
    }
    assert!(rendered("sarif").contains(r"\\[link\\](javascript:alert(1)) https://a.invalid @someone {{0}}"));
    assert!(rendered("github").contains("%250A"));
}

#[test]
fn json_keeps_the_text_exactly() {
    let report: Report = serde_json::from_str(&rendered("json")).unwrap();
    assert!(report.results.iter().any(|result| result.status == Status::Fail && result.message == payload()));
}

#[test]
fn a_known_credential_reaches_no_file() {
    secrets::add("sk-live-1234");
    let folder = Folder::with(&weather());
    let args = mcpassay::cli::output::OutputArgs {
        out: Some(folder.path("out")),
        format: Some(mcpassay::report::Format::Badge),
        ..Default::default()
    };
    args.prepare().unwrap().finish(echoing("the key is sk-live-1234")).unwrap();
    for (_, name) in mcpassay::report::Format::FILES {
        let text = folder.read(&format!("out/{name}"));
        assert!(!text.contains("sk-live") && (text.contains("redacted") || name == "badge.svg"), "{name}");
    }
}
