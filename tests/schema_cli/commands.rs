use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::*;

const WITH_REFERENCE: &str = r##"{"not": {"$ref": "#/$defs/a"}, "$defs": {"a": {"type": "null"}}}"##;

#[test]
fn check_ends_by_the_weight_of_what_it_finds() {
    let long = json!({"title": "a".repeat(70_000)}).to_string();
    let cases: [(&str, &[&str], i32); 9] = [
        (r##"{"items": {"$ref": "#"}}"##, &[], 0),
        (r#"{"type": "int"}"#, &[], 1),
        (r#"{"$ref": "https://a.invalid"}"#, &[], 1),
        (r#"{"$ref": "https://a.invalid"}"#, &["--fail-on", "must"], 0),
        (&long, &[], 0),
        (&long, &["--fail-on", "advice"], 1),
        ("{", &[], 2),
        (r#"{"$schema": "urn:a:b"}"#, &[], 3),
        (&"[".repeat(100_000), &[], 3),
    ];
    for (schema, options, code) in cases {
        assert_eq!(run(&[&["schema", "check", "-"], options].concat(), schema).code, code, "{schema:.60} {options:?}");
    }
}

#[test]
fn check_prints_each_problem_as_text_or_json() {
    let schema = r##"{"properties": {"\u001b[2J": {"$ref": "#/a"}}}"##;
    assert_eq!(
        run(&["schema", "check", "-"], schema).stdout,
        "must    dangling_ref at #/properties/\\u{1b}[2J/$ref: \"#/a\" leads to nothing\nFailed: 1 problem\n"
    );
    let report: Value =
        serde_json::from_str(&run(&["schema", "check", "-", "--format", "json"], schema).stdout).unwrap();
    let problem = json!({
        "problem": "dangling_ref", "pointer": "/properties/\u{1b}[2J/$ref", "message": "\"#/a\" leads to nothing", "level": "must"
    });
    assert_eq!(report, json!({"format": 1, "problems": [problem]}));
}

#[test]
fn inline_prints_the_schema_or_the_obstacle() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("\u{feff}{}\r\n", WITH_REFERENCE.replace(' ', "\r\n"))).unwrap();
    let inlined = run(&["schema", "inline", file.path().to_str().unwrap()], "");
    assert_eq!((inlined.code, serde_json::from_str(&inlined.stdout).unwrap()), (0, json!({"not": {"type": "null"}})));

    let refused = run(&["schema", "inline", "-"], r##"{"not": {"$ref": "#"}}"##);
    assert_eq!((refused.code, refused.stdout.as_str()), (1, ""));
    assert!(refused.stderr.starts_with("cannot inline: unsupported_ref at #/not/$ref: "), "{}", refused.stderr);

    let missing = run(&["schema", "inline", "missing.json"], "");
    assert_eq!(missing.code, 2);
    assert!(missing.stderr.contains("cannot read missing.json"), "{}", missing.stderr);
}

#[test]
fn lines_survive_any_line() {
    let lines: [&[u8]; 7] =
        [b"\xef\xbb\xbftrue\r", b"\r", b"{", b"\"\xff\"", &[b'['; 1_000_000], &vec![b' '; 17 << 20], b"false"];
    let answers = run(&["schema", "inline", "--lines"], lines.join(&b'\n'));
    let outcome = |line| {
        let answer: Value = serde_json::from_str(line).unwrap();
        answer.get("resolved").unwrap_or(&answer["problem"]).clone()
    };
    let outcomes: Value = answers.stdout.lines().map(outcome).collect();
    assert_eq!((answers.code, outcomes), (0, json!([true, "not_json", "not_json", "too_deep", "too_large", false])));
}

#[test]
fn each_line_is_answered_before_the_next_is_sent() {
    let mut child = start(&["schema", "inline", "--lines"]);
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for _ in 0..2 {
        writeln!(child.stdin.as_ref().unwrap(), "{WITH_REFERENCE}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), r#"{"resolved":{"not":{"type":"null"}}}"#);
    }
    assert_eq!(finish(child).code, 0);
}
