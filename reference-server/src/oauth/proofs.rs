//! The stateful half of checking DPoP proofs: single use and nonces.

use std::time::Duration;

use http::HeaderValue;
use mcpassay_protocol::{
    http::Request,
    oauth::{
        Secret,
        dpop::{Call, PROOF_HEADER, USE_NONCE, WINDOW_SECONDS},
        jwt::{self, Invalid},
        sha256,
    },
};
use url::Url;

use super::{expiring::Expiring, reply::Failure};

const MAX_REMEMBERED: usize = 1 << 17;
/// A nonce is handed out for this long, and accepted for as long again.
const NONCE_SECONDS: u64 = 300;

/// How a server binds tokens to their holder's key (RFC 9449).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dpop {
    /// Plain bearer tokens are refused.
    pub required: bool,
    /// Each proof must repeat a recent nonce of this server's.
    pub nonces: bool,
}

pub(super) struct Proofs {
    pub policy: Dpop,
    nonce_seed: Secret,
    used: Expiring<()>,
}

impl Proofs {
    pub fn new(policy: Dpop) -> Self {
        Self { policy, nonce_seed: Secret::random(), used: Expiring::new(MAX_REMEMBERED) }
    }

    /// The thumbprint of the key that vouches for `request`, which was sent to `url`.
    pub fn check(&self, request: &Request, url: &Url, access_token: Option<&str>) -> Result<String, Failure> {
        let refuse = |Invalid(reason)| Failure::new("invalid_dpop_proof", reason);
        let headers: Vec<_> = request.headers().get_all(PROOF_HEADER).iter().map(HeaderValue::to_str).collect();
        let [Ok(proof)] = headers[..] else { return Err(refuse(Invalid("exactly one DPoP proof is needed"))) };
        let now = jwt::now();
        let proof = Call { method: request.method(), url, access_token }.verify(proof, now).map_err(refuse)?;
        let is_recent = |nonce| [now, now - NONCE_SECONDS].map(|time| self.nonce_at(time)).contains(nonce);
        if self.policy.nonces && !proof.nonce.as_ref().is_some_and(is_recent) {
            let failure = Failure::new(USE_NONCE, "the proof must hold the nonce of the DPoP-Nonce header");
            return Err(failure.with_nonce(self.nonce_at(now)));
        }
        let lifetime = Duration::from_secs(2 * WINDOW_SECONDS + 1);
        if !self.used.insert_new(&format!("{} {}", proof.thumbprint, proof.id), (), lifetime) {
            return Err(refuse(Invalid("the proof was used before")));
        }
        Ok(proof.thumbprint)
    }

    fn nonce_at(&self, time: u64) -> String {
        sha256(&format!("{} {}", time / NONCE_SECONDS, self.nonce_seed.expose()))
    }
}
