//! The handshake, and keeping to what it settled.

use mcpassay_protocol::{
    meta,
    shape::{self, MethodKind, Sender},
};

use super::{Said, is_declared, rules};
use crate::{
    rules::{Ruling, each, require},
    transcript::{brief, history::Handshake},
};

rules! {
    "client-era/initialize-first" => initialize_first,
    "client-era/waits-for-initialize" => waits_for_initialize,
    "client-era/offered-version" => offered_version,
    "client-era/client-info" => client_info,
    "client-era/extension-ids" => extension_ids,
    "client-era/methods-of-revision" => methods_of_revision,
    "client-era/methods-of-early-revision" => methods_of_revision,
    "client-era/removed-methods" => methods_of_revision,
    "client-era/capabilities" => capabilities,
    "client-era/early-capabilities" => capabilities,
    "client-era/modern-capabilities" => capabilities,
}

/// Rules on each request that has to wait for the handshake.
fn each_early_request(said: &Said, is_too_early: bool, when: &str) -> Ruling {
    each(said.requests().filter(|(method, _)| !["initialize", "ping"].contains(method)), |_| {
        require(!is_too_early, || format!("the client sent {} {when}", said.exchange.subject()))
    })
}

fn initialize_first(said: &Said) -> Ruling {
    let has_no_session = matches!(said.history.handshake, Handshake::NotBegun | Handshake::Refused);
    each_early_request(said, has_no_session, "without a successful initialize").filter(|_| !said.history.has_gaps)
}

fn waits_for_initialize(said: &Said) -> Ruling {
    each_early_request(said, said.history.handshake == Handshake::Asked, "before initialize was answered")
        .filter(|_| !said.history.is_mixed)
}

/// A revision newer than we know is fine, so only the form is judged.
fn offered_version(said: &Said) -> Ruling {
    each(said.calls_of("initialize"), |request| {
        let offered = &request["params"]["protocolVersion"];
        let version = offered.as_str()?;
        require(version.parse::<jiff::civil::Date>().is_ok() || version.starts_with("DRAFT-"), || {
            format!("initialize offers {}, which names no revision", brief(offered))
        })
    })
}

fn client_info(said: &Said) -> Ruling {
    each(said.requests(), |(_, request)| {
        meta::of_request(request, meta::PROTOCOL_VERSION)?;
        require(meta::of_request(request, meta::CLIENT_INFO).is_some(), || {
            format!("{} has no clientInfo", said.exchange.subject())
        })
    })
}

fn extension_ids(said: &Said) -> Ruling {
    let declared = said.requests().filter_map(|(_, request)| meta::of_request(request, meta::CLIENT_CAPABILITIES));
    each(declared.filter_map(|capabilities| capabilities["extensions"].as_object()).flatten(), |(id, _)| {
        require(id.contains('/') && meta::is_valid_key(id), || {
            format!("the extension {} is not named by a prefix, a slash and a name", brief(&id.as_str().into()))
        })
    })
}

/// Methods that no revision has belong to extensions, and are left alone.
fn methods_of_revision(said: &Said) -> Ruling {
    each(said.calls(), |(name, _)| {
        let method = shape::method(name)?;
        require(method.revisions.contains(said.revision) && method.sender(said.revision) != Sender::Server, || {
            format!("the client sent {name}, which is not a client's message in {}", said.revision)
        })
    })
}

fn capabilities(said: &Said) -> Ruling {
    let of_server = said.conversation.server_capabilities()?;
    each(said.calls(), |(name, _)| {
        let method = shape::method(name).filter(|method| method.revisions.contains(said.revision))?;
        let pointer = method.capability(said.revision).filter(|_| method.sender(said.revision) != Sender::Server)?;
        let (is_declared, by) = match method.kind {
            MethodKind::Request => (is_declared(&of_server, pointer), "the server"),
            MethodKind::Notification => (said.client_declares(pointer), "it"),
        };
        require(is_declared, || format!("the client sent {name}, though {by} has not declared {pointer}"))
    })
}
