//! Tasks: part of the protocol in 2025-11-25, and an extension since.

use super::{base::*, input, vocabulary::*};

/// The revisions in which tasks are part of the protocol itself.
pub const BUILT_IN: Revisions = Revisions::only(V2025_11_25);

/// Asks the receiver to run a request as a task.
pub const AUGMENTATION: Field =
    optional("task", Part(Within::Task, &Object(&[optional("ttl", Number)]))).during(BUILT_IN);

pub const TOOL_EXECUTION: Shape =
    Part(Within::Task, &Object(&[optional("taskSupport", Word(&["forbidden", "optional", "required"]))]));

pub const CREATED: Shape = ChangedIn(V2026_07_28, &Object(&[required("task", TASK)]), &TASK);

pub const STATE: Shape =
    Part(Within::Task, &ChangedIn(V2026_07_28, &TASK, &Object(&[include(COMMON), include(STATUS_WITH_PAYLOAD)])));

pub const ONE_TASK: Shape = Part(Within::Task, &Object(&[required("taskId", Text)]));

pub const UPDATE: Shape = Object(&[include(ONE_TASK), required("inputResponses", input::RESPONSES)]);

pub const CANCEL_RESULT: Shape = ChangedIn(V2026_07_28, &TASK, &OBJECT);

pub const LIST: Shape = Part(Within::Task, &Object(&[required("tasks", Array(&TASK)), NEXT_CURSOR]));

const TASK: Shape = Part(
    Within::Task,
    &Object(&[
        include(COMMON),
        required("status", Word(&["working", "input_required", "completed", "failed", "cancelled"])),
    ]),
);

const COMMON: Shape = Object(&[
    required("taskId", Text),
    optional("statusMessage", Text),
    required("createdAt", TIMESTAMP),
    required("lastUpdatedAt", TIMESTAMP),
    required("ttl", Either(&[Number, Null])).during(BUILT_IN),
    optional("pollInterval", Number).during(BUILT_IN),
    required("ttlMs", Either(&[Integer, Null])).since(V2026_07_28),
    optional("pollIntervalMs", Integer).since(V2026_07_28),
]);

const STATUS_WITH_PAYLOAD: Shape = Tagged(
    "status",
    &[
        variant("working", OBJECT),
        variant("input_required", Object(&[required("inputRequests", input::REQUESTS)])),
        variant("completed", Object(&[required("result", OBJECT)])),
        variant(
            "failed",
            Object(&[required("error", Object(&[required("code", Integer), required("message", Text)]))]),
        ),
        variant("cancelled", OBJECT),
    ],
);
