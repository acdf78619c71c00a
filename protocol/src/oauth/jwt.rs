//! Signed JSON Web Tokens (RFC 7519), with public-key algorithms only.

use std::{fmt, sync::Arc};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jsonwebtoken::{
    Algorithm, AlgorithmFamily, DecodingKey, EncodingKey,
    jwk::{Jwk, ThumbprintHash},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Scopes;

/// The algorithms whose signatures can be verified.
pub const ALGORITHMS: [&str; 9] = ["ES256", "ES384", "EdDSA", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512"];
/// A longer token is refused unread.
pub const MAX_BYTES: usize = 16 << 10;
/// Further keys of a set are ignored, as each may cost a signature check.
const MAX_KEYS: usize = 64;
/// How far an issuer's clock may run ahead of ours.
const CLOCK_SKEW_SECONDS: u64 = 30;

/// Why a token or key is refused. The text is ours alone, so it is fit to show to anyone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub &'static str);

pub(super) fn require(condition: bool, otherwise: &'static str) -> Result<(), Invalid> {
    if condition { Ok(()) } else { Err(Invalid(otherwise)) }
}

/// Seconds since the Unix epoch.
pub fn now() -> u64 {
    jsonwebtoken::get_current_timestamp()
}

/// A private key and the algorithm that it signs with.
#[derive(Clone)]
pub struct SigningKey {
    private: Arc<EncodingKey>,
    algorithm: Algorithm,
    public: PublicKey,
}

impl SigningKey {
    /// A new ES256 key.
    pub fn generate() -> Self {
        Self::generate_with_pem().0
    }

    /// A new ES256 key, and the same as PKCS #8 text to hand to another program.
    pub fn generate_with_pem() -> (Self, String) {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).and_then(|pair| pair.to_pkcs8v1());
        let pair = pair.expect("the system has a random source");
        let key = Self::new(EncodingKey::from_ec_der(pair.as_ref()), Algorithm::ES256);
        let lines: String = pair.as_ref().chunks(48).map(|line| BASE64_STANDARD.encode(line) + "\n").collect();
        let pem = format!("-----BEGIN PRIVATE KEY-----\n{lines}-----END PRIVATE KEY-----\n");
        (key.expect("a generated key is usable"), pem)
    }

    /// Reads a PKCS #8 key for one of [`ALGORITHMS`].
    pub fn from_pem(pem: &str, algorithm: &str) -> Result<Self, Invalid> {
        let algorithm = parse_algorithm(algorithm)?;
        let private = match algorithm.family() {
            AlgorithmFamily::Ec => EncodingKey::from_ec_pem(pem.as_bytes()),
            AlgorithmFamily::Ed => EncodingKey::from_ed_pem(pem.as_bytes()),
            _ => EncodingKey::from_rsa_pem(pem.as_bytes()),
        };
        let key = private.ok().and_then(|private| Self::new(private, algorithm));
        key.ok_or(Invalid("the text is not a PEM private key for that algorithm"))
    }

    fn new(private: EncodingKey, algorithm: Algorithm) -> Option<Self> {
        let public = PublicKey::from_jwk(&json!(Jwk::from_encoding_key(&private, algorithm).ok()?))?;
        let key = Self { private: Arc::new(private), algorithm, public };
        key.signature("").map(|_| key)
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// The key set to publish, in which this key's id is its thumbprint.
    pub fn jwks(&self) -> Value {
        let mut jwk = self.public.jwk.clone();
        jwk.extend([("kid".to_owned(), json!(self.public.thumbprint)), ("use".to_owned(), json!("sig"))]);
        json!({ "keys": [jwk] })
    }

    /// Signs `claims` as they are, with `typ` and this key's id in the header.
    pub fn sign(&self, typ: &str, claims: &Value) -> String {
        self.sign_with(&[("typ", json!(typ)), ("kid", json!(self.public.thumbprint))], claims)
    }

    /// Signs `claims` under a header of `alg` and `fields`.
    pub fn sign_with(&self, fields: &[(&str, Value)], claims: &Value) -> String {
        let header: Value = [("alg", json!(self.algorithm))].iter().chain(fields).cloned().collect();
        let message = [&header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = self.signature(&message).expect("the key signed when it was loaded");
        format!("{message}.{signature}")
    }

    fn signature(&self, message: &str) -> Option<String> {
        jsonwebtoken::crypto::sign(message.as_bytes(), &self.private, self.algorithm).ok()
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SigningKey").field(&self.public.thumbprint).finish()
    }
}

/// A key that verifies signatures.
#[derive(Clone, Debug)]
pub struct PublicKey {
    jwk: Map<String, Value>,
    key: DecodingKey,
    thumbprint: String,
}

impl PublicKey {
    /// `None` for a private, symmetric, encryption or unknown kind of key.
    pub fn from_jwk(jwk: &Value) -> Option<Self> {
        let parsed = Jwk::deserialize(jwk).ok()?;
        let key = DecodingKey::from_jwk(&parsed).ok().filter(|key| key.family() != AlgorithmFamily::Hmac)?;
        let jwk =
            jwk.as_object().filter(|jwk| !jwk.contains_key("d") && jwk.get("use").is_none_or(|to| to == "sig"))?;
        Some(Self { jwk: jwk.clone(), key, thumbprint: parsed.thumbprint(ThumbprintHash::SHA256).ok()? })
    }

    pub fn jwk(&self) -> Value {
        Value::Object(self.jwk.clone())
    }

    /// Its SHA-256 thumbprint (RFC 7638).
    pub fn thumbprint(&self) -> &str {
        &self.thumbprint
    }

    fn signed(&self, token: &Unverified<'_>) -> bool {
        let agrees = |name| self.jwk.get(name).zip(token.header.get(name)).is_none_or(|(ours, theirs)| ours == theirs);
        agrees("kid")
            && agrees("alg")
            && self.key.family() == token.algorithm.family()
            && jsonwebtoken::crypto::verify(token.signature, token.message.as_bytes(), &self.key, token.algorithm)
                .is_ok_and(|valid| valid)
    }
}

/// The keys of one signer.
#[derive(Clone, Debug, Default)]
pub struct KeySet(Vec<PublicKey>);

impl KeySet {
    /// The usable keys of a JWK set (RFC 7517).
    pub fn from_jwks(jwks: &Value) -> Self {
        Self(jwks["keys"].as_array().into_iter().flatten().filter_map(PublicKey::from_jwk).take(MAX_KEYS).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<&PublicKey> for KeySet {
    fn from(key: &PublicKey) -> Self {
        Self(vec![key.clone()])
    }
}

/// A token that has been taken apart, but not yet believed.
pub struct Unverified<'a> {
    pub header: Map<String, Value>,
    pub claims: Claims,
    algorithm: Algorithm,
    message: &'a str,
    signature: &'a str,
}

impl<'a> Unverified<'a> {
    pub fn parse(token: &'a str) -> Result<Self, Invalid> {
        const MALFORMED: Invalid = Invalid("the token is not a JWT");
        let object = |part: &str| -> Result<Map<String, Value>, Invalid> {
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(part).or(Err(MALFORMED))?).or(Err(MALFORMED))
        };
        require(token.len() <= MAX_BYTES, "the token is longer than 16 KiB")?;
        let (message, signature) = token.rsplit_once('.').ok_or(MALFORMED)?;
        let (header, claims) = message.split_once('.').ok_or(MALFORMED)?;
        let (header, claims) = (object(header)?, Claims(object(claims)?));
        require(!header.contains_key("crit"), "the token needs an unsupported header extension")?;
        let algorithm = parse_algorithm(header.get("alg").and_then(Value::as_str).unwrap_or_default())?;
        Ok(Self { header, claims, algorithm, message, signature })
    }

    /// Whether `typ` is this media type, given without `application/`. An absent `typ` counts as `JWT`.
    pub fn has_type(&self, wanted: &str) -> bool {
        let found = self.header.get("typ").map_or(Some("JWT"), Value::as_str).unwrap_or_default();
        found.strip_prefix("application/").unwrap_or(found).eq_ignore_ascii_case(wanted)
    }

    /// The claims, if one of `keys` signed them.
    pub fn verify(&self, keys: &KeySet) -> Result<Claims, Invalid> {
        require(keys.0.iter().any(|key| key.signed(self)), "the signature is not from a trusted key")?;
        Ok(self.claims.clone())
    }
}

fn parse_algorithm(name: &str) -> Result<Algorithm, Invalid> {
    let algorithm = name.parse().ok().filter(|_| ALGORITHMS.contains(&name));
    algorithm.ok_or(Invalid("the signing algorithm is not supported"))
}

/// What a token says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claims(pub Map<String, Value>);

impl Claims {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// A time claim, in seconds since the Unix epoch.
    pub fn time(&self, name: &str) -> Option<u64> {
        self.0.get(name)?.as_f64().map(|seconds| seconds as u64)
    }

    pub fn subject(&self) -> Result<&str, Invalid> {
        self.text("sub").filter(|subject| !subject.is_empty()).ok_or(Invalid("the token has no subject"))
    }

    /// From `scope`, or from `scp` as some issuers name it.
    pub fn scopes(&self) -> Scopes {
        self.texts("scope").chain(self.texts("scp")).flat_map(str::split_ascii_whitespace).collect()
    }

    /// Checks issuer, audience, expiry and start. Only the start may be absent.
    pub fn check(&self, issuer: &str, is_audience: impl Fn(&str) -> bool, now: u64) -> Result<(), Invalid> {
        require(self.text("iss") == Some(issuer), "the token is from another issuer")?;
        require(self.texts("aud").any(is_audience), "the token is for another audience")?;
        require(now < self.time("exp").ok_or(Invalid("the token has no expiry"))?, "the token has expired")?;
        let started = self.time("nbf").is_some_and(|start| start <= now + CLOCK_SKEW_SECONDS);
        require(started || !self.0.contains_key("nbf"), "the token is not valid yet")
    }

    /// A claim that is a string or an array of them.
    fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        let values = self.0.get(name).map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        values.into_iter().flatten().filter_map(Value::as_str)
    }
}
