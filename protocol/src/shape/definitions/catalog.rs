//! Tools, prompts and resources.

use super::{base::*, content::*, input, tasks, vocabulary::*};

pub const TOOLS: Shape = Object(&[required("tools", Array(&TOOL)), NEXT_CURSOR, CACHE_HINTS]);

pub const TOOL: Shape = Object(&[
    include(DESCRIBED),
    required("inputSchema", Object(&[OBJECT_TYPE, include(SCHEMA)])),
    optional("outputSchema", Object(&[OBJECT_TYPE.until(V2025_11_25), include(SCHEMA)])).since(V2025_06_18),
    optional("annotations", Part(Within::Annotations, &TOOL_ANNOTATIONS)).since(V2025_03_26),
    optional("execution", tasks::TOOL_EXECUTION).during(tasks::BUILT_IN),
]);

const OBJECT_TYPE: Field = required("type", Word(&["object"]));

const SCHEMA: Shape = Object(&[
    optional("$schema", Text).since(V2025_11_25),
    optional("properties", Map(&OBJECT)).until(V2025_11_25),
    optional("required", TEXTS).until(V2025_11_25),
]);

const TOOL_ANNOTATIONS: Shape = Object(&[
    optional("title", Text),
    optional("readOnlyHint", Boolean),
    optional("destructiveHint", Boolean),
    optional("idempotentHint", Boolean),
    optional("openWorldHint", Boolean),
]);

pub const CALL_TOOL: Shape =
    Object(&[required("name", Text), optional("arguments", OBJECT), input::RETRY, tasks::AUGMENTATION]);

pub const CALL_TOOL_RESULT: Shape = TOOL_OUTPUT;

pub const PROMPTS: Shape = Object(&[required("prompts", Array(&PROMPT)), NEXT_CURSOR, CACHE_HINTS]);

const PROMPT: Shape = Object(&[include(DESCRIBED), optional("arguments", Array(&PROMPT_ARGUMENT))]);

const PROMPT_ARGUMENT: Shape = Object(&[include(NAMED), optional("description", Text), optional("required", Boolean)]);

pub const GET_PROMPT: Shape = Object(&[required("name", Text), optional("arguments", Map(&Text)), input::RETRY]);

pub const GET_PROMPT_RESULT: Shape = Object(&[
    optional("description", Text),
    required("messages", Array(&Object(&[required("role", ROLE), required("content", BLOCK)]))),
]);

pub const RESOURCES: Shape = Object(&[required("resources", Array(&RESOURCE)), NEXT_CURSOR, CACHE_HINTS]);

pub const TEMPLATES: Shape = Object(&[required("resourceTemplates", Array(&TEMPLATE)), NEXT_CURSOR, CACHE_HINTS]);

const TEMPLATE: Shape =
    Object(&[required("uriTemplate", URI_TEMPLATE), include(DESCRIBED), optional("mimeType", MIME_TYPE), ANNOTATIONS]);

pub const ONE_RESOURCE: Shape = Object(&[required("uri", URI)]);

pub const READ_RESOURCE: Shape = Object(&[include(ONE_RESOURCE), input::RETRY]);

pub const READ_RESOURCE_RESULT: Shape = Object(&[required("contents", Array(&RESOURCE_CONTENTS)), CACHE_HINTS]);
