//! The check reference, as a page of the manual.

use std::fmt::Write;

use super::{Check, ledger};

const INTRODUCTION: &str = "# Checks

Made by `mcpassay list --format markdown > docs/checks.md`. `mcpassay explain ID` also says why a check matters, and
`mcpassay coverage` starts from the specification's requirements instead. Topics that start with `client-` judge clients.
";

pub fn page(checks: &[&Check]) -> String {
    let mut page = INTRODUCTION.to_owned();
    for topic in checks.chunk_by(|left, right| left.topic() == right.topic()) {
        let _ = writeln!(
            page,
            "\n## {}\n\n| Check | Level | Revisions | Expects | Fix |\n|---|---|---|---|---|",
            topic[0].topic()
        );
        for check in topic {
            let link = check.requirements.iter().find_map(|id| ledger::find(id));
            let link = link.map(|entry| entry.url(entry.revisions.last.min(check.revisions.last)));
            let level = link.map_or(check.level.to_string(), |link| format!("[{}]({link})", check.level));
            let [title, fix] = [&check.title, &check.fix].map(|text| text.replace('|', "\\|"));
            let _ = writeln!(page, "| `{}` | {level} | {} | {title} | {fix} |", check.id, check.revisions);
        }
    }
    page
}
