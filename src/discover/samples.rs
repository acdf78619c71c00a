//! Calls, reads and prompts with generated arguments. The rules judge the answers, and cases build on those that work.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::{FutureExt, StreamExt, future::join_all, stream};
use mcpassay_protocol::{
    generate::{self, Generator},
    meta,
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{List, Offer};
use crate::{
    probe::{Draft, Session},
    transcript::{End, Exchange, Tool, brief},
};

/// How many entries of each list are tried. Every definition is still checked.
const SAMPLED_TOOLS: usize = 64;
const SAMPLED_OTHERS: usize = 24;
/// A resource that says it is larger is not read.
const MAX_RESOURCE_BYTES: u64 = 4 << 20;
/// After this many calls have been given up on, no more tools are tried.
const MAX_SLOW_CALLS: usize = 8;
/// Once the kept answers take `KEPT_MEMORY`, large ones are only judged.
const LARGE_ANSWER: usize = 64 << 10;
const KEPT_MEMORY: usize = 8 << 20;
/// Cases that repeat a request prefer one that took less.
const QUICK: Duration = Duration::from_millis(100);

/// How much of the catalog is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    Nothing,
    /// The first entry of each list.
    OneOfEach,
    Broad,
}

/// One request and its first answer, which may ask for input.
#[derive(Clone, Debug)]
pub struct Sample {
    pub list: List,
    /// The tool's or prompt's name, or the URI that was read.
    pub name: String,
    /// Without `_meta`. The exchange also had a progress token and the lowest log level.
    pub params: Value,
    pub exchange: Arc<Exchange>,
    pub took: Duration,
}

#[derive(Debug, Default)]
pub struct Samples {
    all: Vec<Sample>,
    /// For the summary: what was left out.
    pub notes: Vec<String>,
    /// Tasks are slow to make and many cases need them, so the first of those cases leaves them here.
    pub journeys: tokio::sync::OnceCell<Vec<crate::cases::Journey>>,
}

#[derive(Clone)]
struct Plan {
    list: List,
    name: String,
    params: Value,
}

fn method_of(list: List) -> &'static str {
    match list {
        List::Tools => "tools/call",
        List::Prompts => "prompts/get",
        List::Resources | List::Templates => "resources/read",
    }
}

impl Sample {
    pub fn method(&self) -> &'static str {
        method_of(self.list)
    }

    /// The same request again, under a new id.
    pub fn again(&self, session: &Session) -> Draft {
        session.request(self.method(), self.params.clone())
    }

    pub fn is_quick(&self) -> bool {
        self.took < QUICK
    }

    /// Whether we gave up waiting for it.
    pub fn is_slow(&self) -> bool {
        matches!(self.exchange.end, End::TimedOut(_)) && self.exchange.response().is_none()
    }
}

impl Samples {
    /// Makes at most `width` requests at a time, and none for what is named in `avoided`.
    pub async fn take(
        session: &Session,
        offer: &Offer,
        sampling: Sampling,
        examples: &BTreeMap<String, Value>,
        avoided: &HashSet<String>,
        width: usize,
    ) -> Self {
        let mut samples = Self::default();
        let most = match sampling {
            Sampling::Nothing => return samples,
            Sampling::OneOfEach => 1,
            Sampling::Broad => usize::MAX,
        };
        let mut plans = samples.plan(session, offer, examples, most);
        plans.retain(|plan| !avoided.contains(&plan.name));
        if offer.declares("/logging") && !offer.revision.is_modern() {
            let _ = session.call("logging/setLevel", json!({"level": "debug"})).await;
        }
        let (timeouts, slow_calls) = (session.probe().timeouts, AtomicUsize::new(0));
        let try_plan = async |plan: &Plan| {
            if plan.list == List::Tools && slow_calls.load(Ordering::Relaxed) >= MAX_SLOW_CALLS {
                return None;
            }
            let sample = attempt(session, offer, plan, timeouts.patience()).await?;
            slow_calls.fetch_add(sample.is_slow().into(), Ordering::Relaxed);
            Some(sample)
        };
        let attempts: Vec<_> =
            plans.iter().enumerate().map(|(order, plan)| try_plan(plan).map(move |sample| (order, sample))).collect();
        let (mut finished, mut kept, mut memory) = (stream::iter(attempts).buffer_unordered(width), BTreeMap::new(), 0);
        while let Some((order, sample)) = finished.next().await {
            let footprint = sample.as_ref().map_or(0, |sample| sample.exchange.footprint());
            if footprint < LARGE_ANSWER || memory + footprint < KEPT_MEMORY {
                memory += footprint;
                kept.extend(sample.map(|sample| (order, sample)));
            }
        }
        samples.all = kept.into_values().collect();
        // If all of a kind were slow, so is the server: one of them gets the whole timeout.
        let is_all_slow = |list| samples.of(list).next().is_some() && samples.of(list).all(Sample::is_slow);
        let retries = List::ALL
            .into_iter()
            .filter(|list| is_all_slow(*list))
            .filter_map(|list| plans.iter().find(|plan| plan.list == list));
        let retries: Vec<_> = retries.map(|plan| attempt(session, offer, plan, timeouts.answer)).collect();
        if !retries.is_empty() && session.check_pulse().await.is_ok() {
            samples.all.extend(join_all(retries).await.into_iter().flatten());
        }
        if let Some(slow) = samples.all.iter().find(|sample| sample.is_slow()) {
            let (name, seconds) = (brief(&slow.name.as_str().into()), timeouts.patience().as_secs_f64());
            samples.notes.push(format!(
                "Calls over {seconds} s, such as {name}, were not waited for; a longer --timeout waits longer."
            ));
        }
        samples
    }

