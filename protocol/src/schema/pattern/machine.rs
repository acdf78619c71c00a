//! Running a program by backtracking, with the trail on the heap.

use super::{
    program::{Instruction, Pattern},
    set::Set,
    syntax::{Assertion, Times},
};
use crate::schema::meter::{Exhausted, Meter};

const MAX_TRAIL: usize = 1 << 20;
const UNSET: usize = usize::MAX;

/// The next instruction, and the byte offset in the text.
#[derive(Clone, Copy)]
struct State {
    next: usize,
    at: usize,
}

/// What to do on failure.
enum Undo {
    Resume(State),
    /// Resume one code point earlier, down to `floor`.
    GiveBack {
        state: State,
        floor: usize,
    },
    Restore {
        register: usize,
        value: usize,
    },
}

struct Machine<'a> {
    program: &'a [Instruction],
    text: &'a str,
    registers: Vec<usize>,
    trail: Vec<Undo>,
    meter: &'a mut Meter,
}

impl Pattern {
    /// Whether the pattern matches anywhere in the text.
    pub fn is_found(&self, text: &str, meter: &mut Meter) -> Result<bool, Exhausted> {
        meter.spend(self.registers)?;
        let registers = vec![UNSET; self.registers];
        let mut machine = Machine { program: &self.program, text, registers, trail: Vec::new(), meter };
        let last = if matches!(self.program[0], Instruction::Assert(Assertion::Start)) { 0 } else { text.len() };
        for at in (0..=last).filter(|at| text.is_char_boundary(*at)) {
            if machine.run(State { next: 0, at })? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Machine<'_> {
    /// Runs to a `Match`. On failure, the trail and the registers are as they were.
    fn run(&mut self, mut state: State) -> Result<bool, Exhausted> {
        let base = self.trail.len();
        while !matches!(self.program[state.next], Instruction::Match) {
            self.meter.spend(1)?;
            if self.trail.len() > MAX_TRAIL {
                return Err(Exhausted);
            }
            match self.step(state)?.or_else(|| self.backtrack(base)) {
                Some(next) => state = next,
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    fn step(&mut self, State { next: this, at }: State) -> Result<Option<State>, Exhausted> {
        let on_from = |at| State { next: this + 1, at };
        let go = |next| State { next, at };
        match &self.program[this] {
            Instruction::One { set, backward } => return Ok(self.one(set, at, *backward).map(on_from)),
            Instruction::Run { set, times } => return self.many(set, *times, on_from(at)),
            Instruction::Assert(assertion) => return Ok(self.holds(*assertion, at).then(|| on_from(at))),
            Instruction::Backreference { register, backward } => {
                return Ok(self.backreference(*register, at, *backward)?.map(on_from));
            }
            Instruction::Look { negated, next } => return Ok((self.look(on_from(at))? != *negated).then(|| go(*next))),
            Instruction::Jump(next) => return Ok(Some(go(*next))),
            Instruction::Loop { counter, times, exit } => {
                return Ok(Some(self.decide(self.registers[*counter], *times, on_from(at), go(*exit))));
            }
            Instruction::Again { counter, min, head } => {
                let count = self.registers[*counter];
                let is_idle = count >= *min && self.registers[counter + 1] == at;
                self.set(*counter, count + 1);
                return Ok((!is_idle).then(|| go(*head)));
            }
            Instruction::Fork(other) => self.trail.push(Undo::Resume(go(*other))),
            Instruction::Mark(register) => self.set(*register, at),
            Instruction::Zero(register) => self.set(*register, 0),
            Instruction::Unset(registers) => {
                self.meter.spend(registers.len())?;
                registers.clone().for_each(|register| self.set(register, UNSET));
            }
            Instruction::Match => {}
        }
        Ok(Some(on_from(at)))
    }

    fn backtrack(&mut self, base: usize) -> Option<State> {
        while self.trail.len() > base {
            match self.trail.pop()? {
                Undo::Resume(state) => return Some(state),
                Undo::GiveBack { state, floor } if state.at > floor => {
                    let state = State { at: self.text.floor_char_boundary(state.at - 1), ..state };
                    self.trail.push(Undo::GiveBack { state, floor });
                    return Some(state);
                }
                Undo::GiveBack { .. } => {}
                Undo::Restore { register, value } => self.registers[register] = value,
            }
        }
        None
    }

    fn set(&mut self, register: usize, value: usize) {
        let value = std::mem::replace(&mut self.registers[register], value);
        self.trail.push(Undo::Restore { register, value });
    }

    fn one(&self, set: &Set, at: usize, backward: bool) -> Option<usize> {
        let c = if backward { self.text[..at].chars().next_back() } else { self.text[at..].chars().next() };
        c.filter(|c| set.contains(*c)).map(|c| if backward { at - c.len_utf8() } else { at + c.len_utf8() })
    }

    fn many(&mut self, set: &Set, times: Times, mut state: State) -> Result<Option<State>, Exhausted> {
        let (mut count, mut floor) = (0, state.at);
        for c in self.text[state.at..].chars().take(times.max).take_while(|c| set.contains(*c)) {
            count += 1;
            state.at += c.len_utf8();
            if count <= times.min {
                floor = state.at;
            }
        }
        self.meter.spend(count)?;
        if state.at > floor {
            self.trail.push(Undo::GiveBack { state, floor });
        }
        Ok((count >= times.min).then_some(state))
    }

    fn decide(&mut self, count: usize, times: Times, round: State, exit: State) -> State {
        if count < times.min {
            return round;
        }
        if count >= times.max {
            return exit;
        }
        let (first, second) = if times.greedy { (round, exit) } else { (exit, round) };
        self.trail.push(Undo::Resume(second));
        first
    }

    fn holds(&self, assertion: Assertion, at: usize) -> bool {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let is_boundary = || self.text[..at].ends_with(is_word) != self.text[at..].starts_with(is_word);
        match assertion {
            Assertion::Start => at == 0,
            Assertion::End => at == self.text.len(),
            Assertion::Boundary => is_boundary(),
            Assertion::NoBoundary => !is_boundary(),
        }
    }

    /// A group that has captured nothing matches the empty string.
    fn backreference(&mut self, register: usize, at: usize, backward: bool) -> Result<Option<usize>, Exhausted> {
        let captured = self.text.get(self.registers[register]..self.registers[register + 1]).unwrap_or_default();
        self.meter.spend(captured.len() / 16)?;
        Ok(if backward {
            self.text[..at].strip_suffix(captured).map(str::len)
        } else {
            self.text[at..].starts_with(captured).then(|| at + captured.len())
        })
    }

    /// A lookaround is never re-entered, so its choices are dropped. Its captures stay.
    fn look(&mut self, state: State) -> Result<bool, Exhausted> {
        let base = self.trail.len();
        let found = self.run(state)?;
        self.meter.spend(self.trail.len() - base)?;
        self.trail.extract_if(base.., |undo| !matches!(undo, Undo::Restore { .. })).for_each(drop);
        Ok(found)
    }
}
