//! A resolver in a child process, which is started again after it dies or stalls.

use std::time::Duration;

use anyhow::{Context, bail};
use mcpassay_protocol::json::{self, JsonError};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    time::timeout,
};

use super::oracle::{Breach, Oracle};
use crate::{
    process::{Process, Program},
    report::words::{clip, duration},
    secrets,
};

const STARTUP: Duration = Duration::from_secs(10);
/// How long a resolver that has closed its output gets to exit.
const EXIT_GRACE: Duration = Duration::from_secs(1);
const MAX_ANSWER_BYTES: usize = 4 << 20;
const EVIDENCE_CHARACTERS: usize = 1000;

pub struct Resolver<'a> {
    program: &'a Program,
    child: Option<Child>,
}

struct Child {
    process: Process,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
}

pub struct Reply {
    /// The resolved schema, or `None` for a refusal or an answer too deep to read.
    pub outcome: Result<Option<Value>, Breach>,
    /// The start of the answer, or the end of the log if there was none.
    pub evidence: String,
}

impl<'a> Resolver<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, child: None }
    }

    /// Makes the next schema go to a new process.
    pub fn reset(&mut self) {
        self.child = None;
    }

    /// The error is for a resolver that does not work at all.
    pub async fn resolve(&mut self, schema: &str, limit: Duration) -> anyhow::Result<Reply> {
        let mut child = match self.child.take() {
            Some(child) => child,
            None => self.start(limit).await?,
        };
        let reply = child.ask(schema, limit).await;
        self.child = reply.outcome.is_ok().then_some(child);
        Ok(reply)
    }

    /// A first, trivial schema keeps the time that a runtime takes to start from being blamed on a case.
    async fn start(&self, limit: Duration) -> anyhow::Result<Child> {
        let (process, stdin, stdout) = self.program.spawn_piped().context("no resolver")?;
        let mut child = Child { process, stdin, stdout: BufReader::new(stdout) };
        let Reply { outcome, evidence } = child.ask("{}", STARTUP.max(limit)).await;
        if let Err(Breach { detail, .. }) = outcome {
            bail!("the resolver fails even on the schema {{}}: {}", [detail, evidence].join(" ").trim_end());
        }
        Ok(child)
    }
}

impl Child {
    async fn ask(&mut self, schema: &str, limit: Duration) -> Reply {
        let mut line = Vec::new();
        let breach = match timeout(limit, self.exchange(schema, &mut line)).await {
            Err(_) => Oracle::Ends.breach(format!("no answer in {}", duration(limit.as_millis() as u64))),
            Ok(()) if line.len() > MAX_ANSWER_BYTES => {
                Oracle::WithinBudget.breach(format!("the answer is longer than {} MiB", MAX_ANSWER_BYTES >> 20))
            }
            Ok(()) if line.ends_with(b"\n") => {
                let evidence = clip(secrets::redact(&String::from_utf8_lossy(&line)).trim_end(), EVIDENCE_CHARACTERS);
                return Reply { outcome: read_answer(&line), evidence };
            }
            Ok(()) => Oracle::Survives.breach(match timeout(EXIT_GRACE, self.process.wait()).await {
                Ok(Ok(status)) => format!("the resolver ended ({status})"),
                _ => "the resolver closed its output".to_owned(),
            }),
        };
        Reply { outcome: Err(breach), evidence: self.process.log_tail() }
    }

    /// Reads while it writes, since an answer may begin before the schema has been taken. A failed write or read shows
    /// as a missing line.
    async fn exchange(&mut self, schema: &str, line: &mut Vec<u8>) {
        let request = [schema, "\n"].concat();
        let mut answer = (&mut self.stdout).take(MAX_ANSWER_BYTES as u64 + 1);
        let _ = tokio::join!(self.stdin.write_all(request.as_bytes()), answer.read_until(b'\n', line));
    }
}

fn read_answer(line: &[u8]) -> Result<Option<Value>, Breach> {
    let mut answer = match json::parse(line) {
        // No budget bounds the depth of data, so such an answer may be right.
        Err(JsonError::TooDeep) => return Ok(None),
        parsed => parsed.map_err(|error| Oracle::Answers.breach(format!("the answer is {error}")))?,
    };
    let is_refusal = !answer["problem"].is_null();
    match answer.get_mut("resolved").map(Value::take) {
        None | Some(Value::Null) if is_refusal => Ok(None),
        Some(resolved) if !is_refusal => Ok(Some(resolved)),
        _ => Err(Oracle::Answers.breach("the answer does not have exactly one of `resolved` and `problem`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_data_in_an_answer_is_not_blamed() {
        let answer = format!(r#"{{"resolved": {{"const": {}{}}}}}"#, "[".repeat(600), "]".repeat(600));
        assert_eq!(read_answer(answer.as_bytes()), Ok(None));
    }
}
