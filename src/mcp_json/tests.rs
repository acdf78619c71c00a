use std::fs;

use tempfile::TempDir;

use super::*;

fn environment(name: &str) -> Option<String> {
    let known =
        [("API_TOKEN", "from-the-shell"), ("EMPTY", ""), ("LOOP", "${LOOP}"), ("MCPASSAY_INPUT_DB_PIN", "pin-4711")];
    known.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned())
}

fn project(files: &[(&str, &str)]) -> (TempDir, anyhow::Result<Vec<ServerEntry>>) {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let entries = read(&folder.path().join(files[0].0), &environment);
    (folder, entries)
}

fn program(entry: &ServerEntry) -> &Program {
    match &entry.endpoint {
        Ok(Endpoint::Local(program)) => program,
        other => panic!("not a command: {other:?}"),
    }
}

fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

#[test]
fn a_vs_code_file_is_read_with_its_comments_inputs_and_env_file() {
    let json = "\u{feff}{ // saved on Windows\r
        \"inputs\": [{\"id\": \"db-pin\", \"password\": true}, {\"id\": \"mode\", \"default\": \"fast\"}],\r
        \"servers\": {\"db\": {\"type\": \"stdio\", \"command\": \"node\", /* why */\r
            \"args\": [\"${workspaceFolder}/db.js\", 8080, \"${input:mode}\", \"${input:db-pin}\",],\r
            \"envFile\": \".env\", \"env\": {\"UNSET\": null, \"DEBUG\": true},},},}";
    let env_file = "# note\r\nexport A=two words # why\r\nB='p$ss #1'\r\nC=\"x\\ny\"\r\nD=\r\n";
    let (folder, entries) = project(&[(".vscode/mcp.json", json), (".env", env_file)]);
    let entries = entries.unwrap();
    let program = program(&entries[0]);
    assert_eq!(program.argv, ["node", &format!("{}/db.js", folder.path().display()), "8080", "fast", "pin-4711"]);
    assert_eq!(
        program.env,
        pairs(&[("A", "two words"), ("B", "p$ss #1"), ("C", "x\ny"), ("D", ""), ("DEBUG", "true")])
    );
    assert_eq!(program.cwd.as_deref(), Some(folder.path()));
    assert_eq!(secrets::redact("pin-4711"), secrets::REDACTED);
}

#[test]
fn a_claude_file_fills_in_variables_and_defaults() {
    let json = r#"{"mcpServers": {"api": {"type": "http", "url": "${BASE:-https://a.invalid}/mcp",
        "headers": {"Authorization": "Bearer ${API_TOKEN}", "X-A": "${EMPTY:-none}${env:EMPTY}", "X-B": "${LOOP} $X ${"}}}}"#;
    let endpoint = project(&[(".mcp.json", json)]).1.unwrap().remove(0).endpoint.unwrap();
    let headers = pairs(&[("Authorization", "Bearer from-the-shell"), ("X-A", "none"), ("X-B", "${LOOP} $X ${")]);
    assert_eq!(endpoint, Endpoint::Remote { url: "https://a.invalid/mcp".parse().unwrap(), headers });
    assert_eq!(secrets::redact("from-the-shell"), secrets::REDACTED);
}

#[test]
fn a_command_is_split_only_if_it_is_not_a_path() {
    let json = r#"{"mcp": {"servers": {"a": {"command": "npx -y 'my server'"}, "b": {"command": "./my server"},
        "c": {"command": "C:\\Program Files\\s.exe"}}}}"#;
    let entries = project(&[("settings.json", json), ("my server", "")]).1.unwrap();
    assert_eq!(program(&entries[0]).argv, ["npx", "-y", "my server"]);
    assert_eq!(program(&entries[1]).argv, ["./my server"]);
    assert_eq!(program(&entries[2]).argv, [r"C:\Program Files\s.exe"]);
}

#[test]
fn a_bad_entry_names_its_cause_and_spoils_no_other() {
    let json = r#"{"mcpServers": {"good": {"command": "x"}, "unset": {"command": "x", "env": {"K": "${NOPE}"}},
        "prompt": {"url": "${input:my-url}"}, "editor": {"command": "${config:python}"}, "args": {"command": "x", "args": "-y"},
        "socket": {"url": "ws://a.invalid"}, "both": {"command": "x", "url": "y"}, "empty": 7}}"#;
    let entries = project(&[("mcp.json", json)]).1.unwrap();
    assert_eq!(program(&entries[0]).argv, ["x"]);
    let causes: Vec<_> =
        entries[1..].iter().map(|entry| format!("{:#}", entry.endpoint.as_ref().unwrap_err())).collect();
    let expected = [
        "`env.K`: the environment variable NOPE is not set",
        "`url`: VS Code would prompt for ${input:my-url}; give its value in the environment variable MCPASSAY_INPUT_MY_URL",
        "`command`: only an editor can fill in ${config:python}; use ${env:NAME}",
        "`args` must be an array",
        "`url` must start with http:// or https://",
        "the entry has both `command` and `url`; say which is meant with `type`",
        "the entry has neither `command` nor `url`",
    ];
    assert_eq!(causes, expected);
}

#[test]
fn a_bad_file_names_its_cause() {
    let cause = |json| project(&[("mcp.json", json)]).1.unwrap_err().to_string();
    assert!(cause("").contains("no server under"));
    assert!(cause("{\n\"servers\": {]").contains("line 2"));
    assert!(cause(r#"{"servers": []}"#).contains("not an object of named servers"));
    assert!(cause(r#"{"servers": {"a": {"url": "x"}}, "mcpServers": {"a": {}}}"#).contains("defined twice"));
}

#[test]
fn a_disabled_server_is_selected_only_by_name() {
    let json = r#"{"mcpServers": {"on": {"command": "x"}, "off": {"command": "x", "disabled": true}}}"#;
    let selected = |names: &[String]| {
        let entries = select(project(&[("mcp.json", json)]).1.unwrap(), names).map_err(|error| error.to_string())?;
        Ok::<_, String>(words::join(entries.iter().map(|entry| &entry.name), " "))
    };
    assert_eq!(selected(&[]).unwrap(), "on");
    assert_eq!(selected(&["off".into()]).unwrap(), "off");
    assert_eq!(selected(&["of".into()]).unwrap_err(), "the file has no server named `of`; it has on, off");
}
