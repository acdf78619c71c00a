//! Reading other servers' JSON, within limits.

use std::{io, time::Duration};

use http::{HeaderMap, StatusCode};
use mcpassay_protocol::{
    http::{Handler, Request},
    oauth::{
        metadata::{ServerMetadata, server_metadata_urls},
        request,
    },
};
use serde_json::Value;
use url::Url;

const MAX_BYTES: usize = 64 << 10;
const TIMEOUT: Duration = Duration::from_secs(10);

/// The headers and body of a 200 answer. Redirects are not followed.
pub(super) async fn send(http: &Handler, request: Request) -> io::Result<(HeaderMap, Value)> {
    let exchange = async {
        let (head, body) = http.call(request).await?.into_parts();
        if head.status != StatusCode::OK {
            return Err(io::Error::other(format!("HTTP {}", head.status)));
        }
        Ok((head.headers, serde_json::from_slice(&body.read(MAX_BYTES).await?)?))
    };
    tokio::time::timeout(TIMEOUT, exchange).await?
}

pub(super) async fn get(http: &Handler, url: &Url) -> io::Result<(HeaderMap, Value)> {
    send(http, request::get(url)?).await
}

/// The first well-known document that is the issuer's own.
pub(super) async fn server_metadata(http: &Handler, issuer: &str) -> Option<ServerMetadata> {
    for url in server_metadata_urls(&Url::parse(issuer).ok()?) {
        if let Ok((_, document)) = get(http, &url).await
            && document["issuer"] == issuer
        {
            return serde_json::from_value(document).ok();
        }
    }
    None
}
