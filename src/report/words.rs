//! Wording that the formats share, and making a target's text safe to show.

use std::fmt::Display;

use mcpassay_protocol::Revision;

/// One line that shows as it reads: control and direction-changing characters become visible escapes, and it
/// cannot start a CI workflow command such as `::error::`.
pub fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    if text.trim_start().starts_with("::") {
        shown.push('\\');
    }
    for character in text.chars() {
        if is_hidden(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Like [`plain`], but line breaks stay.
pub fn plain_lines(text: &str) -> String {
    join(text.lines().map(plain), "\n")
}

/// Characters that a terminal acts on, that reorder text, or that XML cannot hold.
pub(super) fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// At most `limit` characters, then `…`.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// `1 check`, `2 checks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `limit` items, and how many more there are.
pub fn first_few(items: impl ExactSizeIterator<Item = impl Display>, limit: usize) -> String {
    let more = items.len().saturating_sub(limit);
    let shown = join(items.take(limit), ", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// Revisions in order. Three or more in a row become a range.
pub fn revisions(revisions: impl IntoIterator<Item = Revision>) -> String {
    let mut sorted: Vec<_> = revisions.into_iter().collect();
    sorted.sort();
    sorted.dedup();
    let runs = sorted.chunk_by(|a, b| *a as u8 + 1 == *b as u8).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => join(run, ", "),
    });
    join(runs, ", ")
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        ..1000 => format!("{milliseconds} ms"),
        1000..120_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!("{} min", milliseconds / 60_000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_become_visible() {
        assert_eq!(plain("a\x1b[2J\r\n\u{9b}\u{202e}é\"\\"), r#"a\u{1b}[2J\r\n\u{9b}\u{202e}é"\"#);
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("ééé", 2), "éé…");
        assert_eq!(clip("ééé", 3), "ééé");
    }

    #[test]
    fn only_unbroken_runs_become_ranges() {
        let [a, b, c, d, e] = Revision::ALL;
        assert_eq!(revisions([e, a, c, b, a]), "2024-11-05 to 2025-06-18, 2026-07-28");
        assert_eq!(revisions([d, e]), "2025-11-25, 2026-07-28");
    }
}
