//! The errors that prescribe their `data`.

use super::{base, elicitation, lifecycle, vocabulary::*};
use crate::{Revision, jsonrpc::code};

const DATA: &[(i64, Revisions, Shape)] = &[
    (
        code::MISSING_CLIENT_CAPABILITY,
        Revisions::MODERN,
        Object(&[required("requiredCapabilities", lifecycle::CLIENT_CAPABILITIES)]),
    ),
    (
        code::UNSUPPORTED_VERSION,
        Revisions::MODERN,
        Object(&[required("supported", TEXTS), required("requested", Text)]),
    ),
    (
        code::URL_ELICITATION_REQUIRED,
        Revisions::only(V2025_11_25),
        Object(&[required("elicitations", Array(&URL_ELICITATION))]),
    ),
];

const URL_ELICITATION: Shape = Object(&[include(base::REQUEST), include(Tagged("mode", &[elicitation::URL_MODE]))]);

pub fn data(revision: Revision, code: i64) -> Option<Shape> {
    DATA.iter().find(|(known, revisions, _)| *known == code && revisions.contains(revision)).map(|(.., data)| *data)
}
