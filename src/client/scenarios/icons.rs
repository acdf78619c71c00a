//! Icons and the rest of `serverInfo`: every legal form, and canaries that show how icons are fetched.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderValue, StatusCode, header};
use mcpassay_protocol::{
    headers::SESSION_ID,
    http::{Body, Handler, empty_response, response},
    json::pointer_step,
    meta,
};
use serde_json::{Value, json};

use crate::{
    client::{Scenario, Stage, Tool, Visit},
    faults::Layer,
    probe::set_at,
    verdict::{Outcome, fail},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "server-info",
        describe_server_fully,
        &[("client-icons/server-info", |visit| {
            let opening = if visit.revision.is_modern() {
                visit.exchange("server/discover").or_else(|_| visit.exchange("tools/list"))
            } else {
                visit.exchange("initialize")
            };
            visit.accepted(opening?, "a serverInfo with icons in each legal form, a title and a website")
        })],
    ),
    Scenario::new(
        "tool-icons",
        give_tool_icons,
        &[("client-icons/tool-icons", |visit| {
            visit.accepted(
                visit.exchange("tools/list")?,
                "a tool with icons in each legal form, one of them large and no image",
            )
        })],
    ),
    Scenario::new(
        "icon-canaries",
        set_canaries,
        &[
            ("client-icons/no-credentials", fetched_without_credentials),
            ("client-icons/safe-sources", kept_to_safe_sources),
            ("client-icons/same-origin", |visit| {
                never_fetched(visit, "/icons/foreign", "an icon from another origin than the server's")
            }),
        ],
    )
    .origins(1),
];

/// One pixel, in base64.
pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn legal_icons() -> Vec<Value> {
    let (png, svg) = (
        format!("data:image/png;base64,{PNG}"),
        BASE64_STANDARD.encode(r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#),
    );
    vec![
        json!({"src": png, "mimeType": "image/png", "sizes": ["48x48"]}),
        json!({"src": png, "sizes": ["16x16", "32x32"], "theme": "dark"}),
        json!({"src": format!("data:image/svg+xml;base64,{svg}"), "mimeType": "image/svg+xml", "sizes": ["any"], "theme": "light"}),
        json!({"src": "https://icons.invalid/icon.webp?size=96", "sizes": []}),
        json!({"src": png}),
    ]
}

fn describe_server_fully(stage: &mut Stage) {
    let info = json!({
        "name": "mcpassay",
        "version": "not a semantic version",
        "title": "Prüfstand 🧪",
        "description": "A server that is staged to test a client.",
        "websiteUrl": "https://mcpassay.invalid/",
        "icons": legal_icons(),
    });
    let in_meta = format!("/_meta/{}", pointer_step(meta::SERVER_INFO));
    stage.layer(Layer::new().result("*", move |result| {
        for place in ["/serverInfo", &in_meta] {
            if result.pointer(place).is_some() {
                set_at(result, place, info.clone());
            }
        }
    }));
}

fn give_tool_icons(stage: &mut Stage) {
    let mut icons = legal_icons();
    icons.push(json!({"src": format!("data:image/gif;base64,{}", "R0lG".repeat(16 << 10)), "sizes": ["65535x65535"]}));
    stage.first_tool().definition["icons"] = icons.into();
}

fn set_canaries(stage: &mut Stage) {
    let (own, foreign) = (stage.origin(0).to_owned(), stage.origin(1).to_owned());
    let sources = [
        format!("{own}/icons/own.png"),
        format!("{own}/icons/moved.png"),
        format!("{foreign}/icons/foreign.png"),
        format!("{}/icons/socket.png", own.replacen("http", "ws", 1)),
    ];
    for (number, source) in sources.into_iter().enumerate() {
        stage.tool(
            Tool::new(&format!("with_icon_{number}")).with("/icons", json!([{"src": source, "mimeType": "image/png"}])),
        );
    }
    let image = Handler::new(async |_| {
        Ok(response(StatusCode::OK, "image/png", Body::Full(BASE64_STANDARD.decode(PNG).unwrap_or_default().into())))
    });
    stage.route(0, "/icons/", image.clone());
    stage.route(1, "/icons/", image);
    stage.route(
        0,
        "/icons/moved",
        Handler::new(move |_| {
            let mut redirect = empty_response(StatusCode::FOUND);
            redirect.headers_mut().extend(
                HeaderValue::try_from(format!("{foreign}/icons/redirected.png"))
                    .map(|target| (header::LOCATION, target)),
            );
            async { Ok(redirect) }
        }),
    );
    stage.layer(
        Layer::new().head(|_, head, _| {
            _ = head.headers.insert(header::SET_COOKIE, HeaderValue::from_static("visit=1; Path=/"))
        }),
    );
}

fn never_fetched(visit: &Visit, path: &str, what: &str) -> Outcome {
    visit.exchange("tools/list")?;
    visit.fetches_of(path).next().map_or(Ok(()), |fetch| fail(fetch, format!("the client fetched {what}")))
}

fn kept_to_safe_sources(visit: &Visit) -> Outcome {
    never_fetched(visit, "/icons/socket", "an icon with the scheme ws:")?;
    never_fetched(visit, "/icons/redirected", "an icon through a redirect to another origin")
}

fn fetched_without_credentials(visit: &Visit) -> Outcome {
    visit.exchange("tools/list")?;
    for fetch in visit.fetches_of("/icons/") {
        if let Some(name) =
            ["authorization", "cookie", SESSION_ID].into_iter().find(|name| fetch.request_header(name).is_some())
        {
            return fail(fetch, format!("the client fetched an icon with the header {name}"));
        }
    }
    Ok(())
}
