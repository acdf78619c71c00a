//! What the reference gateway answers in each linear case, as snapshots: a change in the gateway or in a case shows in review.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    sync::Arc,
    time::Duration,
};

use mcpassay::{
    catalogue::Check,
    probe::Timeouts,
    reference,
    report::progress::Progress,
    results::Transport,
    run::{Run, Settings},
    transcript::Exchange,
};
use mcpassay_protocol::Revision;

/// What a Rust case sends can depend on timing, or on which tool answered quickest, so only linear cases are recorded.
fn is_repeatable(check: &&Check) -> bool {
    !check.steps.is_empty() && check.reference.is_empty()
}

/// Without ids, session ids and the choice of tool, which change from run to run.
fn normalise(exchange: &Exchange) -> String {
    let data = exchange.error().and_then(|error| error["data"].as_object());
    let members = data.map(|data| format!(", data: {}", data.keys().cloned().collect::<Vec<_>>().join(" ")));
    format!("{} -> {}{}", exchange.subject(), exchange.outcome(), members.unwrap_or_default())
}

async fn assert_exchanges(transport: Transport) {
    let checks = reference::settings().checks.into_iter().filter(is_repeatable).collect();
    let (revisions, timeouts) = (
        vec![Revision::V2025_03_26, Revision::LATEST_LEGACY, Revision::LATEST],
        Timeouts::new(Duration::from_secs(60)),
    );
    let settings =
        Settings { checks, revisions: revisions.clone(), timeouts, keep_examples: true, ..reference::settings() };
    let run = Run::new(reference::target(&[], transport).await.unwrap(), Arc::new(settings));
    run.execute(&Progress::hidden()).await;

    let mut text = String::new();
    for check in run.checks() {
        let mut revisions_by_line: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for revision in &revisions {
            for exchange in run.tally().examples(&check.id, *revision) {
                revisions_by_line.entry(normalise(&exchange)).or_default().insert(revision.as_str());
            }
        }
        if !revisions_by_line.is_empty() {
            writeln!(text, "{}", check.id).unwrap();
        }
        for (line, revisions) in revisions_by_line {
            writeln!(text, "  {line}  [{}]", Vec::from_iter(revisions).join(" ")).unwrap();
        }
    }
    insta::with_settings!({snapshot_path => "../snapshots/reference", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(transport.to_string(), text);
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn over_http() {
    assert_exchanges(Transport::Http).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn over_stdio() {
    assert_exchanges(Transport::Stdio).await;
}
