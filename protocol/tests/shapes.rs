//! What the message shapes report, and the syntax of strings.

use mcpassay_protocol::{
    Revision::{self, *},
    meta,
    shape::{self, FoundKind, Inspection, MAX_VIOLATIONS, Sender, Within, format},
};
use serde_json::{Value, json};

fn inspect<'a>(revision: Revision, method: &str, result: &'a Value) -> Inspection<'a> {
    shape::result(revision, &json!({"method": method}), result).unwrap()
}

fn lines(inspection: &Inspection) -> Vec<String> {
    inspection.violations.iter().map(ToString::to_string).collect()
}

fn violations(revision: Revision, method: &str, result: Value) -> Vec<String> {
    lines(&inspect(revision, method, &result))
}

fn task(result_type: &str, status: &str) -> Value {
    json!({
        "resultType": result_type, "taskId": "t", "status": status, "ttlMs": null,
        "createdAt": "2026-01-01T00:00:00Z", "lastUpdatedAt": "2026-01-01T00:00:00Z",
    })
}

#[test]
fn each_violation_has_a_pointer_a_message_and_a_part() {
    let result = json!({
        "_meta": {meta::SERVER_INFO: {"name": "s", "icons": [{"src": "a:b", "sizes": "1x1"}]}},
        "tools": [{"name": "t", "inputSchema": {"type": "array"}, "annotations": {"readOnlyHint": null}, "extra": 1}],
        "ttlMs": -1,
    });
    let inspection = inspect(V2026_07_28, "tools/list", &result);
    let described: Vec<_> = inspection.violations.iter().map(|found| format!("{:?}: {found}", found.within)).collect();
    let expected = [
        "ResultType: /result/resultType is missing",
        "Implementation: /result/_meta/io.modelcontextprotocol~1serverInfo/version is missing",
        "Icon: /result/_meta/io.modelcontextprotocol~1serverInfo/icons/0/sizes is a string, not an array",
        r#"Other: /result/tools/0/inputSchema/type is "array", not "object""#,
        "Annotations: /result/tools/0/annotations/readOnlyHint is null, not a boolean",
        "CacheHints: /result/ttlMs is -1, less than 0",
        "CacheHints: /result/cacheScope is missing",
    ];
    assert_eq!(described, expected);
}

