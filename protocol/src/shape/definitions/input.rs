//! Requests of several round trips, in which a modern server asks for input inside a result.

use super::{base::META, elicitation, sampling, utilities, vocabulary::*};

pub const INPUT_REQUIRED: Shape =
    Part(Within::InputRequest, &Object(&[optional("inputRequests", REQUESTS), optional("requestState", Text)]));

/// What a client adds when it sends the request again.
pub const RETRY: Field =
    include(Object(&[optional("inputResponses", RESPONSES), optional("requestState", Text)])).since(V2026_07_28);

pub const REQUESTS: Shape = Part(
    Within::InputRequest,
    &Map(&Tagged(
        "method",
        &[
            variant("elicitation/create", Object(&[required("params", elicitation::ELICIT)])),
            variant("sampling/createMessage", Object(&[required("params", sampling::CREATE_MESSAGE)])),
            variant("roots/list", Object(&[optional("params", Object(&[optional("_meta", META)]))])),
        ],
    )),
);

pub const RESPONSES: Shape = Part(
    Within::InputResponse,
    &Map(&Either(&[elicitation::ELICIT_RESULT, sampling::CREATE_MESSAGE_RESULT, utilities::ROOTS])),
);
