//! One launch of the client against a case, and what may be held against the client afterwards.

use std::sync::{Arc, LazyLock, Mutex};

use super::{
    Settings,
    case::Case,
    changes::Licence,
    layer::{self, Made, Record},
    lock,
};
use crate::{
    catalogue::Check,
    client::{Ending, Launcher, Scenario, Visit, last_lines, usual_refusal},
    report::words::join,
    results::{CheckResult, Status},
    run::Tally,
};

/// The rules that hold whatever the client has made of our answers. The others assume that it read them as we did.
const UNCONDITIONAL_RULES: [&str; 8] = [
    "client-http/accept",
    "client-http/content-type",
    "client-http/get-accept",
    "client-jsonrpc/batches",
    "client-jsonrpc/envelope",
    "client-jsonrpc/request-id",
    "client-jsonrpc/response-form",
    "client-jsonrpc/valid-json",
];
/// How Rust, Go and V8 announce a panic or an abort.
const LAST_WORDS: [&str; 4] = [" panicked at ", "panic: runtime error", "fatal runtime error", "FATAL ERROR: "];
/// What a shell exits with when its command dies of SIGILL, SIGABRT, SIGBUS, SIGFPE or SIGSEGV.
const SIGNAL_CODES: [i32; 5] = [132, 134, 135, 136, 139];

const BRIEF: Scenario = Scenario::new("fuzzing", |_| {}, &[]).brief();

/// How long a silent client is waited for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Enough to suspect a hang.
    Brief,
    /// Enough to report one.
    Full,
}

pub struct Trial {
    pub visit: Visit,
    pub made: Vec<Made>,
    /// Of each check that the launch says something about.
    pub results: Vec<CheckResult>,
}

/// What the fuzzer looks for besides broken rules: a crash, a hang, and a failure on what is legal.
pub fn checks() -> &'static [Check; 3] {
    static CHECKS: LazyLock<[Check; 3]> = LazyLock::new(|| {
        let check = |[id, title, why, fix]: [String; 4]| Check { id, title, why, fix, ..Check::default() };
        [
            [
                "client-fuzz/crash",
                "No answer makes the client panic, abort or die of a signal",
                "One faulty server takes the host down, with its other servers and the user's work.",
                "Check the shape of what a server sends before using it, and report an error instead.",
            ],
            [
                "client-fuzz/hang",
                "The client does not keep waiting, or keep sending, once its answer has come",
                "The user waits for something that has already failed.",
                "Fail the request when its answer is unusable, and keep reading after a message that is.",
            ],
            [
                "client-fuzz/legal-answers",
                "The client accepts an answer in any form that JSON, SSE and MCP allow",
                "Servers and the proxies before them differ in how they write the same answer.",
                "Use whole JSON and SSE parsers, tell messages apart by their members, and ignore unknown ones.",
            ],
        ]
        .map(|texts| check(texts.map(String::from)))
    });
    &CHECKS
}

impl Trial {
    /// An error is ours or the command line's, such as a program that does not exist.
    pub async fn run(settings: &Settings, case: &Case, patience: Patience) -> anyhow::Result<Self> {
        let (rules, record) = (Arc::new(Tally::new(&settings.checks, false)), Arc::<Mutex<Record>>::default());
        let refusal = (!case.revision.is_modern()).then(|| usual_refusal(settings.driver.transport));
        let scenarios: Vec<_> = (patience == Patience::Brief).then_some(&BRIEF).into_iter().chain(refusal).collect();
        let launcher = Launcher::new(settings.driver.clone(), settings.timeouts, 1, rules.observer());
        let visit =
            launcher.launch(case.revision, &scenarios, |stage| layer::set_up(stage, case, record.clone())).await?;

        let record = std::mem::take(&mut *lock(&record));
        let name = settings.driver.name();
        let mut trial = Self { visit, made: record.made, results: rules.results(&name) };
        let is_legal = trial.licence() <= Some(Licence::CarryOn);
        trial.results.retain(|result| is_legal || UNCONDITIONAL_RULES.contains(&result.id.as_str()));
        let mut evidence = record.evidence.unwrap_or_default();
        if !trial.visit.stderr.is_empty() {
            evidence.response += &format!("\n\n(the client's stderr ends with)\n{}", last_lines(&trial.visit.stderr));
        }
        for (check, fault) in trial.verdicts() {
            let result = |status, message: &str| check.result(&name, case.revision, status, message);
            let failure =
                |fault: String| CheckResult { exchange: Some(evidence.clone()), ..result(Status::Fail, &fault) };
            if settings.checks.iter().any(|chosen| chosen.id == check.id) {
                trial.results.push(fault.map_or_else(|| result(Status::Pass, ""), failure));
            }
        }
        Ok(trial)
    }

    pub fn failures(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|result| result.status == Status::Fail)
    }

    /// The failure of this check, with the mutations in its message.
    pub fn failure(&self, id: &str) -> Option<CheckResult> {
        let mut failure = self.failures().find(|failure| failure.id == id)?.clone();
        if !self.made.is_empty() {
            failure.message += &format!(" after {}", join(self.made.iter().map(|made| &made.what), ", and "));
        }
        Some(failure)
    }

    /// Where a panic says that it happened, which tells one bug from another. The rest of the line may vary.
    pub fn panic_site(&self) -> Option<&str> {
        let site = |words| self.visit.stderr.split_once(words)?.1.lines().next();
        LAST_WORDS.into_iter().find_map(site)
    }

    /// None if nothing was changed.
    fn licence(&self) -> Option<Licence> {
        self.made.iter().map(|made| made.licence).max()
    }

    /// Each of [`checks`] that applies, with what the client did wrong. One cause is one finding.
    fn verdicts(&self) -> Vec<(&'static Check, Option<String>)> {
        let ([crash, hang, legal], ending) = (checks(), &self.visit.ending);
        let Some(licence) = self.licence() else { return Vec::new() };
        let (broken, deed) = match ending {
            _ if self.panic_site().is_some() => (Some(crash), "panicked".into()),
            Ending::Crashed(_) => (Some(crash), ending.to_string()),
            Ending::Failed(code) if SIGNAL_CODES.contains(code) => (Some(crash), format!("crashed (exit code {code})")),
            Ending::Hung(_) | Ending::Runaway => (Some(hang), ending.to_string()),
            Ending::Failed(_) => (Some(legal), ending.to_string()),
            Ending::Clean | Ending::Unwatched => (None, String::new()),
        };
        let reaches = [(crash, Licence::Wait), (hang, Licence::Fail), (legal, Licence::CarryOn)];
        let applicable = reaches.into_iter().filter(|(_, reach)| licence <= *reach);
        applicable.map(|(check, _)| (check, (broken == Some(check)).then(|| format!("the client {deed}")))).collect()
    }
}
