//! Making one report from several saved ones, and comparing a report with an earlier one.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
};

use anyhow::{Context, ensure};

use super::{store, words};
use crate::results::{self, CheckResult, Command, Report, Shard, Status, Target};

/// No CI matrix is larger.
const MAX_SHARDS: u32 = 10_000;

/// A saved report, with the name of its file.
pub struct Saved {
    pub source: String,
    pub report: Report,
}

impl Saved {
    /// Reads a JSON report, or the one in a folder that `--out` wrote.
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let file = if path.is_dir() { path.join("report.json") } else { path.to_owned() };
        let mut report: Report = store::read_json(&file, results::FORMAT)
            .with_context(|| format!("cannot read the report {}", file.display()))?;
        report.sort();
        Ok(Self { source: path.display().to_string(), report })
    }
}

/// Shards are joined into their run. Separate runs go side by side, even if their targets have the same name.
pub fn merge(saved: Vec<Saved>) -> anyhow::Result<Report> {
    let (shards, mut runs): (Vec<_>, Vec<_>) = saved.into_iter().partition(|saved| saved.report.shard.is_some());
    runs.extend(join_shards(shards)?);
    let mut uses = HashMap::<String, usize>::new();
    for target in runs.iter().flat_map(|run| &run.report.targets) {
        *uses.entry(target.name.clone()).or_default() += 1;
    }
    for Saved { source, report } in &mut runs {
        let of_targets = report.targets.iter_mut().map(|target| &mut target.name);
        let names = of_targets.chain(report.results.iter_mut().map(|result| &mut result.target));
        names.filter(|name| uses.get(*name) > Some(&1)).for_each(|name| *name = format!("{name} ({source})"));
    }
    let mut merged = runs.into_iter().map(|run| run.report).reduce(combine).context("there is no report to read")?;
    merged.sort();
    Ok(merged)
}

fn join_shards(shards: Vec<Saved>) -> anyhow::Result<Option<Saved>> {
    let Some(first) = shards.first() else { return Ok(None) };
    let run_of = |report: &Report| (report.command, report.shard.map(|shard| shard.count), report.version.clone());
    let mut found = BTreeMap::new();
    for Saved { source, report } in &shards {
        ensure!(
            run_of(report) == run_of(&first.report),
            "{source} and {} are shards of different runs: their command, shard count or mcpassay version differs",
            first.source
        );
        let shard = report.shard.context("only shards are joined")?;
        ensure!(
            shard.count <= MAX_SHARDS && (1..=shard.count).contains(&shard.index),
            "{source} has no valid shard: {shard}"
        );
        if let Some(other) = found.insert(shard.index, source) {
            anyhow::bail!("{other} and {source} are both shard {shard}");
        }
    }
    let count = first.report.shard.map_or(0, |shard| shard.count);
    let missing = (1..=count).filter(|index| !found.contains_key(index)).map(|index| Shard { index, count }).collect();
    let joined = shards.into_iter().map(|shard| shard.report).reduce(combine).map(|mut report| {
        (report.shard, report.missing_shards) = (None, missing);
        report.results = strongest_results(report.results, report.command);
        report
    });
    Ok(joined.map(|report| Saved { source: "shards".to_owned(), report }))
}

fn combine(mut all: Report, other: Report) -> Report {
    all.started = all.started.min(other.started);
    all.duration_ms = all.duration_ms.max(other.duration_ms);
    all.seed = all.seed.filter(|_| all.seed == other.seed);
    all.fail_on = all.fail_on.max(other.fail_on);
    all.narrowed |= other.narrowed;
    append_new(&mut all.missing_shards, other.missing_shards);
    append_new(&mut all.stale, other.stale);
    append_new(&mut all.coverage, other.coverage);
    for target in other.targets {
        match all.targets.iter_mut().find(|known| known.name == target.name) {
            Some(known) => absorb(known, target),
            None => all.targets.push(target),
        }
    }
    all.results.extend(other.results);
    all
}

fn absorb(known: &mut Target, other: Target) {
    known.transport = known.transport.or(other.transport);
    known.implementation = known.implementation.take().or(other.implementation);
    known.incomplete = known.incomplete.take().or(other.incomplete);
    append_new(&mut known.notes, other.notes);
    append_new(&mut known.revisions, other.revisions);
    known.revisions.sort();
}

fn append_new<T: PartialEq>(list: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !list.contains(item));
    list.append(&mut more);
}

/// Rules are judged in every shard. A failure in any of them stands, and else a pass. A fuzzer's failures stay apart.
fn strongest_results(mut results: Vec<CheckResult>, command: Command) -> Vec<CheckResult> {
    let strength = |status| [Status::Fail, Status::Pass, Status::Blocked].iter().take_while(|s| **s != status).count();
    results.sort_by_cached_key(|r| {
        (r.target.clone(), r.id.clone(), r.revision, r.side, strength(r.status), r.message.clone())
    });
    results.dedup_by(|next, kept| {
        let same_check =
            (&next.target, &next.id, next.revision, next.side) == (&kept.target, &kept.id, kept.revision, kept.side);
        if !same_check || next.status != Status::Fail {
            return same_check;
        }
        let same_cause = next.message == kept.message || command != Command::Fuzz;
        let repeated = same_cause && (next.level, &next.accepted) == (kept.level, &kept.accepted);
        if repeated {
            kept.count = Some(kept.count.unwrap_or(1).saturating_add(next.count.unwrap_or(1)));
        }
        repeated
    });
    results
}

/// Accepts the failures that `earlier` had too, so that only new ones fail the run, and notes what has changed.
pub fn compare(report: &mut Report, earlier: &Saved) {
    let lone_target = report.targets.len() == 1 && earlier.report.targets.len() == 1;
    let key = |result: &CheckResult| {
        let cause =
            (earlier.report.command == Command::Fuzz && result.status == Status::Fail).then(|| result.message.clone());
        ((!lone_target).then(|| result.target.clone()), result.id.clone(), result.revision, cause)
    };
    let before: HashMap<_, _> = earlier.report.results.iter().map(|result| (key(result), result.status)).collect();
    let mut changes = BTreeMap::<_, BTreeSet<_>>::new();
    for result in &mut report.results {
        let change = match (before.get(&key(result)), result.status) {
            (Some(Status::Fail), Status::Fail) => {
                result.accepted.get_or_insert_with(|| format!("it also fails in {}", earlier.source));
                continue;
            }
            (_, Status::Fail) => "newly failing",
            (Some(Status::Fail), Status::Pass) => "fixed",
            (Some(Status::Fail | Status::Pass), Status::Blocked | Status::Skip) => "no longer judged",
            _ => continue,
        };
        changes.entry((&result.target, change)).or_default().insert(&result.id);
    }
    for ((name, change), ids) in changes {
        let note = format!("{change} since {}: {}", earlier.source, words::first_few(ids.iter(), 20));
        report
            .targets
            .iter_mut()
            .filter(|target| target.name == *name)
            .for_each(|target| target.notes.push(note.clone()));
    }
}
