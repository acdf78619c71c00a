//! Validating instances.

mod assertion;
mod compile;
mod run;

use serde_json::Value;

use self::{compile::Program, run::Run};
use super::{Kind, Problem, document::Document, meter::Meter, value};
use crate::json::MAX_DEPTH;

/// The steps that one validation may take: a base, more for a larger instance, and a ceiling.
const BASE_STEPS: usize = 2_000_000;
const STEPS_PER_BYTE: usize = 64;
const MAX_STEPS: usize = 100_000_000;

/// A compiled schema. The dialect is 2020-12 unless `$schema` names another, and `format` is not asserted.
#[derive(Debug)]
pub struct Validator(Program);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Validity {
    Valid,
    Invalid(Mismatch),
    /// A limit was reached before the answer was known. The text names it.
    Undecided(String),
}

/// The first way in which an instance breaks a schema.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (at #{pointer})")]
pub struct Mismatch {
    /// A JSON pointer into the instance.
    pub pointer: String,
    /// What the schema asks for. It never repeats a value of the instance, which may be a secret.
    pub message: String,
}

impl Validator {
    /// Compiles a schema, or says why it cannot be used. One that is merely past a budget can be used.
    pub fn new(schema: &Value) -> Result<Self, Problem> {
        let mut document = Document::read(schema)?;
        match document.problems.iter().min_by_key(|problem| problem.kind) {
            Some(problem) if problem.kind != Kind::BadPattern => Err(problem.clone()),
            _ => Ok(Self(Program::compile(&mut document)?)),
        }
    }

    /// The verdict depends on the schema and the instance alone, never on the clock.
    pub fn validate(&self, instance: &Value) -> Validity {
        let Some(size) = value::size(instance, MAX_DEPTH) else {
            return Validity::Undecided(format!("the value nests deeper than the limit of {MAX_DEPTH} levels"));
        };
        let steps = size.saturating_mul(STEPS_PER_BYTE).saturating_add(BASE_STEPS).min(MAX_STEPS);
        Run::new(&self.0, Meter::new(steps)).judge(instance)
    }
}
