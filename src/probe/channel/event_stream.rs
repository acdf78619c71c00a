//! The HTTP+SSE transport: one long GET brings the answers to what is posted to the endpoint that it names.

use std::sync::Arc;

use futures_util::StreamExt;
use http::{HeaderMap, Method};
use mcpassay_protocol::http::{Body, EVENT_STREAM};
use tokio::{
    task::JoinHandle,
    time::{Instant, timeout_at},
};
use url::Url;

use super::{Outlet, switchboard::Switchboard};
use crate::{
    probe::{Draft, Session, streamable::Started},
    transcript::{BodyReader, End, Exchange, Frame},
    verdict::{Outcome, blocked, fail},
};

/// Fails with the GET's exchange if `url` is not such a server.
pub(super) async fn open(
    session: &Session,
    url: &Url,
    switchboard: Arc<Switchboard>,
) -> Outcome<(Outlet, JoinHandle<()>)> {
    let (get, timeout) = (Draft::bodiless(Method::GET), session.probe().timeouts.answer);
    let mut headers = session.headers(&get, false)?;
    headers.remove(mcpassay_protocol::headers::PROTOCOL_VERSION);
    let Started { mut exchange, body, deadline } = session.start_http(&get, None, None, headers, timeout).await?;
    let Some(mut body) = body.filter(|_| exchange.status() == Some(200) && exchange.has_media_type(EVENT_STREAM))
    else {
        return fail(&Arc::new(exchange), "GET opens no event stream");
    };
    let mut reader = BodyReader::events();
    let endpoint = loop {
        if let Some(event) = exchange.events.iter().find(|event| event.name.as_deref() == Some("endpoint")) {
            break url.join(String::from_utf8_lossy(event.data.as_deref().unwrap_or_default()).trim());
        }
        if !matches!(timeout_at(deadline, read(&mut body, &mut reader, &mut exchange)).await, Ok(Ok(()))) {
            return fail(&Arc::new(exchange), "the event stream names no endpoint");
        }
    };
    let opening = session.record(exchange.take_segment());
    let endpoint = match endpoint {
        Ok(endpoint) if endpoint.origin() == url.origin() => endpoint,
        Ok(_) => {
            return blocked("the event stream names an endpoint on another origin, where the harness sends nothing");
        }
        Err(error) => return fail(&opening, format!("the event stream's endpoint is not a URI: {error}")),
    };
    let delivering = tokio::spawn(async move {
        loop {
            let progress = read(&mut body, &mut reader, &mut exchange).await;
            exchange.take_segment().frames.into_iter().for_each(|frame| switchboard.deliver(frame));
            if let Err(end) = progress {
                return switchboard.hang_up(end);
            }
        }
    });
    Ok((Outlet::Endpoint(endpoint), delivering))
}

async fn read(body: &mut Body, reader: &mut BodyReader, exchange: &mut Exchange) -> Result<(), End> {
    match body.next().await {
        Some(Ok(chunk)) => reader.push(&chunk, exchange),
        Some(Err(error)) => Err(End::Closed(error.to_string())),
        None => Err(End::Closed("the server ended the event stream".into())),
    }
}

/// Posts one message. The exchange stays open unless the post was refused, when its body is the answer.
pub async fn post(
    session: &Session,
    draft: &Draft,
    endpoint: &Url,
    sent: Frame,
    headers: HeaderMap,
) -> Outcome<Exchange> {
    let timeout = session.timeout_of(draft);
    let Started { mut exchange, body, .. } =
        session.start_http(draft, Some(endpoint), Some(sent), headers, timeout).await?;
    let Some(body) = body else { return Ok(exchange) };
    let answer = timeout_at(Instant::now() + timeout, body.read(1 << 20)).await;
    if exchange.status().is_some_and(|status| status >= 300) {
        exchange.frames.extend(answer.ok().and_then(Result::ok).filter(|body| !body.is_empty()).map(Frame::parse));
        exchange.end = End::Complete;
    }
    Ok(exchange)
}
