//! Every client check passes on the reference client and fails under each of its faults, and nothing legal is blamed.
//!
//! `PROVE=client-mrtr,client-era/ping` narrows the checks to those whose ids start so.

use std::{pin::pin, time::Duration};

use futures_util::{StreamExt, stream};
use mcpassay::{
    catalogue::{self, Check},
    client::{Contract, Driver, Official, Run, Settings, Who, scenarios},
    faults,
    probe::Timeouts,
    report::progress::Progress,
    results::{CheckResult, Level, Status, Transport},
    rules,
};
use mcpassay_protocol::Revisions;

/// Long enough for a loaded machine. Only a fault makes the reference wait.
const PATIENT: Duration = Duration::from_secs(60);
const HASTY: Duration = Duration::from_secs(1);

fn chosen_checks() -> Vec<&'static Check> {
    let prefixes = std::env::var("PROVE").unwrap_or_default();
    let mut checks = Settings::default().checks;
    checks.retain(|check| prefixes.split(',').any(|prefix| check.id.starts_with(prefix)));
    checks
}

fn prepare(
    layers: &[String],
    (contract, transport): (Contract, Transport),
    checks: Vec<&'static Check>,
    (revisions, timeout): (Revisions, Duration),
) -> Run {
    let driver = Driver { who: Who::Reference(layers.to_vec()), contract, transport };
    let settings = Settings {
        checks: catalogue::with_provokers(checks),
        revisions: revisions.iter().collect(),
        timeouts: Timeouts::new(timeout),
        // All launches share this process, so with more of them a busy machine would starve each past its timeouts.
        jobs: 2,
        ..Settings::default()
    };
    Run::new(driver, settings, Progress::hidden())
}

async fn judge(layers: &[String], way: (Contract, Transport), checks: Vec<&'static Check>) -> Vec<CheckResult> {
    let run = prepare(layers, way, checks, (Revisions::ALL, PATIENT));
    run.execute().await.unwrap();
    run.results().1
}

/// A failure is never taken back, so the run is cut short at the first.
async fn fails(run: &Run, check: &Check) -> bool {
    let has_failed = || run.results().1.iter().any(|result| result.id == check.id && result.status == Status::Fail);
    let mut running = pin!(run.execute());
    while !has_failed() {
        if let Ok(ended) = tokio::time::timeout(Duration::from_millis(20), &mut running).await {
            ended.unwrap();
            break;
        }
    }
    has_failed()
}

fn describe(result: &CheckResult) -> String {
    format!("{} at {} is {}: {}", result.id, result.revision, result.status, result.message)
}

