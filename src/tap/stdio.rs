//! The tap on stdio: a relay of bytes in both directions.

use std::io;

use bytes::Bytes;
use mcpassay_protocol::lines::LineDecoder;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::{Tap, channel::Channel};
use crate::{
    limits::EXCHANGE_BYTES,
    results::Transport,
    transcript::{Exchange, Frame},
};

const CHUNK_BYTES: usize = 1 << 16;

impl Tap {
    /// Relays between a client and one server process, each given as what it writes and what it reads.
    /// The end of the client's output closes the server's input. The relay ends with the server's output.
    pub async fn relay(
        &self,
        (from_client, to_client): (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        (from_server, to_server): (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
    ) -> io::Result<()> {
        let channel = Channel::new(self.clone(), Transport::Stdio);
        let inbound = async {
            let sent = |line| _ = channel.client_sent(Exchange::new(Transport::Stdio, None, Some(Frame::parse(line))));
            // A server that has stopped reading may still have something to say.
            let _ = copy_lines(from_client, to_server, &channel, sent).await;
            std::future::pending().await
        };
        tokio::select! {
            never = inbound => never,
            ended = copy_lines(from_server, to_client, &channel, |line| channel.server_sent(Frame::parse(line))) => ended,
        }
    }
}

/// Shows each line to `observe` before its last byte goes on. What follows the last line feed counts as a line.
async fn copy_lines(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    channel: &Channel,
    observe: impl Fn(Bytes),
) -> io::Result<()> {
    let (mut chunk, mut decoder) = (vec![0; CHUNK_BYTES], Some(LineDecoder::new(EXCHANGE_BYTES)));
    while let length @ 1.. = from.read(&mut chunk).await? {
        decoder.iter_mut().for_each(|decoder| decoder.push(&chunk[..length]));
        while let Some(line) = decoder.as_mut().and_then(|decoder| decoder.next_line().transpose()) {
            match line {
                Ok(line) => observe(line),
                Err(_) => {
                    channel.lose_track();
                    decoder = None;
                }
            }
        }
        to.write_all(&chunk[..length]).await?;
        to.flush().await?;
    }
    decoder.map(LineDecoder::finish).filter(|rest| !rest.is_empty()).into_iter().for_each(observe);
    to.shutdown().await
}
