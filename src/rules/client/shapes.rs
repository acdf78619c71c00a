//! A client's requests and notifications, held against their shapes. Each departure has exactly one check.

use mcpassay_protocol::{
    meta,
    shape::{self, Violation, Within},
};

use super::{Said, rules};
use crate::rules::{Ruling, broken, each, holds};

rules! {
    "client-era/opening-shape" => |said| keeps(said, Part::Opening),
    "client-era/request-meta" => |said| keeps(said, Part::RequestMeta),
    "client-icons/client-info" => |said| keeps(said, Part::ClientInfo),
    "client-tools/request-shape" => |said| keeps(said, Part::Methods(&["tools/"])),
    "client-resources/request-shape" => |said| keeps(said, Part::Methods(&["resources/"])),
    "client-prompts/request-shape" => |said| keeps(said, Part::Methods(&["prompts/", "completion/"])),
    "client-subscriptions/request-shape" => |said| keeps(said, Part::Methods(&["subscriptions/"])),
    "client-tasks/request-shape" => |said| keeps(said, Part::Methods(&["tasks/", "notifications/tasks/"])),
    "client-cancellation/shape" => |said| keeps(said, Part::Methods(&["notifications/cancelled"])),
    "client-logging/level" => |said| keeps(said, Part::Logging),
    "client-progress/shape" => |said| keeps(said, Part::Progress),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Opening,
    /// What a modern request has in the place of a handshake.
    RequestMeta,
    ClientInfo,
    Logging,
    Progress,
    /// The rest of the methods that start so.
    Methods(&'static [&'static str]),
}

impl Part {
    /// The part that claims a violation whatever the method.
    fn claiming(violation: &Violation, is_modern: bool) -> Option<Self> {
        let is_at = |key: &str| violation.pointer.ends_with(&mcpassay_protocol::json::pointer_step(key));
        match violation.within {
            Within::Icon | Within::Implementation => Some(Self::ClientInfo),
            _ if is_at(meta::PROGRESS_TOKEN) => Some(Self::Progress),
            _ if is_at(meta::LOG_LEVEL) => Some(Self::Logging),
            _ if is_modern && (violation.pointer.starts_with("/params/_meta") || violation.pointer == "/params") => {
                Some(Self::RequestMeta)
            }
            _ => None,
        }
    }

    fn owns(self, method: &str) -> bool {
        match self {
            Self::Opening => ["initialize", "notifications/initialized", "ping"].contains(&method),
            Self::Logging => method == "logging/setLevel",
            Self::Progress => method == "notifications/progress",
            Self::Methods(starts) => starts.iter().any(|start| method.starts_with(start)),
            Self::RequestMeta | Self::ClientInfo => false,
        }
    }

    fn is_in(self, call: &serde_json::Value) -> bool {
        let has = |key| meta::of_request(call, key).is_some();
        match self {
            Self::RequestMeta => call.get("id").is_some(),
            Self::ClientInfo => call["method"] == "initialize" || has(meta::CLIENT_INFO),
            Self::Logging => has(meta::LOG_LEVEL),
            Self::Progress => has(meta::PROGRESS_TOKEN),
            Self::Opening | Self::Methods(_) => false,
        }
    }
}

fn keeps(said: &Said, part: Part) -> Ruling {
    each(said.calls().filter(|(method, call)| part.owns(method) || part.is_in(call)), |(method, call)| {
        let inspection = shape::request(said.revision, call).or_else(|| shape::notification(said.revision, call))?;
        let is_ours = |violation: &&Violation| match Part::claiming(violation, said.revision.is_modern()) {
            Some(claimant) => claimant == part,
            // The rules for answers know which request each one is for.
            None => part.owns(method) && !violation.pointer.starts_with("/params/inputResponses/"),
        };
        let violations = inspection.violations.iter().filter(is_ours);
        each(violations, |violation| broken(&violation.pointer, format!("{method}: {violation}"))).or(holds())
    })
}
