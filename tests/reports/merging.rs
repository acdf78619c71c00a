//! Several saved reports at once.

use mcpassay::results::{Command, Report, Shard, Status};

use super::{Folder, results_of, weather, with_status, without_must_failure};

fn shard(report: Report, index: u32, count: u32) -> Report {
    Report { shard: Some(Shard { index, count }), ..report }
}

fn folder_of(reports: impl IntoIterator<Item = Report>) -> Folder {
    let folder = Folder::with(&weather());
    reports.into_iter().zip(1..).for_each(|(report, number)| folder.save(&format!("{number}.json"), &report));
    folder
}

#[test]
fn shards_in_any_order_add_up_to_the_whole_run() {
    let part = |index: u32| {
        let results = weather().results.into_iter().skip(index as usize - 1).step_by(3).collect();
        shard(Report { results, ..weather() }, index, 3)
    };
    assert_eq!(folder_of([1, 2, 3].map(part)).run("3.json 1.json 2.json --format json").report(), weather());
}

#[test]
fn a_missing_shard_means_no_verdict() {
    let folder = folder_of([1, 3].map(|index| shard(without_must_failure(), index, 3)));
    folder.run("1.json 2.json --out out").ends(3, "missing from the merge: shard 2/3");
    folder.run("out").ends(3, "shard 2/3");
}

#[test]
fn shards_that_do_not_fit_together_are_refused() {
    let folder = folder_of([(1, 2), (1, 2), (2, 3), (5, 2)].map(|(index, count)| shard(weather(), index, count)));
    folder.run("1.json 2.json").ends(2, "1.json and 2.json are both shard 1/2");
    folder.run("1.json 3.json").ends(2, "shards of different runs");
    folder.run("4.json").ends(2, "no valid shard: 5/2");
}

#[test]
fn a_rule_judged_in_every_shard_keeps_its_strongest_result() {
    let blocked = with_status(without_must_failure(), "http/get", Status::Blocked);
    let folder = folder_of([shard(blocked, 1, 2), shard(weather(), 2, 2)]);
    let mut expected = weather();
    for failure in
        expected.results.iter_mut().filter(|result| result.status == Status::Fail && result.topic() == "tools")
    {
        failure.count = Some(failure.count.unwrap_or(1) * 2);
    }
    assert_eq!(folder.run("1.json 2.json --format json").report(), expected);
}

#[test]
fn different_crashes_from_fuzzing_shards_stay_apart() {
    let crash = |index: u32| {
        let mut report = Report { command: Command::Fuzz, ..weather() };
        results_of(&mut report, "headers/name-mismatch").for_each(|result| result.message = format!("crash {index}"));
        shard(report, index, 2)
    };
    folder_of([1, 2].map(crash)).run("1.json 2.json").ends(1, "2 must failures").ends(1, "crash 1").ends(1, "crash 2");
}

#[test]
fn separate_runs_of_one_target_go_side_by_side() {
    let run =
        folder_of([weather(), without_must_failure()]).run("1.json 2.json").ends(1, "Failed: 1 of 2 targets passed");
    run.ends(1, "Passed      http://127.0.0.1:3000/mcp (2.json)");
}

#[test]
fn against_an_earlier_report_only_new_failures_count() {
    let folder = folder_of([weather(), without_must_failure()]);
    folder.run("1.json --against 1.json").ends(0, "3 accepted");
    folder.run("1.json --against 2.json").ends(1, "newly failing since 2.json: headers/name-mismatch");
    folder.run("2.json --against 1.json").ends(0, "fixed since 1.json: headers/name-mismatch");
}
