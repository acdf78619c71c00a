//! The pure parts of OAuth. Nothing here connects anywhere.

use http::Method;
use mcpassay_protocol::oauth::{
    Challenge, Params, RepeatedParam, Secret,
    boundary::{Boundary, Refusal, Zone},
    dpop::Call,
    jwt::{Invalid, KeySet, PublicKey, SigningKey, Unverified},
    metadata::{ResourceMatch, canonical_resource, resource_metadata_urls, server_metadata_urls},
    pkce,
};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use url::Url;

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

fn paths(urls: Vec<Url>) -> Vec<String> {
    urls.iter().map(|url| url.as_str().replace("https://a.invalid", "")).collect()
}

#[test]
fn well_known_urls_come_in_the_order_of_the_specification() {
    assert_eq!(
        paths(resource_metadata_urls(&url("https://user:pw@a.invalid/public/mcp?key=1"))),
        ["/.well-known/oauth-protected-resource/public/mcp", "/.well-known/oauth-protected-resource"]
    );
    assert_eq!(paths(resource_metadata_urls(&url("https://a.invalid"))), ["/.well-known/oauth-protected-resource"]);
    assert_eq!(resource_metadata_urls(&url("https://a.invalid/mcp/")).len(), 3);
    assert_eq!(
        paths(server_metadata_urls(&url("https://a.invalid/t1/"))),
        [
            "/.well-known/oauth-authorization-server/t1",
            "/.well-known/openid-configuration/t1",
            "/t1/.well-known/openid-configuration"
        ]
    );
    assert_eq!(
        paths(server_metadata_urls(&url("https://a.invalid"))),
        ["/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"]
    );
}

#[test]
fn resources_match_on_origin_and_whole_segments() {
    use ResourceMatch::{Enclosing, Exact, Unrelated};
    let endpoint = url("https://a.invalid/v1/mcp?key=1");
    for (resource, expected) in [
        ("HTTPS://A.invalid:443/v1/mcp", Exact),
        ("https://a.invalid/v1/mcp?key=1", Exact),
        ("https://a.invalid/v1/mcp/", Enclosing),
        ("https://a.invalid/v1", Enclosing),
        ("https://a.invalid", Enclosing),
        ("https://a.invalid/v1/mc", Unrelated),
        ("https://a.invalid/v1/mcp/more", Unrelated),
        ("https://a.invalid/v1/mcp?key=2", Unrelated),
        ("https://a.invalid/v1/mcp#part", Unrelated),
        ("http://a.invalid/v1/mcp", Unrelated),
        ("https://a.invalid.b.invalid/v1/mcp", Unrelated),
        ("a.invalid", Unrelated),
    ] {
        assert_eq!(ResourceMatch::of(resource, &endpoint), expected, "{resource}");
    }
    assert_eq!(canonical_resource(&endpoint), "https://a.invalid/v1/mcp");
    assert_eq!(canonical_resource(&url("https://A.invalid/")), "https://a.invalid");
}

