//! A server's request for input from the user.

use super::{base::*, tasks, vocabulary::*};

pub const ELICIT: Shape =
    ChangedIn(V2025_11_25, &FORM, &Tagged("mode", &[variant("form", FORM).by_default(), URL_MODE]));

pub const URL_MODE: Variant = variant(
    "url",
    Object(&[
        required("message", Text),
        required("url", URI),
        required("elicitationId", Text).until(V2025_11_25),
        tasks::AUGMENTATION,
    ]),
);

pub const ELICIT_RESULT: Shape = Object(&[
    required("action", Word(&["accept", "decline", "cancel"])),
    optional(
        "content",
        Map(&ChangedIn(V2025_11_25, &Either(&[Text, Number, Boolean]), &Either(&[Text, Number, Boolean, TEXTS]))),
    ),
]);

pub const COMPLETED: Shape = Object(&[required("elicitationId", Text)]);

const FORM: Shape =
    Object(&[required("message", Text), required("requestedSchema", REQUESTED_SCHEMA), tasks::AUGMENTATION]);

const REQUESTED_SCHEMA: Shape = Object(&[
    optional("$schema", Text).since(V2025_11_25),
    required("type", Word(&["object"])),
    required("properties", Map(&PROPERTY)),
    optional("required", TEXTS),
]);

const PROPERTY: Shape = Object(&[
    optional("title", Text),
    optional("description", Text),
    include(Tagged(
        "type",
        &[
            variant("string", Object(&[include(STRING_KINDS), optional("default", Text).since(V2025_11_25)])),
            variant("number", NUMERIC),
            variant("integer", NUMERIC),
            variant("boolean", Object(&[optional("default", Boolean)])),
            variant("array", MULTI_SELECT).since(V2025_11_25),
        ],
    )),
]);

const STRING_KINDS: Shape = ChangedIn(
    V2025_11_25,
    &Either(&[FREE_TEXT, Object(&[required("enum", TEXTS), optional("enumNames", TEXTS)])]),
    &Either(&[FREE_TEXT, Object(&[required("enum", TEXTS)]), Object(&[required("oneOf", TITLED_OPTIONS)])]),
);

const FREE_TEXT: Shape = Object(&[
    optional("minLength", Number),
    optional("maxLength", Number),
    optional("format", Word(&["email", "uri", "date", "date-time"])),
]);

const NUMERIC: Shape =
    Object(&[optional("minimum", Number), optional("maximum", Number), optional("default", Number).since(V2025_11_25)]);

const MULTI_SELECT: Shape = Object(&[
    required(
        "items",
        Either(&[
            Object(&[required("type", Word(&["string"])), required("enum", TEXTS)]),
            Object(&[required("anyOf", TITLED_OPTIONS)]),
        ]),
    ),
    optional("minItems", Number),
    optional("maxItems", Number),
    optional("default", TEXTS),
]);

const TITLED_OPTIONS: Shape = Array(&Object(&[required("const", Text), required("title", Text)]));
