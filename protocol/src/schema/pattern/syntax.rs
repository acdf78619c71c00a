//! Reading a pattern into a tree.

use std::ops::Range;

use super::{
    PatternError::{self, Syntax, Unsupported},
    set::Set,
};
use crate::schema::meter::Meter;

const MAX_NESTING: usize = 64;
/// The memory that a byte of pattern comes to, and that a Unicode property does.
const BYTE_COST: usize = 64;
const PROPERTY_COST: usize = 8 << 10;

type Parsed<T> = Result<T, PatternError>;

pub struct Tree<'a> {
    pub root: Node<'a>,
    /// The name of each capturing group, if it has one.
    pub groups: Vec<Option<&'a str>>,
    pub has_backreference: bool,
}

pub enum Node<'a> {
    Point(u32),
    Set(Set),
    Assertion(Assertion),
    Sequence(Vec<Node<'a>>),
    Choice(Vec<Node<'a>>),
    Capture(usize, Box<Node<'a>>),
    Look {
        behind: bool,
        negated: bool,
        body: Box<Node<'a>>,
    },
    Repeat {
        times: Times,
        groups: Range<usize>,
        body: Box<Node<'a>>,
    },
    /// Counted from 0.
    NumberedReference(usize),
    NamedReference(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    Start,
    End,
    Boundary,
    NoBoundary,
}

#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub min: usize,
    pub max: usize,
    pub greedy: bool,
}

pub fn parse<'a>(source: &'a str, meter: &mut Meter) -> Parsed<Tree<'a>> {
    meter.spend(source.len().saturating_mul(BYTE_COST))?;
    let mut parser = Parser { rest: source, groups: Vec::new(), has_backreference: false, meter };
    let root = parser.choice(0)?;
    if !parser.rest.is_empty() {
        return Err(Syntax("an unmatched `)`"));
    }
    Ok(Tree { root, groups: parser.groups, has_backreference: parser.has_backreference })
}

struct Parser<'a, 'm> {
    rest: &'a str,
    groups: Vec<Option<&'a str>>,
    has_backreference: bool,
    meter: &'m mut Meter,
}

