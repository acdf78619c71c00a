//! The options that record a server in a snapshot, and hold it to one.

use std::path::PathBuf;

use anyhow::ensure;
use mcpassay_protocol::Revision;

use crate::{
    results::{self, CheckResult},
    run::Run,
    snapshot::{self, Snapshot},
};

#[derive(Debug, clap::Args)]
pub struct SnapshotArgs {
    /// Fail if the server's catalog or protocol behaviour has drifted from this file
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Write the --snapshot file instead
    #[arg(long, requires = "snapshot", conflicts_with_all = ["only", "skip", "shard"])]
    update_snapshot: bool,
}

impl SnapshotArgs {
    pub fn is_given(&self) -> bool {
        self.snapshot.is_some()
    }

    /// The snapshot to compare with. Call it before the run, so that a bad file costs no time.
    pub fn read(&self) -> anyhow::Result<Option<Snapshot>> {
        let Some(path) = self.snapshot.as_ref().filter(|_| !self.update_snapshot) else { return Ok(None) };
        ensure!(path.exists(), "there is no snapshot at {}; --update-snapshot writes it", path.display());
        Snapshot::read(path).map(Some)
    }

    /// Writes the snapshot, or compares with it. A run that was cut short does neither.
    pub fn settle(
        &self,
        run: &Run,
        target: &results::Target,
        recorded: Option<&Snapshot>,
        revisions: &[Revision],
    ) -> anyhow::Result<Option<CheckResult>> {
        let (Some(path), Some(newest), None) = (&self.snapshot, target.revisions.last(), &target.incomplete) else {
            return Ok(None);
        };
        let now = Snapshot::of(run);
        match recorded {
            Some(recorded) => {
                Ok(Some(snapshot::result(&target.name, *newest, path, &now.drift_from(recorded.clone(), revisions))))
            }
            None => now.write(path).map(|()| None),
        }
    }
}
