//! Says in one line why a target gives nothing to judge.

use mcpassay_protocol::Revision;

use super::opening::Refused;
use crate::{
    secrets,
    target::{NOT_AUTHORIZED, Target, Unreachable},
    transcript::{End, Exchange, brief},
};

pub fn explain(
    target: &Target,
    wanted: &[Revision],
    accepted: &[Revision],
    refusals: &[(Revision, Refused)],
) -> Unreachable {
    let list =
        |revisions: &[Revision]| revisions.iter().map(|revision| revision.as_str()).collect::<Vec<_>>().join(", ");
    if !accepted.is_empty() {
        return Unreachable(format!("the server does not accept {}; it accepts {}", list(wanted), list(accepted)));
    }
    let is_challenge = |refused: &Refused| matches!(refused, Refused::Answered(exchange, _) if exchange.is_challenge());
    // Any server answers `initialize` somehow, so that answer says more than the one to `server/discover`.
    let telling = refusals.iter().min_by_key(|(revision, refused)| (!is_challenge(refused), revision.is_modern()));
    let cause = match telling.map(|(_, refused)| refused) {
        Some(Refused::Answered(exchange, unasked)) => {
            cause(target, exchange) + &unasked.as_deref().map(chatter).unwrap_or_default()
        }
        Some(Refused::NotSent(reason)) => reason.clone(),
        None => "no revision was selected".into(),
    };
    Unreachable(secrets::redact(&cause).into_owned())
}

fn cause(target: &Target, exchange: &Exchange) -> String {
    let has_credentials = target.remote().is_some_and(|remote| remote.has_credentials());
    let (subject, outcome) = (exchange.subject(), exchange.outcome());
    match (exchange.status(), &exchange.end) {
        (Some(status), _) if exchange.wants_credentials() && has_credentials => {
            format!("{NOT_AUTHORIZED}: the server refuses the credentials (HTTP {status})")
        }
        (Some(status), _) if exchange.wants_credentials() => {
            format!(
                "{NOT_AUTHORIZED}: the server answers HTTP {status}; pass credentials with --token-env, --login or --header"
            )
        }
        (Some(status), _) if (300..400).contains(&status) => {
            let location = brief(&exchange.response_header("location").unwrap_or_default().into());
            format!("the URL redirects (HTTP {status}) to {location}; only 307 and 308 within one origin are followed")
        }
        (Some(status @ (404 | 405)), _) if exchange.response().is_none() => {
            format!("no MCP endpoint at this URL (HTTP {status}); check the path, which is often /mcp or /sse")
        }
        (Some(status), _) if exchange.has_media_type("text/html") => {
            format!("not an MCP endpoint: the URL gives a web page (HTTP {status}, text/html)")
        }
        (None, End::Closed(reason)) if target.remote().is_some() => format!("cannot reach the server: {reason}"),
        (None, End::Closed(reason)) => format!("no answer to {subject}: {reason}"),
        (_, End::TimedOut(_)) => format!("{subject} got {outcome}; a slow server needs a longer --timeout"),
        _ => match (exchange.result(), exchange.error()) {
            (Some(result), _) if result.get("protocolVersion").is_some() => {
                format!(
                    "the server offers protocol version {}, which is no legacy MCP revision",
                    brief(&result["protocolVersion"])
                )
            }
            (_, Some(error)) => {
                format!("the server accepts no revision: {subject} got {outcome}, {}", brief(&error["message"]))
            }
            _ => format!("not an MCP server: {subject} got {outcome}"),
        },
    }
}

fn chatter(unasked: &Exchange) -> String {
    let text = unasked.frames.first().map(|frame| String::from_utf8_lossy(&frame.bytes)).unwrap_or_default();
    format!("; it wrote {}", brief(&text.trim().into()))
}
