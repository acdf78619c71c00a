use mcpassay_protocol::{Revision, Revisions, jsonrpc::RpcError, meta};
use mcpassay_reference_client::{Client, Error, Options};
use serde_json::json;

use crate::support::*;

fn unsupported(supported: &[&str]) -> Answer {
    Answer::Error(400, RpcError::new(-32022, "unsupported").with_data(json!({"supported": supported})))
}

/// A server that is otherwise `rest`, and answers the first probe in its own way.
fn probed(first: fn() -> Answer, rest: fn(&Seen) -> Answer) -> Scripted {
    Scripted::new(move |seen| if seen.method == "server/discover" && seen.nth == 0 { first() } else { rest(seen) })
}

#[tokio::test]
async fn a_modern_request_carries_its_version_and_capabilities() {
    let server = Scripted::new(modern);
    server.connect().await.list_tools().await.unwrap();
    assert_eq!(server.methods(), ["server/discover", "tools/list"]);
    let list = &server.all("tools/list")[0];
    let fields = &list.params()["_meta"];
    assert_eq!(fields[meta::PROTOCOL_VERSION], MODERN);
    assert_eq!(fields[meta::CLIENT_CAPABILITIES]["extensions"], json!({meta::TASKS_EXTENSION: {}}));
    assert_eq!((list.header("mcp-protocol-version"), list.header("mcp-method")), (Some(MODERN), Some("tools/list")));
}

#[tokio::test]
async fn any_other_answer_to_the_probe_means_legacy() {
    let answers: [fn() -> Answer; 8] = [
        || error(200, -32601),
        || error(400, -32602),
        || status(404),
        || status(500),
        || Answer::Result(json!({})),
        || Answer::Result(json!({"supportedVersions": [LEGACY]})),
        || Answer::Hangup,
        || Answer::Silence,
    ];
    for answer in answers {
        for reach in [Scripted::http, Scripted::stdio] {
            let server = probed(answer, legacy);
            let options = Options { probe_timeout: BRIEF, ..server.options() };
            let client = Client::connect(reach(&server), options).await.unwrap();
            assert_eq!(client.agreement().revision, Revision::LATEST_LEGACY);
            client.list_tools().await.unwrap();
            client.close().await;
            assert_eq!(server.all("initialize").len(), 1);
            assert!(server.all("notifications/cancelled").is_empty());
        }
    }
}

#[tokio::test]
async fn a_modern_error_rules_out_initialize() {
    let answers: [fn() -> Answer; 4] =
        [|| error(400, -32020), || error(200, -32021), || error(404, -32601), || unsupported(&["2099-01-01", MODERN])];
    for answer in answers {
        let server = probed(answer, modern);
        assert_eq!(server.connect().await.agreement().revision, Revision::LATEST);
        assert!(server.all("initialize").is_empty());
    }
    let server = probed(|| unsupported(&[LEGACY]), legacy);
    assert_fails!(Client::connect(server.stdio(), server.options()).await, Error::NoSharedRevision(_));
    assert_eq!(server.methods(), ["server/discover"]);
}

#[tokio::test]
async fn a_refusal_of_access_is_not_an_era() {
    let server = probed(|| status(401), legacy);
    assert_fails!(Client::connect(server.http(), server.options()).await, Error::Status { status, .. } if status == 401);
    assert_eq!(server.methods(), ["server/discover"]);
}

#[tokio::test]
async fn a_legacy_server_is_probed_once_until_it_turns_modern() {
    let server = Scripted::new(|seen| match (seen.method.as_str(), seen.nth) {
        ("server/discover", 1..) | ("initialize", 2..) => modern(seen),
        _ => legacy(seen),
    });
    let options = server.options();
    let connect = async || Client::connect(server.http(), options.clone()).await.unwrap().agreement().revision;
    assert_eq!([connect().await, connect().await], [Revision::LATEST_LEGACY; 2]);
    assert_eq!(server.all("server/discover").len(), 1);
    assert_eq!([connect().await, connect().await], [Revision::LATEST; 2]);
    assert_eq!(server.all("initialize").len(), 3);
}

#[tokio::test]
async fn the_handshake_takes_only_a_known_legacy_revision() {
    let answering = |version: &'static str| {
        Scripted::new(move |seen| match seen.method.as_str() {
            "initialize" => Answer::Result(json!({"protocolVersion": version})),
            _ => legacy(seen),
        })
    };
    for version in ["1999-01-01", MODERN] {
        let server = answering(version);
        assert_fails!(Client::connect(server.http(), server.options()).await, Error::NoSharedRevision(_));
        assert_eq!(server.methods(), ["server/discover", "initialize"]);
    }
    for (version, header) in [("2025-03-26", None), ("2025-06-18", Some("2025-06-18"))] {
        let server = answering(version);
        server.connect().await;
        assert_eq!(server.all("notifications/initialized")[0].header("mcp-protocol-version"), header);
    }
}

#[tokio::test]
async fn a_client_held_to_one_era_does_not_try_the_other() {
    let server = Scripted::new(legacy);
    let held_to = |revisions| Client::connect(server.stdio(), Options { revisions, ..server.options() });
    assert_fails!(held_to(Revisions::MODERN).await, Error::NoSharedRevision(_));
    held_to(Revisions::LEGACY).await.unwrap();
    assert_eq!(server.methods()[..2], ["server/discover", "initialize"]);
}
