//! The ways in which a server is reached.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use mcpassay::{faults::Layer, results::Transport};
use mcpassay_protocol::Revision;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{RootCertStore, ServerConfig, pki_types::PrivatePkcs8KeyDer, server::WebPkiClientVerifier},
};

use crate::{
    ONE_CHECK,
    support::{Folder, Server, free_port, with_header},
};

#[track_caller]
fn reached(target: &str) -> (Option<Transport>, Vec<Revision>) {
    let report = Folder::new().run(&format!("server --format json {ONE_CHECK} {target}")).ends(0, "").report();
    (report.targets[0].transport, report.targets[0].revisions.clone())
}

#[test]
fn the_transport_and_the_revisions_are_found_by_probing() {
    let server = Server::under(Layer::new());
    assert_eq!(reached(&server.url()), (Some(Transport::Http), Revision::ALL.into()));
    assert_eq!(reached(&format!("{}/sse", server.origin())), (Some(Transport::Sse), Revision::ALL[..4].into()));
    assert_eq!(reached("-- mcpassay reference server --stdio"), (Some(Transport::Stdio), Revision::ALL.into()));
    assert_eq!(reached("--reference --fault one-old-revision").1, [Revision::V2025_03_26]);
}

#[test]
fn the_older_revisions_of_a_slow_starter_are_found_after_they_have_given_way() {
    let slow = "--timeout 8 -- sh -c 'sleep 4; exec mcpassay reference server --stdio'";
    assert_eq!(reached(slow).1, Revision::ALL);
}

#[test]
fn a_command_behind_a_url_is_started_and_stopped() {
    let port = free_port();
    assert_eq!(
        reached(&format!("http://127.0.0.1:{port}/mcp -- mcpassay reference server --port {port}")).1,
        Revision::ALL
    );
    assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
fn redirects_are_followed_within_the_origin_only() {
    let elsewhere = Server::under(Layer::new());
    let away = elsewhere.url();
    let server = Server::under(Layer::new().instead(move |call| match call.path() {
        "/old" => Some(with_header(308, "location", "/mcp")),
        "/away" => Some(with_header(307, "location", &away)),
        _ => None,
    }));
    assert_eq!(reached(&format!("{}/old", server.origin())).1, Revision::ALL);
    Folder::new().run(&format!("server {}/away", server.origin())).ends(3, "the URL redirects");
}

#[test]
fn a_busy_server_is_waited_for() {
    let requests = AtomicUsize::new(0);
    let server = Server::under(Layer::new().instead(move |_| match requests.fetch_add(1, Ordering::Relaxed) % 40 {
        1 => Some(with_header(429, "retry-after", "0")),
        21 => Some(with_header(503, "retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")),
        _ => None,
    }));
    assert_eq!(reached(&server.url()).1, Revision::ALL);
}

#[test]
fn tls_takes_a_private_authority_and_a_client_certificate() {
    let [ours, theirs] =
        ["client", "localhost"].map(|name| rcgen::generate_simple_self_signed([name.to_owned()]).unwrap());
    let mut clients = RootCertStore::empty();
    clients.add(ours.cert.der().clone()).unwrap();
    let key = PrivatePkcs8KeyDer::from(theirs.signing_key.serialize_der());
    let provider = Arc::new(tokio_rustls::rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(
            WebPkiClientVerifier::builder_with_provider(clients.into(), provider).build().unwrap(),
        );
    let acceptor =
        TlsAcceptor::from(Arc::new(config.with_single_cert(vec![theirs.cert.der().clone()], key.into()).unwrap()));
    let server = Server::under(Layer::new());
    let (front, back) =
        (server.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap(), server.origin().replace("http://", ""));
    let url = format!("https://localhost:{}/mcp", front.local_addr().unwrap().port());
    server.runtime.spawn(async move {
        while let Ok((client, _)) = front.accept().await {
            let (accepting, connecting) = (acceptor.accept(client), TcpStream::connect(back.clone()));
            tokio::spawn(async { tokio::io::copy_bidirectional(&mut accepting.await?, &mut connecting.await?).await });
        }
    });

    let folder = Folder::new();
    folder
        .write("ca.pem", theirs.cert.pem())
        .write("me.pem", ours.cert.pem())
        .write("me.key", ours.signing_key.serialize_pem());
    let run = |options| folder.run(&format!("server {url} {ONE_CHECK} --revision 2026-07-28 {options}"));
    run("").ends(3, "certificate");
    run("--ca-cert ca.pem").ends(3, "cannot reach the server");
    run("--ca-cert ca.pem --client-cert me.pem --client-key me.key").ends(0, "1 passed");
    run("--ca-cert me.key").ends(2, "holds no PEM certificate");
}

#[test]
fn a_remote_target_goes_through_the_proxy_and_a_local_one_does_not() {
    let proxy = Server::under(Layer::new().request(|call| call.set_header("host", "localhost")));
    let run = |url: &str, proxy: &str| {
        let folder = Folder::new();
        let mut command = folder.command(&format!("server {url} {ONE_CHECK} --revision 2026-07-28"));
        crate::support::Ran::from(command.env("http_proxy", proxy).env("HTTP_PROXY", proxy).output().unwrap())
    };
    run("http://mcp.invalid/mcp", proxy.origin()).ends(0, "1 passed");
    run(&proxy.url(), &format!("http://127.0.0.1:{}", free_port())).ends(0, "1 passed");
}
