//! Starts stdio servers: child processes, or a server inside this process.

use std::{fmt, io, sync::Arc};

use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, duplex};
use tokio_util::task::AbortOnDropHandle;

use crate::process::{Process, Program};

const PIPE_BYTES: usize = 1 << 16;

#[derive(Clone)]
pub enum Launcher {
    Program(Program),
    /// Serves until its input, the first stream, ends.
    InProcess(Arc<dyn Fn(DuplexStream, DuplexStream) -> BoxFuture<'static, ()> + Send + Sync>),
}

pub struct Launched {
    pub child: Child,
    pub stdin: Box<dyn AsyncWrite + Send + Unpin>,
    pub stdout: Box<dyn AsyncRead + Send + Unpin>,
}

/// A running stdio server. Dropping it ends it.
#[derive(Debug)]
pub enum Child {
    Process(Process),
    Task(Option<AbortOnDropHandle<()>>),
}

impl Launcher {
    pub fn launch(&self) -> io::Result<Launched> {
        Ok(match self {
            Self::Program(program) => {
                let (process, stdin, stdout) = program.spawn_piped()?;
                Launched { child: Child::Process(process), stdin: Box::new(stdin), stdout: Box::new(stdout) }
            }
            Self::InProcess(serve) => {
                let ((stdin, input), (stdout, output)) = (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
                let task = AbortOnDropHandle::new(tokio::spawn(serve(input, output)));
                Launched { child: Child::Task(Some(task)), stdin: Box::new(stdin), stdout: Box::new(stdout) }
            }
        })
    }
}

impl fmt::Debug for Launcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(program) => f.write_str(&program.shown()),
            Self::InProcess(_) => f.write_str("InProcess"),
        }
    }
}

impl Child {
    /// Waits for the server to end, and says how it did. Safe to cancel.
    pub async fn ended(&mut self) -> String {
        match self {
            Self::Process(process) => match process.wait().await {
                Ok(status) => format!("the server ended with {status}{}", last_words(process)),
                Err(error) => format!("the server was lost: {error}"),
            },
            Self::Task(task) => {
                if let Some(running) = task {
                    let _ = running.await;
                    *task = None;
                }
                "the server ended".into()
            }
        }
    }

    pub async fn stop(self) {
        if let Self::Process(process) = self {
            process.stop().await;
        }
    }
}

/// The line of a child's log that most likely says what went wrong, ready to follow a sentence.
pub fn last_words(process: &Process) -> String {
    let log = process.log_tail();
    let mut lines = log.lines().map(str::trim).filter(|line| line.contains(char::is_alphabetic)).rev();
    let is_cause = |line: &&str| line.contains("Error:") || line.contains("error:") || line.contains("panicked");
    match lines.clone().find(is_cause).or_else(|| lines.next()) {
        Some(line) => format!("; its log says: {}", line.chars().take(200).collect::<String>()),
        None => String::new(),
    }
}
