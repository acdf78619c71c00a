//! Fuzzing a client: each launch meets the reference gateway with a few of its answers mutated or oddly framed.

mod campaign;
mod case;
mod changes;
mod layer;
mod trial;

use std::{
    sync::{Mutex, MutexGuard},
    time::Duration,
};

pub use case::Case;
use mcpassay_protocol::Revision;
pub use trial::checks;

use self::campaign::Campaign;
use crate::{
    catalogue::Check,
    client::Driver,
    probe::Timeouts,
    report::progress::Progress,
    results::{self, CheckResult},
};

pub struct Settings {
    pub driver: Driver,
    /// Some of [`checks`], and the client's rules.
    pub checks: Vec<&'static Check>,
    /// The newest of each era is served.
    pub revisions: Vec<Revision>,
    pub timeouts: Timeouts,
    pub jobs: usize,
    pub seed: u64,
    /// No case begins after it, but those under way are seen through.
    pub time: Duration,
    pub cases: Option<u64>,
    /// Run this one instead of any generated ones.
    pub only_case: Option<Case>,
    /// What a reproducer repeats: options and the command, quoted for a POSIX shell.
    pub invocation: String,
}

/// Fuzzes until the time is up or `interruption` resolves, and gives what was found by then.
pub async fn fuzz(
    settings: &Settings,
    progress: &Progress,
    interruption: impl Future<Output = ()>,
) -> anyhow::Result<(results::Target, Vec<CheckResult>)> {
    let campaign = Campaign::new(settings, progress);
    tokio::select! {
        ended = campaign.run() => ended?,
        () = interruption => campaign.cut_short("interrupted".into()),
    }
    Ok(campaign.results())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder of the fuzzer's state panics")
}
