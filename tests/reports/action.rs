//! The GitHub Action's main step, run as a runner would run it.

use std::{collections::BTreeMap, fs, os::unix::fs::PermissionsExt, process::Command};

use serde_json::Value;

use super::{Folder, Ran, hostile_text::hostile, weather};

/// Fills in the step's variables from `action.yml` itself, so that the two cannot drift apart.
fn step(folder: &Folder, given: &[(&str, &str)]) -> Ran {
    let action: Value = serde_saphyr::from_str(include_str!("../../action.yml")).unwrap();
    let step = action["runs"]["steps"].as_array().unwrap().last().unwrap();
    let mut inputs = BTreeMap::from([("binary", env!("CARGO_BIN_EXE_mcpassay"))]);
    inputs.extend(given.iter().copied());
    let variables = step["env"].as_object().unwrap().iter().map(|(variable, expression)| {
        let name = expression.as_str().unwrap().trim_start_matches("${{ inputs.").trim_end_matches(" }}");
        (variable, inputs.get(name).copied().or(action["inputs"][name]["default"].as_str()).unwrap_or_default())
    });
    let mut bash = Command::new("bash");
    bash.args(["-c", step["run"].as_str().unwrap()]).current_dir(folder.path("")).envs(variables);
    bash.env("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR"));
    bash.env("GITHUB_OUTPUT", folder.path("outputs")).env("GITHUB_STEP_SUMMARY", folder.path("summary"));
    bash.output().unwrap().into()
}

#[test]
fn a_failure_gives_a_summary_annotations_and_its_exit_code() {
    let folder = Folder::with(&weather());
    let run =
        step(&folder, &[("run", "report"), ("args", "run.json")]).ends(1, "::error title=headers/name-mismatch::");
    run.ends(1, "::warning title=tools/unknown-name::").ends(1, "::notice title=tools/description::");
    assert!(folder.read("summary").starts_with("## mcpassay server: Failed"));
    assert!(folder.read("outputs").starts_with("exit-code=1\nreports=/"));
}

#[test]
fn the_runner_takes_no_commands_while_the_target_is_quoted() {
    let log = step(&Folder::with(&hostile()), &[("run", "report"), ("args", "run.json")]).stdout;
    let token = log.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let (quoted, annotations) = log.split_once(&format!("\n::{token}::\n")).unwrap();
    assert!(token.len() == 32 && quoted.contains("forged"));
    assert!(annotations.lines().all(|line| line.contains(" title=")));
}

#[test]
fn inputs_are_never_run_as_shell() {
    let folder = Folder::with(&weather());
    fs::write(folder.path("echo"), "#!/bin/sh\nprintf '%s\\n' \"$@\" \"$INPUT_HEADERS\" >seen; exit 2").unwrap();
    fs::set_permissions(folder.path("echo"), fs::Permissions::from_mode(0o755)).unwrap();
    let inputs = [
        ("binary", "./echo"),
        ("url", "$(touch ran)"),
        ("headers", "A: `touch ran`\n\nB: \"b\"\n"),
        ("args", "--only 'tools/*' * ''"),
        ("command", "node \"my server.js\" ; touch ran $HOME"),
    ];
    step(&folder, &inputs).ends(2, "could not run");
    let seen = "server|$(touch ran)|--out=mcpassay-report|--header=A: `touch ran`|--header=B: \"b\"|--only|tools/*|*||--|\
        node|my server.js|;|touch|ran|$HOME||";
    assert_eq!(folder.read("seen").replace('\n', "|"), seen);
    assert!(!folder.path("ran").exists());
    step(&folder, &[("command", "node 'server.js")]).ends(2, "unmatched quote");
}
