//! HTTP+SSE: one GET stream carries all that the server says, and names the URL to POST to.

use http::HeaderMap;
use mcpassay_protocol::http::Handler;
use serde_json::Value;
use url::Url;

use super::{Messages, events::Events, web::Endpoint};
use crate::Error;

pub struct HttpSse(Endpoint);

impl HttpSse {
    pub async fn open(url: Url, handler: Handler, headers: HeaderMap) -> Result<(Self, Messages), Error> {
        let stream = Endpoint { url, handler };
        let mut events = Events::new(stream.get_events(headers).await?);
        let named = loop {
            let event = events.next().await?.ok_or_else(|| Error::invalid("the stream has no `endpoint` event"))?;
            if event.name.as_deref() == Some("endpoint") {
                break event.data.unwrap_or_default();
            }
        };
        let url = stream.url.join(&String::from_utf8_lossy(&named)).map_err(Error::invalid)?;
        // The caller's headers may hold credentials.
        if url.origin() != stream.url.origin() {
            return Err(Error::invalid("the `endpoint` event names another origin"));
        }
        Ok((Self(Endpoint { url, ..stream }), events.into_messages()))
    }

    pub async fn send(&self, message: &Value, headers: HeaderMap) -> Result<(), Error> {
        self.0.post(message, headers).await.map(drop)
    }
}
