//! Completion results.

use super::{Rule, Ruling, Seen, parts::result_shape, require};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("completion/result-shape", |seen| result_shape(seen, "completion/complete")),
    ("completion/total", total),
    ("completion/capability-declared", capability_declared),
];

fn total(seen: &Seen) -> Ruling {
    let completion = &seen.result("completion/complete")?["completion"];
    let (given, total) = (completion["values"].as_array()?.len() as f64, completion["total"].as_f64()?);
    let has_more = completion["hasMore"].as_bool();
    require(total >= given && has_more.is_none_or(|has_more| has_more == (total > given)), || {
        let more = has_more.map(|has_more| format!(" and hasMore is {has_more}")).unwrap_or_default();
        format!("a completion has {given} values, but total is {total}{more}")
    })
}

fn capability_declared(seen: &Seen) -> Ruling {
    seen.result("completion/complete")?["completion"]["values"].get(0)?;
    require(seen.declares("/completions")?, || "the server suggests values, but does not declare completions".into())
}
