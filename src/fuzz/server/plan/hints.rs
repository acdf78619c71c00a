//! Values that a server names itself: in a completion, or in a refusal that lists the choices.

use std::sync::{Arc, LazyLock};

use mcpassay_protocol::{generate::words, json::pointer_step};
use regex::Regex;

use super::links::text_slots;
use crate::{fuzz::server::operation::Operation, transcript::Exchange};

const MAX_HINTS: usize = 12;

/// A word to try in the argument at `pointer` of the operation with this index.
pub struct Hint<'a> {
    pub operation: usize,
    pub pointer: String,
    pub word: &'a str,
}

/// The hints in the `answer` to a call of `asked`.
pub fn hints<'a>(asked: &Operation, answer: &'a Exchange, operations: &[Arc<Operation>]) -> Vec<Hint<'a>> {
    let (owner, words): (_, Vec<_>) = match answer.success() {
        None => (asked, choices(answer.text()).take(MAX_HINTS).collect()),
        Some(result) => {
            let is_owner = |other: &&Operation| {
                other.name == asked.name && matches!(other.method, "prompts/get" | "resources/read")
            };
            let values = result["completion"]["values"].as_array().into_iter().flatten();
            let owner = operations.iter().map(AsRef::as_ref).find(is_owner).unwrap_or(asked);
            (owner, values.filter_map(|value| value.as_str()).take(MAX_HINTS).collect())
        }
    };
    let completed = answer.request().and_then(|request| request["params"]["argument"]["name"].as_str());
    let is_meant = |pointer: &String| completed.is_none_or(|name| pointer[1..] == pointer_step(name));
    let in_slot =
        |pointer: String| words.iter().map(move |word| Hint { operation: owner.index, pointer: pointer.clone(), word });
    text_slots(owner).filter(is_meant).flat_map(in_slot).collect()
}

/// The words after "one of", "valid units:" and the like.
fn choices(refusal: &str) -> impl Iterator<Item = &str> {
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?i-u:\b(?:one of|either|must be|expected|use|try|choose|valid|supported|available|allowed|known)\b)";
        Regex::new(pattern).expect("a valid pattern")
    });
    words(LEAD.find(refusal).map_or("", |lead| &refusal[lead.end()..]))
}
