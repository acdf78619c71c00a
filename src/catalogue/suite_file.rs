//! Suites from outside the binary: a user's own, and saved findings.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::{Check, ledger, steps::Step};
use crate::{report::store, suggest};

/// The version of the form with a header. A bare list of checks is this version too.
pub const FORMAT: u32 = 1;
/// How often one step may be repeated.
pub const MAX_TIMES: u32 = 10_000;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SuiteFile<C> {
    pub format: u32,
    pub checks: Vec<C>,
}

/// The checks of all `paths`. They live as long as the process, as the built-in ones do.
pub fn load(paths: &[impl AsRef<Path>]) -> anyhow::Result<Vec<&'static Check>> {
    let mut checks: Vec<&'static Check> = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let mut add_file = || {
            for Spanned { value: check, referenced, .. } in read(&store::read_text(path)?)? {
                let is_taken = super::find(&check.id).is_some() || checks.iter().any(|other| other.id == check.id);
                let unique = if is_taken { Err(anyhow!("another check has this id")) } else { Ok(()) };
                unique
                    .and_then(|()| validate(&check))
                    .with_context(|| format!("line {}, check `{}`", referenced.line(), check.id))?;
                checks.push(Box::leak(Box::new(check)));
            }
            anyhow::Ok(())
        };
        add_file().with_context(|| format!("cannot read the suite {}", path.display()))?;
    }
    Ok(checks)
}

fn read(text: &str) -> anyhow::Result<Vec<Spanned<Check>>> {
    let checks = match parse::<Value>(text)? {
        Value::Array(_) => parse(text)?,
        Value::Object(header)
            if header.get("format").and_then(Value::as_u64).is_some_and(|format| format > FORMAT.into()) =>
        {
            bail!("it has format {}, and this version of mcpassay reads up to {FORMAT}", header["format"])
        }
        Value::Object(header) if !header.contains_key("id") => parse::<SuiteFile<_>>(text)?.checks,
        Value::Null => Vec::new(),
        _ => bail!("a suite is a list of checks, each starting with `- id:`"),
    };
    ensure!(!checks.is_empty(), "it holds no checks");
    Ok(checks)
}

fn parse<T: DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| anyhow!(suggest::with_hint(&error)))
}

fn validate(check: &Check) -> anyhow::Result<()> {
    ensure!(
        check.id.split_once('/').is_some_and(|(topic, name)| !topic.is_empty() && !name.is_empty()),
        "an id is `topic/name`"
    );
    ensure!(!check.steps.is_empty(), "it has no steps");
    if let Some(unknown) = check.requirements.iter().find(|id| ledger::find(id).is_none()) {
        let known = ledger::requirements().iter().map(|entry| entry.id.as_str());
        bail!("there is no requirement `{unknown}`{}", suggest::did_you_mean(unknown, known));
    }
    for (number, step) in (1..).zip(&check.steps) {
        validate_step(step).with_context(|| format!("step {number}"))?;
    }
    ensure!(
        check.steps.iter().any(|step| (step.expect.is_some() || step.sound) && !step.setup),
        "no step has `expect`, so it could never fail"
    );
    Ok(())
}

fn validate_step(step: &Step) -> anyhow::Result<()> {
    let starts =
        [step.from.is_some(), step.request.is_some(), step.notify.is_some()].into_iter().filter(|given| *given).count();
    ensure!(starts <= 1, "it has more than one of `from`, `request` and `notify`");
    ensure!(
        starts == 1 || step.raw.is_some() || step.verb.is_some(),
        "it sends nothing: add `request`, `notify`, `from` or `raw`"
    );
    ensure!(
        step.params.is_null() || step.request.is_some() || step.notify.is_some(),
        "`params` needs `request` or `notify`"
    );
    let expectations = step.expect.iter().chain(&step.or);
    ensure!(expectations.clone().all(|expected| *expected != Default::default()), "an expectation is empty");
    ensure!(step.times.is_none_or(|times| (1..=MAX_TIMES).contains(&times)), "`times` is from 1 to {MAX_TIMES}");
    ensure!(step.times.is_none() || !step.together, "`times` belongs on the first of the steps that go together");
    let captured = step.capture.values().flat_map(|capture| [&capture.at].into_iter().chain(&capture.json));
    let mut pointers = (step.set.keys().chain(&step.remove).chain(captured))
        .chain(expectations.flat_map(|expected| expected.has.keys()));
    match pointers.find(|pointer| !pointer.is_empty() && !pointer.starts_with('/')) {
        Some(path) => bail!("`{path}` is not a JSON pointer (did you mean `/{}`?)", path.replace('.', "/")),
        None => Ok(()),
    }
}
