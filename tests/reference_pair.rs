//! The reference client against the reference gateway, on every revision and transport.

use futures_util::future::join_all;
use mcpassay_protocol::{Revision, Revisions};
use mcpassay_reference_client::{
    Client, Filter, Launcher, Options, Pipes, Server,
    driver::{Driver, Outcome, Step},
};
use mcpassay_reference_server::{Gateway, demo};

fn over_http(gateway: &Gateway, path: &str) -> Server {
    Server::Http { url: format!("http://localhost{path}").parse().unwrap(), handler: gateway.http() }
}

fn over_stdio(gateway: &Gateway) -> Server {
    let gateway = gateway.clone();
    Server::Stdio(Launcher::new("gateway", move || {
        let ((from_client, to_server), (from_server, to_client)) =
            (tokio::io::duplex(1 << 16), tokio::io::duplex(1 << 16));
        let gateway = gateway.clone();
        tokio::spawn(async move { gateway.serve_stdio(from_client, to_client).await });
        Ok(Pipes::new(from_server, to_server))
    }))
}

/// Takes the tour of a gateway that serves one revision.
async fn tour(revision: Revision, reach: fn(&Gateway) -> Server) {
    let gateway = demo::builder().revisions([revision]).build().unwrap();
    let mut steps = Vec::new();
    Driver::default().run(reach(&gateway), |step| steps.push(step)).await.unwrap();
    assert!(matches!(&steps[0].outcome, Outcome::Worked(agreed) if agreed == revision.as_str()), "{:?}", steps[0]);
    for method in ["tools/call", "resources/read", "prompts/get"] {
        let worked = |step: &Step| step.action.starts_with(method) && matches!(step.outcome, Outcome::Worked(_));
        assert!(steps.iter().any(worked), "no {method} worked on {revision}");
    }
    let failed: Vec<_> = steps.iter().filter(|step| matches!(step.outcome, Outcome::Failed(_))).collect();
    assert!(failed.is_empty(), "{revision}: {failed:#?}");
}

#[tokio::test]
async fn the_tour_works_over_stdio() {
    join_all(Revision::ALL.map(|revision| tour(revision, over_stdio))).await;
}

#[tokio::test]
async fn the_tour_works_over_streamable_http() {
    let revisions = Revisions::since(Revision::V2025_03_26).iter();
    join_all(revisions.map(|revision| tour(revision, |gateway| over_http(gateway, "/mcp")))).await;
}

#[tokio::test]
async fn the_tour_works_over_http_sse() {
    tour(Revision::OLDEST, |gateway| over_http(gateway, "/sse")).await;
}

#[tokio::test]
async fn a_subscription_hears_of_an_update_in_either_era() {
    let gateway = demo::builder().build().unwrap();
    for revisions in [Revisions::LEGACY, Revisions::MODERN] {
        for server in [over_http(&gateway, "/mcp"), over_stdio(&gateway)] {
            let client = Client::connect(server, Options { revisions, ..Options::default() }).await.unwrap();
            let uri = client.list_resources().await.unwrap()[0]["uri"].as_str().unwrap().to_owned();
            let filter = Filter { resource_subscriptions: vec![uri.clone()], ..Filter::default() };
            let mut subscription = client.listen(filter.clone()).await.unwrap();
            assert_eq!(*subscription.honoured(), filter);
            gateway.resource_updated(&uri);
            assert_eq!(subscription.next().await.unwrap().unwrap()["params"]["uri"], uri);
        }
    }
}
