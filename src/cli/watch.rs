//! `mcpassay watch`.

use std::{collections::HashSet, io::Write, sync::Arc, time::Duration};

use anyhow::ensure;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::{
    Exit,
    output::{Output, OutputArgs, remark},
    selection::SelectionArgs,
    target::{parse_seconds, parse_url},
};
use crate::{
    catalogue,
    interrupt::interrupted,
    process::Program,
    results::{Command, Report, Status},
    rules, secrets,
    target::{NetworkOptions, shown_url},
    watch::{Judge, Proxy, relay},
};

/// The least time between two looks at the verdicts so far.
const REFRESH_PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("server").required(true))]
#[command(mut_arg("rate", |arg| arg.hide(true)), mut_arg("shard", |arg| arg.hide(true)))]
pub struct WatchArgs {
    /// The server's URL. The host is given the loopback URL that is printed instead
    #[arg(group = "server")]
    url: Option<String>,
    /// A stdio server. Have the host start this whole command in its place; the report goes to standard error
    #[arg(last = true, group = "server", value_name = "CMD")]
    command: Vec<String>,
    /// The loopback port to listen on [default: any free one]
    #[arg(long, value_name = "N", conflicts_with = "command")]
    port: Option<u16>,
    /// Stop after this long [default: on Ctrl-C, or when either side of stdio ends]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time: Option<Duration>,
    /// Replace the host's Accept-Encoding, since compressed answers are not judged
    #[arg(long, conflicts_with = "command")]
    no_compression: bool,
    #[command(flatten)]
    network: NetworkOptions,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

type Carrying = JoinHandle<std::io::Result<()>>;

impl WatchArgs {
    pub async fn run(self) -> anyhow::Result<Exit> {
        ensure!(self.network.rate.is_none(), "--rate does not apply: the host sets the pace");
        ensure!(self.selection.shard.is_none(), "--shard does not apply: traffic cannot be split");
        let output = if self.url.is_some() { self.output.prepare()? } else { self.output.prepare()?.on_stderr() };
        let (stop, interruption) = (CancellationToken::new(), interrupted());
        let blank = Report { narrowed: self.selection.narrows(), ..Report::start(Command::Watch) };
        let (judge, mut carrying) = self.start(stop.clone()).await?;
        let stopping = async {
            let _ = tokio::time::timeout(self.time.unwrap_or(Duration::MAX), interruption).await;
            stop.cancel();
            std::future::pending().await
        };
        tokio::select! {
            ended = &mut carrying => ended??,
            () = stopping => {}
            () = keep_up_to_date(&judge, &blank, &output) => {}
        }
        output.finish(report(&judge, &blank))
    }

    /// The traffic gets a task of its own, so that writing a report never holds it up.
    async fn start(&self, stop: CancellationToken) -> anyhow::Result<(Arc<Judge>, Carrying)> {
        let rules = catalogue::checks().iter().filter(|check| rules::find(&check.id).is_some());
        let checks = self.selection.checks(rules.collect())?;
        let judge_of = |name| Judge::new(name, &checks, self.selection.revisions());
        let Some(url) = self.url.as_deref().map(parse_url).transpose()? else {
            secrets::add_from_arguments(&self.command);
            let program = Program::new(self.command.clone());
            let judge = judge_of(program.shown());
            return Ok((judge.clone(), tokio::spawn(relay(program, judge, stop))));
        };
        secrets::add_from_url(&url);
        let (judge, port) = (judge_of(shown_url(&url)), self.port.unwrap_or(0));
        let proxy = Proxy::bind(port, url, &self.network, self.no_compression, judge.clone()).await?;
        let address = secrets::redact(&proxy.url()?).into_owned();
        writeln!(std::io::stderr(), "Give the host this URL, and press Ctrl-C for the report:\n{address}")?;
        let serving = async {
            proxy.serve(stop).await;
            Ok(())
        };
        Ok((judge, tokio::spawn(serving)))
    }
}

fn report(judge: &Judge, blank: &Report) -> Report {
    let (summary, results) = judge.results();
    let mut report = Report { targets: vec![summary], results, ..blank.clone() };
    report.finish();
    report
}

/// Names each failure as it appears, and keeps the files current: a host may kill us without warning. Never ends.
async fn keep_up_to_date(judge: &Judge, blank: &Report, output: &Output) {
    let mut known = HashSet::new();
    loop {
        judge.activity().await;
        let (mut interim, known_before) = (report(judge, blank), known.len());
        interim.redact();
        for result in &interim.results {
            let is_new = known.insert((result.id.clone(), result.revision, result.status));
            if let Some(side) = result.side.filter(|_| is_new && result.status == Status::Fail) {
                remark("mcpassay", &format!("the {side} fails {} ({}): {}", result.id, result.level, result.message));
            }
        }
        interim.targets.iter_mut().for_each(|target| target.notes.push("written while the watch went on".into()));
        if known.len() > known_before
            && let Err(error) = tokio::task::block_in_place(|| output.write_interim(interim))
        {
            remark("warning", &format!("{error:#}"));
        }
        tokio::time::sleep(REFRESH_PAUSE).await;
    }
}
