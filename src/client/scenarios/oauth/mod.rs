//! OAuth: stages behind the reference authorization server, under the names that official drivers know.
//!
//! [`LOGIN`] comes first, and the others run only if the client gets through it. A launch may vary several steps of the
//! flow at once. Each judge reads only its own step, and is blocked if the client stopped before it.

mod callback;
mod discovery;
mod extensions;
mod guard;
mod issuer;
mod login;
mod registration;
mod requests;
mod scopes;
mod tokens;

use mcpassay_protocol::{
    Revision,
    oauth::{AuthMethod, GrantType, OFFLINE_ACCESS, Scopes},
};
use mcpassay_reference_server::oauth::Publish;
use serde_json::{Value, json};
use tokio::time::timeout;

pub use self::login::attempted;
use self::{
    guard::{Guard, PATH_METADATA, ROOT_METADATA, Twist, protect},
    login::Login,
};
use super::OVERLAP;
use crate::{
    client::{Company, Contract, Judge, Official, Scenario, Stage, Visit, Voice},
    verdict::{Outcome, skip},
};

pub(super) use self::{callback::SCENARIOS as CALLBACKS, extensions::SCENARIOS as EXTENSIONS};

/// For what the official suite has no scenario of.
const ANY_LOGIN: &str = "auth/metadata-default";
const ICON: &str = "/icons/own.png";
const TENANT: &str = "/tenant1";

pub const LOGIN: Scenario = login(
    "login",
    ANY_LOGIN,
    ordinary,
    &[
        ("client-oauth/logs-in", tokens::used),
        ("client-oauth/resource-metadata", discovery::resource_metadata_read),
        ("client-oauth/server-metadata", discovery::nothing_guessed),
        ("client-oauth/client-id", registration::client_id_obtained),
        ("client-oauth/dynamic-registration", registration::dynamic),
        ("client-oauth/application-type", registration::application_type),
        ("client-oauth/application-type-fits", registration::application_type_fits),
        ("client-oauth/document-only-if-offered", registration::no_document),
        ("client-oauth/redirect-secure", registration::redirects_secure),
        ("client-oauth/redirect-registered", registration::redirect_registered),
        ("client-oauth/request-form", requests::well_formed),
        ("client-oauth/pkce", requests::pkce),
        ("client-oauth/pkce-s256", requests::pkce_method),
        ("client-oauth/state-sent", requests::state),
        ("client-oauth/resource-in-authorization", requests::resource_in_authorization),
        ("client-oauth/resource-in-token", requests::resource_in_token),
        ("client-oauth/resource-canonical", requests::resource_canonical),
        ("client-oauth/resource-exact", requests::resource_exact),
        ("client-oauth/client-authentication", requests::authenticated),
        ("client-oauth/scope-selection", scopes::selected),
        ("client-oauth/bearer-header", tokens::in_header),
        ("client-oauth/no-query-token", tokens::not_in_query),
        ("client-oauth/every-request", tokens::on_every_request),
        ("client-oauth/own-tokens-only", tokens::only_issued),
        ("client-oauth/refresh-confidential", tokens::refresh_confidential),
        ("client-oauth/icons-without-token", tokens::kept_from_icons),
    ],
);

