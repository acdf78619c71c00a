//! Resources and templates, with a small atlas of the planets to fill several pages.

use std::future::ready;

use serde_json::{Value, json};

use super::{media, one_field, questions::gather, starting_with};
use crate::{Ask, Call, Output, Resource, Result, Template, content};

pub(super) const PLANETS: [&str; 8] = ["mercury", "venus", "earth", "mars", "jupiter", "saturn", "uranus", "neptune"];

pub(super) fn all() -> Vec<Resource> {
    let annotations =
        json!({"audience": ["user", "assistant"], "priority": 0.8, "lastModified": "2026-01-01T00:00:00Z"});
    let anonymous = plain("demo://greeting", "Hello, whoever you are.");
    let ask = Ask::new().form("name", "Who is reading?", one_field("name", "string")).fallback(anonymous);
    let mut resources = vec![
        Resource::text("demo://about", "about", "text/markdown", "# The reference gateway\n")
            .title("About")
            .with("description", "What this server is.")
            .with("annotations", annotations)
            .icons(media::icons()),
        Resource::blob("demo://pixel", "pixel", "image/png", media::PNG).with("description", "A binary resource."),
        Resource::new("demo://greeting", "greeting", greeting)
            .with("description", "Asks who is reading.")
            .gate(move |round| ready(Ok(gather(&ask, &round)))),
        Resource::new("demo://planets", "planets", |_| ready(Ok(Output::contents(PLANETS.map(planet_contents)))))
            .with("description", "Several contents in one read."),
    ];
    resources.extend(PLANETS.map(|planet| {
        Resource::new(&planet_uri(planet), planet, move |_| ready(Ok(Output::contents([planet_contents(planet)]))))
            .with("description", format!("Where {planet} is."))
            .with("mimeType", "application/json")
    }));
    resources
}

pub(super) fn templates() -> Vec<Template> {
    let mut templates = vec![
        Template::new("demo://echo/{text}", "echo", describe)
            .title("Echo")
            .with("description", "Holds the text in its URI.")
            .with("mimeType", "text/plain")
            .with("annotations", json!({"audience": ["assistant"], "priority": 0.2}))
            .icons(media::icons())
            .complete("text", starting_with(&["hello", "help", "world"])),
        Template::new("demo://journeys/{from}/{to}", "journey", describe)
            .with("description", "A journey between two planets.")
            .complete("from", starting_with(&PLANETS))
            .complete("to", destinations),
        Template::new("demo://numbers/{number}", "number", describe)
            .with("description", "Has more completions than one answer holds.")
            .complete("number", |prefix, _| {
                (0..1000).map(|n| n.to_string()).filter(|n| n.starts_with(prefix)).collect()
            }),
    ];
    for (feature, variable) in [("days", "day"), ("regions", "region")] {
        templates.extend(PLANETS.map(|planet| {
            Template::new(
                &format!("{}/{feature}/{{{variable}}}", planet_uri(planet)),
                &format!("{planet}-{variable}"),
                describe,
            )
            .with("description", format!("A {variable} on {planet}."))
        }));
    }
    templates
}

/// Every planet but the one already chosen.
fn destinations(prefix: &str, chosen: &Value) -> Vec<String> {
    starting_with(&PLANETS)(prefix, chosen).into_iter().filter(|planet| chosen["from"] != *planet).collect()
}

fn planet_uri(planet: &str) -> String {
    format!("demo://planets/{planet}")
}

fn planet_contents(planet: &str) -> Value {
    let position = PLANETS.iter().position(|other| *other == planet).map(|index| index + 1);
    content::text_contents(&planet_uri(planet), "application/json", &json!({"position": position}).to_string())
}

fn plain(uri: &str, text: &str) -> Output {
    Output::contents([content::text_contents(uri, "text/plain", text)])
}

async fn describe(call: Call) -> Result<Output> {
    let values: Vec<_> = call.arguments.as_object().into_iter().flatten().filter_map(|(_, it)| it.as_str()).collect();
    Ok(plain(&call.target, &values.join(" ")))
}

async fn greeting(call: Call) -> Result<Output> {
    Ok(plain(&call.target, &format!("Hello, {}.", call.input["name"]["content"]["name"].as_str().unwrap_or("reader"))))
}
