//! The resolver on any JSON. The input is a schema, then edits.

use mcpassay::fuzz::schema::oracle;
use mcpassay_protocol::schema::{self, Validator, inline};
use serde_json::Value;

use crate::input::document;

pub fn check(data: &[u8]) {
    if let Some(schema) = document(data) {
        resolves_soundly(&schema);
    }
}

/// The oracles of `fuzz schema` hold, and a second inlining changes nothing.
pub(crate) fn resolves_soundly(schema: &Value) {
    if let Err(problem) = Validator::new(schema) {
        assert!(!schema::check(schema).is_empty(), "`check` passes a schema that is unusable ({problem}): {schema}");
    }
    let Ok(resolved) = inline(schema) else { return };
    assert_eq!(oracle::judge(Some(schema), &resolved), Ok(()), "{schema} became {resolved}");
    assert_eq!(inline(&resolved).as_deref(), Ok(&*resolved), "inlining {schema} twice");
}
