//! What all messages share, and the small shapes that every topic uses.

use super::{lifecycle, vocabulary::*};
use crate::meta;

pub const URI: Shape = Listed(FoundKind::Uri, &Text);
pub const URI_TEMPLATE: Shape = Listed(FoundKind::UriTemplate, &Text);
pub const BASE64: Shape = Listed(FoundKind::Base64, &Text);
pub const MIME_TYPE: Shape = Listed(FoundKind::MimeType, &Text);
pub const TIMESTAMP: Shape = Listed(FoundKind::Timestamp, &Text);
/// A request id or a progress token.
pub const ID: Shape = Either(&[Text, Integer]);
pub const FRACTION: Shape = Bounded(0.0, 1.0, &Number);
pub const ROLE: Shape = Word(&["user", "assistant"]);
pub const LOG_LEVEL: Shape = Word(&meta::LOG_LEVELS);

pub const META: Shape = Part(Within::Meta, &Listed(FoundKind::Meta, &OBJECT));
/// The `_meta` of something inside a message, such as a tool or a content block.
pub const ITEM_META: Field = optional("_meta", META).since(V2025_06_18);

pub const NAMED: Shape = Object(&[required("name", Text), optional("title", Text).since(V2025_06_18)]);

pub const ICONS: Field =
    optional("icons", Part(Within::Icon, &Array(&Listed(FoundKind::Icon, &ICON)))).since(V2025_11_25);

const ICON: Shape = Object(&[
    required("src", Text),
    optional("mimeType", Text),
    optional("sizes", TEXTS),
    optional("theme", Word(&["light", "dark"])),
]);

pub const REQUEST: Shape = Object(&[
    optional("_meta", Part(Within::Meta, &Listed(FoundKind::Meta, &REQUEST_META))).until(V2025_11_25),
    required("_meta", Part(Within::Meta, &Listed(FoundKind::Meta, &REQUEST_META))).since(V2026_07_28),
]);

const REQUEST_META: Shape = Object(&[
    optional(meta::PROGRESS_TOKEN, ID),
    required(meta::PROTOCOL_VERSION, Text).since(V2026_07_28),
    required(meta::CLIENT_CAPABILITIES, lifecycle::CLIENT_CAPABILITIES).since(V2026_07_28),
    optional(meta::CLIENT_INFO, lifecycle::IMPLEMENTATION).since(V2026_07_28),
    optional(meta::LOG_LEVEL, LOG_LEVEL).since(V2026_07_28),
]);

pub const NOTIFICATION: Shape =
    Object(&[optional("_meta", Part(Within::Meta, &Listed(FoundKind::Meta, &NOTIFICATION_META)))]);

const NOTIFICATION_META: Shape = Object(&[optional(meta::SUBSCRIPTION_ID, ID).since(V2026_07_28)]);

pub const RESULT: Shape = Object(&[
    required("resultType", Part(Within::ResultType, &Text)).since(V2026_07_28),
    optional("_meta", Part(Within::Meta, &Listed(FoundKind::Meta, &RESULT_META))),
]);

const RESULT_META: Shape = Object(&[optional(meta::SERVER_INFO, lifecycle::IMPLEMENTATION).since(V2026_07_28)]);

/// Refuses a result type that the method cannot return.
pub const COMPLETE: Shape = Object(&[required("resultType", Part(Within::ResultType, &Word(&["complete"])))]);

pub const CACHE_HINTS: Field = include(Part(
    Within::CacheHints,
    &Object(&[
        required("ttlMs", Bounded(0.0, f64::INFINITY, &Integer)),
        required("cacheScope", Word(&["public", "private"])),
    ]),
))
.since(V2026_07_28);

pub const PAGE_REQUEST: Shape = Object(&[optional("cursor", Text)]);
pub const NEXT_CURSOR: Field = optional("nextCursor", Text);
