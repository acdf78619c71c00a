//! Each of these would hang, overflow the stack or exhaust memory if a limit were missing.

use mcpassay_protocol::{json::MAX_DEPTH, schema::inline};

use super::*;

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

fn arrays(levels: usize) -> Value {
    (0..levels).fold(json!(1), |inner, _| Value::Array(vec![inner]))
}

#[test]
fn explosive_references_are_named_and_left_undecided() {
    let schema = chain(200, |next| json!({"allOf": [next, next]}));
    assert_eq!(problem_names(&schema), ["too_deep", "too_many_expansions", "too_costly"]);
    assert_eq!(verdict(&schema, &json!("a")), None);
    assert_eq!(verdict(&schema, &json!(1)), Some(false));
}

#[test]
fn branching_recursion_is_decided_or_given_up() {
    let branch = json!({"type": "array", "items": {"$ref": "#"}});
    assert_eq!(verdict(&json!({"anyOf": [branch, branch]}), &arrays(200)), Some(false));
    assert_eq!(verdict(&json!({"anyOf": [branch, branch], "unevaluatedItems": true}), &arrays(200)), None);
}

#[test]
fn no_depth_overflows_the_stack() {
    on_a_small_stack(|| {
        for keyword in ["not", "items", "if", "contains", "propertyNames", "unevaluatedItems"] {
            let schema = nest(keyword, MAX_DEPTH - 1, json!({}));
            assert_eq!(problem_names(&schema), ["too_deep"]);
            assert!(inline(&schema).is_err());
            assert!(verdict(&schema, &arrays(MAX_DEPTH)).is_some());
        }
        for keyword in ["const", "enum", "type", "x-data"] {
            let schema = nest(keyword, 1, arrays(MAX_DEPTH - 1));
            assert_eq!(check(&schema).is_empty(), keyword != "type");
            assert_eq!(inline(&schema).unwrap_err().kind.name(), "too_deep");
        }
        let deep_data = nest("const", 1, nest("a", 370, json!(1)));
        let mut schema = nest("not", 60, def("a"));
        schema["$defs"] = nest("a", 1, deep_data);
        assert!(inline(&schema).is_ok());
        assert_eq!(verdict(&schema, &nest("a", MAX_DEPTH, json!(1))), Some(false));
    });
}

#[test]
fn no_way_of_recursing_overflows_the_stack() {
    on_a_small_stack(|| {
        let links: [fn(Value) -> Value; 6] = [
            |next| next,
            |next| json!({"oneOf": [next]}),
            |next| json!({"if": next}),
            |next| json!({"dependentSchemas": {"a": next}}),
            |next| json!({"properties": {"a": next}}),
            |next| json!({"unevaluatedProperties": next}),
        ];
        let deep = nest("a", MAX_DEPTH, json!(1));
        for link in links {
            assert_eq!(verdict(&chain(3000, link), &deep), None);
        }
        let mut costly_leaf = chain(395, |next| json!({"oneOf": [next]}));
        costly_leaf["$defs"]["395"] = json!({"const": 1});
        assert_eq!(verdict(&costly_leaf, &deep), Some(false));
    });
}

#[test]
fn catastrophic_patterns_are_left_undecided() {
    on_a_small_stack(|| {
        let text = json!(format!("{}!", "a".repeat(5000)));
        let nested = format!("{}a{}", "(".repeat(10_000), ")".repeat(10_000));
        for pattern in ["^(a+)+$", r"^(a*)*\1b", "(?=(a|a)*b)", "(?:(?:){1000000}){1000000}", &nested] {
            assert_eq!(verdict(&json!({"pattern": pattern}), &text), None);
        }
        assert_eq!(verdict(&json!({"pattern": "^((a{1000}){1000}){1000}"}), &text), Some(false));
    });
}

#[test]
fn large_ordinary_values_are_decided() {
    let base64 = json!({"pattern": "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$"});
    assert_eq!(verdict(&base64, &json!("QUJD".repeat(100_000))), Some(true));
    let distinct = json!({"uniqueItems": true, "items": {"type": "integer"}});
    assert_eq!(verdict(&distinct, &(0..100_000).collect()), Some(true));
}

#[test]
fn a_schema_that_would_take_much_memory_is_not_judged() {
    let identified = vec![json!({"$id": "a"}); 10_000];
    let bombs = [
        json!({"$id": format!("https://a.invalid/{}/", "a".repeat(20_000)), "allOf": identified}),
        json!({"pattern": r"\p{L}".repeat(200_000)}),
        json!({"allOf": vec![true; 200_000]}),
    ];
    for schema in bombs {
        assert_eq!(problem_names(&schema), ["too_costly"]);
        assert!(Validator::new(&schema).is_err());
    }
    assert_eq!(problem_names(&json!({"allOf": vec![1; 1000]})), ["invalid"; 10]);
}
