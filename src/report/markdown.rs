//! GitHub-flavoured Markdown, for a job summary or a comment on a pull request.

use super::{
    findings::{self, Finding},
    verdict::{self, Section, Verdict},
    words::{clip, count, first_few, join, plain, plain_lines},
};
use crate::results::{Level, Report, Status};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;
const MAX_EVIDENCE: usize = 2_000;

pub fn render(report: &Report) -> String {
    let sections = Section::all(report);
    let mut blocks = vec![format!("## mcpassay {}: {}", report.command, Verdict::of(report).label())];
    blocks.extend(verdict::run_problems(report).iter().map(|problem| format!("**Error:** {}", escape(problem))));
    if sections.len() > 1 {
        blocks.push(overview(&sections));
    }
    for section in &sections {
        blocks.push(format!("### {}", escape(&section.target.name)));
        blocks.push(escape(&section.description()));
        blocks.push(format!("**{}:** {}", section.verdict.label(), escape(&section.outcome())));
        blocks.extend(section.findings.iter().map(finding));
        blocks.push(remarks(section));
    }
    blocks.retain(|block| !block.is_empty());
    let mut size = 0;
    let fitting = blocks.iter().take_while(|block| {
        size += block.len() + 2;
        size <= MAX_BYTES
    });
    let fitting = fitting.count();
    if fitting < blocks.len() {
        blocks.truncate(fitting);
        blocks.push("_Cut short here. The HTML and JSON reports have the rest._".to_owned());
    }
    blocks.push(format!("<sub>{}</sub>\n", escape(&verdict::run_line(report))));
    blocks.join("\n\n")
}

fn overview(sections: &[Section]) -> String {
    let rows = sections.iter().map(|section| {
        let tally = section.tally();
        let counts = join([tally.must, tally.should, tally.advice, tally.accepted, tally.passed, tally.blocked], " | ");
        format!("| {} | {} | {counts} |", escape(&section.target.name), section.verdict.label())
    });
    let head = "| Target | Verdict | Must | Should | Advice | Accepted | Passed | Blocked |";
    format!("{head}\n|---|---|--:|--:|--:|--:|--:|--:|\n{}", join(rows, "\n"))
}

fn finding(finding: &Finding) -> String {
    let lead = finding.lead;
    let mark = match lead.level {
        _ if lead.accepted.is_some() => "⚪ **accepted**",
        Level::Must => "🔴 **must**",
        Level::Should => "🟠 **should**",
        Level::Advice => "🔵 **advice**",
    };
    let mut parts =
        vec![format!("{mark} **{}** ({})<br>\n{}", escape(&lead.id), finding.scope(), escape(&lead.message))];
    if let Some(reason) = &lead.accepted {
        return format!("{}<br>\nAccepted: {}", parts[0], escape(reason));
    }
    parts.push("<details><summary>Evidence and fix</summary>".to_owned());
    parts.push(format!("**Expected:** {}", escape(&lead.title)));
    parts.extend(finding.other_messages().iter().map(|message| format!("Also {}", escape(message))));
    parts.extend(lead.requirements.iter().map(|requirement| {
        let link = requirement.link().map(|url| format!(" ([specification](<{url}>))")).unwrap_or_default();
        format!("**Requirement:** {}{link}", escape(&requirement.text))
    }));
    parts.extend(lead.fix.iter().map(|fix| format!("**Fix:** {}", escape(fix.trim_end()))));
    if let Some(exchange) = &lead.exchange {
        parts.extend(code("Request", "http", &clip(&exchange.request, MAX_EVIDENCE)));
        parts.extend(code("Answer", "http", &clip(&exchange.response, MAX_EVIDENCE)));
    }
    if let Some(diff) = finding.diff() {
        let lines = join(diff.lines.iter().map(|(tag, line)| format!("{tag} {line}")), "\n");
        parts.extend(code("The reference's answer (-) and this one (+)", "diff", &lines));
    }
    parts.extend(lead.reproduce.iter().filter_map(|command| code("Reproduce", "sh", command)));
    parts.push("</details>".to_owned());
    parts.join("\n\n")
}

fn remarks(section: &Section) -> String {
    let blocked = findings::by_message(section.with_status(Status::Blocked)).into_iter().map(|group| {
        let ids = group.ids();
        format!(
            "- **{} blocked:** {} ({})",
            count(ids.len(), "check"),
            escape(group.message),
            escape(&first_few(ids.iter(), 3))
        )
    });
    join(blocked.chain(section.target.notes.iter().map(|note| format!("- **Note:** {}", escape(note)))), "\n")
}

/// The fence is longer than any run of backticks inside it.
fn code(label: &str, language: &str, text: &str) -> Option<String> {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    (!text.is_empty()).then(|| format!("{label}:\n\n{fence}{language}\n{}\n{fence}", plain_lines(text)))
}

/// Text that starts no block, markup, link or mention.
fn escape(text: &str) -> String {
    let text = plain(text.trim_start());
    let first_mark = text.find(|character: char| !character.is_ascii_digit());
    let mut escaped = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        let opens_block = Some(index) == first_mark && character.is_ascii_punctuation();
        let opens_link = text[index..].starts_with("://") || (character == '.' && text[..index].ends_with("www"));
        if opens_block || opens_link || r"\`*_[]<>&|~#$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
        if character == '@' {
            // A backslash does not stop GitHub from notifying `@someone`; a word joiner does.
            escaped += "&#8288;";
        }
    }
    escaped
}
