//! What a run found. Every command fills this model, and every report is rendered from it.

use std::{borrow::Cow, collections::HashSet, fmt};

use mcpassay_protocol::Revision;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::secrets;

/// The version of the JSON form.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    /// The version of mcpassay that made the run.
    pub version: String,
    pub command: Command,
    /// RFC 3339, in UTC.
    pub started: String,
    pub duration_ms: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whether options such as `--only` left checks out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub narrowed: bool,
    /// Parts of a sharded run that a merge did not find.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_shards: Vec<Shard>,
    /// The weakest level whose failures fail the run.
    #[serde(default)]
    pub fail_on: Level,
    /// Baseline entries that no longer match a failure, one line each. They fail the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale: Vec<String>,
    /// The size of the requirement ledger, which the results' citations are a part of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<Coverage>,
    pub targets: Vec<Target>,
    /// Ordered by target, id, revision and message.
    pub results: Vec<CheckResult>,
}

/// The ledger's totals for one revision and the side that was judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub revision: Revision,
    pub requirements: u32,
    /// How many of them some check cites.
    pub checked: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Server,
    Client,
    Watch,
    Fuzz,
}

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

/// A server or client that was judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Its name in a configuration file, or else its URL or command without credentials.
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transport: Option<Transport>,
    /// The name and version that it gives for itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub implementation: Option<String>,
    /// The revisions that it was judged on.
    pub revisions: Vec<Revision>,
    /// Remarks for the summary, one line each: what was sampled, what an option would add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why there is no whole verdict: unreachable, not authorized or cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    /// Streamable HTTP.
    Http,
    /// The HTTP+SSE transport of 2024-11-05.
    Sse,
    Stdio,
}

/// The verdict of one check on one revision of one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// `topic/name`, permanent.
    pub id: String,
    pub revision: Revision,
    pub level: Level,
    pub status: Status,
    /// What was seen, or why the check was skipped or blocked. Empty on a plain pass.
    pub message: String,
    /// The `name` of one of the report's targets.
    pub target: String,
    /// What the check expects, in a line.
    pub title: String,
    /// How often a failure was seen. The evidence shows the first time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// Who is at fault, where both sides were judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<Citation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The offending exchange of a failure; on a pass, the exchange that differs legally from the reference's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exchange: Option<Evidence>,
    /// The reference's exchange in the same check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Evidence>,
    /// A POSIX shell command that shows the failure again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<String>,
    /// Why a baseline accepts this failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
}

/// Stronger levels compare less, so that they sort first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Must,
    Should,
    /// Legal, but it breaks real peers or exceeds the reference gateway's policy.
    Advice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fail,
    /// It applies, but could not be decided.
    Blocked,
    Pass,
    /// It does not apply.
    Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Server,
    Client,
}

/// A requirement of the ledger, linked at the result's revision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    pub id: String,
    pub text: String,
    pub url: String,
}

/// One exchange as text, cut to a readable length, with credentials removed. The text is the target's: escape it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub request: String,
    pub response: String,
}

impl Shard {
    /// This shard's share of the `items` that `is_split` picks, and all of the others.
    pub fn take<T>(self, mut items: Vec<T>, is_split: impl Fn(&T) -> bool) -> Vec<T> {
        let mut owners = (1..=self.count).cycle();
        items.retain(|item| !is_split(item) || owners.next() == Some(self.index));
        items
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard =
            parts.map(|(index, count)| Self { index, count }).filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("it must be I/N with I from 1 to N, such as 2/4")
    }
}

impl CheckResult {
    pub fn topic(&self) -> &str {
        topic_of(&self.id)
    }
}

/// What comes before the slash in a check's id.
pub fn topic_of(id: &str) -> &str {
    id.split_once('/').map_or(id, |(topic, _)| topic)
}

impl Citation {
    /// A saved report may come from anywhere, so only a web address is made into a link.
    pub fn link(&self) -> Option<Url> {
        Url::parse(&self.url).ok().filter(|url| url.scheme() == "https")
    }
}

impl Report {
    /// An empty report of a run that starts now.
    pub fn start(command: Command) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command,
            started: format!("{:.3}", jiff::Timestamp::now()),
            duration_ms: 0,
            seed: None,
            shard: None,
            narrowed: false,
            missing_shards: Vec::new(),
            fail_on: Level::default(),
            stale: Vec::new(),
            coverage: Vec::new(),
            targets: Vec::new(),
            results: Vec::new(),
        }
    }

    /// Notes how long the run took, and puts the results in their stable order.
    pub fn finish(&mut self) {
        if let Ok(started) = self.started.parse() {
            self.duration_ms = jiff::Timestamp::now().duration_since(started).as_millis().try_into().unwrap_or(0);
        }
        self.sort();
    }

    /// Puts the results in their stable order, and lists any target that only they name.
    pub fn sort(&mut self) {
        self.results.sort_by(|a, b| {
            (&a.target, &a.id, a.revision, &a.message).cmp(&(&b.target, &b.id, b.revision, &b.message))
        });
        let mut listed: HashSet<_> = self.targets.iter().map(|target| target.name.clone()).collect();
        let unlisted = self.results.iter().filter(|result| listed.insert(result.target.clone()));
        self.targets.extend(unlisted.map(|result| Target { name: result.target.clone(), ..Target::default() }));
    }

    /// Whether this is all of a run, and every target was judged to the end.
    pub fn is_whole(&self) -> bool {
        let unsplit = self.shard.is_none() && self.missing_shards.is_empty();
        unsplit && !self.results.is_empty() && self.targets.iter().all(|target| target.incomplete.is_none())
    }

    /// Removes known credentials, including any that became known only after a result was recorded.
    pub fn redact(&mut self) {
        let of_targets =
            self.targets.iter_mut().flat_map(|Target { name, implementation, notes, incomplete, .. }| {
                [name].into_iter().chain(implementation).chain(notes).chain(incomplete)
            });
        let of_results =
            self.results.iter_mut().flat_map(|CheckResult { target, message, exchange, reproduce, .. }| {
                let evidence = exchange.iter_mut().flat_map(|Evidence { request, response }| [request, response]);
                [target, message].into_iter().chain(evidence).chain(reproduce)
            });
        for text in of_targets.chain(of_results) {
            if let Cow::Owned(redacted) = secrets::redact(text) {
                *text = redacted;
            }
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&format!("{self:?}").to_ascii_lowercase())
            }
        }
    )*};
}

display_as_serialized!(Command, Level, Side, Status, Transport);
