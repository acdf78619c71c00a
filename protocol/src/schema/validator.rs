//! Validating instances.

use jsonschema::{Draft, ReferencingError, error::ValidationErrorKind};
use serde_json::Value;

use super::{Kind, Problem};

/// A compiled schema. The dialect is 2020-12 unless `$schema` names another, and `format` is not asserted.
#[derive(Debug)]
pub struct Validator(jsonschema::Validator);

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
    pub message: String,
}

impl Validator {
    /// Compiles a schema, or says why it cannot be used.
    pub fn new(schema: &Value) -> Result<Self, Problem> {
        if Draft::default().detect(schema) == Draft::Unknown {
            return Err(Problem::new(Kind::UnknownDialect, "/$schema", "the dialect is not supported"));
        }
        jsonschema::options().offline().should_validate_formats(false).build(schema).map(Self).map_err(|error| {
            let kind = match error.kind() {
                ValidationErrorKind::Referencing(ReferencingError::Unretrievable { .. }) => Kind::RemoteRef,
                ValidationErrorKind::Referencing(_) => Kind::DanglingRef,
                _ => Kind::Invalid,
            };
            Problem::new(kind, error.instance_path().to_string(), error.to_string())
        })
    }

    pub fn validate(&self, instance: &Value) -> Validity {
        match self.0.validate(instance) {
            Ok(()) => Validity::Valid,
            Err(error) if matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. }) => {
                Validity::Undecided(error.to_string())
            }
            Err(error) => {
                Validity::Invalid(Mismatch { pointer: error.instance_path().to_string(), message: error.to_string() })
            }
        }
    }
}
