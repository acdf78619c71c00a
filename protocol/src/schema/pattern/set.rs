//! Sets of code points. Unlike `char`, these include the surrogates, which a pattern may name.

use regex_syntax::hir::{Class, HirKind};

/// Inclusive ranges, in order and apart.
#[derive(Clone, Debug)]
pub struct Set(pub Vec<(u32, u32)>);

impl Set {
    pub fn new(mut ranges: Vec<(u32, u32)>) -> Self {
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }

    pub fn digit() -> Self {
        Self(vec![(0x30, 0x39)])
    }

    pub fn word() -> Self {
        Self(vec![(0x30, 0x39), (0x41, 0x5a), (0x5f, 0x5f), (0x61, 0x7a)])
    }

    pub fn space() -> Self {
        let singles = [0x20, 0xa0, 0x1680, 0x202f, 0x205f, 0x3000, 0xfeff].map(|point| (point, point));
        Self::new([&singles[..], &[(0x09, 0x0d), (0x2000, 0x200a), (0x2028, 0x2029)]].concat())
    }

    pub fn line_terminator() -> Self {
        Self(vec![(0x0a, 0x0a), (0x0d, 0x0d), (0x2028, 0x2029)])
    }

    /// The set of `\p{name}`.
    pub fn property(name: &str) -> Option<Self> {
        match regex_syntax::parse(&format!(r"\p{{{name}}}")).ok()?.kind() {
            HirKind::Class(Class::Unicode(class)) => {
                Some(Self(class.iter().map(|range| (range.start().into(), range.end().into())).collect()))
            }
            _ => None,
        }
    }

    pub fn negated_if(self, negated: bool) -> Self {
        if !negated {
            return self;
        }
        let starts = [0].into_iter().chain(self.0.iter().map(|range| range.1 + 1));
        let ends = self.0.iter().map(|range| range.0).chain([u32::from(char::MAX) + 1]);
        Self(starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| (start, end - 1)).collect())
    }

    pub fn contains(&self, c: char) -> bool {
        let next = self.0.partition_point(|range| range.1 < c.into());
        self.0.get(next).is_some_and(|range| range.0 <= c.into())
    }
}
