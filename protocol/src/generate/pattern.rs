//! ECMA-262 patterns: testing a string against one, and writing strings that are likely to match.
//! Anchors and lookarounds write nothing, so the caller tests what is written and tries again.

use std::sync::OnceLock;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::fuel::Fuel;
use super::node::Span;
use crate::schema::meter::Meter;
use crate::schema::pattern::{self, Node};

/// The bytes that one compiled pattern may take.
const ALLOWANCE: usize = 32 << 20;

/// The fuel staked on a match, raised each time that it runs out, and the matcher's steps that one unit buys.
const STAKES: [usize; 5] = [1, 8, 64, 512, 4096];
const STEPS_PER_FUEL: usize = 256;

/// Of a character class, only the first of these groups that it overlaps is used, so that `.` writes no syntax.
const PREFERRED: [&str; 3] = ["abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ", "_-", " +=@#%,:."];

/// Compiled on first use: most of a large schema's patterns are never reached.
pub struct Pattern {
    source: String,
    matcher: OnceLock<Option<pattern::Pattern>>,
    recipe: OnceLock<Option<Recipe>>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Self { source: source.to_owned(), matcher: OnceLock::new(), recipe: OnceLock::new() }
    }

    /// False also when the pattern cannot be run, or not within the fuel.
    pub fn matches(&self, text: &str, fuel: &Fuel) -> bool {
        let compile = || pattern::Pattern::new(&self.source, &mut Meter::new(ALLOWANCE)).ok();
        let Some(matcher) = self.matcher.get_or_init(compile) else { return false };
        let mut affordable = STAKES.into_iter().take_while(|&stake| fuel.spend(stake).is_some());
        affordable.find_map(|stake| matcher.is_found(text, &mut Meter::new(stake * STEPS_PER_FUEL)).ok()) == Some(true)
    }

    /// Writes a string as near to `length` characters as the pattern allows. `plain` takes the first of every choice.
    pub fn write(&self, length: usize, plain: bool, rng: &mut dyn Rng, fuel: &Fuel) -> Option<String> {
        let recipe = self.recipe.get_or_init(|| Recipe::new(&self.source)).as_ref()?;
        fuel.spend(1 + length.max(recipe.root.size.min) / 4 + self.source.len() / 64)?;
        let mut writer = Writer { recipe, plain, rng, fuel, text: Vec::new(), groups: vec![0..0; recipe.groups] };
        writer.write(&recipe.root, length)?;
        // Where the pattern is not anchored, padding makes up the length.
        let padding = std::iter::repeat_n('x', length.saturating_sub(writer.text.len()));
        let text = writer.text.iter().copied();
        let padded: [String; 2] =
            [text.clone().chain(padding.clone()).collect(), padding.chain(text.clone()).collect()];
        let padded =
            padded.into_iter().filter(|_| length > writer.text.len()).find(|padded| self.matches(padded, fuel));
        Some(padded.unwrap_or_else(|| text.collect()))
    }
}

#[derive(Debug, Default)]
struct Recipe {
    root: Piece,
    groups: usize,
    /// Characters that lookaheads ask for, as in `(?=.*[0-9])`.
    sought: Vec<char>,
}

#[derive(Debug, Default)]
struct Piece {
    kind: Kind,
    size: Span,
}

#[derive(Debug, Default)]
enum Kind {
    #[default]
    Nothing,
    Class {
        ranges: Vec<(u32, u32)>,
        preferred: Vec<char>,
    },
    Sequence(Vec<Piece>),
    Either(Vec<Piece>),
    Repeat(Box<Piece>, Span),
    Group(usize, Box<Piece>),
    Backreference(usize),
}

impl Recipe {
    fn new(source: &str) -> Option<Self> {
        let tree = pattern::parse(source, &mut Meter::new(ALLOWANCE)).ok()?;
        let mut recipe = Self { groups: tree.groups.len(), ..Self::default() };
        recipe.root = recipe.piece(&tree.root, &tree.groups, false);
        Some(recipe)
    }

    fn piece(&mut self, node: &Node, names: &[Option<&str>], seeking: bool) -> Piece {
        let mut piece = |node: &Node| self.piece(node, names, seeking);
        let kind = match node {
            Node::Point(point) => class(vec![(*point, *point)]),
            Node::Set(set) => class(set.0.clone()),
            Node::Sequence(nodes) => Kind::Sequence(nodes.iter().map(piece).collect()),
            Node::Choice(nodes) => Kind::Either(nodes.iter().map(piece).collect()),
            Node::Repeat { times, body, .. } => {
                Kind::Repeat(Box::new(piece(body)), Span { min: times.min, max: times.max })
            }
            Node::Capture(group, body) => Kind::Group(*group, Box::new(piece(body))),
            Node::NumberedReference(group) => Kind::Backreference(*group),
            Node::NamedReference(name) => {
                names.iter().position(|group| *group == Some(name)).map_or(Kind::Nothing, Kind::Backreference)
            }
            Node::Look { negated, body, .. } => {
                self.piece(body, names, !negated);
                Kind::Nothing
            }
            Node::Assertion(_) => Kind::Nothing,
        };
        if let (Kind::Class { preferred, .. }, true) = (&kind, seeking) {
            self.sought.extend(preferred.first());
        }
        Piece::new(kind)
    }
}

