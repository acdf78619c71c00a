//! Resources and content blocks.

use super::{base::*, vocabulary::*};

pub const ANNOTATIONS: Field = optional(
    "annotations",
    Part(
        Within::Annotations,
        &Object(&[
            optional("audience", Array(&ROLE)),
            optional("priority", FRACTION),
            optional("lastModified", TIMESTAMP).since(V2025_06_18),
        ]),
    ),
);

/// How tools, prompts, resources and templates present themselves.
pub const DESCRIBED: Shape = Object(&[include(NAMED), optional("description", Text), ICONS, ITEM_META]);

pub const RESOURCE: Shape = Object(&[
    required("uri", URI),
    include(DESCRIBED),
    optional("mimeType", MIME_TYPE),
    optional("size", Number),
    ANNOTATIONS,
]);

pub const RESOURCE_CONTENTS: Shape = Object(&[
    required("uri", URI),
    optional("mimeType", MIME_TYPE),
    include(Either(&[Object(&[required("text", Text)]), Object(&[required("blob", BASE64)])])),
    ITEM_META,
]);

pub const TEXT: Variant = variant("text", Object(&[required("text", Text), ANNOTATIONS, ITEM_META]));
pub const IMAGE: Variant = variant("image", MEDIA);
pub const AUDIO: Variant = variant("audio", MEDIA).since(V2025_03_26);

const MEDIA: Shape = Object(&[required("data", BASE64), required("mimeType", MIME_TYPE), ANNOTATIONS, ITEM_META]);
const LINK: Variant = variant("resource_link", RESOURCE).since(V2025_06_18);
const EMBEDDED: Variant =
    variant("resource", Object(&[required("resource", RESOURCE_CONTENTS), ANNOTATIONS, ITEM_META]));

pub const BLOCK: Shape = Part(
    Within::ContentBlock,
    &Listed(FoundKind::ContentBlock, &Tagged("type", &[TEXT, IMAGE, AUDIO, LINK, EMBEDDED])),
);

/// What a tool produced, both as a result and as a block in a sampling message.
pub const TOOL_OUTPUT: Shape = Object(&[
    required("content", Array(&BLOCK)),
    optional("structuredContent", ChangedIn(V2026_07_28, &OBJECT, &Any)).since(V2025_06_18),
    optional("isError", Boolean),
]);
