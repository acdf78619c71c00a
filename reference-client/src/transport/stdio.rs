//! stdio: a message a line, over any pair of pipes.

use std::{io, pin::Pin, sync::Arc};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use mcpassay_protocol::lines::{self, LineDecoder};
use serde_json::Value;
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    sync::mpsc,
};
use tokio_util::{io::ReaderStream, task::AbortOnDropHandle};

use super::Messages;
use crate::{Error, limits};

const QUEUED_LINES: usize = 64;

/// The two ends that a server is reached through.
pub struct Pipes {
    from_server: Pin<Box<dyn AsyncRead + Send>>,
    to_server: Pin<Box<dyn AsyncWrite + Send>>,
}

impl Pipes {
    pub fn new(from_server: impl AsyncRead + Send + 'static, to_server: impl AsyncWrite + Send + 'static) -> Self {
        Self { from_server: Box::pin(from_server), to_server: Box::pin(to_server) }
    }
}

/// Starts a server. It is used a second time if the era probe kills the first process.
#[derive(Clone)]
pub struct Launcher {
    pub(super) identity: String,
    launch: Arc<dyn Fn() -> io::Result<Pipes> + Send + Sync>,
}

impl Launcher {
    /// `identity` tells servers apart in the [`EraCache`](crate::EraCache): the folder and the command line will do.
    pub fn new(identity: impl Into<String>, launch: impl Fn() -> io::Result<Pipes> + Send + Sync + 'static) -> Self {
        Self { identity: identity.into(), launch: Arc::new(launch) }
    }
}

/// A task of its own does the writing, so that a cancelled call cannot leave half a line.
pub struct Stdio {
    /// None ends the input.
    queue: mpsc::Sender<Option<Bytes>>,
    _writer: AbortOnDropHandle<io::Result<()>>,
}

impl Stdio {
    pub fn open(launcher: &Launcher) -> Result<(Self, Messages), Error> {
        let Pipes { from_server, mut to_server } = (launcher.launch)()?;
        let (queue, mut queued) = mpsc::channel::<Option<Bytes>>(QUEUED_LINES);
        let writer = tokio::spawn(async move {
            while let Some(Some(line)) = queued.recv().await {
                to_server.write_all(&line).await?;
                to_server.flush().await?;
            }
            to_server.shutdown().await
        });
        Ok((Self { queue, _writer: AbortOnDropHandle::new(writer) }, read_lines(from_server)))
    }

    pub async fn send(&self, message: &Value) -> Result<(), Error> {
        self.queue.send(Some(lines::encode(message))).await.map_err(|_| Error::Closed)
    }

    pub async fn close(&self) {
        if self.queue.send(None).await.is_ok() {
            self.queue.closed().await;
        }
    }
}

fn read_lines(pipe: Pin<Box<dyn AsyncRead + Send>>) -> Messages {
    let start = (ReaderStream::new(pipe), LineDecoder::new(limits::MESSAGE_BYTES));
    let lines = stream::try_unfold(start, async |(mut chunks, mut decoder)| {
        loop {
            tokio::task::consume_budget().await;
            match decoder.next_line()? {
                Some(line) if line.trim_ascii().is_empty() => {}
                Some(line) => return Ok(Some((line, (chunks, decoder)))),
                None => match chunks.next().await {
                    Some(chunk) => decoder.push(&chunk?),
                    None => return Ok(None),
                },
            }
        }
    });
    lines.boxed()
}
