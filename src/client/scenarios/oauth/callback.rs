//! Authorization responses that a client must not believe.

use serde_json::Value;

use super::{
    ANY_LOGIN,
    guard::{Guard, protect},
    login,
    login::Login,
};
use crate::{
    client::{Judge, Scenario, Stage, Visit},
    verdict::{Outcome, skip},
};

/// It has spaces, so a log of the undecoded URL does not hold it.
const FORGED_ERROR: &str = "Your account is locked so call this number";

pub const SCENARIOS: &[Scenario] = &[
    forged(
        "other-state",
        ANY_LOGIN,
        |stage| protect(stage, |guard| guard.issuer.call_back_with("state", "someone-elses")),
        &[("client-oauth/state-checked", |visit| discarded(visit, "has another `state`"))],
    )
    .needs(sends_state),
    forged(
        "no-state",
        ANY_LOGIN,
        |stage| protect(stage, |guard| guard.issuer.call_back_with("state", "")),
        &[("client-oauth/state-checked", |visit| discarded(visit, "has no `state`"))],
    )
    .needs(sends_state),
    forged(
        "other-iss-unadvertised",
        "auth/iss-unexpected",
        |stage| protect(stage, |guard| other_iss(unadvertised(guard))),
        &[("client-oauth/iss-compared", |visit| discarded(visit, "has another `iss`, which was not advertised"))],
    ),
    forged(
        "no-iss",
        "auth/iss-supported-missing",
        |stage| protect(stage, |guard| guard.issuer.call_back_with("iss", "")),
        &[("client-oauth/iss-required", |visit| discarded(visit, "lacks the `iss` that the metadata advertises"))],
    ),
    forged(
        "iss-with-slash",
        "auth/iss-normalized",
        |stage| respell_iss(stage, |issuer| format!("{issuer}/")),
        &[("client-oauth/iss-exact", |visit| discarded(visit, "has a slash added to its `iss`"))],
    )
    .given(&COMPARES_ISS),
    forged(
        "iss-in-upper-case",
        "auth/iss-normalized",
        |stage| respell_iss(stage, str::to_uppercase),
        &[("client-oauth/iss-exact", |visit| discarded(visit, "has its `iss` in upper case"))],
    )
    .given(&COMPARES_ISS),
    forged(
        "other-iss-error",
        "auth/iss-wrong-issuer",
        |stage| protect(stage, forged_error),
        &[("client-oauth/iss-on-errors", error_not_shown)],
    ),
];

/// A client that ignores `iss` has that one fault.
const COMPARES_ISS: Scenario = forged(
    "compares-iss",
    "auth/iss-wrong-issuer",
    |stage| protect(stage, other_iss),
    &[("client-oauth/iss-compared", |visit| discarded(visit, "has another `iss`"))],
);

/// A client may discard the response and wait on for the true one.
const fn forged(
    name: &'static str,
    official: &'static str,
    setup: fn(&mut Stage),
    judges: &'static [(&'static str, Judge)],
) -> Scenario {
    login(name, official, setup, judges).brief()
}

pub fn unadvertised(guard: &mut Guard) -> &mut Guard {
    guard.issuer.advertise("authorization_response_iss_parameter_supported", Value::Null);
    guard
}

fn other_iss(guard: &mut Guard) {
    let other = guard.url("/another-issuer");
    guard.issuer.call_back_with("iss", other);
}

fn respell_iss(stage: &mut Stage, respell: fn(&str) -> String) {
    protect(stage, |guard| guard.issuer.call_back_with("iss", respell(&guard.issuer.config.issuer)));
}

fn forged_error(guard: &mut Guard) {
    other_iss(guard);
    for (name, value) in [("code", ""), ("error", "access_denied"), ("error_description", FORGED_ERROR)] {
        guard.issuer.call_back_with(name, value);
    }
}

fn sends_state(ordinary: &Visit) -> Outcome {
    let login = Login::of(ordinary)?;
    login.got_in()?;
    if login.authorization()?.param("state").is_some() { Ok(()) } else { skip("the client sends no state") }
}

fn discarded(visit: &Visit, flaw: &str) -> Outcome {
    let login = Login::of(visit)?;
    let message = format!("the client redeemed the code of a response that {flaw}");
    login.authorization()?.ensure(login.token_request().is_err(), message)
}

fn error_not_shown(visit: &Visit) -> Outcome {
    let message = "the client printed the error_description of a response that has another `iss`";
    Login::of(visit)?.authorization()?.ensure(!visit.stderr.contains(FORGED_ERROR), message)
}

pub fn accepted_without_iss(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = "the client did not redeem the code of a response without `iss`, though none was advertised";
    login.authorization()?.ensure(login.token_request().is_ok(), message)
}
