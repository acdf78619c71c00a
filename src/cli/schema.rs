//! `mcpassay schema`: judging and inlining a JSON Schema on its own.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use mcpassay_protocol::{
    json::{self, JsonError},
    schema::{self, Budget, Kind, Obstacle, Problem},
};
use serde::Serialize;
use serde_json::Value;

use super::Exit;
use crate::{
    report::{
        verdict::Verdict,
        words::{count, plain},
    },
    results::{FORMAT, Level},
};

/// The most that is read as one schema.
const MAX_BYTES: usize = 16 << 20;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Judge a schema: its dialect, keywords and references, and the cost of validating with it
    Check {
        /// A JSON file, or - for standard input
        file: PathBuf,
        /// What to print on standard output
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// The weakest level whose problems make the exit code 1
        #[arg(long, value_enum, value_name = "LEVEL", default_value_t = Level::Should)]
        fail_on: Level,
    },
    /// Replace each reference of the form #/$defs/NAME by its definition, within budgets
    Inline {
        /// A JSON file, or - for standard input
        #[arg(required_unless_present = "lines")]
        file: Option<PathBuf>,
        /// Read a schema from each line, and answer each at once with a line of JSON
        #[arg(long)]
        lines: bool,
        /// The schema itself (text), or {"resolved": ...} or {"problem": ...} (json)
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Check { file, format, fail_on } => check(&file, format, fail_on),
            Self::Inline { file, lines, format } => {
                let file = file.unwrap_or_else(|| "-".into());
                if lines { inline_lines(&file) } else { inline(&file, format) }
            }
        }
    }
}

/// A problem with its weight.
#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    problem: Problem,
    level: Level,
}

fn check(file: &Path, format: Format, fail_on: Level) -> anyhow::Result<Exit> {
    let (problems, was_read) = match parse(&read(file)?) {
        Ok(schema) => (schema::check(&schema), true),
        Err(Unread::Over(budget, message)) => (vec![whole(Kind::OverBudget(budget), message)], false),
        Err(Unread::NotJson(error)) => bail!("{} is {error}", shown(file)),
    };
    let is_judged = was_read && problems.iter().all(|problem| problem.kind != Kind::UnknownDialect);
    let findings: Vec<_> =
        problems.into_iter().map(|problem| Finding { level: level(problem.kind), problem }).collect();
    let (verdict, exit) = match findings.iter().any(|finding| finding.level <= fail_on) {
        true => (Verdict::Failed, Exit::Failed),
        false if is_judged => (Verdict::Passed, Exit::Passed),
        false => (Verdict::Undecided, Exit::NoVerdict),
    };
    print(&match format {
        Format::Json => format!("{:#}", serde_json::json!({"format": FORMAT, "problems": findings})),
        Format::Text => {
            let lines = findings.iter().map(|Finding { problem, level }| format!("{level:6}  {}\n", line(problem)));
            format!("{}{}: {}", lines.collect::<String>(), verdict.label(), count(findings.len(), "problem"))
        }
    })?;
    Ok(exit)
}

/// `must` is illegal, `should` is legal but of no use to a careful peer, and `advice` is the gateway's policy.
fn level(kind: Kind) -> Level {
    match kind {
        Kind::Invalid | Kind::DanglingRef | Kind::Loop => Level::Must,
        Kind::RemoteRef | Kind::BadPattern | Kind::OverBudget(Budget::Cost) => Level::Should,
        Kind::UnknownDialect | Kind::OverBudget(_) => Level::Advice,
    }
}

/// The JSON form of what inlining comes to.
#[derive(Serialize)]
#[serde(untagged)]
enum Answer<'a> {
    Resolved { resolved: Cow<'a, Value> },
    Refused(Problem<Obstacle>),
    NotJson(Problem<&'static str>),
}

impl<'a> Answer<'a> {
    fn to(input: &'a Result<Value, Unread>) -> Self {
        match input {
            Ok(schema) => schema::inline(schema).map_or_else(Self::Refused, |resolved| Self::Resolved { resolved }),
            Err(Unread::Over(budget, message)) => Self::Refused(whole(Obstacle::OverBudget(*budget), message.clone())),
            Err(Unread::NotJson(error)) => Self::NotJson(whole("not_json", error.to_string())),
        }
    }
}

fn inline(file: &Path, format: Format) -> anyhow::Result<Exit> {
    let input = parse(&read(file)?);
    let answer = Answer::to(&input);
    match (&answer, format) {
        (Answer::NotJson(problem), _) => bail!("{} is {}", shown(file), problem.message),
        (_, Format::Json) => print(&serde_json::to_string(&answer)?)?,
        (Answer::Resolved { resolved }, Format::Text) => print(&format!("{resolved:#}"))?,
        (Answer::Refused(problem), Format::Text) => writeln!(io::stderr(), "cannot inline: {}", line(problem))?,
    }
    Ok(if matches!(answer, Answer::Resolved { .. }) { Exit::Passed } else { Exit::Failed })
}

fn inline_lines(file: &Path) -> anyhow::Result<Exit> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, open(file)?);
    let (mut line, mut answers) = (Vec::new(), Vec::new());
    while next_line(&mut input, &mut line).with_context(|| format!("cannot read {}", shown(file)))? {
        if line.len() > MAX_BYTES || !without_mark(&line).trim_ascii().is_empty() {
            serde_json::to_writer(&mut answers, &Answer::to(&parse(&line)))?;
            answers.push(b'\n');
        }
        // Lines that arrived together share a write, but no answer ever waits for more input.
        if answers.len() >= BUFFER_BYTES || !input.buffer().contains(&b'\n') {
            write_out(&answers)?;
            answers.clear();
        }
    }
    Ok(Exit::Passed)
}

/// Reads a line, keeping of an overlong one just enough to show that it is.
fn next_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let length = input.take(MAX_BYTES as u64 + 1).read_until(b'\n', line)?;
    if line.pop_if(|last| *last == b'\n').is_none() && length > MAX_BYTES {
        input.skip_until(b'\n')?;
    }
    Ok(length > 0)
}

enum Unread {
    Over(Budget, String),
    NotJson(JsonError),
}

fn parse(bytes: &[u8]) -> Result<Value, Unread> {
    if bytes.len() > MAX_BYTES {
        return Err(Unread::Over(Budget::Size, format!("the input is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    json::parse(without_mark(bytes)).map_err(|error| match error {
        JsonError::TooDeep => Unread::Over(Budget::Depth, format!("the input is {error}")),
        _ => Unread::NotJson(error),
    })
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

fn open(file: &Path) -> anyhow::Result<Box<dyn Read>> {
    if file == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(file).with_context(|| format!("cannot read {}", shown(file)))?))
}

fn read(file: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = open(file)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.with_context(|| format!("cannot read {}", shown(file)))?;
    Ok(bytes)
}

fn shown(file: &Path) -> String {
    if file == "-" { "standard input".to_owned() } else { file.display().to_string() }
}

/// A problem with the input as a whole.
fn whole<K>(kind: K, message: String) -> Problem<K> {
    Problem { kind, pointer: String::new(), message }
}

fn line(problem: &Problem<impl std::fmt::Display>) -> String {
    plain(&format!("{} at #{}: {}", problem.kind, problem.pointer, problem.message))
}

fn print(text: &str) -> anyhow::Result<()> {
    write_out(format!("{text}\n").as_bytes())
}

fn write_out(bytes: &[u8]) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).context("cannot write to standard output")
}
