//! A server's request for a model's completion.

use super::{base::*, catalog, content, tasks, vocabulary::*};

pub const CREATE_MESSAGE: Shape = Object(&[
    required("messages", Array(&Object(&[include(MESSAGE), optional("_meta", META).since(V2025_11_25)]))),
    required("maxTokens", Number),
    optional("modelPreferences", MODEL_PREFERENCES),
    optional("systemPrompt", Text),
    optional("includeContext", Word(&["none", "thisServer", "allServers"])),
    optional("temperature", Number),
    optional("stopSequences", TEXTS),
    optional("metadata", OBJECT),
    optional("tools", Array(&catalog::TOOL)).since(V2025_11_25),
    optional("toolChoice", Object(&[optional("mode", Word(&["auto", "required", "none"]))])).since(V2025_11_25),
    tasks::AUGMENTATION,
]);

pub const CREATE_MESSAGE_RESULT: Shape = Object(&[
    include(MESSAGE),
    required("model", Text),
    optional("stopReason", Text),
    // Before, this was a JSON-RPC result and had the `_meta` of every result.
    optional("_meta", META).since(V2026_07_28),
]);

const MODEL_PREFERENCES: Shape = Object(&[
    optional("hints", Array(&Object(&[optional("name", Text)]))),
    optional("costPriority", FRACTION),
    optional("speedPriority", FRACTION),
    optional("intelligencePriority", FRACTION),
]);

const MESSAGE: Shape = Object(&[
    required("role", ROLE),
    required("content", ChangedIn(V2025_11_25, &BLOCK, &Either(&[BLOCK, Array(&BLOCK)]))),
]);

const BLOCK: Shape = Part(
    Within::ContentBlock,
    &Listed(
        FoundKind::ContentBlock,
        &Tagged("type", &[content::TEXT, content::IMAGE, content::AUDIO, TOOL_USE, TOOL_RESULT]),
    ),
);

const TOOL_USE: Variant =
    variant("tool_use", Object(&[required("id", Text), required("name", Text), required("input", OBJECT), ITEM_META]))
        .since(V2025_11_25);

const TOOL_RESULT: Variant =
    variant("tool_result", Object(&[required("toolUseId", Text), include(content::TOOL_OUTPUT), ITEM_META]))
        .since(V2025_11_25);