fn class(ranges: Vec<(u32, u32)>) -> Kind {
    let overlap = |group: &str| group.chars().filter(|&c| holds(&ranges, c)).collect::<Vec<_>>();
    let any = || ranges.iter().flat_map(|&(first, last)| first..=last).filter_map(char::from_u32).take(64).collect();
    let preferred = PREFERRED.into_iter().map(overlap).find(|overlap| !overlap.is_empty()).unwrap_or_else(any);
    Kind::Class { ranges, preferred }
}

fn holds(ranges: &[(u32, u32)], c: char) -> bool {
    ranges.iter().any(|&(first, last)| (first..=last).contains(&u32::from(c)))
}

impl Piece {
    fn new(kind: Kind) -> Self {
        let add = |sum: Span, piece: &Piece| Span {
            min: sum.min.saturating_add(piece.size.min),
            max: sum.max.saturating_add(piece.size.max),
        };
        let widen =
            |all: Span, piece: &Piece| Span { min: all.min.min(piece.size.min), max: all.max.max(piece.size.max) };
        let size = match &kind {
            Kind::Nothing | Kind::Backreference(_) => Span { min: 0, max: 0 },
            Kind::Class { .. } => Span { min: 1, max: 1 },
            Kind::Sequence(pieces) => pieces.iter().fold(Span { min: 0, max: 0 }, add),
            Kind::Either(pieces) => pieces.iter().fold(Span { min: usize::MAX, max: 0 }, widen),
            Kind::Repeat(piece, times) => {
                Span { min: piece.size.min.saturating_mul(times.min), max: piece.size.max.saturating_mul(times.max) }
            }
            Kind::Group(_, piece) => piece.size,
        };
        Self { kind, size }
    }
}

struct Writer<'a> {
    recipe: &'a Recipe,
    plain: bool,
    rng: &'a mut dyn Rng,
    fuel: &'a Fuel,
    text: Vec<char>,
    groups: Vec<std::ops::Range<usize>>,
}

impl Writer<'_> {
    fn write(&mut self, piece: &Piece, length: usize) -> Option<()> {
        let (start, length) = (self.text.len(), piece.size.nearest(length));
        match &piece.kind {
            Kind::Nothing => {}
            Kind::Class { ranges, preferred } => {
                let sought = self.recipe.sought.choose(self.rng).filter(|&&c| holds(ranges, c) && self.rng.random());
                let usual = if self.plain { preferred.first() } else { preferred.choose(self.rng) };
                self.text.push(*sought.or(usual)?);
            }
            Kind::Sequence(pieces) => {
                let mut rest = piece.size;
                for piece in pieces {
                    rest =
                        Span { min: rest.min.saturating_sub(piece.size.min), max: without(rest.max, piece.size.max) };
                    self.write_share(piece, (start + length).saturating_sub(self.text.len()), rest)?;
                }
            }
            Kind::Either(pieces) => {
                let fitting: Vec<&Piece> = pieces.iter().filter(|piece| piece.size.holds(length)).collect();
                let piece = if self.plain { fitting.first() } else { fitting.choose(self.rng) };
                let piece = piece.copied().or_else(|| pieces.choose(self.rng))?;
                self.fuel.spend(pieces.len() / 16)?;
                self.write(piece, length)?;
            }
            Kind::Repeat(piece, times) => self.repeat(piece, *times, length)?,
            Kind::Group(group, piece) => {
                self.write(piece, length)?;
                self.groups[*group] = start..self.text.len();
            }
            Kind::Backreference(group) => {
                let captured = self.groups.get(*group)?.clone();
                self.fuel.spend(captured.len() / 4)?;
                self.text.extend_from_within(captured);
            }
        }
        Some(())
    }

    /// Writes `piece` into `room` characters, leaving enough for a `rest` of the given size.
    fn write_share(&mut self, piece: &Piece, room: usize, rest: Span) -> Option<()> {
        let most = room.saturating_sub(rest.min);
        let least = room.saturating_sub(rest.max).min(most);
        let length = if self.plain || least == most { most } else { self.rng.random_range(least..=most) };
        self.write(piece, length)
    }

    fn repeat(&mut self, piece: &Piece, times: Span, length: usize) -> Option<()> {
        let end = self.text.len() + length;
        for done in 0..times.max {
            let (before, room) = (self.text.len(), end.saturating_sub(self.text.len()));
            if done >= times.min && room < piece.size.min.max(1) {
                break;
            }
            let rest = Span {
                min: piece.size.min.saturating_mul(times.min.saturating_sub(done + 1)),
                max: piece.size.max.saturating_mul(times.max - done - 1),
            };
            self.write_share(piece, room, rest)?;
            // Characters were paid for in advance; rounds that write none were not.
            self.fuel.spend(usize::from(self.text.len() == before))?;
            if piece.size.max == 0 && done >= times.min {
                break;
            }
        }
        Some(())
    }
}

/// Subtraction in which "unbounded" stays unbounded.
fn without(total: usize, part: usize) -> usize {
    if total == usize::MAX && part != usize::MAX { total } else { total.saturating_sub(part) }
}
