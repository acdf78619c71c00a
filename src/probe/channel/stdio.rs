//! A server's standard input and output.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use mcpassay_protocol::lines::LineDecoder;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    sync::Mutex,
    task::JoinHandle,
    time::{sleep, timeout},
};

use super::{Outlet, switchboard::Switchboard};
use crate::{
    limits::EXCHANGE_BYTES,
    probe::{Writing, intake::Intake},
    target::{Child, Launched, Launcher},
    transcript::{Allowance, End, Frame},
    verdict::{Outcome, Stop},
};

/// How long a server whose output has closed may take to exit, so that we can say how it did.
const EXIT_PATIENCE: Duration = Duration::from_millis(500);
/// The most that is pieced together from lines that are not messages.
const SALVAGE_BYTES: usize = 1 << 20;
/// Lets the server read one piece of a line before the next comes. If it is slower, it just reads them together.
const PIECE_PAUSE: Duration = Duration::from_millis(10);

pub struct Pipes {
    stdin: Mutex<Option<Stdin>>,
    child: Mutex<Option<Child>>,
}

struct Stdin {
    pipe: Box<dyn AsyncWrite + Send + Unpin>,
    /// Lines that wait for the next write.
    held: Vec<u8>,
}

pub(super) fn start(launcher: &Launcher, switchboard: Arc<Switchboard>) -> Outcome<(Outlet, JoinHandle<()>)> {
    let Launched { child, stdin, stdout } = launcher.launch().map_err(|error| Stop::Blocked(error.to_string()))?;
    let pipes = Arc::new(Pipes {
        stdin: Mutex::new(Some(Stdin { pipe: stdin, held: Vec::new() })),
        child: Mutex::new(Some(child)),
    });
    let outlet = Outlet::Stdin(pipes.clone());
    let reader = tokio::spawn(async move {
        let end = match read_lines(stdout, &switchboard).await {
            Some(limit) => limit,
            None => {
                End::Closed(pipes.ended(EXIT_PATIENCE).await.unwrap_or_else(|| "the server closed its stdout".into()))
            }
        };
        switchboard.hang_up(end);
    });
    Ok((outlet, reader))
}

/// Delivers lines until the output ends, or one passes the limit.
async fn read_lines(mut stdout: impl AsyncRead + Unpin, switchboard: &Switchboard) -> Option<End> {
    let (mut decoder, mut salvage, mut chunk) =
        (LineDecoder::new(EXCHANGE_BYTES), Salvage::default(), vec![0; 1 << 16]);
    let mut intake = Intake::default();
    while let Ok(length @ 1..) = stdout.read(&mut chunk).await {
        decoder.push(&chunk[..length]);
        while let Some(line) = decoder.next_line().transpose() {
            let Ok(line) = line else { return Some(Allowance::too_long()) };
            if let Err(limit) = Allowance::default().charge(&line, 0) {
                switchboard.cut_off(&limit);
                continue;
            }
            let frame = Frame::parse(line);
            let salvaged = salvage.push(&frame);
            for frame in [frame].into_iter().chain(salvaged) {
                switchboard.deliver(frame);
            }
            tokio::task::coop::consume_budget().await;
        }
        intake.admit(decoder.held()).await;
    }
    let rest = decoder.finish();
    if !rest.trim_ascii().is_empty() {
        switchboard.deliver(Frame::parse(rest));
    }
    None
}

/// Finds a message that was printed over several lines, or after other text. The lines are a finding of their own;
/// with the message recovered, the cases that wait for it need not time out as well.
#[derive(Default)]
struct Salvage(Vec<u8>);

impl Salvage {
    fn push(&mut self, line: &Frame) -> Option<Frame> {
        let is_message = line.messages().first().is_some_and(|message| message.get("jsonrpc").is_some());
        let bytes = line.bytes.trim_ascii_end();
        if is_message || bytes == b"{" || self.0.len() > SALVAGE_BYTES {
            self.0.clear();
        }
        let is_first = self.0.is_empty();
        let start = if is_first { bytes.iter().position(|byte| *byte == b'{').filter(|_| !is_message)? } else { 0 };
        self.0.extend(bytes[start..].iter().chain(b"\n"));
        if !(bytes == b"}" || (is_first && bytes != b"{")) {
            return None;
        }
        let frame = Frame::parse(Bytes::from(std::mem::take(&mut self.0)));
        frame.messages().first()?.get("jsonrpc")?;
        Some(frame)
    }
}

impl Stdin {
    async fn write(&mut self, line: &[u8], manner: &Writing) -> std::io::Result<()> {
        let start = self.held.len();
        self.held.extend(line.iter().chain(b"\n"));
        let cuts = match manner {
            Writing::WithNext => return Ok(()),
            Writing::CutAt(cuts) => cuts.as_slice(),
            Writing::Whole => &[],
        };
        let (bytes, mut written) = (std::mem::take(&mut self.held), 0);
        for cut in cuts {
            let end = (start + cut).clamp(written, bytes.len());
            self.pipe.write_all(&bytes[written..end]).await?;
            written = end;
            sleep(PIECE_PAUSE).await;
        }
        self.pipe.write_all(&bytes[written..]).await
    }
}

impl Pipes {
    /// Writes one line. Gives `Open` unless the server has stopped reading.
    pub async fn write(&self, line: &[u8], manner: &Writing, patience: Duration) -> End {
        let writing = async {
            if let Some(stdin) = self.stdin.lock().await.as_mut() {
                // If the pipe is broken, the reader says why.
                let _ = stdin.write(line, manner).await;
            }
        };
        timeout(patience, writing).await.map_or(End::TimedOut(patience), |()| End::Open)
    }

    pub async fn close(&self, patience: Duration) -> bool {
        self.stdin.lock().await.take();
        self.ended(patience).await.is_some()
    }

    async fn ended(&self, patience: Duration) -> Option<String> {
        timeout(patience, async { Some(self.child.lock().await.as_mut()?.ended().await) }).await.ok()?
    }

    pub async fn stop(&self) {
        if let Ok(mut stdin) = self.stdin.try_lock() {
            stdin.take();
        }
        if let Some(child) = self.child.lock().await.take() {
            child.stop().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_recovered_from_stray_text_and_indentation() {
        let output = "ready {\"jsonrpc\":1}\nlog {x}\n{\n  \"jsonrpc\": 2,\n  \"a\": {\n  }\n}\n{\"jsonrpc\":3}";
        let mut salvage = Salvage::default();
        let found = output.lines().filter_map(|line| salvage.push(&Frame::parse(line.into())));
        assert_eq!(found.map(|frame| frame.json.unwrap()["jsonrpc"].clone()).collect::<Vec<_>>(), [1, 2]);
    }
}
