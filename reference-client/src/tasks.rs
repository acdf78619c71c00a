//! Following a task to its end: those of the tasks extension, and those of 2025-11-25.

use std::{collections::HashSet, time::Duration};

use serde_json::{Map, Value, json};

use crate::{CallOptions, Client, Error, limits};

const DEFAULT_POLL_INTERVAL: Duration = Duration::from_millis(500);

impl Client {
    /// The final result of the task that a modern call `created`.
    pub(crate) async fn follow_task(&self, created: Value) -> Result<Value, Error> {
        let mut task = Task::new(self, &created, "pollIntervalMs")?;
        let mut answered = HashSet::new();
        loop {
            let mut state = task.poll().await?;
            match state["status"].as_str() {
                Some("working") => {}
                Some("input_required") => task.answer(state["inputRequests"].take(), &mut answered).await?,
                Some("completed") if state["result"].is_object() => return Ok(state["result"].take()),
                Some("failed") => return Err(Error::from_member(&state["error"]).of_task()),
                Some("cancelled") => return Err(Error::TaskCancelled),
                _ => return Err(Error::invalid("the task has an unknown status, or no result")),
            }
        }
    }

    /// The final result of a task of 2025-11-25.
    pub(crate) async fn follow_legacy_task(&self, created: &Value) -> Result<Value, Error> {
        let mut task = Task::new(self, created, "pollInterval")?;
        let mut state = task.poll().await?;
        while state["status"] == "working" {
            state = task.poll().await?;
        }
        // This lasts until the task ends, and the task's requests for input arrive while it does.
        let patient = CallOptions { timeout: Some(self.peer().options.call_timeout), ..task.client.call.clone() };
        let result = self.with(patient).send("tasks/result", &task.params, &[]).await;
        let result = result.map_err(|error| if state["status"] == "failed" { error.of_task() } else { error })?;
        task.is_running = false;
        Ok(result)
    }
}

/// A task that is cancelled if it is dropped while it runs.
struct Task {
    client: Client,
    params: Value,
    interval_member: &'static str,
    /// The wait before the next poll.
    interval: Duration,
    is_running: bool,
}

impl Task {
    fn new(client: &Client, created: &Value, interval_member: &'static str) -> Result<Self, Error> {
        let id = created["taskId"].as_str().ok_or_else(|| Error::invalid("the task has no `taskId`"))?;
        let client = client.with(CallOptions { progress: false, ..client.call.clone() });
        let params = json!({"taskId": id});
        let mut task = Self { client, params, interval_member, interval: DEFAULT_POLL_INTERVAL, is_running: true };
        task.observe(created);
        Ok(task)
    }

    fn observe(&mut self, state: &Value) {
        self.is_running = !matches!(state["status"].as_str(), Some("completed" | "failed" | "cancelled"));
        if let Some(Ok(asked)) = state[self.interval_member].as_f64().map(|ms| Duration::try_from_secs_f64(ms / 1e3)) {
            self.interval = asked.max(limits::MIN_PAUSE);
        }
    }

    async fn poll(&mut self) -> Result<Value, Error> {
        if self.is_running {
            tokio::time::sleep(self.interval).await;
        }
        let state = self.client.send_for_result("tasks/get", &self.params).await?;
        self.observe(&state);
        Ok(state)
    }

    /// A request stays listed until the server has taken in its answer, so each key is answered once.
    async fn answer(&self, requests: Value, answered: &mut HashSet<String>) -> Result<(), Error> {
        let Value::Object(requests) = requests else { return Err(Error::invalid("`inputRequests` is not an object")) };
        let new: Map<_, _> = requests.into_iter().filter(|(key, _)| answered.insert(key.clone())).collect();
        if answered.len() > limits::INPUT_REQUESTS {
            return Err(Error::Limit { limit: limits::INPUT_REQUESTS, of: "input requests" });
        }
        if !new.is_empty() {
            let mut params = self.params.clone();
            params["inputResponses"] = self.client.answer_all(&new).await?;
            self.client.send_for_result("tasks/update", &params).await?;
        }
        Ok(())
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if self.is_running {
            self.client.send_in_parting("tasks/cancel", self.params.take());
        }
    }
}
