//! Judging a schema as JSON Schema does.

use serde_json::Value;

use super::{Budget, Kind, Problem, Validator};

/// Everything that is wrong with a schema. [`Kind`] tells the illegal from the merely costly.
pub fn check(schema: &Value) -> Vec<Problem> {
    let (size, limit) = (schema.to_string().len(), Budget::Size.limit());
    let too_large = (size > limit).then(|| {
        Problem::new(Kind::OverBudget(Budget::Size), "", format!("{size} bytes is over the budget of {limit}"))
    });
    Validator::new(schema).err().into_iter().chain(too_large).collect()
}
