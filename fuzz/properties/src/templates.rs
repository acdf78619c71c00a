//! URI templates, as the harness expands them and the gateway matches them. The input is a template, then a value.

use std::{collections::HashSet, future::ready};

use mcpassay_protocol::{
    generate::{template_uri, template_uri_with, template_variables},
    shape::format::{is_uri, is_uri_template},
};
use mcpassay_reference_server::{Call, Gateway, Output, Template, content};
use serde_json::json;

use crate::{input::first_line, wire};

pub fn check(data: &[u8]) {
    let (template, value) = first_line(data);
    let (Ok(template), Ok(value)) = (str::from_utf8(template), str::from_utf8(value)) else { return };
    assert_eq!(template_uri(template).is_some(), is_uri_template(template), "{template}");
    let variables = template_variables(template);
    assert_eq!(HashSet::<&String>::from_iter(&variables).len(), variables.len(), "{template}");

    let given = variables.first().filter(|_| !value.is_empty()).map(|name| (name.as_str(), value));
    let Some(uri) = template_uri_with(template, given.as_slice()) else { return };
    assert!(uri.bytes().all(|byte| byte.is_ascii_graphic() && !b"{}".contains(&byte)), "{template} gives {uri:?}");
    if is_uri(&uri) {
        is_matched(template, &uri, &variables);
    }
}

/// A gateway that takes a template serves its expansions, and gives the handler every variable.
fn is_matched(template: &str, uri: &str, variables: &[String]) {
    let name_variables = |call: Call| {
        let names: Vec<_> = call.arguments.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
        ready(Ok(Output::contents([content::text_contents(&call.target, "text/plain", &names.join(" "))])))
    };
    let builder = Gateway::builder("fuzz", "1").template(Template::new(template, "template", name_variables));
    let Ok(gateway) = builder.anonymous_resources().build() else { return };
    let response = wire::run(wire::ask(&gateway.http(), "ann", "resources/read", json!({"uri": uri})));
    assert_eq!(response["result"]["contents"][0]["text"], variables.join(" "), "{uri} from {template}: {response}");
}
