//! What a rule answers.

use super::Seen;

pub type Rule = fn(&Seen) -> Ruling;

/// None if the exchange shows nothing about the rule, so that `?` leaves a rule that does not apply.
pub type Ruling = Option<Result<(), Breach>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    pub message: String,
    /// A JSON pointer to the offending part, which evidence keeps when it abridges a message.
    pub focus: String,
    /// How often the exchange breaks the rule. The message describes the first time.
    pub count: u64,
}

pub fn holds() -> Ruling {
    Some(Ok(()))
}

/// `focus` may be empty.
pub fn broken(focus: impl Into<String>, message: impl Into<String>) -> Ruling {
    Some(Err(Breach { message: message.into(), focus: focus.into(), count: 1 }))
}

pub fn require(condition: bool, otherwise: impl FnOnce() -> String) -> Ruling {
    if condition { holds() } else { broken("", otherwise()) }
}

/// One ruling for many items: the first breach with a count of all, else whether any applied.
pub fn each<T>(items: impl IntoIterator<Item = T>, rule: impl FnMut(T) -> Ruling) -> Ruling {
    items.into_iter().filter_map(rule).reduce(|all, next| match (all, next) {
        (Err(first), Err(next)) => Err(Breach { count: first.count + next.count, ..first }),
        (all, next) => all.and(next),
    })
}