/// Runs the trials a few at a time, and fails with all that they complain of.
fn assert_no_complaints(trials: impl IntoIterator<Item = impl Future<Output = Vec<String>> + Send + 'static>) {
    // The binary's stack size: some staged schemas are deep.
    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(16 << 20).enable_all().build().unwrap();
    let running = stream::iter(trials).map(tokio::spawn).buffer_unordered(6);
    let mut complaints: Vec<_> = runtime.block_on(running.flat_map(|joined| stream::iter(joined.unwrap())).collect());
    complaints.sort();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

#[test]
fn every_check_is_either_a_rule_or_judged_in_a_scenario() {
    let judged: Vec<_> = scenarios::all().flat_map(|scenario| scenario.judges).map(|(id, _)| *id).collect();
    let unknown: Vec<_> = judged.iter().filter(|id| catalogue::find(id).is_none()).collect();
    assert_eq!(unknown, [] as [&&str; 0], "judged, but in no suite");
    let is_implemented_once = |check: &Check| judged.contains(&check.id.as_str()) != rules::find(&check.id).is_some();
    let wrong: Vec<_> = Settings::default()
        .checks
        .into_iter()
        .filter(|check| !is_implemented_once(check))
        .map(|check| &check.id)
        .collect();
    assert_eq!(wrong, [] as [&String; 0]);
}

#[test]
fn every_fault_proves_a_check() {
    let is_used = |name: &str| catalogue::checks().iter().any(|check| check.faults.iter().any(|fault| fault == name));
    let idle: Vec<_> =
        faults::client::all().filter(|fault| !fault.is_legal && !is_used(fault.name)).map(|fault| fault.name).collect();
    assert_eq!(idle, [] as [&str; 0]);
}

#[test]
fn every_check_passes_on_the_reference() {
    let mut setups: Vec<_> = chosen_checks().iter().map(|check| &check.reference).collect();
    setups.sort();
    setups.dedup();
    assert_no_complaints(setups.into_iter().map(|layers| async move {
        let checks: Vec<_> = chosen_checks().into_iter().filter(|check| check.reference == *layers).collect();
        let mut ways = vec![(Contract::Plain, Transport::Http)];
        if layers.is_empty() {
            ways.extend([
                (Contract::Official, Transport::Http),
                (Contract::Plain, Transport::Stdio),
                (Contract::Plain, Transport::Sse),
            ]);
        }
        let runs = ways.iter().map(|way| judge(layers, *way, checks.clone()));
        let judged = ways.iter().zip(futures_util::future::join_all(runs).await);
        let results: Vec<_> =
            judged.flat_map(|(way, results)| results.into_iter().map(move |result| (way, result))).collect();
        let passes =
            |check: &Check| results.iter().any(|(_, result)| result.id == check.id && result.status == Status::Pass);
        let unproven = checks.iter().filter(|check| !passes(check)).map(|check| format!("{} never passes", check.id));
        let wrong = results.iter().filter(|(_, result)| matches!(result.status, Status::Fail | Status::Blocked));
        wrong.map(|(way, result)| format!("{} with {way:?}", describe(result))).chain(unproven).collect()
    }));
}

#[test]
fn every_check_fails_under_each_of_its_faults() {
    let pairs = chosen_checks().into_iter().flat_map(|check| check.faults.iter().map(move |fault| (check, fault)));
    assert_no_complaints(pairs.map(|(check, fault)| async move {
        let layers = [check.reference.as_slice(), std::slice::from_ref(fault)].concat();
        let transport = check.transports.first().copied().unwrap_or(Transport::Http);
        let mut judges = scenarios::all().filter(|scenario| scenario.judges.iter().any(|(id, _)| *id == check.id));
        let has_own_driver = judges.any(|scenario| matches!(scenario.official, Official::Named(_)));
        let mut seen = Vec::new();
        // Some faults show only if the client is quick, and those that hang are quick only with a short timeout.
        // So load may hide one, and it gets further tries with more time.
        let contracts = [Contract::Plain].into_iter().chain(has_own_driver.then_some(Contract::Official));
        let thorough = [1, 2, 4, 8].map(|times| (Revisions::ALL, times * HASTY));
        // One era is enough for most, and takes half the launches.
        let era = if check.revisions.last.is_modern() { Revisions::MODERN } else { Revisions::LEGACY };
        let extents = [(era, HASTY)].into_iter().chain(thorough);
        let tries = extents.flat_map(|extent| contracts.clone().map(move |contract| (contract, extent)));
        for (contract, extent) in tries.collect::<Vec<_>>() {
            let run = prepare(&layers, (contract, transport), vec![check], extent);
            if fails(&run, check).await {
                return Vec::new();
            }
            seen = run.results().1.iter().filter(|result| result.id == check.id).map(describe).collect();
        }
        vec![format!("{} does not fail under {fault}: {seen:?}", check.id)]
    }));
}

#[test]
fn legal_oddities_fail_nothing() {
    assert_no_complaints(faults::client::all().filter(|fault| fault.is_legal).map(|oddity| async move {
        let results =
            judge(&[oddity.name.to_owned()], (Contract::Plain, Transport::Http), Settings::default().checks).await;
        let blamed = results.iter().filter(|result| result.status == Status::Fail && result.level != Level::Advice);
        let idle =
            (!results.iter().any(|result| result.status == Status::Pass)).then(|| "nothing was judged".to_owned());
        blamed.map(describe).chain(idle).map(|complaint| format!("{}: {complaint}", oddity.name)).collect()
    }));
}
