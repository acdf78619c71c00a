//! The cache hints of modern results.

use mcpassay_protocol::shape::Within;

use super::{Rule, Ruling, Seen, require};
use crate::discover::List;

pub(super) const RULES: &[(&str, Rule)] = &[("caching/hints", hints), ("caching/interim-unhinted", interim_unhinted)];

fn hints(seen: &Seen) -> Ruling {
    let is_cacheable =
        |method| matches!(method, "server/discover" | "resources/read") || List::of_method(method).is_some();
    seen.exchange.method().filter(|method| is_cacheable(method))?;
    seen.keeps_shape(&[Within::CacheHints], |inspected| inspected.is_result())
}

fn interim_unhinted(seen: &Seen) -> Ruling {
    let result = seen.exchange.result().filter(|result| result["resultType"] == "input_required")?;
    require(result.get("ttlMs").or(result.get("cacheScope")).is_none(), || {
        format!("a result of {} that asks for input has cache hints", seen.exchange.subject())
    })
}
