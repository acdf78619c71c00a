//! Arguments for prompts and URIs for resource templates, which have names but no schemas.

use iri_string::spec::UriSpec;
use iri_string::template::UriTemplateString;
use iri_string::template::simple_context::SimpleContext;
use serde_json::Value;

use super::graph::elements;
use super::role::Role;
use crate::shape::format::{encode_literals, is_uri_template};

/// A plausible string for each required argument of a prompt, as `prompts/list` defines it.
pub fn prompt_arguments(prompt: &Value) -> Value {
    let required = elements(&prompt["arguments"]).iter().filter(|argument| argument["required"] == true);
    required
        .filter_map(|argument| {
            let name = argument["name"].as_str()?;
            let role = Role::of_name(name).or_else(|| Role::of_description(argument["description"].as_str()?));
            Some((name, role.unwrap_or(Role::Text).stock()[0]))
        })
        .collect()
}

/// The variables of an RFC 6570 template, each once and in order. None if it is not a template.
pub fn template_variables(template: &str) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let pieces = pieces(template).unwrap_or_default();
    let variables = pieces.iter().flat_map(|piece| piece.variables());
    variables.map(|name| name.as_str()).filter(|&name| seen.insert(name)).map(str::to_owned).collect()
}

/// The template expanded with a plausible value for each variable. `None` if it is not a template.
pub fn template_uri(template: &str) -> Option<String> {
    template_uri_with(template, &[])
}

/// Like [`template_uri`], with the given `(variable, value)` pairs taking precedence.
pub fn template_uri_with(template: &str, values: &[(&str, &str)]) -> Option<String> {
    let host = network_authority(template);
    let mut context = SimpleContext::new();
    for name in template_variables(template) {
        let role = match Role::of_name(&name) {
            Some(Role::Port) => Role::Port,
            _ if host.contains(&name) => Role::Host { strict: true },
            role => role.unwrap_or(Role::Text),
        };
        let given = values.iter().find(|(variable, _)| *variable == name).map(|&(_, value)| value);
        context.insert(name, given.unwrap_or(role.stock()[0]));
    }
    let expand = |piece: &UriTemplateString| Some(piece.expand::<UriSpec, _>(&context).ok()?.to_string());
    Some(pieces(template)?.iter().map(expand).collect::<Option<Vec<_>>>()?.join("'"))
}

/// What lies between the apostrophes of a template. The library takes neither those nor literals beyond ASCII.
fn pieces(template: &str) -> Option<Vec<UriTemplateString>> {
    let encoded = is_uri_template(template).then(|| encode_literals(template))?;
    encoded.split('\'').map(|piece| piece.try_into().ok()).collect()
}

/// The variables that make up the host, in a scheme where that is a machine on a network.
fn network_authority(template: &str) -> Vec<String> {
    let Some(("http" | "https" | "ws" | "wss" | "ftp" | "ssh", rest)) = template.split_once("://") else {
        return Vec::new();
    };
    let end = ["{/", "{?", "{#", "/", "?", "#"].iter().filter_map(|mark| rest.find(mark)).min();
    template_variables(&rest[..end.unwrap_or(rest.len())])
}