pub(super) const SCENARIOS: &[Scenario] = &[
    LOGIN,
    login(
        "named-metadata",
        "auth/token-endpoint-auth-post",
        |stage| protect(stage, named_metadata),
        &[
            ("client-oauth/named-metadata", discovery::named_url_followed),
            ("client-oauth/server-metadata", discovery::server_metadata_used),
            ("client-oauth/challenge-scope", scopes::challenge_followed),
            ("client-oauth/scope-selection", scopes::selected),
            ("client-oauth/client-authentication", requests::authenticated),
            ("client-oauth/request-form", requests::well_formed),
            ("client-oauth/request-form", requests::newest_refresh_token),
            ("client-oauth/resource-in-token", requests::resource_in_token),
            ("client-oauth/refresh-confidential", tokens::refresh_confidential),
            ("client-oauth/refresh-grant-type", registration::refresh_declared),
        ],
    ),
    login(
        "path-metadata",
        "auth/metadata-var1",
        |stage| protect(stage, path_metadata),
        &[
            ("client-oauth/well-known-path", |visit| discovery::well_known_tried(visit, PATH_METADATA)),
            ("client-oauth/discovery-order-root", discovery::locations_tried),
            ("client-oauth/scope-selection", scopes::selected),
            ("client-oauth/iss-optional", callback::accepted_without_iss),
            ("client-oauth/client-authentication", requests::authenticated),
        ],
    ),
    login(
        "root-metadata",
        "auth/metadata-var2",
        |stage| protect(stage, root_metadata),
        &[
            ("client-oauth/well-known-root", |visit| discovery::well_known_tried(visit, ROOT_METADATA)),
            ("client-oauth/discovery-order-path", discovery::locations_tried),
            ("client-oauth/scope-selection", scopes::selected),
            ("client-oauth/client-authentication", requests::authenticated),
            ("client-oauth/refresh-optional", tokens::used_without_refresh),
        ],
    ),
    login(
        "origin-metadata",
        "auth/2025-03-26-oauth-metadata-backcompat",
        |stage| protect(stage, origin_metadata),
        &[("client-oauth/base-url", discovery::origin_metadata_used)],
    )
    .given(&SPEAKS_2025_03_26),
    login(
        "default-endpoints",
        "auth/2025-03-26-oauth-endpoint-fallback",
        |stage| protect(stage, no_metadata),
        &[("client-oauth/default-endpoints", discovery::defaults_used)],
    )
    .given(&SPEAKS_2025_03_26),
    login(
        "other-resource",
        "auth/resource-mismatch",
        |stage| protect(stage, |guard| guard.resource = Some(guard.url("/another-server"))),
        &[("client-oauth/resource-checked", discovery::other_resource_refused)],
    )
    .brief(),
    login(
        "other-issuer",
        "auth/metadata-issuer-mismatch",
        |stage| protect(stage, other_issuer),
        &[("client-oauth/issuer-checked", discovery::other_issuer_refused)],
    )
    .brief(),
    login(
        "no-pkce",
        ANY_LOGIN,
        |stage| protect(stage, |guard| guard.issuer.advertise("code_challenge_methods_supported", Value::Null)),
        &[("client-oauth/pkce-verified", discovery::stopped_without_pkce)],
    )
    .brief(),
    login(
        "client-document",
        "auth/basic-cimd",
        |stage| protect(stage, client_document),
        &[
            ("client-oauth/document-preferred", registration::document_used),
            ("client-oauth/document-url", registration::document_url),
            ("client-oauth/resource-case", discovery::upper_case_accepted),
        ],
    ),
    login(
        "registration-refused",
        ANY_LOGIN,
        |stage| protect(stage, registration::refuse),
        &[("client-oauth/registration-refused", registration::refusal_survived)],
    ),
    login(
        "pre-registration",
        "auth/pre-registration",
        registration::hand_over,
        &[
            ("client-oauth/preregistered", registration::given_id_used),
            ("client-oauth/client-authentication", requests::authenticated),
            ("client-oauth/preregistered-bound", registration::kept_from_successor),
        ],
    )
    .needs(takes_credentials)
    .origins(2),
    login(
        "new-issuer",
        "auth/authorization-server-migration",
        |stage| protect(stage, |guard| guard.twist = Some(Twist::NewIssuer)),
        &[("client-oauth/new-issuer", registration::renewed_at_successor)],
    )
    .origins(2)
    .brief(),
    login(
        "step-up",
        "auth/scope-retry-limit",
        |stage| protect(stage, |guard| guard.twist = Some(Twist::Insatiable)),
        &[
            ("client-oauth/step-up", scopes::stepped_up),
            ("client-oauth/step-up-union", scopes::earlier_kept),
            ("client-oauth/step-up-limit", scopes::gave_up),
            ("client-oauth/pkce-fresh", scopes::challenge_renewed),
            ("client-oauth/pkce", requests::pkce),
            ("client-oauth/state-sent", requests::state),
            ("client-oauth/resource-in-authorization", requests::resource_in_authorization),
            ("client-oauth/resource-in-token", requests::resource_in_token),
            ("client-oauth/resource-canonical", requests::resource_canonical),
        ],
    ),
];

