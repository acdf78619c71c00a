//! The modern era: discovery, the version and capabilities in each request, and the absence of state.

use std::collections::BTreeSet;

use mcpassay_protocol::{
    Revision, headers,
    json::pointer_step,
    jsonrpc::code,
    meta::{CLIENT_CAPABILITIES, CLIENT_INFO, PROTOCOL_VERSION},
};
use serde_json::{Value, json};

use super::{Context, cases, handshake::unless_single_client};
use crate::{
    catalogue::steps::{Answer, Base, Expect},
    discover::Listing,
    probe::{Draft, NONEXISTENT, Session},
    results::Transport,
    target::Delivery,
    transcript::{Conversation, brief},
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

/// Versions that no server has. The first sorts after every real one, the second before.
pub(super) const FUTURE_VERSION: &str = "2099-01-01";
pub(super) const PAST_VERSION: &str = "1900-01-01";
/// Of the versions that a server lists and the harness does not know.
const MAX_VERSIONS_TRIED: usize = 3;

cases! {
    "era/discover" => discover,
    "era/discover-versions" => discover_versions,
    "era/discover-optional" => discover_optional,
    "era/unsupported-version" => unsupported_version,
    "era/unsupported-version-first" => unsupported_version_first,
    "era/unsupported-version-data" => unsupported_version_data,
    "era/meta-required" => meta_required,
    "era/meta-optional" => meta_optional,
    "era/client-info-inert" => client_info_inert,

    "era/removed-methods" => removed_methods,
    "era/removed-method-error" => removed_method_error,
    "era/initialize-names-versions" => initialize_names_versions,
    "era/dual-era" => dual_era,
}

/// Asked again, as the first answer may be the only one that works.
async fn discover(context: &Context) -> Outcome {
    context.offer.opening.expect(Answer::Result)?;
    context.send(context.heartbeat()).await?.expect(Answer::Result)
}

async fn discover_versions(context: &Context) -> Outcome {
    let (opening, revision) = (&context.offer.opening, context.revision());
    let listed = &opening.expect_result().setup()?["supportedVersions"];
    let Some(versions) = listed.as_array() else { return blocked("server/discover gave no list of versions") };
    if !versions.iter().any(|version| version == revision.as_str()) {
        return fail(
            opening,
            format!("supportedVersions is {}, without {revision}, which the server serves", brief(listed)),
        );
    }
    let later = versions.iter().filter_map(Value::as_str).filter(|version| *version > revision.as_str());
    for version in later.take(MAX_VERSIONS_TRIED) {
        let exchange = context.send(context.heartbeat().meta(PROTOCOL_VERSION, version)).await?;
        if exchange.error_code() == Some(code::UNSUPPORTED_VERSION) {
            return fail(
                &exchange,
                format!("supportedVersions has {}, which gets error -32022", brief(&version.into())),
            );
        }
    }
    Ok(())
}

async fn discover_optional(context: &Context) -> Outcome {
    let first = context.base(Base::Lists)?.delivery(Delivery::Fresh);
    let exchange = context.bare().await?.send(first).await?;
    let outcome = exchange.expect(Answer::Result).about(|| "as the first message on a connection".into());
    if exchange.is_troubled() { unless_single_client(context, outcome).await } else { outcome }
}

async fn unsupported_version(context: &Context) -> Outcome {
    let trial = |draft: Draft, version: &'static str| async move {
        let exchange = context.send(draft.meta(PROTOCOL_VERSION, version)).await?;
        exchange
            .expect(Expect::error(code::UNSUPPORTED_VERSION).with_status(400))
            .about(|| format!("with the version {version}"))
    };
    context.on_each(Base::Every, |draft| trial(draft, FUTURE_VERSION)).await?;
    // What a dual-era server makes of one of its legacy versions in `_meta` is left open.
    let known = (!context.offer.serves_legacy()).then_some(Revision::LATEST_LEGACY.as_str());
    let trials = [PAST_VERSION]
        .into_iter()
        .chain(known)
        .map(|version| async move { trial(context.base(Base::Any)?, version).await });
    context.all_of(trials).await
}

