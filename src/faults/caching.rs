//! Faults in cache hints.

use super::{
    Fault, Layer,
    edits::{is_later_page, results},
    fault,
};
use crate::probe::{remove_at, set_at};

pub(super) const FAULTS: &[Fault] = &[
    fault("read-without-ttl", "a read has no ttlMs", || Layer::new().remove("resources/read", "/ttlMs")),
    fault("ttl-negative", "server/discover has a ttlMs of -1", || Layer::new().set("server/discover", "/ttlMs", -1)),
    fault("scope-unknown", "prompts/list has the cacheScope `shared`", || {
        Layer::new().set("prompts/list", "/cacheScope", "shared")
    }),
    fault("later-page-without-scope", "only the first page has a cacheScope", || {
        results(|call, result| {
            if is_later_page(call) {
                remove_at(result, "/cacheScope");
            }
        })
    }),
    fault("scope-changes-on-later-pages", "the first page is private and the others are public", || {
        results(|call, result| {
            if let Some(scope) = result.get_mut("cacheScope") {
                *scope = if is_later_page(call) { "public" } else { "private" }.into();
            }
        })
    }),
    fault("interim-result-hinted", "a result that asks for input has a ttlMs", || {
        results(|_, result| {
            if result["resultType"] == "input_required" {
                set_at(result, "/ttlMs", 1000.into());
            }
        })
    }),
];
