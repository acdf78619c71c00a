//! What can be wrong with a schema.

use std::fmt;

use serde::{Serialize, Serializer};

/// One thing wrong with a schema or, with an [`Obstacle`](super::Obstacle), why it cannot be inlined.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message} (at #{pointer})")]
pub struct Problem<K = Kind> {
    #[serde(rename = "problem")]
    pub kind: K,
    /// A JSON pointer into the schema as written.
    pub pointer: String,
    pub message: String,
}

impl<K> Problem<K> {
    pub(super) fn new(kind: K, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind, pointer: pointer.into(), message: message.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A keyword has a value that the dialect forbids.
    Invalid,
    /// A reference into the schema leads to nothing, or to something that is not a schema.
    DanglingRef,
    /// References lead back to a schema without descending into the instance.
    Loop,
    /// A reference leads to another document. That is legal, but peers must not fetch it by default.
    RemoteRef,
    /// `$schema` names a dialect other than draft-04, -06, -07, 2019-09 and 2020-12, so the schema is not judged.
    UnknownDialect,
    /// A pattern is not an ECMA-262 regular expression, which JSON Schema only recommends.
    BadPattern,
    /// The schema is legal, but past a budget.
    OverBudget(Budget),
}

/// A limit that a legal schema may exceed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Budget {
    /// Levels of subschemas, a reference counting as one.
    Depth,
    /// References followed, repeats included.
    Expansions,
    /// Bytes of compact JSON.
    Size,
    /// Subschemas applied to one value by a validator that remembers nothing.
    Cost,
}

impl Kind {
    /// Whether JSON Schema itself forbids this.
    pub fn is_illegal(self) -> bool {
        matches!(self, Self::Invalid | Self::DanglingRef | Self::Loop)
    }

    /// The budget that a legal schema exceeds.
    pub fn budget(self) -> Option<Budget> {
        match self {
            Self::OverBudget(budget) => Some(budget),
            _ => None,
        }
    }

    /// Its permanent name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::DanglingRef => "dangling_ref",
            Self::Loop => "loop",
            Self::RemoteRef => "remote_ref",
            Self::UnknownDialect => "unknown_dialect",
            Self::BadPattern => "bad_pattern",
            Self::OverBudget(budget) => budget.problem_name(),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Budget {
    /// The most that is within the budget.
    pub const fn limit(self) -> usize {
        match self {
            Self::Depth | Self::Expansions => 64,
            Self::Size => 65_536,
            Self::Cost => 10_000,
        }
    }

    pub(super) fn problem_name(self) -> &'static str {
        match self {
            Self::Depth => "too_deep",
            Self::Expansions => "too_many_expansions",
            Self::Size => "too_large",
            Self::Cost => "too_costly",
        }
    }

    pub(super) fn exceeded(self) -> String {
        let unit = match self {
            Self::Depth => "levels of subschemas and references",
            Self::Expansions => "reference expansions",
            Self::Size => "bytes",
            Self::Cost => "subschemas applied to one value",
        };
        format!("over the budget of {} {unit}", self.limit())
    }
}