#[test]
fn challenges_are_read_among_other_schemes() {
    let header = r#"Negotiate abc==, Basic realm="a, \"b\"",, bearer Scope = "x y" , resource_metadata=https://a.invalid/m, DPoP"#;
    let found = Challenge::parse(header);
    assert_eq!(found.iter().map(|it| &it.scheme).collect::<Vec<_>>(), ["Negotiate", "Basic", "bearer", "DPoP"]);
    assert_eq!(found[1].param("realm"), Some(r#"a, "b""#));
    assert!(found[2].has_scheme("Bearer"));
    assert_eq!(found[2].scopes().to_string(), "x y");
    assert_eq!(found[2].param("resource_metadata"), Some("https://a.invalid/m"));
    assert_eq!(Challenge::parse(r#"Bearer realm="scope=\"admin\"""#)[0].param("scope"), None);
    assert_eq!(Challenge::header([Challenge::new("Bearer").with("a", "x\r\ny").with("b", "")]), r#"Bearer a="x??y""#);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn written_challenges_are_read_back(params in prop::collection::vec(("[a-z_]{1,6}", "[ -~]{0,12}"), 0..4)) {
        let challenge = Challenge { scheme: "Bearer".into(), params };
        prop_assert_eq!(Challenge::parse(&format!("{challenge}, {challenge}")), [challenge.clone(), challenge]);
    }

    #[test]
    fn any_header_is_read_without_inventing_a_scheme(header in r#"[a-c=, "\\é]{0,24}"#) {
        prop_assert!(Challenge::parse(&header).iter().all(|found| header.contains(&found.scheme)));
    }
}

#[test]
fn pkce_matches_the_example_of_rfc_7636() {
    let challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
    assert!(pkce::verify("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk", challenge));
    assert!(!pkce::verify(challenge, challenge));
    assert!(!pkce::verify("short", &pkce::challenge("short")));
    assert!(pkce::is_well_formed(Secret::random().expose()));
}

#[test]
fn parameters_are_single_and_never_empty() {
    let params = Params::parse(b"a=1+2&b=").unwrap();
    assert_eq!((params.get("a"), params.get("b")), (Some("1 2"), None));
    assert_eq!(Params::parse(b"a=1&a=1").err(), Some(RepeatedParam("a".into())));
}

#[test]
fn addresses_fall_into_their_zones() {
    for (zone, addresses) in [
        (Zone::Public, "1.2.3.4 172.32.0.1 100.128.0.1 2600::1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4"),
        (Zone::Private, "10.0.0.1 172.31.0.1 192.168.0.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1"),
        (Zone::Loopback, "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1"),
        (Zone::Special, "0.0.0.0 169.254.1.1 224.0.0.1 255.255.255.255 192.0.2.1 198.18.0.1 100.100.100.200"),
        (
            Zone::Special,
            ":: fe80::1 ff02::1 ::127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1:: 2001::1 2001:db8::1 fd00:ec2::1",
        ),
    ] {
        for address in addresses.split(' ') {
            assert_eq!(Zone::of(address.parse().unwrap()), zone, "{address}");
        }
    }
}

#[test]
fn a_public_target_cannot_point_inwards_in_any_spelling() {
    let boundary = Boundary::around(&url("https://mcp.invalid/mcp"));
    let hosts = "127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 0 [::1] [::ffff:7f00:1] LOCALHOST. a.localhost 10.1.1.1 169.254.1.1";
    for host in hosts.split(' ') {
        assert_eq!(boundary.check(&url(&format!("https://{host}/"))), Err(Refusal::Inwards), "{host}");
    }
    for other in ["http://auth.invalid", "file:///a", "javascript:1", "blob:https://mcp.invalid/a"] {
        assert_eq!(boundary.check(&url(other)), Err(Refusal::NotHttps), "{other}");
    }
    assert_eq!(boundary.check(&url("https://a:b@auth.invalid")), Err(Refusal::Credentials));
    assert_eq!(boundary.check(&url("https://auth.invalid")), Ok(()));
}

#[test]
fn a_local_target_may_point_at_its_own_zone_and_outwards() {
    let check = |target, other| Boundary::around(&url(target)).check(&url(other));
    assert_eq!(check("http://localhost:1/mcp", "http://127.0.0.1:2"), Ok(()));
    assert_eq!(check("http://localhost:1/mcp", "https://10.0.0.1"), Ok(()));
    assert_eq!(check("http://localhost:1/mcp", "https://169.254.1.1"), Err(Refusal::Inwards));
    assert_eq!(check("http://10.0.0.1/mcp", "http://10.0.0.1/metadata"), Ok(()));
    assert_eq!(check("http://10.0.0.1/mcp", "http://127.0.0.1"), Err(Refusal::Inwards));
    assert_eq!(check("http://169.254.1.1/mcp", "http://127.0.0.1"), Err(Refusal::Inwards));
}

#[test]
fn tokens_need_a_trusted_signature_and_every_claim() {
    let key = SigningKey::generate();
    let keys = KeySet::from_jwks(&key.jwks());
    let judge = |token: &str| Unverified::parse(token)?.verify(&keys)?.check("me", |audience| audience == "you", 100);
    let with = |name: &str, value: Value| {
        let mut claims = json!({ "iss": "me", "aud": ["other", "you"], "exp": 101 });
        claims[name] = value;
        judge(&key.sign("JWT", &claims))
    };
    assert_eq!(with("nbf", json!(100)), Ok(()));
    assert_eq!(with("nbf", json!(200)), Err(Invalid("the token is not valid yet")));
    assert_eq!(with("exp", json!(100)), Err(Invalid("the token has expired")));
    assert_eq!(with("exp", json!("101")), Err(Invalid("the token has no expiry")));
    assert_eq!(with("aud", Value::Null), Err(Invalid("the token is for another audience")));
    assert_eq!(with("iss", json!("me/")), Err(Invalid("the token is from another issuer")));
    let forged = SigningKey::generate().sign_with(&[], &json!({}));
    assert_eq!(judge(&forged), Err(Invalid("the signature is not from a trusted key")));
    for algorithm in ["none", "HS256"] {
        let token = key.sign_with(&[("alg", json!(algorithm))], &json!({}));
        assert_eq!(judge(&token), Err(Invalid("the signing algorithm is not supported")));
    }
    assert!(PublicKey::from_jwk(&json!({ "kty": "oct", "k": "c2VjcmV0" })).is_none());
}

#[test]
fn a_proof_covers_one_method_url_token_and_minute() {
    let key = SigningKey::generate();
    let (here, there) = (url("https://a.invalid/mcp?x=1"), url("https://a.invalid/other"));
    let call = Call { method: &Method::POST, url: &here, access_token: Some("token") };
    let proof = call.prove(&key, Some("n"), 1000);
    let verified = call.verify(&proof, 1060).unwrap();
    assert_eq!((verified.thumbprint.as_str(), verified.nonce.as_deref()), (key.public().thumbprint(), Some("n")));
    assert!(call.verify(&proof, 1061).is_err());
    for other in
        [Call { method: &Method::GET, ..call }, Call { url: &there, ..call }, Call { access_token: Some("x"), ..call }]
    {
        assert!(other.verify(&proof, 1000).is_err());
    }
}

#[test]
fn odd_keys_of_a_set_are_passed_over() {
    let key = SigningKey::generate();
    let odd = [
        json!({"kty": "EC", "crv": "P-521", "x": "AA", "y": "AA"}),
        json!({"kty": "EC", "crv": "Ed25519", "x": "", "y": ""}),
        json!({"kty": "OKP", "crv": "P-256", "x": "AA"}),
        json!({"kty": "RSA", "alg": "RSA-OAEP", "use": "enc", "n": "", "e": ""}),
        json!({"kty": "AKP", "alg": "ML-DSA-44", "pub": "AA"}),
    ];
    let keys = KeySet::from_jwks(&json!({"keys": ([&odd[..], &[key.public().jwk()]].concat())}));
    assert!(Unverified::parse(&key.sign("JWT", &json!({}))).unwrap().verify(&keys).is_ok());
}
