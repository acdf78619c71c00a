//! Judging a schema as JSON Schema does.

use serde_json::Value;

use super::{Budget, Kind, Problem, document::Document, inline::inlined_size};

/// What is wrong with a schema, the illegal first, and at most ten problems of a kind. [`Kind`] tells the illegal
/// from the merely costly.
pub fn check(schema: &Value) -> Vec<Problem> {
    let document = match Document::read(schema) {
        Ok(document) => document,
        Err(problem) => return vec![problem],
    };
    let over = |budget: Budget, what: String| {
        Problem::new(Kind::OverBudget(budget), "", format!("{what}, which is {}", budget.exceeded()))
    };
    let mut excesses: Vec<_> = document
        .exceeded_budgets()
        .map(|(budget, figure)| over(budget, format!("the schema reaches {}", amount(figure))))
        .collect();
    if document.size > Budget::Size.limit() {
        excesses.push(over(Budget::Size, format!("the schema has {} bytes", document.size)));
    } else if document.has_references()
        && let Some(size) = inlined_size(schema).filter(|size| *size > Budget::Size.limit())
    {
        excesses.push(over(Budget::Size, format!("with its references inlined the schema has {size} bytes")));
    }
    let mut problems = document.problems;
    problems.append(&mut excesses);
    problems.sort_by_key(|problem| problem.kind);
    problems
}

fn amount(figure: usize) -> String {
    if figure == usize::MAX { format!("more than {figure}") } else { figure.to_string() }
}
