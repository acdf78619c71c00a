//! What the rules on tools, resources and prompts share: each claims its own part of a result.

use mcpassay_protocol::shape::{FoundKind, Within};

use super::{Ruling, Seen, broken, each, holds};
use crate::transcript::brief;

pub(super) const NEXT_CURSOR: &str = "/result/nextCursor";

/// Whether a result of `method` keeps its shape within these parts, at the pointers that the rule `claims`.
pub(super) fn shape_at(seen: &Seen, method: &str, parts: &[Within], claims: impl Fn(&str) -> bool) -> Ruling {
    let results = seen.inspected().iter().filter(|inspected| inspected.method == method && inspected.is_result());
    each(results, |result| {
        let violations = result.inspection.violations.iter();
        let claimed = violations.filter(|violation| parts.contains(&violation.within) && claims(&violation.pointer));
        each(claimed, |violation| broken(&violation.pointer, format!("{method}: {violation}"))).or(holds())
    })
}

/// Whether a result of `method` keeps its shape, as far as no other topic claims it.
pub(super) fn result_shape(seen: &Seen, method: &str) -> Ruling {
    shape_at(seen, method, &[Within::Other], |_| true)
}

/// Whether a page of entries keeps its shape, its cursor aside.
pub(super) fn page_shape(seen: &Seen, method: &str) -> Ruling {
    shape_at(seen, method, &[Within::Other, Within::Annotations], |pointer| pointer != NEXT_CURSOR)
}

/// A kind of string, and how to tell a sound one.
pub(super) struct Syntax {
    pub kind: FoundKind,
    pub is_sound: fn(&str) -> bool,
    pub name: &'static str,
}

impl Syntax {
    /// Rules on each such string that the rule `claims` by its message's method and its pointer.
    pub fn holds_in(&self, seen: &Seen, claims: impl Fn(&str, &str) -> bool) -> Ruling {
        seen.each_found(self.kind, |inspected, found| {
            let (method, pointer) = (inspected.method, &found.pointer);
            match found.value.as_str().filter(|_| claims(method, pointer)).map(self.is_sound)? {
                true => holds(),
                false => broken(pointer, format!("{method}: {pointer} is {}, not {}", brief(found.value), self.name)),
            }
        })
    }
}

pub(super) mod syntax {
    use mcpassay_protocol::shape::{FoundKind, format};

    use super::Syntax;

    pub const BASE64: Syntax = Syntax { kind: FoundKind::Base64, is_sound: format::is_base64, name: "Base64" };
    pub const MEDIA_TYPE: Syntax =
        Syntax { kind: FoundKind::MimeType, is_sound: format::is_media_type, name: "a media type" };
    pub const TEMPLATE: Syntax =
        Syntax { kind: FoundKind::UriTemplate, is_sound: format::is_uri_template, name: "an RFC 6570 template" };
    pub const TIMESTAMP: Syntax =
        Syntax { kind: FoundKind::Timestamp, is_sound: format::is_timestamp, name: "an ISO 8601 timestamp" };
    pub const URI: Syntax = Syntax { kind: FoundKind::Uri, is_sound: format::is_uri, name: "an RFC 3986 URI" };
}
