//! The report for a terminal: failures by level, then one summary.

use anstyle::{AnsiColor, Style};
use similar::ChangeTag;

use super::{
    Detail,
    diff::Diff,
    findings::{self, Finding},
    verdict::{self, Section, Verdict},
    words::{self, clip, count, first_few, plain},
};
use crate::results::{CheckResult, Level, Report, Status};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

/// Without `--verbose`, evidence and lists are cut to these sizes.
const EVIDENCE_LINES: usize = 14;
const EVIDENCE_WIDTH: usize = 320;
const BLOCKED_REASONS: usize = 8;
const BLOCKED_IDS: usize = 2;

pub fn render(report: &Report, detail: Detail) -> String {
    let mut page = Page { text: String::new(), detail };
    let sections = Section::all(report);
    for section in sections.iter().filter(|section| !section.results.is_empty()) {
        page.section(section);
    }
    page.summary(report, &sections);
    page.text
}

/// Everything known about one finding, unstyled, for the formats that hold a block of text.
pub fn describe(finding: &Finding) -> String {
    let mut page = Page { text: String::new(), detail: Detail { verbose: true, compare: false } };
    page.finding(finding);
    anstream::adapter::strip_str(page.text.trim_end()).to_string()
}

struct Page {
    text: String,
    detail: Detail,
}

impl Page {
    /// All text goes through here, so none of it can act on a terminal or start a CI workflow command.
    fn line(&mut self, spans: &[(Style, &str)]) {
        for (style, text) in spans {
            self.text += &format!("{style}{}{style:#}", plain(text));
        }
        self.text.push('\n');
    }

    fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Lines in a column, with a label beside the first.
    fn field(&mut self, mut label: &str, lines: impl IntoIterator<Item = (Style, impl AsRef<str>)>) {
        for (style, line) in lines {
            self.line(&[(DIM, &format!("  {label:<11} ")), (style, line.as_ref())]);
            label = "";
        }
    }

    fn limit(&self, short: usize) -> usize {
        if self.detail.verbose { usize::MAX } else { short }
    }

    fn section(&mut self, section: &Section) {
        self.gap();
        self.line(&[(BOLD, &section.target.name), (DIM, &format!("  {}", section.description()))]);
        self.gap();
        for finding in &section.findings {
            self.finding(finding);
        }
        self.blocked(section);
        if self.detail.compare {
            self.differences(section);
        }
        if self.detail.verbose {
            self.listing("pass", GREEN, section.with_status(Status::Pass));
            self.listing("skip", DIM, section.with_status(Status::Skip));
        }
        self.gap();
        for note in &section.target.notes {
            self.line(&[(DIM, "note: "), (PLAIN, note)]);
        }
    }

    fn finding(&mut self, finding: &Finding) {
        let lead = finding.lead;
        let (label, style) = match lead.level {
            _ if lead.accepted.is_some() => (format!("accepted {}", lead.level), DIM),
            Level::Must => ("FAIL must".to_owned(), RED.bold()),
            Level::Should => ("FAIL should".to_owned(), YELLOW.bold()),
            Level::Advice => ("advice".to_owned(), CYAN.bold()),
        };
        self.line(&[(style, &label), (BOLD, &format!("  {}", lead.id)), (DIM, &format!("  {}", finding.scope()))]);
        self.line(&[(PLAIN, "  "), (PLAIN, &lead.message)]);
        self.field("because", lead.accepted.iter().map(|reason| (PLAIN, reason)));
        if self.detail.verbose || (lead.level != Level::Advice && lead.accepted.is_none()) {
            self.evidence(finding);
            self.gap();
        }
    }

    fn evidence(&mut self, finding: &Finding) {
        let lead = finding.lead;
        self.field("also", finding.other_messages().into_iter().map(|message| (PLAIN, message)));
        if lead.requirements.is_empty() {
            self.field("expected", [(PLAIN, &lead.title)]);
        }
        for requirement in &lead.requirements {
            self.field("requirement", [(PLAIN, &requirement.text), (CYAN, &requirement.url)]);
        }
        if let Some(exchange) = &lead.exchange {
            self.wire("request", '>', &exchange.request);
            self.wire("answer", '<', &exchange.response);
        }
        if let Some(diff) = finding.diff() {
            self.diff(&diff);
        }
        self.field("fix", lead.fix.iter().flat_map(|fix| fix.lines()).map(|line| (PLAIN, line)));
        let mut command = lead.reproduce.iter().flat_map(|command| command.lines());
        self.field("reproduce", command.next().map(|line| (PLAIN, line)));
        // Indenting the rest would change what a quoted line break sends.
        command.for_each(|line| self.line(&[(PLAIN, line)]));
    }

