//! Child processes that never outlive us: each leads a process group, which is killed when it is dropped.

use std::{
    collections::VecDeque,
    io,
    path::PathBuf,
    process::{ExitStatus, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::{ChildStdin, ChildStdout},
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

use crate::secrets;

/// How much of a child's log is kept.
const LOG_TAIL_BYTES: usize = 4096;
/// The time between SIGTERM and SIGKILL.
const TERMINATION_GRACE: Duration = Duration::from_millis(500);

/// A command that can be started any number of times.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// The program and its arguments. No shell reads them.
    pub argv: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: Option<PathBuf>,
}

/// A running child. Its stderr is read as it comes, so it cannot block on it.
#[derive(Debug)]
pub struct Process {
    child: Box<dyn ChildWrapper>,
    log: Arc<Mutex<VecDeque<u8>>>,
    log_readers: Vec<AbortOnDropHandle<()>>,
}

impl Program {
    pub fn new(argv: Vec<String>) -> Self {
        Self { argv, ..Self::default() }
    }

    /// The command as one would type it in a POSIX shell, without credentials.
    pub fn shown(&self) -> String {
        shell_words::join(self.argv.iter().map(|word| secrets::redact(word)))
    }

    /// Starts a child that we talk to over its stdin and stdout.
    pub fn spawn_piped(&self) -> io::Result<(Process, ChildStdin, ChildStdout)> {
        self.start(Stdio::piped)?.with_pipes()
    }

    /// Like [`Self::spawn_piped`], but the child writes to our stderr, and so has no log.
    pub fn spawn_sharing_stderr(&self) -> io::Result<(Process, ChildStdin, ChildStdout)> {
        self.start(Stdio::inherit)?.with_pipes()
    }

    /// Starts a child whose stdout is part of its log. Its stdin stays open and empty.
    pub fn spawn(&self) -> io::Result<Process> {
        let mut process = self.start(Stdio::piped)?;
        let stdout = process.child.stdout().take();
        process.log_from(stdout);
        Ok(process)
    }

    fn start(&self, stderr: fn() -> Stdio) -> io::Result<Process> {
        let (name, arguments) = self.argv.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
        let mut command = CommandWrap::with_new(name, |command| {
            command.args(arguments).envs(self.env.iter().map(|(name, value)| (name, value)));
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr());
            if let Some(cwd) = &self.cwd {
                command.current_dir(cwd);
            }
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot start `{name}`: {error}"));
        let mut process = Process { child: command.spawn().map_err(named)?, log: Arc::default(), log_readers: vec![] };
        let stderr = process.child.stderr().take();
        process.log_from(stderr);
        Ok(process)
    }
}

impl Process {
    /// Waits for the child itself to exit. Safe to cancel.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await?;
        // A grandchild may hold the pipe open, so the end of the log is not waited for long.
        while let Some(reader) = self.log_readers.last_mut()
            && timeout(Duration::from_millis(100), reader).await.is_ok()
        {
            self.log_readers.pop();
        }
        Ok(status)
    }

    /// Asks the whole group to end, then kills what is left of it.
    pub async fn stop(self) {
        #[cfg(unix)]
        {
            const SIGTERM: i32 = 15;
            let mut process = self;
            if process.child.signal(SIGTERM).is_ok() {
                let _ = timeout(TERMINATION_GRACE, process.child.wait()).await;
            }
        }
    }

    /// The end of what the child has logged, without credentials.
    pub fn log_tail(&self) -> String {
        let mut log = self.log.lock().expect("no holder of the log panics");
        let is_cut = log.len() == LOG_TAIL_BYTES;
        let text = String::from_utf8_lossy(log.make_contiguous());
        // A cut can split a credential, which would then not be recognised: drop the first word.
        let text = if is_cut { text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest) } else { &text };
        secrets::redact(text.trim()).into_owned()
    }

    fn with_pipes(mut self) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let pipes = self.child.stdin().take().zip(self.child.stdout().take());
        let (stdin, stdout) = pipes.ok_or_else(|| io::Error::other("the child has no pipes"))?;
        Ok((self, stdin, stdout))
    }

    fn log_from(&mut self, pipe: Option<impl AsyncRead + Send + Unpin + 'static>) {
        let (Some(mut pipe), log) = (pipe, self.log.clone()) else { return };
        self.log_readers.push(AbortOnDropHandle::new(tokio::spawn(async move {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
                let mut log = log.lock().expect("no holder of the log panics");
                log.extend(&chunk[length.saturating_sub(LOG_TAIL_BYTES)..length]);
                let excess = log.len().saturating_sub(LOG_TAIL_BYTES);
                log.drain(..excess);
            }
        })));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.start_kill();
    }
}
