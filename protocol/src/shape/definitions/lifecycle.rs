//! How the two sides introduce themselves.

use super::{base::*, tasks, vocabulary::*};

pub const INITIALIZE: Shape = Object(&[
    required("protocolVersion", Text),
    required("capabilities", CLIENT_CAPABILITIES),
    required("clientInfo", IMPLEMENTATION),
]);

pub const INITIALIZE_RESULT: Shape = Object(&[
    required("protocolVersion", Text),
    required("capabilities", SERVER_CAPABILITIES),
    required("serverInfo", IMPLEMENTATION),
    optional("instructions", Text),
]);

pub const DISCOVER_RESULT: Shape = Object(&[
    required("supportedVersions", TEXTS),
    required("capabilities", SERVER_CAPABILITIES),
    optional("instructions", Text),
    CACHE_HINTS,
]);

pub const IMPLEMENTATION: Shape = Part(
    Within::Implementation,
    &Listed(
        FoundKind::Implementation,
        &Object(&[
            include(NAMED),
            required("version", Text),
            optional("description", Text).since(V2025_11_25),
            optional("websiteUrl", URI).since(V2025_11_25),
            ICONS,
        ]),
    ),
);

pub const CLIENT_CAPABILITIES: Shape = Part(
    Within::Capabilities,
    &Object(&[
        include(OPEN_ENDED),
        optional("roots", Object(&[LIST_CHANGED.until(V2025_11_25)])),
        optional("sampling", Object(&[feature("context").since(V2025_11_25), feature("tools").since(V2025_11_25)])),
        optional("elicitation", Object(&[feature("form").since(V2025_11_25), feature("url").since(V2025_11_25)]))
            .since(V2025_06_18),
        optional("tasks", CLIENT_TASKS).during(tasks::BUILT_IN),
    ]),
);

const CLIENT_TASKS: Shape = Object(&[
    feature("list"),
    feature("cancel"),
    optional(
        "requests",
        Object(&[
            optional("sampling", Object(&[feature("createMessage")])),
            optional("elicitation", Object(&[feature("create")])),
        ]),
    ),
]);

const SERVER_CAPABILITIES: Shape = Part(
    Within::Capabilities,
    &Object(&[
        include(OPEN_ENDED),
        feature("logging"),
        feature("completions").since(V2025_03_26),
        optional("prompts", Object(&[LIST_CHANGED])),
        optional("resources", Object(&[LIST_CHANGED, optional("subscribe", Boolean)])),
        optional("tools", Object(&[LIST_CHANGED])),
        optional("tasks", SERVER_TASKS).during(tasks::BUILT_IN),
    ]),
);

const SERVER_TASKS: Shape = Object(&[
    feature("list"),
    feature("cancel"),
    optional("requests", Object(&[optional("tools", Object(&[feature("call")]))])),
]);

const OPEN_ENDED: Shape = Object(&[
    optional("experimental", Map(&OBJECT)),
    optional("extensions", Listed(FoundKind::Extensions, &Map(&OBJECT))).since(V2026_07_28),
]);

const LIST_CHANGED: Field = optional("listChanged", Boolean);

/// A capability that is declared by an object being there.
const fn feature(name: &'static str) -> Field {
    optional(name, OBJECT)
}
