//! The transports on which all answers share one stream: stdio and HTTP+SSE.

mod event_stream;
mod stdio;
mod switchboard;

use std::{sync::Arc, time::Duration};

use http::HeaderMap;
pub use switchboard::Mailbox;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use self::{stdio::Pipes, switchboard::Switchboard};
use super::{Draft, Live, Session};
use crate::{
    target::Reach,
    transcript::{End, Exchange, Frame},
    verdict::Outcome,
};

pub struct Channel {
    outlet: Outlet,
    switchboard: Arc<Switchboard>,
    reader: AbortOnDropHandle<()>,
}

/// Where the client's messages go.
enum Outlet {
    Stdin(Arc<Pipes>),
    Endpoint(Url),
}

impl Channel {
    /// Starts the server or opens its event stream, and gives the channel to `session`.
    pub async fn attach(session: &Session) -> Outcome {
        let switchboard = Arc::new(Switchboard::new(session));
        let (outlet, reader) = match &session.probe().target.reach {
            Reach::Stdio(launcher) => stdio::start(launcher, switchboard.clone())?,
            Reach::Url(remote) => event_stream::open(session, remote.url(), switchboard.clone()).await?,
        };
        let _ = session.state.channel.set(Self { outlet, switchboard, reader: AbortOnDropHandle::new(reader) });
        Ok(())
    }

    pub async fn open(&self, session: &Session, draft: &Draft, sent: Frame, headers: HeaderMap) -> Outcome<Live> {
        let mut draft = draft.clone();
        if draft.timeout.is_none() && matches!(self.outlet, Outlet::Stdin(_)) && !self.switchboard.has_answered() {
            draft.timeout = Some(session.probe().timeouts.startup);
        }
        let (timeout, mailbox) = (session.timeout_of(&draft), self.switchboard.open(&sent));
        let exchange = match &self.outlet {
            Outlet::Stdin(pipes) => {
                let end = pipes.write(&sent.bytes, &draft.writing, timeout).await;
                Exchange { end, ..Exchange::new(session.transport(), None, Some(sent)) }
            }
            Outlet::Endpoint(url) => event_stream::post(session, &draft, url, sent, headers).await?,
        };
        let mailbox = (exchange.end == End::Open).then_some(mailbox);
        Ok(Live::over_channel(session, &draft, exchange, mailbox))
    }

    /// Closes a stdio server's input, and says whether it then ended within `patience`.
    pub async fn close_input(&self, patience: Duration) -> bool {
        match &self.outlet {
            Outlet::Stdin(pipes) => pipes.close(patience).await,
            Outlet::Endpoint(_) => false,
        }
    }

    pub async fn stop(&self) {
        self.reader.abort();
        self.switchboard.hang_up(End::Closed("the harness closed the connection".into()));
        if let Outlet::Stdin(pipes) = &self.outlet {
            pipes.stop().await;
        }
    }
}
