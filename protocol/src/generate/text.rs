//! Strings: ordinary ones, awkward ones, and the guard that keeps made-up ones inert.

use std::sync::LazyLock;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use regex::{Captures, Regex};

use super::build::{Builder, Style};
use super::node::Span;
use super::role::Role;
use super::shape::Shape;

/// The length of a long string.
pub const LONG: usize = 10_000;

/// One string of each class that software tends to mishandle.
pub const AWKWARD: &[(&str, &str)] = &[
    ("empty string", ""),
    ("non-ASCII letters", "é漢字"),
    ("astral characters", "😀𝒳"),
    ("combining marks", "e\u{301}a\u{308}\u{323}"),
    ("right-to-left text", "\u{202e}אבג\u{202c}"),
    ("NUL", "a\0b"),
    ("control characters", "a\u{1}\u{8}\u{7f}\u{85}b"),
    ("white space at the edges", " a\t"),
    ("only white space", " "),
    ("line feed", "a\nb"),
    ("carriage return", "a\r\nb"),
    ("line separator", "a\u{2028}b"),
    ("invisible characters", "\u{feff}a\u{200b}"),
    ("letters that change length with case", "İßﬁ"),
    ("digits as text", "0"),
    ("punctuation", "a-b_c,d+e=f%"),
];

const PATTERN_TRIES: usize = 48;
const MAX_OFFERED: usize = 8;

/// The words of a description that are safe to send on their own.
pub fn words(prose: &str) -> impl Iterator<Item = &str> {
    let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    prose
        .split([' ', '\n', '\t', ',', '|'])
        .map(|token| token.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(move |word| (2..=32).contains(&word.len()) && is_word(word) && !word.eq_ignore_ascii_case("localhost"))
}

/// The values that a description seems to offer: quoted words, and those of a list such as "red, green or blue".
pub fn offered(description: &str) -> Vec<String> {
    static OFFER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)['"`][\w-]+['"`]|[\w-]+(?:(?:,? or |, | ?\| ?)[\w-]+)+"#).expect("a valid pattern")
    });
    let all = OFFER.find_iter(description).flat_map(|offer| words(offer.as_str()));
    all.filter(|word| *word != "or").take(MAX_OFFERED).map(str::to_owned).collect()
}

impl Builder<'_> {
    pub fn string(&mut self, shape: &Shape, role: Role) -> Option<String> {
        let length = shape.span(|part| part.length);
        self.fuel.spend_on_text(length.min)?;
        let fits = |text: &String| length.holds(text.chars().count()) && shape.matches(text);
        let fresh = match self.style {
            Style::Minimal | Style::Full => None,
            Style::Varied => self.numbered(role),
            Style::Random => self.random_string(role, length),
        };
        let stock = || role.stock().iter().map(|&text| text.to_owned()).find(fits);
        let matching = |builder: &mut Self| builder.matching(shape, role, length, fits);
        let sized = || role.sized(length.nearest(8)).filter(fits);
        match fresh.filter(fits) {
            Some(text) => Some(text),
            None if self.style.is_plain() => stock().or_else(|| matching(self)).or_else(sized),
            None if role.is_address() || matches!(role, Role::Formatted(_)) => {
                stock().or_else(|| matching(self)).or_else(sized)
            }
            None => matching(self).or_else(|| self.short(role, length).filter(fits)).or_else(stock).or_else(sized),
        }
    }

    fn numbered(&mut self, role: Role) -> Option<String> {
        let (serial, stock) = (self.next_serial(), role.stock());
        role.wrap(&format!("example{serial}")).or_else(|| Some(stock[serial % stock.len()].to_owned()))
    }

    fn short(&mut self, role: Role, length: Span) -> Option<String> {
        let length = length.nearest(self.rng.random_range(1..12));
        role.wrap(&letters(length, self.rng))
    }

    fn random_string(&mut self, role: Role, length: Span) -> Option<String> {
        let text = match self.rng.random_range(0..32) {
            0 => {
                let size = *[length.min, length.max.min(LONG), length.nearest(256)].choose(self.rng)?;
                return self.fuel.spend_on_text(size).and_then(|()| role.sized(size));
            }
            1..10 => AWKWARD.choose(self.rng).map(|(_, text)| (*text).to_owned()),
            10..19 => self.graph.words.choose(self.rng).cloned(),
            19..21 => self
                .graph
                .words
                .choose(self.rng)
                .zip(AWKWARD.choose(self.rng))
                .map(|(word, (_, text))| word.clone() + text),
            21..25 => Some(letters(self.rng.random_range(1..12), self.rng)),
            _ => None,
        };
        text.and_then(|text| role.wrap(&text)).or_else(|| role.stock().choose(self.rng).map(|&text| text.to_owned()))
    }

    /// Writes strings from the shape's patterns until one `fits`.
    pub fn matching(
        &mut self,
        shape: &Shape,
        role: Role,
        length: Span,
        fits: impl Fn(&String) -> bool,
    ) -> Option<String> {
        for (attempt, pattern) in shape.patterns().cycle().take(PATTERN_TRIES).enumerate() {
            let plain = attempt == 0 && self.style.is_plain();
            let wanted = length.nearest(if plain { 1 } else { self.rng.random_range(0..12 + attempt) });
            let text = pattern.write(wanted, plain, self.rng, self.fuel).and_then(|text| defuse(&text, role));
            if let Some(text) = text.filter(&fits) {
                return Some(text);
            }
        }
        None
    }
}

fn letters(length: usize, rng: &mut dyn Rng) -> String {
    (0..length).map(|_| rng.random_range('a'..='z')).collect()
}

/// Moves every host that a pattern happened to spell under `.invalid`, and every IP address into a documentation
/// range. `None` if the text cannot be made inert.
fn defuse(text: &str, role: Role) -> Option<String> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let host = r"(?<lead>://(?:[^/@]*@)?)[^/:?#]+|(?<at>@)[\w-]+(?:\.[\w-]+)+";
        let bare = r"(?<ipv4>(?:\d{1,3}\.){3}\d{1,3})|(?<ipv6>^(?:[[:xdigit:]]{1,4}:){7}[[:xdigit:]]{1,4}$|^[[:xdigit:]:]*::[[:xdigit:]:]*$)";
        let domain = r"^[\w.-]+\.(?:com|org|net|edu|gov|io|dev|app|ai|co|local|internal)\b|^localhost\b";
        Regex::new(&format!("{host}|{bare}|{domain}")).expect("a valid pattern")
    });
    let text = ADDRESS.replace_all(text, |found: &Captures| match found.name("lead").or(found.name("at")) {
        Some(lead) => format!("{}example.invalid", lead.as_str()),
        None if found.name("ipv4").is_some() => "192.0.2.1".to_owned(),
        None if found.name("ipv6").is_some() => "2001:db8:0:0:0:0:0:1".to_owned(),
        None => "example.invalid".to_owned(),
    });
    let reserved = [".invalid", "192.0.2.1", "2001:db8:"].iter().any(|mark| text.contains(mark));
    let needs_host = match role {
        Role::Url { .. } => !text.starts_with("urn:") && (!text.starts_with('/') || text.starts_with("//")),
        _ => role.is_address(),
    };
    let hazardous = ["../", "..\\", "$(", "`"].iter().any(|hazard| text.contains(hazard));
    (!hazardous && (reserved || !needs_host)).then(|| text.into_owned())
}