/// Some stdio servers look at the version of a process's first request only.
async fn unsupported_version_first(context: &Context) -> Outcome {
    context.offer.opening.expect(Answer::Result).setup()?;
    let session = context.bare().await?;
    let exchange = session.send(session.opening().meta(PROTOCOL_VERSION, FUTURE_VERSION)).await?;
    if exchange.response().is_none() {
        return blocked(format!("a second process gave {}", exchange.outcome()));
    }
    let refusal = Expect::error(code::UNSUPPORTED_VERSION).having("/error/data/requested", FUTURE_VERSION);
    exchange.expect(refusal).about(|| format!("as the first request, with the version {FUTURE_VERSION}"))
}

async fn unsupported_version_data(context: &Context) -> Outcome {
    let exchange = context.send(context.base(Base::Any)?.meta(PROTOCOL_VERSION, FUTURE_VERSION)).await?;
    let refusal = Expect::error(code::UNSUPPORTED_VERSION);
    exchange.expect(refusal.clone()).setup()?;
    exchange.expect(refusal.having("/error/data/requested", FUTURE_VERSION))?;
    let (supported, revision) =
        (exchange.error().map_or(&Value::Null, |error| &error["data"]["supported"]), context.revision());
    let fault = match supported.as_array().filter(|versions| versions.iter().all(Value::is_string)) {
        None => "which is no array of strings".into(),
        Some(versions) if versions.contains(&FUTURE_VERSION.into()) => "with the version that was refused".into(),
        Some(versions) if !versions.contains(&revision.as_str().into()) => {
            format!("without {revision}, which the server serves")
        }
        Some(_) => return Ok(()),
    };
    fail(&exchange, format!("/error/data/supported is {}, {fault}", brief(supported)))
}

fn malformed_meta() -> Expect {
    Expect::error(code::INVALID_PARAMS).with_status(400)
}

async fn meta_required(context: &Context) -> Outcome {
    let lacking_capabilities = |draft: Draft, how: &'static str| async move {
        context.send(draft).await?.expect(malformed_meta()).about(|| how.into())
    };
    context
        .on_each(Base::Every, |draft| {
            lacking_capabilities(draft.without_meta(CLIENT_CAPABILITIES), "without clientCapabilities")
        })
        .await?;
    lacking_capabilities(
        context.base(Base::Any)?.meta(CLIENT_CAPABILITIES, "all"),
        "with a string for clientCapabilities",
    )
    .await?;
    context
        .on_each(Base::Every, |draft| {
            lacking_version(context, draft.without_meta(PROTOCOL_VERSION), "without protocolVersion")
        })
        .await?;
    let bare = [Base::Any, Base::Lists, Base::Named].map(|base| async move {
        lacking_version(context, context.base(base)?.remove("/params/_meta"), "without `_meta`").await
    });
    context.all_of(bare).await
}

/// Over HTTP the header still says that the request is modern, and so differs from the body.
/// On stdio nothing does, and a dual-era server may take it for a legacy one.
async fn lacking_version(context: &Context, draft: Draft, how: &str) -> Outcome {
    let is_ambiguous = context.transport() == Transport::Stdio && context.offer.serves_legacy();
    let exchange = context.send(if is_ambiguous { draft.fenced() } else { draft }).await?;
    let is_served_as_modern = exchange.result().is_some_and(|result| result.get("resultType").is_some());
    if is_ambiguous && !is_served_as_modern {
        return Ok(());
    }
    let mut expected = malformed_meta();
    expected.error.extend((context.transport() == Transport::Http).then_some(code::HEADER_MISMATCH));
    exchange.expect(expected).about(|| how.into())
}

async fn meta_optional(context: &Context) -> Outcome {
    let served = |draft: Draft, how: &'static str| async move {
        context.send(draft).await?.expect(Answer::Result).about(|| how.into())
    };
    context.on_each(Base::Every, |draft| served(draft.without_meta(CLIENT_INFO), "without clientInfo")).await?;
    // The set of capabilities is open, and discovery needs none.
    served(context.base(Base::Any)?.meta(CLIENT_CAPABILITIES, json!({})), "with empty clientCapabilities").await?;
    served(
        context.base(Base::Any)?.meta(CLIENT_CAPABILITIES, json!({NONEXISTENT: {}})),
        "with a capability that is unknown",
    )
    .await
}