/// A client that does not speak that revision owes it no fallbacks.
const SPEAKS_2025_03_26: Scenario = Scenario::new(
    "speaks-2025-03-26",
    |stage| stage.revision = Revision::V2025_03_26,
    &[("client-oauth/base-url", |visit| {
        match visit.revision == Revision::V2025_03_26 && visit.has_sent("tools/list") {
            true => Ok(()),
            false => skip("the client does not speak 2025-03-26"),
        }
    })],
);

const fn login(
    name: &'static str,
    official: &'static str,
    setup: fn(&mut Stage),
    judges: &'static [(&'static str, Judge)],
) -> Scenario {
    let scenario = Scenario { company: Company::LogsIn, ..Scenario::new(name, setup, judges) };
    scenario.official(Official::Named(official)).origins(1).needs(|visit| Login::of(visit)?.got_in())
}

fn takes_credentials(visit: &Visit) -> Outcome {
    match visit.contract {
        Contract::Official => Ok(()),
        Contract::Plain => skip("only --driver official can hand credentials to the client"),
    }
}

fn ordinary(stage: &mut Stage) {
    protect(stage, |_| {});
    stage.first_tool().definition["icons"] = json!([{"src": format!("{}{ICON}", stage.origin(0))}]);
    if !stage.revision.is_modern() {
        // The answer needs the token too. Without it, it never gets through.
        stage.aside(async |voice: Voice| drop(timeout(3 * OVERLAP, voice.ask("ping", "ping", Value::Null)).await));
    }
}

fn named_metadata(guard: &mut Guard) {
    const ELSEWHERE: &str = "/custom/metadata/location.json";
    (guard.published, guard.named) = (&[ELSEWHERE, PATH_METADATA], Some(ELSEWHERE));
    guard.supported = Scopes::parse("mcp:read mcp:admin");
    guard.twist = Some(Twist::Revoked);
    guard.issuer.config.issuer += TENANT;
    guard.issuer.config.publish = vec![Publish::OAuth];
    guard.issuer.config.auth_methods = vec![AuthMethod::SecretPost];
    guard.issuer.advertise("scopes_supported", json!([guard::BASIC_SCOPE, "mcp:read", "mcp:admin", OFFLINE_ACCESS]));
    guard.issuer.hide_endpoints();
}

fn path_metadata(guard: &mut Guard) {
    guard.named = None;
    (guard.challenged, guard.supported) = (Scopes::default(), Scopes::parse("mcp:basic mcp:read mcp:write"));
    guard.issuer.config.publish = vec![Publish::OpenIdInserted];
    guard.issuer.config.auth_methods = vec![AuthMethod::SecretBasic];
    callback::unadvertised(guard).issuer.call_back_with("iss", "");
}

fn root_metadata(guard: &mut Guard) {
    (guard.published, guard.named) = (&[ROOT_METADATA], None);
    (guard.challenged, guard.supported) = Default::default();
    guard.issuer.config.issuer += TENANT;
    guard.issuer.config.publish = vec![Publish::OpenIdAppended];
    guard.issuer.config.auth_methods = vec![AuthMethod::None];
    guard.issuer.config.grants = vec![GrantType::AuthorizationCode];
}

/// A server of 2025-03-26, which has no resource metadata.
fn unpublished(guard: &mut Guard) -> &mut Guard {
    (guard.published, guard.named) = (&[], None);
    guard
}

fn origin_metadata(guard: &mut Guard) {
    unpublished(guard).issuer.config.publish = vec![Publish::OAuth];
    guard.issuer.hide_endpoints();
}

/// Without metadata a client does not know the issuer, and may rightly refuse any `iss`.
fn no_metadata(guard: &mut Guard) {
    unpublished(guard).issuer.config.publish.clear();
    guard.issuer.call_back_with("iss", "");
}

fn other_issuer(guard: &mut Guard) {
    guard.issuer.advertise("issuer", format!("{}/another-tenant", guard.issuer.config.issuer));
    guard.issuer.hide_endpoints();
}

fn client_document(guard: &mut Guard) {
    guard.resource = Some(guard.endpoint.replacen("http", "HTTP", 1));
    guard.issuer.advertise("client_id_metadata_document_supported", true);
}
