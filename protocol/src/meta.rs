//! The `_meta` member: its reserved keys and the grammar of any key.

use serde_json::Value;

use crate::json::member;

pub const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
pub const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
pub const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
pub const PROGRESS_TOKEN: &str = "progressToken";
/// The key of the tasks extension in `capabilities.extensions`.
pub const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
pub const CLIENT_CREDENTIALS_EXTENSION: &str = "io.modelcontextprotocol/oauth-client-credentials";

/// The log levels, least severe first.
pub const LOG_LEVELS: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/// A `_meta` value of a request or notification.
pub fn of_request<'a>(message: &'a Value, key: &str) -> Option<&'a Value> {
    member(member(member(message, "params")?, "_meta")?, key)
}

/// Whether `key` is an optional `label.label/` prefix followed by a name.
pub fn is_valid_key(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_label = |label: &str| label.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(label, "-");
    prefix.is_none_or(|prefix| prefix.split('.').all(is_label)) && (name.is_empty() || is_word(name, "-_."))
}

/// Alphanumeric at both ends, with `inner` characters allowed between.
fn is_word(word: &str, inner: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    word.starts_with(alphanumeric)
        && word.ends_with(alphanumeric)
        && word.chars().all(|c| alphanumeric(c) || inner.contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_follow_the_grammar() {
        for key in ["", "a", "com.example/", "com.ex-1/a_b.c-d", SERVER_INFO, "traceparent"] {
            assert!(is_valid_key(key), "{key}");
        }
        for key in ["_a", "a-", "/a", "1a/b", "a..b/c", "a_b/c", "a/b/c", "a b", "é"] {
            assert!(!is_valid_key(key), "{key}");
        }
    }
}
