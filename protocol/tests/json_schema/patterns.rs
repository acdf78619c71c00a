use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn matches(pattern: &str, text: &str) -> Option<bool> {
    verdict(&json!({"pattern": pattern}), &json!(text))
}

#[test]
fn patterns_mean_what_ecma_262_says() {
    let cases = [
        (r"^\d$", "7", "٧"),
        (r"^\w+$", "a_1", "é"),
        (r"^\s$", "\u{feff}", "\u{85}"),
        (r"^a$", "a", "a\n"),
        (r"^.$", "😀", "\u{2028}"),
        (r"^[^]$", "\n", ""),
        (r"a[]|b", "b", "a"),
        (r"\bé", "aé", " é"),
        (r"^\uD83D\uDE00\u{1F600}\x41\cJ\0$", "😀😀A\n\0", "😀"),
        (r"^[\w-.]+$", "a-.", "a,"),
        (r"^\p{L}\P{L}[^\p{Lu}]$", "é1a", "é1A"),
        (r"^a{,2}]$", "a{,2}]", "aa]"),
        (r"^(?!\.)(?!.*\.\.)[a-z.]+$", "a.b", "a..b"),
        (r"(?<=^a+)b", "aaab", "acab"),
        (r"(?<!\$)\b\d+", "€12", "$12"),
        (r"^(?<q>['x]).*\k<q>$", "'a'", "'ax"),
        (r"^(?:(a)|b)*\1$", "ab", "aba"),
        (r"(?<=\1(a))b", "aab", "cab"),
        (r"^(?=(a+))a*b\1$", "aabaa", "aaba"),
        (r"^(?:a*)*b$", "aab", "aa"),
        (r"^(?:ab){2,3}?$", "ababab", "abababab"),
    ];
    for (pattern, hit, miss) in cases {
        assert_eq!((matches(pattern, hit), matches(pattern, miss)), (Some(true), Some(false)), "{pattern}");
    }
}

#[test]
fn the_syntax_of_other_engines_is_not_guessed_at() {
    for pattern in [r"^a\Z", "(?i)a", "[[:alpha:]]", "a++", "(?>a)", "a{2,1}", "[b-a]", "*", ")", "\\"] {
        assert_eq!(problem_names(&json!({"pattern": pattern})), ["bad_pattern"], "{pattern}");
        assert_eq!(matches(pattern, "a"), None, "{pattern}");
    }
}

/// Patterns that mean the same to the `regex` crate.
fn common_pattern() -> impl Strategy<Value = String> {
    let leaves = ["a", "b", "é", ".", "[ab]", "[^a]", "[a-é]", "^", "$", ""];
    let quantifiers = ["*", "+", "?", "*?", "+?", "{2}", "{0,2}", "{1,3}?", "{2,}"];
    prop::sample::select(leaves.to_vec()).prop_map(str::to_owned).prop_recursive(4, 16, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 2..4).prop_map(|terms| terms.concat()),
            prop::collection::vec(inner.clone(), 2..4).prop_map(|branches| format!("({})", branches.join("|"))),
            (inner, prop::sample::select(quantifiers.to_vec())).prop_map(|(body, times)| format!("(?:{body}){times}")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn matching_agrees_with_the_regex_crate(pattern in common_pattern(), texts in prop::collection::vec("[abé]{0,5}", 12)) {
        let oracle = regex::Regex::new(&pattern).unwrap();
        for text in texts {
            prop_assert_eq!(matches(&pattern, &text), Some(oracle.is_match(&text)), "{} on {}", pattern, text);
        }
    }
}
