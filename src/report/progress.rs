//! A status line on standard error while a run lasts.

use std::{
    io::{IsTerminal, Write},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::words::{clip, plain};

/// Fits an 80-column terminal, so that the line never wraps and can be redrawn.
const WIDTH: usize = 76;
const TERMINAL_PERIOD: Duration = Duration::from_millis(250);
const LOG_PERIOD: Duration = Duration::from_secs(10);

/// Redrawn in place on a terminal, a plain line now and then in a log, and silent if the run is quick.
///
/// Share it by reference or in an `Arc`. Dropping it erases the line, so drop it before printing the report.
pub struct Progress {
    state: Arc<Mutex<State>>,
    painter: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

#[derive(Default)]
struct State {
    label: String,
    total: usize,
    done: usize,
    failed: usize,
}

impl Progress {
    pub fn new(label: impl Into<String>) -> Self {
        let state = Arc::new(Mutex::new(State { label: label.into(), ..State::default() }));
        let (stop, stopped) = mpsc::channel();
        let shared = Arc::clone(&state);
        let painter = thread::Builder::new().spawn(move || paint(&shared, &stopped));
        Self { state, painter: painter.ok().map(|painter| (stop, painter)) }
    }

    /// Counts, but shows nothing.
    pub fn hidden() -> Self {
        Self { state: Arc::default(), painter: None }
    }

    /// Says what is going on now.
    pub fn set_label(&self, label: impl Into<String>) {
        lock(&self.state).label = label.into();
    }

    /// Expects `steps` more steps. With no total, the line shows just the count.
    pub fn add_total(&self, steps: usize) {
        lock(&self.state).total += steps;
    }

    /// Counts one finished step.
    pub fn advance(&self, failed: bool) {
        let mut state = lock(&self.state);
        state.done += 1;
        state.failed += usize::from(failed);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            let _ = painter.join();
        }
    }
}

impl State {
    fn line(&self, elapsed: Duration) -> String {
        let steps = match (self.done, self.total) {
            (0, 0) => String::new(),
            (done, 0) => format!(", {done} done"),
            (done, total) => format!(", {done}/{total}"),
        };
        let failed = if self.failed == 0 { String::new() } else { format!(", {} failed", self.failed) };
        clip(&format!("[{} s{steps}{failed}] {}", elapsed.as_secs(), plain(&self.label)), WIDTH)
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Errors are ignored: a run is worth finishing even when nobody can watch it.
fn paint(state: &Mutex<State>, stopped: &mpsc::Receiver<()>) {
    let started = Instant::now();
    let mut stderr = std::io::stderr();
    let redraw = stderr.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let period = if redraw { TERMINAL_PERIOD } else { LOG_PERIOD };
    let mut width = 0;
    while stopped.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
        let line = lock(state).line(started.elapsed());
        width = width.max(line.chars().count());
        let _ = stderr.write_all(if redraw { format!("\r{line:width$}\r") } else { line + "\n" }.as_bytes());
    }
    if redraw && width > 0 {
        let _ = stderr.write_all(format!("\r{:width$}\r", "").as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_counts_steps_and_holds_no_escapes() {
        let progress = Progress::hidden();
        progress.set_label("testing \x1b[2Jserver");
        progress.add_total(3);
        progress.advance(true);
        progress.advance(false);
        let line = lock(&progress.state).line(Duration::from_secs(2));
        assert_eq!(line, r"[2 s, 2/3, 1 failed] testing \u{1b}[2Jserver");
    }
}
