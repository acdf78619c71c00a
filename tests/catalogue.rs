//! The suites, the ledger, the Rust cases and rules, and the faults agree with one another.

use std::collections::HashSet;

use mcpassay::{
    cases,
    catalogue::{self, coverage::Coverage, ledger},
    faults,
    results::{Level, Side},
    rules,
    run::STAYS_UP,
};

#[track_caller]
fn assert_none(what: &str, offenders: impl Iterator<Item = impl std::fmt::Debug>) {
    let offenders: Vec<_> = offenders.collect();
    assert!(offenders.is_empty(), "{what}: {offenders:#?}");
}

fn repeated<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    names.filter(move |name| !seen.insert(*name))
}

#[test]
fn names_are_unique() {
    assert_none("checks", repeated(catalogue::checks().iter().map(|check| check.id.as_str())));
    assert_none("requirements", repeated(ledger::requirements().iter().map(|entry| entry.id.as_str())));
    assert_none("faults", repeated(faults::all().map(|fault| fault.name)));
}

#[test]
fn every_server_check_is_one_of_steps_a_case_and_a_rule() {
    let registered: Vec<_> =
        cases::all().map(|(id, _)| *id).chain(rules::all().map(|(id, _)| *id)).chain([STAYS_UP]).collect();
    assert_none("registered, but in no suite", registered.iter().filter(|id| catalogue::find(id).is_none()));
    let server_checks = catalogue::checks().iter().filter(|check| check.side() == Side::Server);
    let ways = |check: &catalogue::Check| {
        registered.iter().filter(|id| **id == check.id).count() + usize::from(!check.steps.is_empty())
    };
    assert_none("not implemented exactly once", server_checks.filter(|check| ways(check) != 1).map(|check| &check.id));
}

#[test]
fn every_check_explains_itself_and_names_a_fault() {
    let is_bare = |check: &&catalogue::Check| check.why.is_empty() || check.fix.is_empty() || check.faults.is_empty();
    assert_none("without why, fix or faults", catalogue::checks().iter().filter(is_bare).map(|check| &check.id));
    let provokers = catalogue::checks().iter().flat_map(|check| &check.provoked_by);
    assert_none("unknown provokers", provokers.filter(|id| catalogue::find(id).is_none()));
}

#[test]
fn a_level_is_backed_by_a_requirement_on_every_revision() {
    let cited = catalogue::checks().iter().flat_map(|check| &check.requirements);
    assert_none("not in the ledger", cited.filter(|id| ledger::find(id).is_none()));
    let unbacked = catalogue::checks().iter().filter(|check| check.level != Level::Advice).flat_map(|check| {
        let backs = |revision| {
            let mut cited = check.requirements.iter().filter_map(|id| ledger::find(id));
            cited.any(|entry| {
                entry.level <= check.level && entry.revisions.contains(revision) && entry.side() == check.side()
            })
        };
        check
            .revisions
            .iter()
            .filter(move |revision| !backs(*revision))
            .map(move |revision| format!("{} at {revision}", check.id))
    });
    assert_none("stricter than the specification", unbacked);
}

#[test]
fn no_requirement_is_both_checked_and_called_unseen() {
    let cited = catalogue::checks().iter().flat_map(|check| &check.requirements).filter_map(|id| ledger::find(id));
    assert_none("cited, but unseen", cited.filter(|entry| entry.unseen.is_some()).map(|entry| &entry.id));
}

#[test]
fn nearly_all_that_the_wire_can_show_has_a_check() {
    let totals = Coverage::of_catalogue().totals;
    for (side, level, floor) in
        [(Side::Server, Level::Must, 95.0), (Side::Server, Level::Should, 90.0), (Side::Client, Level::Must, 95.0)]
    {
        let total = totals.iter().find(|total| (total.side, total.level) == (side, level)).unwrap();
        assert!(total.percent() >= floor, "{total:?}; see `mcpassay coverage --gaps`");
    }
}

#[test]
fn the_manual_lists_the_checks_as_they_are() {
    let page = catalogue::manual::page(&catalogue::checks().iter().collect::<Vec<_>>());
    assert!(include_str!("../docs/checks.md") == page, "run `cargo run -- list --format markdown > docs/checks.md`");
}

#[test]
fn the_manual_maps_the_official_suite_to_checks_that_exist() {
    let rows = include_str!("../docs/official-suite.md").lines().filter(|line| line.starts_with("| `"));
    let named = rows.filter_map(|row| row.split('|').nth(2)).flat_map(|ours| ours.split('`').skip(1).step_by(2));
    assert_none("not checks", named.filter(|id| catalogue::find(id).is_none()));
}
