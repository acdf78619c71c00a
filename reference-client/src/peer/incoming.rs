//! What the server sends: responses, notifications and, in the legacy era, requests.

use std::sync::Arc;

use futures_util::TryStreamExt;
use mcpassay_protocol::{
    json,
    jsonrpc::{self, Kind},
    meta,
};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::Peer;
use crate::{Error, host, lock, transport::Messages};

impl Peer {
    /// Takes in a stream to its end. `owner` is the request whose own stream it is.
    pub async fn read(self: &Arc<Self>, mut messages: Messages, owner: Option<u64>) -> Result<(), Error> {
        while let Some(text) = messages.try_next().await? {
            match json::parse(&text) {
                Ok(message) => self.receive(message, owner).await,
                Err(error) => self.options.host.warn(&format!("ignored a message that is {error}")),
            }
            if owner.is_some_and(|id| !lock(&self.waiting).contains_key(&id)) {
                break;
            }
        }
        Ok(())
    }

    pub(super) async fn receive(self: &Arc<Self>, message_or_batch: Value, owner: Option<u64>) {
        let messages = match message_or_batch {
            Value::Array(batch) => batch,
            message => vec![message],
        };
        for message in messages {
            match jsonrpc::kind(&message) {
                Kind::Response => self.on_response(message, owner),
                Kind::Notification => self.on_notification(message),
                Kind::Request => self.on_request(message).await,
                Kind::Other => self.options.host.warn("ignored a message that is not JSON-RPC"),
            }
        }
    }

    fn on_response(&self, response: Value, owner: Option<u64>) {
        let id = match &response["id"] {
            Value::Null if response.get("error").is_some() => owner,
            id => json::as_integer(id).and_then(|id| id.try_into().ok()),
        };
        if let Some(caller) = id.and_then(|id| lock(&self.waiting).remove(&id)) {
            let _ = caller.send(response);
        }
    }

    fn on_notification(&self, notification: Value) {
        self.cache.invalidate(&notification);
        self.options.host.notified(&notification);
        match jsonrpc::method(&notification) {
            Some("notifications/progress" | "notifications/message") => {}
            Some("notifications/cancelled") if self.modern.get().is_none() => {
                if let Some(answer) = lock(&self.answering).get(&notification["params"]["requestId"].to_string()) {
                    answer.cancel();
                }
            }
            // An error only says that there is no subscription.
            _ => drop(self.changes.send(Arc::new(notification))),
        }
    }

    async fn on_request(self: &Arc<Self>, request: Value) {
        if self.modern.get().is_some() {
            return self.options.host.warn("ignored a request, which a modern server must not send");
        }
        if !jsonrpc::is_valid_id(&request["id"]) {
            return self.options.host.warn("ignored a request whose id is neither a string nor an integer");
        }
        let Ok(slot) = self.answer_slots.clone().acquire_owned().await else { return };
        let (key, cancelled) = (request["id"].to_string(), CancellationToken::new());
        lock(&self.answering).insert(key.clone(), cancelled.clone());
        self.spawn(|peer| async move {
            let answering = tokio::time::timeout(peer.options.call_timeout, peer.answer(&request));
            if let Some(Ok(Err(error))) = cancelled.run_until_cancelled(answering).await {
                peer.options.host.warn(&format!("could not answer a request of the server's: {error}"));
            }
            lock(&peer.answering).remove(&key);
            drop(slot);
        });
    }

    async fn answer(&self, request: &Value) -> Result<(), Error> {
        let outcome = match jsonrpc::method(request).unwrap_or_default() {
            "ping" => Ok(json!({})),
            method => host::ask(&*self.options.host, method, &request["params"]).await,
        };
        let id = request["id"].clone();
        let response = match outcome {
            Ok(mut result) => {
                // An answer that serves a task names that task.
                if let Some(task) = meta::of_request(request, meta::RELATED_TASK) {
                    result["_meta"][meta::RELATED_TASK] = task.clone();
                }
                jsonrpc::result(id, result)
            }
            Err(error) => jsonrpc::error(id, &error),
        };
        self.tell(&response).await
    }
}