    fn wire(&mut self, label: &str, arrow: char, text: &str) {
        let (height, width) = (self.limit(EVIDENCE_LINES), self.limit(EVIDENCE_WIDTH));
        let lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
        let mut shown: Vec<_> = lines.iter().map(|line| (PLAIN, format!("{arrow} {}", clip(line, width)))).collect();
        if lines.len() > height {
            // The last line is usually the answer itself, so the cut is made above it.
            let left_out = height - 2..lines.len() - 1;
            let marker = format!("… {} (--verbose shows them)", count(left_out.len(), "more line"));
            shown.splice(left_out, [(DIM, marker)]);
        }
        self.field(label, shown);
    }

    fn diff(&mut self, diff: &Diff) {
        self.field("diff", [(DIM, "- the reference's answer, + this one")]);
        let style = |tag: &ChangeTag| match tag {
            ChangeTag::Delete => GREEN,
            ChangeTag::Insert => RED,
            ChangeTag::Equal => DIM,
        };
        self.field("", diff.lines.iter().map(|(tag, line)| (style(tag), format!("{tag} {line}"))));
    }

    fn blocked(&mut self, section: &Section) {
        self.gap();
        let groups = findings::by_message(section.with_status(Status::Blocked));
        let limit = self.limit(BLOCKED_REASONS);
        for group in groups.iter().take(limit) {
            let ids = first_few(group.ids().into_iter(), self.limit(BLOCKED_IDS));
            self.line(&[(YELLOW, "blocked  "), (PLAIN, group.message), (DIM, &format!("  ({ids})"))]);
        }
        if groups.len() > limit {
            let more = format!("for {} (--verbose lists them)", count(groups.len() - limit, "more reason"));
            self.line(&[(YELLOW, "blocked  "), (DIM, &more)]);
        }
    }

    fn differences(&mut self, section: &Section) {
        let diffs = section.with_status(Status::Pass).filter_map(|result| Some((result, Diff::of(result)?)));
        let diffs: Vec<_> = diffs.collect();
        for same in diffs.chunk_by(|(a, a_diff), (b, b_diff)| a.id == b.id && a_diff.lines == b_diff.lines) {
            let (result, diff) = &same[0];
            let revisions = words::revisions(same.iter().map(|(result, _)| result.revision));
            self.gap();
            self.line(&[(CYAN, "legal difference  "), (BOLD, &result.id), (DIM, &format!("  {revisions}"))]);
            self.diff(diff);
        }
    }

    fn listing<'a>(&mut self, label: &str, style: Style, results: impl Iterator<Item = &'a CheckResult>) {
        self.gap();
        for ((id, message), same) in findings::group_by(results, |result| (&result.id, &result.message)) {
            let revisions = words::revisions(same.iter().map(|result| result.revision));
            let remark = format!("  {revisions}  {message}");
            self.line(&[(style, label), (PLAIN, &format!("  {id}")), (DIM, remark.trim_end())]);
        }
    }

    fn summary(&mut self, report: &Report, sections: &[Section]) {
        if report.results.is_empty() {
            return;
        }
        for problem in verdict::run_problems(report) {
            self.line(&[(RED.bold(), "error: "), (PLAIN, &problem)]);
        }
        self.gap();
        let totals = if let [only] = sections {
            only.outcome()
        } else {
            for section in sections {
                let label = format!("{:<12}", section.verdict.label());
                let outcome = format!(": {}", section.outcome());
                self.line(&[(colour(section.verdict), &label), (BOLD, &section.target.name), (PLAIN, &outcome)]);
            }
            self.gap();
            verdict::targets_passed(sections)
        };
        let verdict = Verdict::of(report);
        let run = format!("  ({})", verdict::run_facts(report));
        self.line(&[(colour(verdict).bold(), verdict.label()), (PLAIN, &format!(": {totals}")), (DIM, &run)]);
    }
}

fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Passed => GREEN,
        Verdict::Undecided => YELLOW,
        Verdict::Failed => RED,
    }
}
