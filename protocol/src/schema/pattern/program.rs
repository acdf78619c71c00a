//! Turning a tree into instructions. Repetitions use counters, so a program is no larger than its source.

use std::{collections::HashMap, ops::Range};

use super::{
    PatternError,
    set::Set,
    syntax::{Assertion, Node, Times, parse},
};
use crate::schema::meter::Meter;

#[derive(Debug)]
pub struct Pattern {
    pub(super) program: Vec<Instruction>,
    /// Two for each group (its start and end), then two for each repetition (its count and where its round began).
    pub(super) registers: usize,
}

#[derive(Debug)]
pub enum Instruction {
    /// Consumes one code point of a set.
    One {
        set: Set,
        backward: bool,
    },
    /// Consumes as many code points of a set as it may, and gives them back one by one.
    Run {
        set: Set,
        times: Times,
    },
    Assert(Assertion),
    /// Goes on, and on failure resumes at the given instruction.
    Fork(usize),
    Jump(usize),
    /// Notes the position in a register.
    Mark(usize),
    Unset(Range<usize>),
    Backreference {
        register: usize,
        backward: bool,
    },
    /// Tries the instructions that follow, up to their `Match`, and goes on at `next`.
    Look {
        negated: bool,
        next: usize,
    },
    Zero(usize),
    /// Decides between another round and `exit`.
    Loop {
        counter: usize,
        times: Times,
        exit: usize,
    },
    /// Counts a round, and returns to the `Loop` at `head`.
    Again {
        counter: usize,
        min: usize,
        head: usize,
    },
    Match,
}

impl Pattern {
    pub fn new(source: &str, meter: &mut Meter) -> Result<Self, PatternError> {
        let tree = parse(source, meter)?;
        let groups = if tree.has_backreference { tree.groups.len() } else { 0 };
        let mut names = HashMap::new();
        for (group, name) in tree.groups.iter().enumerate().filter_map(|(group, name)| Some((group, (*name)?))) {
            names.entry(name).and_modify(|shared| *shared = None).or_insert(Some(group));
        }
        let mut builder = Builder { program: Vec::new(), registers: 2 * groups, groups, names };
        builder.node(tree.root, false)?;
        builder.program.push(Instruction::Match);
        Ok(Self { program: builder.program, registers: builder.registers })
    }
}

struct Builder<'a> {
    program: Vec<Instruction>,
    registers: usize,
    /// The groups whose captures are kept: none, unless a backreference could read them.
    groups: usize,
    /// The group of each name that only one group has.
    names: HashMap<&'a str, Option<usize>>,
}

impl Builder<'_> {
    /// `backward` holds inside a lookbehind, which matches from right to left.
    fn node(&mut self, node: Node, backward: bool) -> Result<(), PatternError> {
        match node {
            Node::Point(point) => self.program.push(Instruction::One { set: Set(vec![(point, point)]), backward }),
            Node::Set(set) => self.program.push(Instruction::One { set, backward }),
            Node::Assertion(assertion) => self.program.push(Instruction::Assert(assertion)),
            Node::Sequence(mut terms) => {
                if backward {
                    terms.reverse();
                }
                terms.into_iter().try_for_each(|term| self.node(term, backward))?;
            }
            Node::Choice(branches) => self.choice(branches, backward)?,
            Node::Capture(group, body) if group < self.groups => {
                self.program.push(Instruction::Mark(2 * group + usize::from(backward)));
                self.node(*body, backward)?;
                self.program.push(Instruction::Mark(2 * group + usize::from(!backward)));
            }
            Node::Capture(_, body) => self.node(*body, backward)?,
            Node::Look { behind, negated, body } => {
                let look = self.reserve();
                self.node(*body, behind)?;
                self.program.push(Instruction::Match);
                self.program[look] = Instruction::Look { negated, next: self.program.len() };
            }
            Node::Repeat { times, groups, body } => match *body {
                Node::Set(set) if times.greedy && !backward => self.program.push(Instruction::Run { set, times }),
                body => self.repeat(body, times, groups, backward)?,
            },
            Node::NumberedReference(group) => self.backreference(Some(group), backward)?,
            Node::NamedReference(name) => self.backreference(self.names.get(name).copied().flatten(), backward)?,
        }
        Ok(())
    }

    /// Keeps a place for an instruction whose target is not known yet.
    fn reserve(&mut self) -> usize {
        self.program.push(Instruction::Match);
        self.program.len() - 1
    }

    fn choice(&mut self, branches: Vec<Node>, backward: bool) -> Result<(), PatternError> {
        let last = branches.len() - 1;
        let mut exits = Vec::new();
        for (position, branch) in branches.into_iter().enumerate() {
            let fork = (position < last).then(|| self.reserve());
            self.node(branch, backward)?;
            if let Some(fork) = fork {
                exits.push(self.reserve());
                self.program[fork] = Instruction::Fork(self.program.len());
            }
        }
        for exit in exits {
            self.program[exit] = Instruction::Jump(self.program.len());
        }
        Ok(())
    }

    fn repeat(&mut self, body: Node, times: Times, groups: Range<usize>, backward: bool) -> Result<(), PatternError> {
        let counter = self.registers;
        self.registers += 2;
        self.program.push(Instruction::Zero(counter));
        let head = self.reserve();
        self.program.push(Instruction::Mark(counter + 1));
        if self.groups > 0 {
            self.program.push(Instruction::Unset(2 * groups.start..2 * groups.end));
        }
        self.node(body, backward)?;
        self.program.push(Instruction::Again { counter, min: times.min, head });
        self.program[head] = Instruction::Loop { counter, times, exit: self.program.len() };
        Ok(())
    }

    fn backreference(&mut self, group: Option<usize>, backward: bool) -> Result<(), PatternError> {
        let group = group.filter(|group| *group < self.groups);
        let group = group.ok_or(PatternError::Unsupported("a backreference that does not name exactly one group"))?;
        self.program.push(Instruction::Backreference { register: 2 * group, backward });
        Ok(())
    }
}
