use mcpassay_protocol::generate::shrink;
use serde_json::{Value, json};

fn smallest(mut value: Value, fails: impl Fn(&Value) -> bool) -> Value {
    loop {
        let Some(simpler) = shrink(&value).find(&fails) else { return value };
        value = simpler;
    }
}

#[test]
fn shrinking_ends_at_the_cause() {
    let value =
        json!({"noise": [1.5e300, true], "rows": [{"text": "ab😀cd", "level": 2_147_483_648_i64, "more": null}, 7]});
    let fails = |value: &Value| {
        let row = &value["rows"][0];
        row["text"].as_str().is_some_and(|text| text.contains('😀')) && row["level"].as_i64() > Some(1000)
    };
    assert_eq!(smallest(value, fails), json!({"rows": [{"text": "😀", "level": 1001}]}));
}

#[test]
fn the_simplest_candidate_comes_first() {
    for (value, first) in [(json!("abc"), json!("")), (json!([1, 2]), json!([])), (json!(-2.5), json!(0))] {
        assert_eq!(shrink(&value).next(), Some(first));
    }
}

#[test]
fn hosts_ports_and_paths_are_not_cut_into_others() {
    let kept = json!({"a": "https://example.com/x", "b": "/var/data/file", "host": "db", "port": 5432, "c": "https://a.invalid/"});
    let mut value = kept.clone();
    value["c"] = json!("https://a.invalid/long/path");
    assert_eq!(smallest(value, |value| value.as_object().unwrap().len() == 5), kept);
}
