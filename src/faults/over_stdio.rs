//! A layer around a stdio peer.

use std::{io, sync::Arc};

use bytes::Bytes;
use futures_util::{TryStreamExt, future::BoxFuture};
use mcpassay_protocol::{json, lines};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream, duplex},
    sync::Mutex,
};
use tokio_util::io::{ReaderStream, StreamReader};

use super::{
    Call, Layer, Reply,
    layer::{Pending, replace},
};

const PIPE_BYTES: usize = 1 << 16;

struct Outbound<'a, W> {
    layer: &'a Layer,
    pending: Pending,
    output: Mutex<W>,
}

impl Layer {
    /// Serves `input` and `output` by `peer`, which gets a stream to read and one to write.
    pub fn serve_stdio<P>(
        self,
        peer: impl FnOnce(DuplexStream, DuplexStream) -> P + Send + 'static,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> BoxFuture<'static, ()>
    where
        P: Future<Output = ()> + Send,
    {
        let wraps = self.around_stdio.clone();
        let serving = Box::pin(async move {
            let ((to_peer, peer_input), (from_peer, peer_output)) = (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
            let outbound = Outbound { layer: &self, pending: Pending::default(), output: Mutex::new(output) };
            let peer = async {
                peer(peer_input, peer_output).await;
                Ok(())
            };
            let _ = tokio::try_join!(outbound.pass_in(input, to_peer), outbound.pass_out(from_peer), peer);
        });
        wraps.iter().fold(serving, |serving, wrap| wrap(serving))
    }
}

impl<W: AsyncWrite + Unpin> Outbound<'_, W> {
    async fn pass_in(&self, input: impl AsyncRead + Unpin, mut to_peer: DuplexStream) -> io::Result<()> {
        let reads = ReaderStream::new(input).map_ok(|chunk| self.layer.edit_read(chunk));
        let mut lines = StreamReader::new(reads).split(b'\n');
        while let Some(line) = lines.next_segment().await? {
            let mut call = Call::of_line(line.into());
            let reply = self.layer.admit(&mut call);
            let call = Arc::new(call);
            self.pending.push(call.clone());
            match reply {
                None => to_peer.write_all(&[&call.edited_body(), b"\n".as_slice()].concat()).await?,
                Some(Reply::Message(_, message)) => self.emit(lines::encode(&message)).await?,
                Some(Reply::Crash) => return Err(io::ErrorKind::BrokenPipe.into()),
                Some(Reply::Status(_) | Reply::Http(_) | Reply::Silence) => {}
            }
        }
        Ok(())
    }

    async fn pass_out(&self, from_peer: DuplexStream) -> io::Result<()> {
        let mut lines = BufReader::new(from_peer).split(b'\n');
        while let Some(line) = lines.next_segment().await? {
            self.emit([line.as_slice(), b"\n"].concat().into()).await?;
        }
        Ok(())
    }

    async fn emit(&self, line: Bytes) -> io::Result<()> {
        let message = json::parse(&line).ok();
        let call = message.as_ref().and_then(|message| self.pending.cause_of(message));
        let call = call.unwrap_or_else(|| Arc::new(Call::of_line(Bytes::new())));
        let lines = match message {
            Some(message) => replace(&self.layer.messages, &call, message).iter().map(lines::encode).collect(),
            None => vec![line],
        };
        let chunks: Vec<_> = lines.into_iter().flat_map(|line| replace(&self.layer.bytes, &call, line)).collect();
        let mut output = self.output.lock().await;
        for chunk in chunks {
            output.write_all(&chunk).await?;
        }
        output.flush().await
    }
}
