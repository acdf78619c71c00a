//! The input and output schemas of listed tools.

use std::{
    collections::HashMap,
    hash::BuildHasher,
    sync::{Arc, LazyLock, Mutex},
};

use mcpassay_protocol::{
    Revision,
    schema::{self, Kind, Problem},
    shape::Within,
};
use serde_json::Value;

use super::{Rule, Ruling, Seen, broken, each, holds, parts::shape_at};
use crate::{discover::List, limits::REMEMBERED_VALUES, transcript::brief};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("schema/root-type", |seen| shape_at(seen, "tools/list", &[Within::Other], is_root)),
    ("schema/valid", |seen| free_of(seen, |kind| kind == Kind::Invalid)),
    ("schema/refs-resolve", |seen| free_of(seen, |kind| matches!(kind, Kind::DanglingRef | Kind::Loop))),
    ("schema/valid-early", valid_early),
    ("schema/self-contained", |seen| free_of(seen, |kind| kind == Kind::RemoteRef)),
    ("schema/portable", |seen| free_of(seen, |kind| matches!(kind, Kind::UnknownDialect | Kind::BadPattern))),
    ("schema/within-budgets", |seen| free_of(seen, |kind| kind.budget().is_some())),
];

/// Between them they accept all that 2020-12 has since forbidden.
const OLDER_DIALECTS: [&str; 2] =
    ["http://json-schema.org/draft-07/schema#", "http://json-schema.org/draft-04/schema#"];

/// One schema on a page of tools, and what is wrong with it.
pub(super) struct Judged<'a> {
    index: usize,
    tool: &'a Value,
    member: &'static str,
    problems: Arc<[Problem]>,
}

/// Whether `pointer` names a listed tool's schema as a whole, or its `type`.
pub(super) fn is_root(pointer: &str) -> bool {
    let within_tool = pointer.splitn(5, '/').nth(4).unwrap_or_default();
    matches!(within_tool.strip_suffix("/type").unwrap_or(within_tool), "inputSchema" | "outputSchema")
}

pub(super) fn judge_page<'a>(seen: &Seen<'a>) -> Vec<Judged<'a>> {
    let members: &[_] =
        if seen.revision < Revision::V2025_06_18 { &["inputSchema"] } else { &["inputSchema", "outputSchema"] };
    let judge = |(index, tool): (usize, &'a Value)| {
        let present = members.iter().filter(move |member| tool[**member].is_object());
        present.map(move |member| Judged { index, tool, member, problems: problems_of(&tool[*member]) })
    };
    List::Tools.entries(seen.exchange).iter().enumerate().flat_map(judge).collect()
}

/// The same schemas come on every revision and in every listing, so each is checked once.
fn problems_of(schema: &Value) -> Arc<[Problem]> {
    static KNOWN: LazyLock<Mutex<HashMap<u64, Arc<[Problem]>>>> = LazyLock::new(Mutex::default);
    let known = || KNOWN.lock().expect("no holder of the known schemas panics");
    let hasher = known().hasher().clone();
    let key = hasher.hash_one(schema.to_string());
    if let Some(problems) = known().get(&key) {
        return problems.clone();
    }
    let problems: Arc<[Problem]> = schema::check(schema).into();
    let mut known = known();
    if known.len() >= REMEMBERED_VALUES {
        known.clear();
    }
    known.insert(key, problems.clone());
    problems
}

impl Judged<'_> {
    fn free_of(&self, is_claimed: impl Fn(Kind) -> bool) -> Ruling {
        let Some(problem) = self.problems.iter().find(|problem| is_claimed(problem.kind)) else { return holds() };
        let Self { index, tool, member, .. } = self;
        let focus = format!("/result/tools/{index}/{member}{}", problem.pointer);
        broken(focus, format!("in the {member} of tool {}, {problem}", brief(&tool["name"])))
    }

    fn is_legal_in(&self, dialect: &str) -> bool {
        let Some(mut schema) = self.tool[self.member].as_object().cloned() else { return false };
        schema.entry("$schema").or_insert(dialect.into());
        !problems_of(&schema.into()).iter().any(|problem| problem.kind.is_illegal())
    }
}

fn free_of(seen: &Seen, is_claimed: fn(Kind) -> bool) -> Ruling {
    seen.result("tools/list")?;
    each(seen.schemas(), |schema| schema.free_of(is_claimed))
}

/// These revisions name no default dialect.
fn valid_early(seen: &Seen) -> Ruling {
    seen.result("tools/list")?;
    each(seen.schemas(), |schema| {
        schema.free_of(|kind| kind.is_illegal() && !OLDER_DIALECTS.iter().any(|dialect| schema.is_legal_in(dialect)))
    })
}
