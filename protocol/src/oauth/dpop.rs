//! Proofs that a request comes from the holder of a key (DPoP, RFC 9449).

use http::Method;
use serde_json::json;
use url::Url;

use super::{
    jwt::{Invalid, PublicKey, SigningKey, Unverified, require},
    metadata::on_origin,
    random_id, sha256,
};

/// The authorization scheme and token type of a bound token.
pub const SCHEME: &str = "DPoP";
pub const PROOF_HEADER: &str = "dpop";
pub const NONCE_HEADER: &str = "dpop-nonce";
/// The error by which a server asks for its nonce to be in the proof.
pub const USE_NONCE: &str = "use_dpop_nonce";
/// A proof is good for this long before and after the time that it states.
pub const WINDOW_SECONDS: u64 = 60;
const TYPE: &str = "dpop+jwt";

/// The request that a proof is made for.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub method: &'a Method,
    pub url: &'a Url,
    pub access_token: Option<&'a str>,
}

/// A valid proof. Whether its id is new and its nonce current is for the server to judge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub thumbprint: String,
    pub id: String,
    pub nonce: Option<String>,
}

impl Call<'_> {
    pub fn prove(&self, key: &SigningKey, nonce: Option<&str>, now: u64) -> String {
        let mut claims = json!({ "jti": random_id(), "htm": self.method.as_str(), "htu": bare(self.url), "iat": now });
        if let Some(token) = self.access_token {
            claims["ath"] = json!(sha256(token));
        }
        if let Some(nonce) = nonce {
            claims["nonce"] = json!(nonce);
        }
        key.sign_with(&[("typ", json!(TYPE)), ("jwk", key.public().jwk())], &claims)
    }

    pub fn verify(&self, proof: &str, now: u64) -> Result<Proof, Invalid> {
        let proof = Unverified::parse(proof)?;
        require(proof.has_type(TYPE), "the proof's type is not dpop+jwt")?;
        let key =
            proof.header.get("jwk").and_then(PublicKey::from_jwk).ok_or(Invalid("the proof has no public key"))?;
        let claims = proof.verify(&(&key).into())?;
        let url = claims.text("htu").and_then(|url| Url::parse(url).ok());
        require(claims.text("htm") == Some(self.method.as_str()), "the proof is for another method")?;
        require(url.is_some_and(|url| bare(&url) == bare(self.url)), "the proof is for another URL")?;
        require(claims.time("iat").is_some_and(|at| at.abs_diff(now) <= WINDOW_SECONDS), "the proof is not recent")?;
        let covers = |token| claims.text("ath") == Some(&sha256(token));
        require(self.access_token.is_none_or(covers), "the proof is for another token")?;
        Ok(Proof {
            thumbprint: key.thumbprint().to_owned(),
            id: claims.text("jti").ok_or(Invalid("the proof has no id"))?.to_owned(),
            nonce: claims.text("nonce").map(str::to_owned),
        })
    }
}

/// A proof names its URL without query or fragment.
fn bare(url: &Url) -> Url {
    on_origin(url, url.path())
}
