//! Layers around the reference gateway behind OAuth. Each turns the protection on by itself.

pub(super) mod authorization;
pub(super) mod discovery;
mod params;
pub(super) mod tokens;

use http::{HeaderName, response::Parts};

/// Replaces a response header by what `edit` makes of it, or takes it out.
pub fn edit_header(head: &mut Parts, name: HeaderName, edit: impl FnOnce(&str) -> Option<String>) {
    let old = head.headers.remove(&name);
    let new = old.and_then(|old| edit(old.to_str().ok()?)?.try_into().ok());
    head.headers.extend(new.map(|new| (name, new)));
}
