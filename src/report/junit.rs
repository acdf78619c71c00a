//! JUnit XML, in the dialect of Jenkins' `junit-10.xsd`: a suite per target and a case per result.

use askama::Template;

use super::{
    findings::Finding,
    text,
    verdict::{self, Section},
    words::plain,
};
use crate::results::{CheckResult, Level, Report, Status};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suites {
    seconds: f64,
    suites: Vec<Suite>,
}

struct Suite {
    name: String,
    cases: Vec<Case>,
}

struct Case {
    class: String,
    name: String,
    problem: Option<Problem>,
}

struct Problem {
    /// The element's name: `failure`, `error` or `skipped`.
    element: &'static str,
    message: String,
    details: String,
}

pub fn render(report: &Report) -> askama::Result<String> {
    let mut suites: Vec<_> = Section::all(report).iter().map(|section| Suite::new(section, report.fail_on)).collect();
    let cases: Vec<_> = verdict::run_problems(report).iter().map(|problem| Case::error("mcpassay", problem)).collect();
    suites.extend((!cases.is_empty()).then(|| Suite { name: "mcpassay".to_owned(), cases }));
    Ok(Suites { seconds: report.duration_ms as f64 / 1000.0, suites }.render()? + "\n")
}

impl Suite {
    fn new(section: &Section, fail_on: Level) -> Self {
        let name = plain(&section.target.name);
        let mut cases: Vec<_> = section.results.iter().map(|result| Case::new(result, fail_on)).collect();
        cases.extend(section.shortfall().map(|cause| Case::error(&name, cause)));
        Self { name, cases }
    }

    fn count(&self, element: &str) -> usize {
        self.cases.iter().filter(|case| case.problem.as_ref().is_some_and(|problem| problem.element == element)).count()
    }
}

impl Case {
    /// Only what fails the run is a `failure`, so that a CI system's verdict agrees with the exit code.
    fn new(result: &CheckResult, fail_on: Level) -> Self {
        let problem = |element, label: &str| Problem {
            element,
            message: plain(&format!("{label}: {}", result.message)),
            details: match result.status {
                Status::Fail => text::describe(&Finding { lead: result, results: vec![result] }),
                _ => String::new(),
            },
        };
        let problem = match result.status {
            Status::Pass => None,
            Status::Fail if result.fails_run(fail_on) => Some(problem("failure", &result.level.to_string())),
            Status::Fail if result.accepted.is_some() => Some(problem("skipped", "accepted")),
            Status::Fail => Some(problem("skipped", &format!("{} (below --fail-on)", result.level))),
            Status::Blocked => Some(problem("skipped", "blocked")),
            Status::Skip => Some(problem("skipped", "does not apply")),
        };
        let side = result.side.map(|side| format!(", {side}")).unwrap_or_default();
        Self {
            class: plain(&result.target),
            name: plain(&format!("{} [{}{side}]", result.id, result.revision)),
            problem,
        }
    }

    fn error(class: &str, cause: &str) -> Self {
        let problem = Problem { element: "error", message: plain(cause), details: String::new() };
        Self { class: class.to_owned(), name: problem.message.clone(), problem: Some(problem) }
    }
}