/// A list may change by itself, so a difference counts only if it comes and goes with the name.
async fn client_info_inert(context: &Context) -> Outcome {
    let others = [
        ("under another client's name", Some(json!({"name": "another-client", "version": "0"}))),
        ("without clientInfo", None),
    ];
    let listings = context.offer.catalog.listings().iter().filter(|listing| listing.works());
    let pairs = listings.flat_map(|listing| others.iter().map(move |other| (listing, other)));
    let trials: Vec<_> =
        pairs.map(|(listing, (how, info))| lists_the_same(context, listing, how, info.as_ref())).collect();
    context.all_of(trials).await
}

async fn lists_the_same(context: &Context, listing: &Listing, how: &str, info: Option<&Value>) -> Outcome {
    let (list, usual) = (listing.list, &listing.pages[0]);
    let keys = |page| list.entries(page).iter().map(|entry| entry[list.key()].to_string()).collect::<BTreeSet<_>>();
    let as_other = || {
        let draft = context.request(list.method(), json!({}));
        context.send(match info {
            Some(info) => draft.meta(CLIENT_INFO, info.clone()),
            None => draft.remove(&format!("/params/_meta/{}", pointer_step(CLIENT_INFO))),
        })
    };
    let other = as_other().await?;
    // A refusal without clientInfo is another check's finding.
    if other.result().map_or(info.is_none(), |_| keys(&other) == keys(usual)) {
        return Ok(());
    }
    let (usual_again, other_again) = (context.call(list.method(), json!({})).await?, as_other().await?);
    usual_again.expect(Answer::Result).setup()?;
    other_again.expect(Answer::Result).about(|| how.into())?;
    match keys(&usual_again) == keys(usual) && keys(&other_again) == keys(&other) {
        true => fail(&other, format!("{} gives other entries {how}", list.method())),
        false => blocked(format!("{} changes from one request to the next", list.method())),
    }
}

async fn removed_methods(context: &Context) -> Outcome {
    let resource = json!({"uri": format!("{NONEXISTENT}://resource")});
    let mut drafts = vec![
        context.request("ping", json!({})),
        context.request("logging/setLevel", json!({"level": "emergency"})),
        context.request("resources/subscribe", resource.clone()),
        context.request("resources/unsubscribe", resource),
    ];
    // A dual-era server may take any `initialize` as the start of a legacy session.
    if !context.offer.serves_legacy() {
        drafts.push(
            context.request("initialize", context.initialize(context.revision().as_str()).message["params"].take()),
        );
    }
    context.all_of(drafts.into_iter().map(|draft| async { context.send(draft).await?.expect(Answer::Rejection) })).await
}

/// Nothing forbids a server to keep a method, so only the way in which it refuses one is binding.
async fn removed_method_error(context: &Context) -> Outcome {
    let absent = Expect::error(code::METHOD_NOT_FOUND).with_status(404);
    context.call("ping", json!({})).await?.expect_one_of(&[absent, Answer::Result.into()])
}

async fn initialize_names_versions(context: &Context) -> Outcome {
    let as_legacy_client = context
        .initialize(Revision::LATEST_LEGACY.as_str())
        .without_header(headers::PROTOCOL_VERSION)
        .without_header(headers::METHOD);
    let exchange = context.send(as_legacy_client).await?;
    if exchange.result().is_some() {
        return skip("the server accepts initialize");
    }
    exchange.expect(Answer::Rejection)?;
    match exchange
        .frames
        .iter()
        .any(|frame| String::from_utf8_lossy(&frame.bytes).contains(context.revision().as_str()))
    {
        true => Ok(()),
        false => fail(
            &exchange,
            format!("initialize got {}, which does not name {}", exchange.outcome(), context.revision()),
        ),
    }
}

async fn dual_era(context: &Context) -> Outcome {
    let legacy = Conversation::new(
        context
            .offer
            .accepted
            .iter()
            .copied()
            .filter(|revision| !revision.is_modern())
            .max()
            .unwrap_or(Revision::LATEST_LEGACY),
    );
    let legacy = context.adopt(Session::tentative(context.probe(), context.transport(), legacy).await?);
    legacy.handshake().await?;
    let mut draft = context.base(Base::Any)?;
    if let Some(id) = legacy.session_id() {
        draft = draft.header(headers::SESSION_ID, id);
    }
    let modern = Expect::from(Answer::Result).having("/result/resultType", "complete");
    context.send(draft).await?.expect(modern).about(|| "beside a legacy session".into())
}
