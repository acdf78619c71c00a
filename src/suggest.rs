//! Help with a mistyped name.

/// ` (did you mean `x`?)`, or nothing if no known name is close.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known.into_iter().map(|name| (strsim::normalized_damerau_levenshtein(typed, name), name));
    let closest = scored.filter(|(score, _)| *score > 0.55).max_by(|left, right| left.0.total_cmp(&right.0));
    closest.map(|(_, name)| format!(" (did you mean `{name}`?)")).unwrap_or_default()
}

/// A parser's message, and for an unknown key or word, the closest of those that it lists as expected.
pub fn with_hint(error: &impl std::fmt::Display) -> String {
    let message = error.to_string();
    let unknown =
        message.lines().find_map(|line| line.split_once("unknown field `").or(line.split_once("unknown variant `")));
    let closest = unknown.and_then(|(_, rest)| rest.split_once('`')).map(|(typed, expected)| {
        let words = expected.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        did_you_mean(typed, words.filter(|word| !["expected", "one", "of", ""].contains(word)))
    });
    match closest.filter(|hint| !hint.is_empty()) {
        Some(hint) => format!("{}\nhelp: {}", message.trim_end(), hint.trim_matches([' ', '(', ')'])),
        None => message.trim_end().to_owned(),
    }
}
