//! Completion, logging, cancellation, progress, subscriptions and roots.

use super::{base::*, vocabulary::*};
use crate::meta;

pub const COMPLETE: Shape = Object(&[
    required("ref", Tagged("type", &[PROMPT_REFERENCE, TEMPLATE_REFERENCE])),
    required("argument", Object(&[required("name", Text), required("value", Text)])),
    optional("context", Object(&[optional("arguments", Map(&Text))])).since(V2025_06_18),
]);

const PROMPT_REFERENCE: Variant = variant("ref/prompt", NAMED);
const TEMPLATE_REFERENCE: Variant = variant("ref/resource", Object(&[required("uri", URI_TEMPLATE)]));

pub const COMPLETE_RESULT: Shape = Object(&[required(
    "completion",
    Object(&[required("values", Bounded(0.0, 100.0, &TEXTS)), optional("total", Number), optional("hasMore", Boolean)]),
)]);

pub const SET_LEVEL: Shape = Object(&[required("level", LOG_LEVEL)]);

pub const LOG_MESSAGE: Shape = Object(&[required("level", LOG_LEVEL), optional("logger", Text), required("data", Any)]);

pub const CANCELLED: Shape = Object(&[
    required("requestId", ID).until(V2025_06_18),
    optional("requestId", ID).during(Revisions::only(V2025_11_25)),
    required("requestId", ID).since(V2026_07_28),
    optional("reason", Text),
]);

pub const PROGRESS: Shape = Object(&[
    required("progressToken", ID),
    required("progress", Number),
    optional("total", Number),
    optional("message", Text).since(V2025_03_26),
]);

/// What a client asks to hear about, and what the server agrees to.
pub const SUBSCRIPTION: Shape = Object(&[required(
    "notifications",
    Object(&[
        optional("toolsListChanged", Boolean),
        optional("promptsListChanged", Boolean),
        optional("resourcesListChanged", Boolean),
        optional("resourceSubscriptions", Array(&URI)),
        optional("taskIds", Part(Within::Task, &TEXTS)),
    ]),
)]);

pub const LISTEN_RESULT: Shape =
    Object(&[required("_meta", Part(Within::Meta, &Object(&[required(meta::SUBSCRIPTION_ID, ID)])))]);

pub const ROOTS: Shape =
    Object(&[required("roots", Array(&Object(&[required("uri", URI), optional("name", Text), ITEM_META])))]);
