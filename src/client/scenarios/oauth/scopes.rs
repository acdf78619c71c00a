//! Which scopes a client asks for, at first and when it needs more.

use http::header::AUTHORIZATION;
use mcpassay_protocol::oauth::{OFFLINE_ACCESS, Scopes};

use super::{
    guard::{EXTRA_SCOPE, MAX_STEP_UPS},
    login::{Login, Step},
};
use crate::{
    client::Visit,
    verdict::{Outcome, OutcomeExt, skip},
};

pub fn challenge_followed(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let (request, needed) = (login.authorization()?, &login.guard.challenged);
    let message = format!("the challenge names the scope `{needed}`, but the client asked for `{}`", request.scopes());
    request.ensure(request.scopes().covers(needed), message)
}

pub fn selected(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let (request, guard) = (login.authorization()?, login.guard);
    let (due, source) = match (guard.challenged.is_empty(), guard.supported.is_empty()) {
        (false, _) => (&guard.challenged, format!("the challenge names `{}`", guard.challenged)),
        (true, false) => (&guard.supported, format!("scopes_supported has `{}`", guard.supported)),
        (true, true) => (&guard.supported, "the server names no scope".into()),
    };
    if guard.challenged != guard.supported {
        challenge_followed(visit).setup()?;
    }
    let offers_offline = login.server_metadata().is_ok_and(|metadata| {
        metadata.answer()["scopes_supported"].as_array().is_some_and(|scopes| scopes.contains(&OFFLINE_ACCESS.into()))
    });
    let asked = request.scopes();
    let beyond_offline: Scopes = asked.iter().filter(|scope| !offers_offline || *scope != OFFLINE_ACCESS).collect();
    request.ensure(beyond_offline == *due, format!("{source}, but the client asked for `{asked}`"))
}

pub fn stepped_up(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = format!("after insufficient_scope the client did not ask the user for `{EXTRA_SCOPE}`");
    let refused = refusal(&login)?;
    refused.ensure(step_up(&login).is_some(), message)?;
    let has_new_token = login.issued("access_token").nth(1).is_some();
    let is_stale = |request: &Step| request.headers.get(AUTHORIZATION) == refused.headers.get(AUTHORIZATION);
    let keeps_token = has_new_token && login.refusals(403).count() > 1 && login.refusals(403).all(|it| is_stale(&it));
    refused.ensure(!keeps_token, "the client stepped up, but repeated the call with its old token")
}

/// A step-up is the one time that a client logs in twice.
pub fn challenge_renewed(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let Some(request) = step_up(&login) else { return skip("the client does not log in twice") };
    let earlier = login.authorization()?.required("code_challenge").setup()?;
    request.ensure(request.param("code_challenge") != Some(earlier), "two logins have the same code_challenge")
}

pub fn earlier_kept(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let Some(request) = step_up(&login) else { return skip("the client does not step up") };
    let (earlier, now) = (login.authorization()?.scopes(), request.scopes());
    request.ensure(now.covers(&earlier), format!("the client had asked for `{earlier}`, and its step-up for `{now}`"))
}

pub fn gave_up(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message =
        format!("the client repeated a call more than {MAX_STEP_UPS} times, always refused for the same scope");
    refusal(&login)?.ensure(login.refusals(403).count() <= MAX_STEP_UPS, message)
}

fn refusal<'a>(login: &Login<'a>) -> Outcome<Step<'a>> {
    login.refusals(403).next().map_or_else(|| skip("the client made no call that takes another scope"), Ok)
}

fn step_up<'a>(login: &'a Login) -> Option<&'a Step<'a>> {
    login.authorizations().skip(1).find(|request| request.scopes().contains(EXTRA_SCOPE))
}
