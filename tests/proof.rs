//! Every server check passes on the reference and fails under each of its faults, and nothing legal is blamed.
//!
//! `PROVE=headers,tools/list` narrows the checks, and the oddities, to those whose names start so.

use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use mcpassay::{
    catalogue::{self, Check},
    faults,
    probe::Timeouts,
    reference,
    results::{CheckResult, Level, Status, Transport},
    run::{Run, Settings},
};
use mcpassay_protocol::Revision;
use tokio::sync::Mutex;

use self::Complaint::{Blamed, Unproven};

const TRANSPORTS: [Transport; 3] = [Transport::Http, Transport::Stdio, Transport::Sse];
/// Each oddity costs a whole run, so only those that meet the shared channel's own logic get a second one on stdio.
const STDIO_ODDITIES: [&str; 6] = ["stdio", "jsonrpc", "cancellation", "subscriptions", "modern-only", "legacy-only"];
/// Likewise, only those that meet batches or the older shapes are also tried on 2025-03-26.
const EARLY_ODDITIES: [&str; 6] = ["jsonrpc", "streams", "icons", "one-old-revision", "always-sse", "auth"];

fn is_chosen(name: &str) -> bool {
    std::env::var("PROVE").map_or(true, |prefixes| prefixes.split(',').any(|prefix| name.starts_with(prefix)))
}

fn chosen_checks() -> Vec<&'static Check> {
    reference::settings().checks.into_iter().filter(|check| is_chosen(&check.id)).collect()
}

async fn judge(layers: &[String], transport: Transport, settings: Settings) -> Vec<CheckResult> {
    let target = reference::target(layers, transport).await.unwrap();
    Run::judge(target, settings).await.1
}

fn settings_for(checks: Vec<&'static Check>) -> Settings {
    let mut settings = reference::settings();
    // Expiry is opt-in, and only the layer that its check names makes it short enough to wait for.
    settings.mrtr.expiry_seconds = checks.iter().all(|check| check.id == "mrtr/state-expires").then_some(2);
    Settings { checks: catalogue::with_provokers(checks), timeouts: Timeouts::new(Duration::from_secs(30)), ..settings }
}

fn describe(result: &CheckResult) -> String {
    format!("{} at {} is {}: {}", result.id, result.revision, result.status, result.message)
}

enum Complaint {
    /// Something legal was blamed, which no load excuses.
    Blamed(String),
    /// A verdict was not reached. Some need a call to be still running when the next message is read.
    Unproven(String),
}

/// Runs the trials a few at a time, and fails with all that they complain of.
/// A trial that has only left something unproven is repeated with the machine to itself.
async fn assert_no_complaints<T: Clone, F>(subjects: Vec<T>, trial: impl Fn(T) -> F)
where
    F: Future<Output = Vec<Complaint>> + Send + 'static,
{
    static ONE_TEST_AT_A_TIME: Mutex<()> = Mutex::const_new(());
    let _turn = ONE_TEST_AT_A_TIME.lock().await;
    let spawned = stream::iter(subjects).map(|subject| tokio::spawn(trial(subject.clone())).map(|it| (subject, it)));
    let mut texts = Vec::new();
    for (subject, complaints) in spawned.buffer_unordered(8).collect::<Vec<_>>().await {
        let mut complaints = complaints.unwrap();
        if !complaints.is_empty() && complaints.iter().all(|complaint| matches!(complaint, Unproven(_))) {
            complaints = tokio::spawn(trial(subject)).await.unwrap();
        }
        texts.extend(complaints.into_iter().map(|(Blamed(text) | Unproven(text))| text));
    }
    texts.sort();
    assert!(texts.is_empty(), "\n{}", texts.join("\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn every_check_passes_on_the_reference() {
    let mut setups: Vec<_> = chosen_checks().iter().map(|check| &check.reference).collect();
    setups.sort();
    setups.dedup();
    assert_no_complaints(setups, |layers| async move {
        let checks: Vec<_> = chosen_checks().into_iter().filter(|check| check.reference == *layers).collect();
        let mut results = Vec::new();
        for transport in TRANSPORTS {
            if checks.iter().any(|check| check.runs_on(transport)) {
                let judged = judge(layers, transport, settings_for(checks.clone())).await;
                results.extend(judged.into_iter().map(|result| (transport, result)));
            }
        }
        let passes =
            |check: &Check| results.iter().any(|(_, result)| result.id == check.id && result.status == Status::Pass);
        let unproven: Vec<_> = checks.iter().filter(|check| !passes(check)).map(|check| &check.id).collect();
        let wrong = results.iter().filter_map(|(transport, result)| {
            let text = format!("{} over {transport}", describe(result));
            match result.status {
                Status::Fail => Some(Blamed(text)),
                status => (status == Status::Blocked || unproven.contains(&&result.id)).then_some(Unproven(text)),
            }
        });
        wrong.chain(unproven.iter().map(|id| Unproven(format!("{id} never passes")))).collect()
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn every_check_fails_under_each_of_its_faults() {
    let pairs = chosen_checks().into_iter().flat_map(|check| check.faults.iter().map(move |fault| (check, fault)));
    assert_no_complaints(pairs.collect(), |(check, fault)| async move {
        let layers = [check.reference.as_slice(), std::slice::from_ref(fault)].concat();
        let transport = check.transports.first().copied().unwrap_or(Transport::Http);
        let mut seen = Vec::new();
        // The newest revision nearly always shows it, and costs a fifth.
        for revisions in [vec![check.revisions.last], Revision::ALL.into()] {
            let settings =
                Settings { revisions, timeouts: Timeouts::new(Duration::from_secs(3)), ..settings_for(vec![check]) };
            seen = judge(&layers, transport, settings).await;
            seen.retain(|result| result.id == check.id);
            if seen.iter().any(|result| result.status == Status::Fail) {
                return Vec::new();
            }
        }
        vec![Unproven(format!("{} does not fail under {fault}: {:?}", check.id, seen.last().map(describe)))]
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn legal_oddities_fail_nothing() {
    let is_tried =
        |fault: &&faults::Fault| fault.is_legal && is_chosen(fault.name) && !fault.name.starts_with("client-");
    let oddities = faults::all().filter(is_tried).map(|oddity| oddity.name);
    let on_stdio = oddities.clone().filter(|name| STDIO_ODDITIES.iter().any(|prefix| name.starts_with(prefix)));
    let runs = oddities.map(|name| (name, Transport::Http)).chain(on_stdio.map(|name| (name, Transport::Stdio)));
    assert_no_complaints(runs.collect(), |(name, transport)| async move {
        let mut revisions = vec![Revision::LATEST_LEGACY, Revision::LATEST];
        if transport == Transport::Http && EARLY_ODDITIES.iter().any(|prefix| name.starts_with(prefix)) {
            revisions.push(Revision::V2025_03_26);
        }
        let settings = Settings { revisions, ..settings_for(reference::settings().checks) };
        let results = judge(&[name.to_owned()], transport, settings).await;
        let blamed = results.iter().filter(|result| result.status == Status::Fail && result.level != Level::Advice);
        let idle =
            (!results.iter().any(|result| result.status == Status::Pass)).then(|| "nothing was judged".to_owned());
        blamed.map(describe).chain(idle).map(|text| Blamed(format!("{name} over {transport}: {text}"))).collect()
    })
    .await;
}
