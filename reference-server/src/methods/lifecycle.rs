//! How a client learns what the server offers: `server/discover`, or `initialize` and the session it begins.

use std::sync::Arc;

use mcpassay_protocol::{
    Revision::{self, V2025_03_26, V2025_11_25},
    meta,
};
use serde_json::{Value, json};

use crate::{
    Error, Gateway, Level, Result,
    changes::Interests,
    exchange::{Exchange, Peer, check_client_info, unsupported_version},
    gateway::lock,
    input::Capabilities,
    message::text,
    seal,
    session::{Preferences, Session, Terms},
    wire,
};

pub(super) fn discover(exchange: &Exchange) -> Value {
    let (gateway, revision) = (exchange.gateway(), exchange.revision);
    let result = introduce(json!({"supportedVersions": gateway.config().version_names()}), gateway, revision, true);
    super::cacheable(result, gateway.config().cache_ttl, revision)
}

/// Agrees on a legacy revision. Unless the session `is_kept`, nothing that would need one is declared.
pub(crate) fn initialize(peer: &Peer, params: &Value, is_kept: bool) -> Result<(Arc<Session>, Value)> {
    let (gateway, requested) = (&peer.gateway, text(params, "protocolVersion")?);
    if !params["capabilities"].is_object() {
        return Err(Error::invalid_params("`capabilities` must be an object"));
    }
    check_client_info(&params["clientInfo"])?;
    let config = gateway.config();
    let revision = match config.legacy_revisions().find(|revision| revision.as_str() == requested) {
        Some(revision) if is_kept || revision.has_version_header() => Some(revision),
        // Nothing would tell later requests apart from those of the assumed revision.
        Some(_) => Some(assumed_revision(gateway)),
        None => config.legacy_revisions().next_back(),
    };
    let revision = revision.ok_or_else(|| unsupported_version(gateway, requested))?;

    let mut server_info = config.server_info.clone();
    wire::implementation(&mut server_info, revision);
    let result = introduce(json!({"protocolVersion": revision, "serverInfo": server_info}), gateway, revision, is_kept);
    let terms = Terms {
        id: is_kept.then(seal::random_id),
        revision,
        subject: peer.subject().map(str::to_owned),
        capabilities: Capabilities::read(&params["capabilities"], revision),
    };
    let offers = gateway.catalog().offers();
    let interests = Interests {
        tools_list_changed: offers.tools,
        prompts_list_changed: offers.prompts,
        resources_list_changed: offers.resources,
        ..Interests::default()
    };
    Ok((Session::new(terms, Preferences { log_level: Some(Level::Info), interests }), result))
}

/// Stands in for a session where there is none: the client is taken to have no capabilities.
pub(crate) fn sessionless(gateway: &Gateway, revision: Option<Revision>) -> Arc<Session> {
    let revision = revision.unwrap_or_else(|| assumed_revision(gateway));
    let terms = Terms { id: None, revision, subject: None, capabilities: Capabilities::default() };
    Session::new(terms, Preferences::default())
}

/// The revision of a request that names none: 2025-03-26, or the nearest that is served.
fn assumed_revision(gateway: &Gateway) -> Revision {
    let served = || gateway.config().legacy_revisions();
    served().rfind(|revision| *revision <= V2025_03_26).or_else(|| served().next()).unwrap_or(V2025_03_26)
}

pub(super) async fn set_level(exchange: &Exchange, session: &Session, params: &Value) -> Result<Value> {
    lock(&session.preferences).log_level = Some(Level::read(&params["level"])?);
    exchange.gateway().0.sessions.save(session).await?;
    Ok(json!({}))
}

fn introduce(mut result: Value, gateway: &Gateway, revision: Revision, can_notify: bool) -> Value {
    let offers = gateway.catalog().offers();
    let mut tasks = json!({"cancel": {}, "requests": {"tools": {"call": {}}}});
    if can_notify {
        tasks["list"] = json!({});
    }
    let capabilities = [
        (offers.tools, "tools", json!({"listChanged": can_notify})),
        (offers.resources, "resources", json!({"subscribe": can_notify, "listChanged": can_notify})),
        (offers.prompts, "prompts", json!({"listChanged": can_notify})),
        (offers.logging && can_notify, "logging", json!({})),
        (offers.completions && revision >= V2025_03_26, "completions", json!({})),
        (offers.tasks && revision == V2025_11_25, "tasks", tasks),
        (offers.tasks && revision.is_modern(), "extensions", json!({meta::TASKS_EXTENSION: {}})),
    ];
    let declared = capabilities.into_iter().filter(|(is_offered, ..)| *is_offered);
    result["capabilities"] = declared.map(|(_, name, settings)| (name, settings)).collect();
    if let Some(instructions) = &gateway.config().instructions {
        result["instructions"] = instructions.as_str().into();
    }
    result
}
