//! Newline-delimited messages over a pair of byte streams.

use std::{io, time::Duration};

use mcpassay_protocol::lines;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter},
    sync::mpsc,
};
use tokio_util::sync::CancellationToken;

use super::connection::Connection;
use crate::{
    Gateway,
    exchange::{self, Outgoing, Peer},
};

/// How long requests in flight may go on after the end of input.
const GRACE: Duration = Duration::from_secs(2);

impl Gateway {
    /// Serves one client, of either era or both, until its input ends. The client is the local principal.
    pub async fn serve_stdio(&self, reader: impl AsyncRead + Unpin, writer: impl AsyncWrite + Unpin) -> io::Result<()> {
        self.keep_pruning();
        let ((outbox, outgoing), input_ended) = (exchange::outbox(), CancellationToken::new());
        let identity = Some(self.0.local.clone());
        let peer = Peer { gateway: self.clone(), identity, outbox, input_ended: Some(input_ended.clone()) };
        let connection = Connection::new(self.config().serves_modern());
        let reading = async move {
            read(BufReader::new(reader), &connection, &peer).await?;
            input_ended.cancel();
            let _ = tokio::time::timeout(GRACE, connection.drained()).await;
            Ok(())
        };
        tokio::try_join!(reading, write(BufWriter::new(writer), outgoing)).map(drop)
    }
}

async fn read(mut reader: impl AsyncBufRead + Unpin, connection: &Connection, peer: &Peer) -> io::Result<()> {
    // One byte over the limit is enough for the message to be refused.
    let longest = (peer.gateway.config().limits.message_bytes as u64).saturating_add(1);
    loop {
        let mut line = Vec::new();
        if (&mut reader).take(longest).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let is_whole = line.pop_if(|last| *last == b'\n').is_some();
        if !line.trim_ascii().is_empty()
            && let Err(refusal) = connection.receive(peer, &line).await
        {
            peer.send(refusal.message()).await;
        }
        if !is_whole && line.len() as u64 == longest {
            skip_line(&mut reader).await?;
        }
    }
}

async fn skip_line(reader: &mut (impl AsyncBufRead + Unpin)) -> io::Result<()> {
    let mut part = Vec::new();
    while part.last() != Some(&b'\n') {
        part.clear();
        if reader.take(1 << 16).read_until(b'\n', &mut part).await? == 0 {
            break;
        }
    }
    Ok(())
}

async fn write(mut writer: impl AsyncWrite + Unpin, mut outgoing: mpsc::Receiver<Outgoing>) -> io::Result<()> {
    while let Some(next) = outgoing.recv().await {
        if let Outgoing::Message(message) = next {
            writer.write_all(&lines::encode(&message)).await?;
        }
        if outgoing.is_empty() {
            writer.flush().await?;
        }
    }
    writer.shutdown().await
}
