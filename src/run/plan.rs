//! Which checks apply to which revision of a server.

use mcpassay_protocol::meta;

use super::{STAYS_UP, Tally, lane::Lane};
use crate::{
    cases,
    catalogue::{Check, Need},
    discover::{List, callable_tools},
    fixtures,
    results::Transport,
    verdict::{Outcome, blocked, skip},
};

pub const NO_CALLABLE_TOOL: &str = "no tool is marked read-only; --allow-tool GLOB lets tools be called";

/// Gives each lane its cases, and the tally a verdict for every check that will not run or may see nothing.
pub fn assign(lanes: &mut [Lane], checks: &[&'static Check], tally: &Tally) {
    for &check in checks {
        let is_case = cases::is_case(check);
        for lane in lanes.iter_mut().filter(|lane| check.revisions.contains(lane.offer.revision)) {
            let revision = lane.offer.revision;
            let applies = applicability(check, lane);
            match &applies {
                Ok(()) if is_case => lane.cases.push(check),
                Ok(()) if check.id == STAYS_UP => {}
                Ok(()) => tally.unless_seen(check, revision, &skip("nothing that it applies to was seen")),
                Err(_) => tally.unless_seen(check, revision, &applies),
            }
            if check.once && applies.is_ok() {
                break;
            }
        }
    }
}

fn applicability(check: &Check, lane: &Lane) -> Outcome {
    if !check.runs_on(lane.session().transport()) {
        let names = check.transports.iter().map(|transport| match transport {
            Transport::Http => "Streamable HTTP",
            Transport::Sse => "HTTP+SSE",
            Transport::Stdio => "stdio",
        });
        return skip(format!("it applies to {} only", names.collect::<Vec<_>>().join(" and ")));
    }
    check.needs.iter().try_for_each(|need| is_met(*need, lane))
}

fn is_met(need: Need, lane: &Lane) -> Outcome {
    let offer = &lane.offer;
    let unless = |is_met: bool, reason: &str| if is_met { Ok(()) } else { skip(reason) };
    let declares = |pointer: &str| {
        unless(offer.declares(pointer), &format!("the server does not declare {}", pointer[1..].replace('/', ".")))
    };
    match need {
        Need::Tools => declares("/tools"),
        Need::Resources => declares("/resources"),
        Need::Prompts => declares("/prompts"),
        Need::Completions => declares("/completions"),
        Need::Logging => declares("/logging"),
        Need::Subscribe => declares("/resources/subscribe"),
        Need::Tasks if offer.revision.is_modern() => {
            let is_declared = offer.capabilities["extensions"].get(meta::TASKS_EXTENSION).is_some();
            unless(is_declared, "the server does not declare the tasks extension")
        }
        Need::Tasks => declares("/tasks"),
        Need::CallableTool if offer.catalog.listing(List::Tools).keys().next().is_none() => {
            skip("the server lists no tools")
        }
        Need::CallableTool if callable_tools(&lane.session(), offer).is_empty() => blocked(NO_CALLABLE_TOOL),
        Need::CallableTool => Ok(()),
        Need::Fixtures if !fixtures::are_offered(offer) => {
            skip("the server does not offer the official suite's fixtures")
        }
        Need::Fixtures if lane.session().probe().policy.allows(fixtures::TOOL_TRIGGER) => Ok(()),
        Need::Fixtures => blocked("the server offers the official suite's fixtures; --fixtures lets them be called"),
        Need::Sessions => unless(offer.has_sessions, "the server gives out no session ids"),
        Need::ModernOnly => unless(!offer.serves_legacy(), "the server also serves the legacy era"),
        Need::DualEra => unless(offer.serves_legacy() && offer.serves_modern(), "the server serves one era only"),
    }
}
