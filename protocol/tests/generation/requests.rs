use mcpassay_protocol::generate::{
    Consent, answer, prompt_arguments, template_uri, template_uri_with, template_variables,
};
use serde_json::json;

#[test]
fn prompts_get_their_required_arguments() {
    let prompt = json!({"arguments": [{"name": "city", "required": true}, {"name": "tone"}, {"required": true}, 3]});
    assert_eq!(prompt_arguments(&prompt), json!({"city": "London"}));
    assert_eq!(prompt_arguments(&json!({"name": "bare"})), json!({}));
}

#[test]
fn templates_are_expanded() {
    assert_eq!(template_variables("db://{table}/{id}{?id,page}"), ["table", "id", "page"]);
    assert_eq!(template_uri("db://{table}/{id}").as_deref(), Some("db://example/1"));
    assert_eq!(template_uri("https://{name}/{+path}").as_deref(), Some("https://example.invalid/example.txt"));
    assert_eq!(template_uri_with("db://{table}/{id}", &[("id", "a b")]).as_deref(), Some("db://example/a%20b"));
    assert_eq!(template_uri("db://l'été/{id}").as_deref(), Some("db://l'%C3%A9t%C3%A9/1"));
    assert_eq!(template_uri("db://{unclosed"), None);
}

#[test]
fn forms_are_answered_as_the_caller_chooses() {
    let form = json!({"requestedSchema": {"type": "object", "required": ["sure"], "properties": {
        "sure": {"type": "boolean"}, "size": {"type": "integer", "default": 3}, "note": {"type": "string"}}}});
    let elicit = |params, consent| answer("elicitation/create", &params, consent).unwrap();
    assert_eq!(
        elicit(form.clone(), Consent::Accept),
        json!({"action": "accept", "content": {"sure": false, "size": 3}})
    );
    assert_eq!(elicit(form, Consent::Decline), json!({"action": "decline"}));
    assert_eq!(elicit(json!({"mode": "url"}), Consent::Accept), json!({"action": "accept"}));
    assert_eq!(elicit(json!({"requestedSchema": false}), Consent::Accept), json!({"action": "cancel"}));
}

#[test]
fn sampling_uses_a_tool_only_when_it_must() {
    let sample = |mode| {
        let tools = json!([{"name": "find", "inputSchema": {"type": "object", "required": ["query"]}}]);
        answer("sampling/createMessage", &json!({"tools": tools, "toolChoice": {"mode": mode}}), Consent::Accept)
            .unwrap()
    };
    assert_eq!(sample("auto")["content"]["type"], "text");
    assert_eq!(sample("required")["content"][0]["input"], json!({"query": "example"}));
    assert_eq!(answer("tools/call", &json!({}), Consent::Accept), None);
}
