//! Annotations for GitHub Actions, as workflow commands.

use super::{
    text,
    verdict::{self, Section},
    words::plain,
};
use crate::results::{Level, Report};

pub fn render(report: &Report) -> String {
    let mut commands: String =
        verdict::run_problems(report).iter().map(|problem| command("error", "mcpassay", &plain(problem))).collect();
    let sections = Section::all(report);
    for section in &sections {
        let name = plain(&section.target.name);
        commands
            .extend(section.shortfall().map(|cause| command("error", &format!("No verdict on {name}"), &plain(cause))));
        for finding in section.open() {
            let kind = match finding.lead.level {
                level if level <= report.fail_on => "error",
                Level::Advice => "notice",
                _ => "warning",
            };
            let place = if sections.len() > 1 { format!(" on {name}") } else { String::new() };
            commands += &command(kind, &format!("{}{place}", plain(&finding.lead.id)), &text::describe(finding));
        }
    }
    commands
}

fn command(kind: &str, title: &str, message: &str) -> String {
    let escape = |text: &str| text.replace('%', "%25").replace('\n', "%0A");
    format!("::{kind} title={}::{}\n", escape(title).replace(':', "%3A").replace(',', "%2C"), escape(message))
}