impl<'a> Parser<'a, '_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn choice(&mut self, nesting: usize) -> Parsed<Node<'a>> {
        if nesting > MAX_NESTING {
            return Err(Unsupported("groups nested more than 64 deep"));
        }
        let mut branches = Vec::new();
        loop {
            let mut terms = Vec::new();
            while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
                terms.push(self.term(nesting)?);
            }
            if !self.eat("|") {
                let last = Node::Sequence(terms);
                return Ok(if branches.is_empty() {
                    last
                } else {
                    Node::Choice(branches.into_iter().chain([last]).collect())
                });
            }
            branches.push(Node::Sequence(terms));
        }
    }

    fn term(&mut self, nesting: usize) -> Parsed<Node<'a>> {
        if self.bounds().is_some() {
            return Err(Syntax("a quantifier with nothing to repeat"));
        }
        let first_group = self.groups.len();
        let atom = self.atom(nesting)?;
        if matches!(atom, Node::Assertion(_) | Node::Look { behind: true, .. }) {
            return Ok(atom);
        }
        let Some((min, max)) = self.bounds() else { return Ok(atom) };
        if min > max {
            return Err(Syntax("a quantifier whose bounds are out of order"));
        }
        let times = Times { min, max, greedy: !self.eat("?") };
        Ok(Node::Repeat { times, groups: first_group..self.groups.len(), body: Box::new(atom) })
    }

    fn bounds(&mut self) -> Option<(usize, usize)> {
        let start = self.rest;
        let bounds = match self.next()? {
            '*' => Some((0, usize::MAX)),
            '+' => Some((1, usize::MAX)),
            '?' => Some((0, 1)),
            '{' => self.number().and_then(|min| {
                let max = if self.eat(",") { self.number().unwrap_or(usize::MAX) } else { min };
                self.eat("}").then_some((min, max))
            }),
            _ => None,
        };
        if bounds.is_none() {
            self.rest = start;
        }
        bounds
    }

    fn number(&mut self) -> Option<usize> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
    }

    fn atom(&mut self, nesting: usize) -> Parsed<Node<'a>> {
        Ok(match self.next().ok_or(Syntax("an early end"))? {
            '^' => Node::Assertion(Assertion::Start),
            '$' => Node::Assertion(Assertion::End),
            '.' => Node::Set(Set::line_terminator().negated_if(true)),
            '(' => self.group(nesting + 1)?,
            '[' => Node::Set(self.class()?),
            '\\' if self.eat("b") => Node::Assertion(Assertion::Boundary),
            '\\' if self.eat("B") => Node::Assertion(Assertion::NoBoundary),
            '\\' if self.eat("k<") => {
                self.has_backreference = true;
                Node::NamedReference(self.group_name()?)
            }
            '\\' if self.rest.starts_with(|c| matches!(c, '1'..='9')) => {
                self.has_backreference = true;
                Node::NumberedReference(self.number().unwrap_or(1) - 1)
            }
            '\\' => self.escape()?,
            literal => Node::Point(literal.into()),
        })
    }

    fn group(&mut self, nesting: usize) -> Parsed<Node<'a>> {
        let look = ["?=", "?!", "?<=", "?<!"].into_iter().find(|opening| self.eat(opening));
        let node = if let Some(opening) = look {
            let body = Box::new(self.choice(nesting)?);
            Node::Look { behind: opening.contains('<'), negated: opening.contains('!'), body }
        } else if self.eat("?:") {
            self.choice(nesting)?
        } else if self.rest.starts_with('?') && !self.rest.starts_with("?<") {
            self.take_while(|c| "?ims-".contains(c));
            return Err(if self.eat(":") { Unsupported("modifiers") } else { Syntax("a group of another engine") });
        } else {
            let name = if self.eat("?<") { Some(self.group_name()?) } else { None };
            self.groups.push(name);
            Node::Capture(self.groups.len() - 1, Box::new(self.choice(nesting)?))
        };
        if self.eat(")") { Ok(node) } else { Err(Syntax("an unclosed group")) }
    }

    fn group_name(&mut self) -> Parsed<&'a str> {
        let name = self.take_while(|c| !c.is_ascii() || c.is_ascii_alphanumeric() || "_$\\{}".contains(c));
        if !name.is_empty() && self.eat(">") { Ok(name) } else { Err(Syntax("a malformed group name")) }
    }

    fn class(&mut self) -> Parsed<Set> {
        let negated = self.eat("^");
        let mut ranges = Vec::new();
        while !self.eat("]") {
            let first = self.class_atom()?;
            let last = if !self.rest.starts_with("-]") && self.eat("-") { Some(self.class_atom()?) } else { None };
            match (first, last) {
                (Node::Point(start), Some(Node::Point(end))) if start <= end => ranges.push((start, end)),
                (Node::Point(_), Some(Node::Point(_))) => return Err(Syntax("a range that is out of order")),
                (first, last) => {
                    let dash = last.is_some().then_some(Node::Point('-'.into()));
                    for atom in [Some(first), dash, last] {
                        match atom {
                            Some(Node::Point(point)) => ranges.push((point, point)),
                            Some(Node::Set(set)) => ranges.extend(set.0),
                            _ => {}
                        }
                    }
                }
            }
        }
        Ok(Set::new(ranges).negated_if(negated))
    }

    fn class_atom(&mut self) -> Parsed<Node<'a>> {
        let is_posix = |rest: &str| rest.trim_start_matches(|c: char| c.is_ascii_lowercase()).starts_with(":]]");
        match self.next().ok_or(Syntax("an unclosed class"))? {
            '[' if self.rest.strip_prefix(':').is_some_and(is_posix) => Err(Syntax("a POSIX class")),
            '\\' if self.eat("b") => Ok(Node::Point(8)),
            '\\' => self.escape(),
            literal => Ok(Node::Point(literal.into())),
        }
    }

    /// The escapes that mean the same inside and outside a class.
    fn escape(&mut self) -> Parsed<Node<'a>> {
        let letter = self.next().ok_or(Syntax("a backslash at its end"))?;
        let set = match letter {
            'd' | 'D' => Set::digit(),
            'w' | 'W' => Set::word(),
            's' | 'S' => Set::space(),
            'p' | 'P' => self.property()?,
            '0'..='9' if letter != '0' || self.rest.starts_with(|c: char| c.is_ascii_digit()) => {
                return Err(Unsupported("an octal escape"));
            }
            _ => return self.escaped_point(letter).map(Node::Point).ok_or(Syntax("an unknown or malformed escape")),
        };
        Ok(Node::Set(set.negated_if(letter.is_ascii_uppercase())))
    }

    fn property(&mut self) -> Parsed<Set> {
        let name = self.eat("{").then(|| self.take_while(|c| c.is_ascii_alphanumeric() || "_=".contains(c)));
        let name = name.filter(|_| self.eat("}")).ok_or(Syntax("a malformed Unicode property"))?;
        self.meter.spend(PROPERTY_COST)?;
        Set::property(name).ok_or(Unsupported("an unknown Unicode property"))
    }

    fn escaped_point(&mut self, letter: char) -> Option<u32> {
        match letter {
            '0' => Some(0),
            't' => Some(0x09),
            'n' => Some(0x0a),
            'v' => Some(0x0b),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            'c' => self.next().filter(char::is_ascii_alphabetic).map(|control| u32::from(control) % 32),
            'x' => self.hex(2),
            'u' if self.eat("{") => {
                let point = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16).ok()?;
                (self.eat("}") && point <= char::MAX.into()).then_some(point)
            }
            'u' => self.hex(4).map(|unit| self.complete_pair(unit)),
            _ => (!letter.is_ascii_alphanumeric()).then_some(letter.into()),
        }
    }

    /// An escaped lead surrogate and the escaped trail after it are one code point.
    fn complete_pair(&mut self, lead: u32) -> u32 {
        let start = self.rest;
        if let (0xd800..0xdc00, Some(trail @ 0xdc00..0xe000)) = (lead, self.eat(r"\u").then(|| self.hex(4)).flatten()) {
            return 0x10000 + ((lead - 0xd800) << 10) + (trail - 0xdc00);
        }
        self.rest = start;
        lead
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |value, _| Some(value * 16 + self.next()?.to_digit(16)?))
    }
}