#[test]
fn a_field_or_variant_is_judged_only_in_revisions_that_have_it() {
    let titled = json!({"prompts": [{"name": "p", "title": 1}]});
    assert!(violations(V2025_03_26, "prompts/list", titled.clone()).is_empty());
    assert_eq!(violations(V2025_06_18, "prompts/list", titled), ["/result/prompts/0/title is a number, not a string"]);

    let audio = json!({"content": [{"type": "audio", "data": "", "mimeType": "audio/wav"}]});
    assert!(violations(V2025_03_26, "tools/call", audio.clone()).is_empty());
    assert_eq!(
        violations(V2024_11_05, "tools/call", audio),
        [r#"/result/content/0/type is "audio", not "text", "image" or "resource""#]
    );
}

#[test]
fn an_untagged_union_is_judged_by_the_branch_that_was_meant() {
    assert_eq!(
        violations(V2025_11_25, "resources/read", json!({"contents": [{"uri": "a:b", "blob": 1}]})),
        ["/result/contents/0/blob is a number, not a string"]
    );
}

#[test]
fn a_value_that_is_no_object_is_one_violation() {
    assert_eq!(violations(V2026_07_28, "tools/list", json!([])), ["/result is an array, not an object"]);
}

#[test]
fn the_result_type_selects_the_shape() {
    let asking = json!({"resultType": "input_required", "inputRequests": {"a": {"method": "elicitation/create"}}});
    assert_eq!(violations(V2026_07_28, "tools/call", asking.clone()), ["/result/inputRequests/a/params is missing"]);
    assert_eq!(
        violations(V2026_07_28, "tools/list", asking),
        [r#"/result/resultType is "input_required", not "complete""#]
    );
    assert!(violations(V2026_07_28, "tools/call", task("task", "completed")).is_empty());
    assert!(violations(V2026_07_28, "tools/call", json!({"resultType": "from-an-extension"})).is_empty());
}

#[test]
fn a_polled_task_carries_the_payload_of_its_status() {
    assert!(violations(V2026_07_28, "tasks/get", task("complete", "working")).is_empty());
    for (status, payload) in [("completed", "result"), ("failed", "error"), ("input_required", "inputRequests")] {
        let found = violations(V2026_07_28, "tasks/get", task("complete", status));
        assert_eq!(found, [format!("/result/{payload} is missing")]);
    }
}

#[test]
fn a_task_augmented_request_may_get_a_task_or_the_plain_result() {
    let request = json!({"method": "tools/call", "params": {"name": "t", "task": {}}});
    assert!(shape::result(V2025_11_25, &request, &json!({"content": []})).unwrap().violations.is_empty());
    let created = json!({"task": {}});
    let violations = shape::result(V2025_11_25, &request, &created).unwrap().violations;
    assert_eq!((violations[0].pointer.as_str(), violations[0].within), ("/result/task/taskId", Within::Task));
    assert_eq!(lines(&inspect(V2025_11_25, "tools/call", &created)), ["/result/content is missing"]);
}

#[test]
fn params_may_be_left_out_only_if_nothing_in_them_is_required() {
    let list = json!({"method": "tools/list"});
    assert!(shape::request(V2025_11_25, &list).unwrap().violations.is_empty());
    assert_eq!(lines(&shape::request(V2026_07_28, &list).unwrap()), ["/params is missing"]);
}

#[test]
fn methods_belong_to_revisions_and_kinds() {
    let ping = json!({"method": "ping"});
    assert!(shape::request(V2025_11_25, &ping).is_some());
    assert!(shape::request(V2026_07_28, &ping).is_none());
    assert!(shape::notification(V2025_11_25, &ping).is_none());
    assert!(shape::request(V2025_11_25, &json!(7)).is_none());

    let complete = shape::method("completion/complete").unwrap();
    assert_eq!([V2024_11_05, V2025_03_26].map(|revision| complete.capability(revision)), [None, Some("/completions")]);
    let poll = shape::method("tasks/get").unwrap();
    assert_eq!([V2025_11_25, V2026_07_28].map(|revision| poll.sender(revision)), [Sender::Both, Sender::Client]);
}

#[test]
fn error_data_is_judged_where_the_code_is_defined() {
    let error = json!({"code": -32022, "message": "", "data": {"supported": ["2026-07-28"]}});
    assert_eq!(lines(&shape::error(V2026_07_28, &error)), ["/error/data/requested is missing"]);
    assert!(shape::error(V2025_11_25, &error).violations.is_empty());
}

#[test]
fn values_for_prose_rules_are_listed_once() {
    let resource = json!({"uri": "not a uri", "mimeType": "x", "blob": "!"});
    let result = json!({"_meta": {}, "content": [{"type": "resource", "resource": resource}]});
    let inspection = inspect(V2025_11_25, "tools/call", &result);
    let found: Vec<_> = inspection.found.iter().map(|found| (found.kind, found.pointer.as_str())).collect();
    let expected = [
        (FoundKind::Meta, "/result/_meta"),
        (FoundKind::ContentBlock, "/result/content/0"),
        (FoundKind::Uri, "/result/content/0/resource/uri"),
        (FoundKind::MimeType, "/result/content/0/resource/mimeType"),
        (FoundKind::Base64, "/result/content/0/resource/blob"),
    ];
    assert_eq!(found, expected);
    assert!(
        inspection.found.iter().all(|found| result.pointer(&found.pointer["/result".len()..]) == Some(found.value))
    );
    assert!(inspection.violations.is_empty());
}

#[test]
fn violations_and_quoted_text_are_capped() {
    assert_eq!(violations(V2025_11_25, "tools/list", json!({"tools": vec![1; 10_000]})).len(), MAX_VIOLATIONS);
    let found = violations(V2025_11_25, "elicitation/create", json!({"action": "é\n".repeat(10_000)}));
    assert!(found[0].len() < 300 && !found[0].contains('\n'), "{found:?}");
}

#[track_caller]
fn assert_format(predicate: fn(&str) -> bool, valid: &[&str], invalid: &[&str]) {
    valid.iter().for_each(|text| assert!(predicate(text), "{text:?} is valid"));
    invalid.iter().for_each(|text| assert!(!predicate(text), "{text:?} is invalid"));
}

#[test]
fn uris_and_templates() {
    assert_format(format::is_uri, &["file:///a%20b", "urn:x:y", "x://", "a://[::1]/#f"], &["", "/a", "a:b c", "a:é"]);
    assert_format(
        format::is_uri_template,
        &["", "a://{+p}{?q,r*}", "{a:3}/é'", "a://[::1]/%7B{#a.b}{.c}{/d*}{;%20}{&e:9999}", "{0_}!$&()*+,;=@~"],
        &["{", "{}", "{a b}", "{a-b}", "{é}", "{a:0}", "{a:10000}", "{a..b}", "a b", "%é"],
    );
}

#[test]
fn base64() {
    assert_format(format::is_base64, &["", "YQ==", "YR==", "+/+/"], &["YQ", "-_-_", "YQ==\n", "data:,YQ=="]);
}

#[test]
fn timestamps() {
    assert_format(
        format::is_timestamp,
        &["2025-01-12T15:00:58Z", "2024-02-29", "20250112T150058,5+0100", "2025-W02-7", "2025-012 23:59:60.1"],
        &["", "yesterday", "1736694058", "2025-02-29", "2025-13-01", "2025-01-12T25:00", "2025-01-12T15:00+00:00Z"],
    );
}

#[test]
fn media_types() {
    assert_format(
        format::is_media_type,
        &["image/svg+xml", "Text/HTML;profile=mcp-app", r#"text/plain; a="b;\"c""#],
        &["", "text", "text/", "text/plain; charset", "a/b/c"],
    );
}

#[test]
fn traceparents() {
    let ids = "0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7";
    let zeros = format!("00-{}-00f067aa0ba902b7-01", "0".repeat(32));
    assert_format(
        format::is_traceparent,
        &[&format!("00-{ids}-01"), &format!("01-{ids}-00-more")],
        &["", &zeros, &format!("00-{ids}-01-more"), &format!("ff-{ids}-01"), &format!("00-{ids}-0A")],
    );
}
