//! Moving one task from state to state.

use std::time::Duration;

use mcpassay_protocol::jsonrpc::RpcError;
use serde_json::{Map, Value};

use super::{State, Task, TaskError, Tasks, failure};
use crate::{
    Answers, Ask, Gateway, Output, StoreError,
    catalog::{Kind, check_output},
    changes, input,
    message::exceeds,
    store, wire,
};

pub(super) const MAX_INPUT_BYTES: usize = 64 << 10;
/// Room for 256 KiB of structured content, which a result also holds as escaped text.
const MAX_RESULT_BYTES: usize = 772 << 10;
/// How soon a change made by another process is noticed.
const RECHECK: Duration = Duration::from_secs(1);

/// A task, for whoever runs it. The first ending wins: later ones get [`TaskError::Conflict`].
#[derive(Clone, Debug)]
pub struct TaskHandle {
    gateway: Gateway,
    id: String,
}

impl TaskHandle {
    pub(super) fn new(gateway: Gateway, id: &str) -> Self {
        Self { gateway, id: id.to_owned() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    fn tasks(&self) -> &Tasks {
        &self.gateway.0.tasks
    }

    /// Ends the task with a result, which is held to the tool's output schema as an inline one would be.
    pub async fn complete(&self, output: Output) -> Result<(), TaskError> {
        let task = self.read().await?;
        if let Some(tool) = self.gateway.catalog().tools.get(&task.tool) {
            tool.check_structure(&output).map_err(TaskError::Unfit)?;
        }
        check_output(Kind::Tool, &output).map_err(TaskError::Unfit)?;
        let Output(mut result) = output;
        wire::result(&mut result, task.revision);
        self.end(State::Completed(result)).await.map(drop)
    }

    pub async fn fail(&self, error: RpcError) -> Result<(), TaskError> {
        self.end(State::Failed(error)).await.map(drop)
    }

    pub async fn cancel(&self) -> Result<(), TaskError> {
        self.end(State::Cancelled).await.map(drop)
    }

    /// Puts questions to the client and waits for all the answers.
    pub async fn ask(&self, ask: Ask) -> Result<Answers, TaskError> {
        self.require_input(ask).await?;
        self.answers().await
    }

    /// Moves a working task to `input_required`.
    pub async fn require_input(&self, ask: Ask) -> Result<(), TaskError> {
        if exceeds(&ask.requests, MAX_INPUT_BYTES) {
            return Err(TaskError::TooLarge("questions", MAX_INPUT_BYTES));
        }
        let open = move |task: &mut Task| {
            if task.state != State::Working {
                return Err(TaskError::Conflict);
            }
            task.capabilities.require(&ask, task.revision).map_err(TaskError::Unfit)?;
            task.round += 1;
            task.answers.clear();
            let requests = ask.requests.into_iter().map(|(key, request)| (format!("{}.{key}", task.round), request));
            task.state = awaiting(requests.collect());
            Ok(())
        };
        self.tasks().update(&self.id, open).await.map(drop)
    }

    /// Waits for the answers to the latest questions. If the task ends first, that is a conflict.
    pub async fn answers(&self) -> Result<Answers, TaskError> {
        let task = self.until(|task| !matches!(task.state, State::InputRequired(_))).await?;
        let own_key = |key: &str| key.split_once('.').map_or(key, |(_, key)| key).to_owned();
        let answers = Answers(task.answers.iter().map(|(key, answer)| (own_key(key), answer.clone())).collect());
        task.is_live().then_some(answers).ok_or(TaskError::Conflict)
    }

    /// Resolves when the task has ended or expired, which is the host's sign to stop working on it.
    pub async fn ended(&self) -> Result<(), StoreError> {
        match self.until(|task| !task.is_live()).await {
            Err(TaskError::Store(error)) => Err(error),
            _ => Ok(()),
        }
    }

    /// The task as it stands. One whose process has died is failed here, since nothing else would end it.
    pub(crate) async fn read(&self) -> Result<Task, TaskError> {
        let task = self.tasks().read(&self.id).await?;
        if !task.is_live() || task.lease.is_none_or(|lease| lease > store::now()) {
            return Ok(task);
        }
        match self.end(failure("The process that ran the task has stopped")).await {
            Err(TaskError::Conflict) => self.tasks().read(&self.id).await,
            ended => ended,
        }
    }

    pub(crate) async fn until(&self, is_reached: impl Fn(&Task) -> bool) -> Result<Task, TaskError> {
        let mut changes = self.tasks().changes();
        loop {
            let task = self.read().await?;
            if is_reached(&task) {
                return Ok(task);
            }
            let changed = async { while changes::next(&mut changes).await.is_some_and(|other| other.id != self.id) {} };
            let left = Duration::from_millis(task.expires().abs_diff(store::now()));
            let _ = tokio::time::timeout(if self.gateway.0.store.is_file { RECHECK } else { left }, changed).await;
        }
    }

    pub(crate) async fn end(&self, state: State) -> Result<Task, TaskError> {
        if exceeds(&state, MAX_RESULT_BYTES) {
            return Err(TaskError::TooLarge("result", MAX_RESULT_BYTES));
        }
        let end = |task: &mut Task| {
            task.state = state;
            task.answers.clear();
            Ok(())
        };
        self.tasks().update(&self.id, end).await
    }

    /// Takes a client's responses to the task as it was `seen`. Those to no open question are ignored.
    pub(crate) async fn answer(&self, seen: &Task, responses: Map<String, Value>) -> crate::Result<()> {
        let State::InputRequired(asked) = &seen.state else { return Ok(()) };
        let Answers(answers) = Answers::to(&input::methods(asked), responses)?;
        if exceeds(&answers, MAX_INPUT_BYTES) {
            return Err(TaskError::TooLarge("answers", MAX_INPUT_BYTES).into());
        }
        let take = |task: &mut Task| {
            let State::InputRequired(mut open) = task.state.clone() else { return Ok(()) };
            task.answers.extend(answers.into_iter().filter(|(key, _)| open.shift_remove(key).is_some()));
            let is_dismissed = open.is_empty() && task.answers.values().all(|answer| answer["action"] == "cancel");
            task.state = if is_dismissed { State::Cancelled } else { awaiting(open) };
            Ok(())
        };
        match self.tasks().update(&self.id, take).await {
            Ok(_) | Err(TaskError::Conflict) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub(super) async fn renew_lease(&self, until: i64) -> Result<(), TaskError> {
        let renew = move |task: &mut Task| {
            task.lease = Some(until);
            Ok(())
        };
        self.tasks().update(&self.id, renew).await.map(drop)
    }
}

fn awaiting(open: Map<String, Value>) -> State {
    if open.is_empty() { State::Working } else { State::InputRequired(open) }
}