    pub fn all(&self) -> &[Sample] {
        &self.all
    }

    pub fn of(&self, list: List) -> impl Iterator<Item = &Sample> {
        self.all.iter().filter(move |sample| sample.list == list)
    }

    /// The samples of `list` that succeeded, the quick and quiet ones first.
    pub fn working(&self, list: List) -> Vec<&Sample> {
        let mut working: Vec<_> = self.of(list).filter(|sample| sample.exchange.success().is_some()).collect();
        working.sort_by_key(|sample| (!sample.is_quick(), sample.exchange.frames.len() > 1));
        working
    }

    fn plan(&mut self, session: &Session, offer: &Offer, examples: &BTreeMap<String, Value>, most: usize) -> Vec<Plan> {
        let mut tools = callable_tools(session, offer);
        let callable = tools.len();
        // Those with something to check come first.
        tools.sort_by_cached_key(|tool| (!tool.may_have("x-mcp-header"), !tool.may_have("outputSchema")));
        let tools = self.spread(tools, SAMPLED_TOOLS, "callable tools");
        let mut plans: Vec<_> =
            tools.iter().take(most).flat_map(|tool| plan_calls(tool, examples.get(&tool.name).cloned())).collect();
        let listed = offer.catalog.listing(List::Tools).keys().collect::<HashSet<_>>().len();
        if callable < listed && offer.revision > mcpassay_protocol::Revision::OLDEST {
            let closed = listed - callable;
            self.notes.push(format!(
                "{closed} of {listed} tools are not marked read-only and were not called; --allow-tool GLOB adds them."
            ));
        }
        for list in [List::Prompts, List::Resources, List::Templates] {
            let entries = self.spread(offer.catalog.listing(list).entries().collect(), SAMPLED_OTHERS, list.member());
            plans.extend(entries.into_iter().take(most).filter_map(|entry| plan_entry(list, entry)));
        }
        plans
    }

    /// At most `limit` of `items`: the first half from the start, the rest evenly from what follows, the last included.
    fn spread<T>(&mut self, items: Vec<T>, limit: usize, what: &str) -> Vec<T> {
        let (total, head) = (items.len(), limit / 2);
        if total <= limit {
            return items;
        }
        self.notes
            .push(format!("All definitions were checked, and a sample of {limit} of the {total} {what} was tried."));
        let picks: HashSet<_> =
            (1..=limit - head).map(|step| head - 1 + step * (total - head) / (limit - head)).collect();
        items
            .into_iter()
            .enumerate()
            .filter(|(index, _)| *index < head || picks.contains(index))
            .map(|(_, item)| item)
            .collect()
    }
}

/// The listed tools that the policy lets us call, in the server's order.
pub fn callable_tools(session: &Session, offer: &Offer) -> Vec<Arc<Tool>> {
    let mut seen = HashSet::new();
    let names = offer.catalog.listing(List::Tools).keys().filter(|name| session.probe().policy.allows(name));
    names.filter(|name| seen.insert(*name)).filter_map(|name| session.conversation().tool(name)).collect()
}

/// With the user's example, or else with the fewest and with all arguments.
fn plan_calls(tool: &Tool, example: Option<Value>) -> Vec<Plan> {
    let generated = || match Generator::new(tool.input_schema()) {
        Ok(generator) => generator.minimal().into_iter().chain(generator.full()).filter(Value::is_object).collect(),
        Err(_) => vec![json!({})],
    };
    let mut arguments: Vec<Value> = example.map_or_else(generated, |example| vec![example]);
    arguments.dedup();
    let plan = |arguments| Plan {
        list: List::Tools,
        name: tool.name.clone(),
        params: json!({"name": tool.name, "arguments": arguments}),
    };
    arguments.into_iter().map(plan).collect()
}

fn plan_entry(list: List, entry: &Value) -> Option<Plan> {
    let key = entry[list.key()].as_str()?;
    let (name, params) = match list {
        List::Prompts => (key.to_owned(), json!({"name": key, "arguments": generate::prompt_arguments(entry)})),
        List::Templates => generate::template_uri(key).map(|uri| (uri.clone(), json!({"uri": uri})))?,
        _ if entry["size"].as_u64().is_some_and(|size| size > MAX_RESOURCE_BYTES) => return None,
        _ => (key.to_owned(), json!({"uri": key})),
    };
    Some(Plan { list, name, params })
}

async fn attempt(session: &Session, offer: &Offer, plan: &Plan, timeout: Duration) -> Option<Sample> {
    let mut draft = session.request(method_of(plan.list), plan.params.clone()).timeout(timeout);
    let token = format!("progress-{}", draft.message["id"]);
    draft = draft.meta(meta::PROGRESS_TOKEN, token);
    // Also where logging is not declared: only then does a server that logs anyway show it.
    if offer.revision.is_modern() {
        draft = draft.meta(meta::LOG_LEVEL, "debug");
    }
    let started = Instant::now();
    let exchange = session.send(draft).await.ok()?;
    let Plan { list, name, params } = plan.clone();
    Some(Sample { list, name, params, exchange, took: started.elapsed() })
}
