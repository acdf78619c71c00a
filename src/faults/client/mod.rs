//! Layers between the reference client and its server, which make it a flawed client or an odd one.
//!
//! A flaw in what the client sends is an edit of its requests. A flaw in what it understands is a layer that hides
//! from it what it should have acted on, or turns what it should have accepted into an error.

mod answers;
mod oauth;
mod oddities;
mod reading;
mod sending;
mod tools;

use mcpassay_reference_client::Pipes;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, copy, duplex};

use super::{Fault, Layer};

const PIPE_BYTES: usize = 1 << 16;

#[rustfmt::skip]
const TOPICS: &[&[Fault]] = &[
    answers::FAULTS,
    oauth::FAULTS,
    oddities::FAULTS,
    reading::FAULTS,
    sending::FAULTS,
];

pub fn all() -> impl Iterator<Item = &'static Fault> + Clone {
    TOPICS.iter().copied().flatten()
}

/// The client layers with these names, stacked.
pub fn stack(names: &[String]) -> anyhow::Result<Layer> {
    super::stack_from(all(), names)
}

impl Layer {
    /// A stdio server's pipes, as a client sees them through this layer.
    pub fn pipes(
        self,
        mut from_server: impl AsyncRead + Send + Unpin + 'static,
        mut to_server: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Pipes {
        if !self.edits_traffic() {
            return Pipes::new(from_server, to_server);
        }
        let ((client_output, input), (output, client_input)) = (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
        let server = async move |mut input, mut output| {
            let inbound = async { copy(&mut input, &mut to_server).await.and(to_server.shutdown().await) };
            let _ = tokio::join!(inbound, copy(&mut from_server, &mut output));
        };
        tokio::spawn(self.serve_stdio(server, input, output));
        Pipes::new(client_input, client_output)
    }
}
