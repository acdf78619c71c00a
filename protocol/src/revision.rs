//! The published revisions of the specification, and ranges of them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// One published revision. Later revisions compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&'static str")]
pub enum Revision {
    V2024_11_05,
    V2025_03_26,
    V2025_06_18,
    V2025_11_25,
    V2026_07_28,
}

impl Revision {
    /// Oldest first.
    pub const ALL: [Self; 5] =
        [Self::V2024_11_05, Self::V2025_03_26, Self::V2025_06_18, Self::V2025_11_25, Self::V2026_07_28];
    pub const OLDEST: Self = Self::V2024_11_05;
    pub const LATEST_LEGACY: Self = Self::V2025_11_25;
    pub const FIRST_MODERN: Self = Self::V2026_07_28;
    pub const LATEST: Self = Self::V2026_07_28;

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    /// Modern revisions put the version in every request; legacy ones agree on it in `initialize`.
    pub const fn is_modern(self) -> bool {
        self as u8 >= Self::FIRST_MODERN as u8
    }

    /// Whether a JSON array of messages is itself a message.
    pub const fn has_batches(self) -> bool {
        matches!(self, Self::V2025_03_26)
    }

    /// Whether HTTP requests name the revision in `MCP-Protocol-Version`.
    pub const fn has_version_header(self) -> bool {
        self as u8 >= Self::V2025_06_18 as u8
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not an MCP revision; the revisions are {all}", all = Revision::ALL.map(Revision::as_str).join(", "))]
pub struct UnknownRevision(pub String);

impl FromStr for Revision {
    type Err = UnknownRevision;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|revision| revision.as_str() == text).ok_or_else(|| UnknownRevision(text.to_owned()))
    }
}

impl TryFrom<String> for Revision {
    type Error = UnknownRevision;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Revision> for &'static str {
    fn from(revision: Revision) -> Self {
        revision.as_str()
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// An inclusive range of revisions, written `all`, `legacy`, `modern`, `R`, `R..`, `..R` or `R..R`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Revisions {
    pub first: Revision,
    pub last: Revision,
}

impl Revisions {
    pub const ALL: Self = Self::since(Revision::OLDEST);
    pub const LEGACY: Self = Self::until(Revision::LATEST_LEGACY);
    pub const MODERN: Self = Self::since(Revision::FIRST_MODERN);

    pub const fn between(first: Revision, last: Revision) -> Self {
        Self { first, last }
    }

    pub const fn since(first: Revision) -> Self {
        Self::between(first, Revision::LATEST)
    }

    pub const fn until(last: Revision) -> Self {
        Self::between(Revision::OLDEST, last)
    }

    pub const fn only(revision: Revision) -> Self {
        Self::between(revision, revision)
    }

    pub fn contains(self, revision: Revision) -> bool {
        (self.first..=self.last).contains(&revision)
    }

    /// Oldest first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Revision> {
        Revision::ALL.into_iter().filter(move |revision| self.contains(*revision))
    }
}

impl Default for Revisions {
    fn default() -> Self {
        Self::ALL
    }
}

impl FromStr for Revisions {
    type Err = UnknownRevision;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let end = |text: &str, open| if text.is_empty() { Ok(open) } else { text.parse() };
        match (text, text.split_once("..")) {
            ("all", _) => Ok(Self::ALL),
            ("legacy", _) => Ok(Self::LEGACY),
            ("modern", _) => Ok(Self::MODERN),
            (_, Some((first, last))) => Ok(Self::between(end(first, Revision::OLDEST)?, end(last, Revision::LATEST)?)),
            (_, None) => text.parse().map(Self::only),
        }
    }
}

impl TryFrom<String> for Revisions {
    type Error = UnknownRevision;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Revisions> for String {
    fn from(revisions: Revisions) -> Self {
        revisions.to_string()
    }
}

impl fmt::Display for Revisions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ALL => f.pad("all"),
            Self { first, last } if first == last => f.pad(first.as_str()),
            Self { first, last } => f.pad(&format!("{first}..{last}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_reads_back_as_it_prints() {
        for first in Revision::ALL {
            for last in Revisions::since(first).iter() {
                let range = Revisions::between(first, last);
                assert_eq!(range.to_string().parse(), Ok(range));
            }
        }
    }

    #[test]
    fn open_ends_reach_the_oldest_and_the_latest() {
        assert_eq!("..2025-11-25".parse(), Ok(Revisions::LEGACY));
        assert_eq!("2026-07-28..".parse(), Ok(Revisions::MODERN));
        assert!("2025-01-01..".parse::<Revisions>().is_err());
    }
}
