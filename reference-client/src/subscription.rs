//! Change notifications: `subscriptions/listen` in the modern era, and `resources/subscribe` before it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use mcpassay_protocol::{jsonrpc, meta};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast::{Receiver, error::RecvError};
use tokio_util::task::AbortOnDropHandle;

use crate::{Client, Error, error::within, limits, lock, peer::finished};

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

/// The changes to hear about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    pub tools_list_changed: bool,
    pub prompts_list_changed: bool,
    pub resources_list_changed: bool,
    /// The URIs of resources.
    pub resource_subscriptions: Vec<String>,
}

impl Filter {
    fn admits(&self, notification: &Value) -> bool {
        match jsonrpc::method(notification) {
            Some("notifications/tools/list_changed") => self.tools_list_changed,
            Some("notifications/prompts/list_changed") => self.prompts_list_changed,
            Some("notifications/resources/list_changed") => self.resources_list_changed,
            // An update may name a part of the resource that was subscribed to.
            Some("notifications/resources/updated") => notification["params"]["uri"]
                .as_str()
                .is_some_and(|uri| self.resource_subscriptions.iter().any(|wanted| uri.starts_with(wanted))),
            _ => false,
        }
    }
}

/// How many legacy subscriptions want each resource. The server knows only whether any does.
#[derive(Default)]
pub struct Subscribers(Mutex<HashMap<String, usize>>);

impl Subscribers {
    fn join(&self, uri: &str) {
        *lock(&self.0).entry(uri.to_owned()).or_default() += 1;
    }

    /// Whether that was the last one.
    fn leave(&self, uri: &str) -> bool {
        let mut counts = lock(&self.0);
        let remaining = counts.remove(uri).unwrap_or(1) - 1;
        if remaining > 0 {
            counts.insert(uri.to_owned(), remaining);
        }
        remaining == 0
    }
}

/// Dropping it unsubscribes.
pub struct Subscription {
    honoured: Filter,
    client: Client,
    changes: Receiver<Arc<Value>>,
    /// The id of the modern request.
    id: Option<Value>,
    /// Ends when the subscription does. It is none from then on.
    life: Option<AbortOnDropHandle<Option<Result<(), Error>>>>,
}

impl Client {
    pub async fn listen(&self, filter: Filter) -> Result<Subscription, Error> {
        let changes = self.peer().changes.subscribe();
        let mut subscription =
            Subscription { honoured: Filter::default(), client: self.clone(), changes, id: None, life: None };
        if self.is_modern() {
            let patience = self.call.timeout.unwrap_or(self.peer().options.request_timeout);
            within(patience, subscription.open_modern(filter)).await?;
        } else {
            subscription.open_legacy(filter).await?;
        }
        Ok(subscription)
    }
}

impl Subscription {
    /// The part of the filter that the server has agreed to.
    pub fn honoured(&self) -> &Filter {
        &self.honoured
    }

    /// The next notification, or none once the server has ended the subscription.
    /// After an error, changes may have been missed: listen again, and read afresh.
    pub async fn next(&mut self) -> Result<Option<Value>, Error> {
        while let Some(notification) = self.next_of_ours().await? {
            if self.id.is_some() || self.honoured.admits(&notification) {
                return Ok(Some(Arc::unwrap_or_clone(notification)));
            }
        }
        Ok(None)
    }

    async fn open_modern(&mut self, filter: Filter) -> Result<(), Error> {
        let peer = self.client.peer();
        let listen = ("subscriptions/listen", json!({"notifications": filter}));
        let request = peer.prepare(peer.modern.get().copied(), listen, &[], &self.client.call)?;
        self.id = Some(request.id.into());
        self.life =
            Some(AbortOnDropHandle::new(peer.spawn(|peer| async move { peer.exchange(request).await.map(drop) })));
        let first = self.next_of_ours().await?.filter(|first| jsonrpc::method(first) == Some(ACKNOWLEDGED));
        let first = first.ok_or_else(|| Error::invalid("the subscription was not acknowledged first"))?;
        self.honoured = Filter::deserialize(&first["params"]["notifications"]).map_err(Error::invalid)?;
        Ok(())
    }

    async fn open_legacy(&mut self, filter: Filter) -> Result<(), Error> {
        let server = self.client.agreement();
        self.honoured.tools_list_changed = filter.tools_list_changed && server.offers("/tools/listChanged");
        self.honoured.prompts_list_changed = filter.prompts_list_changed && server.offers("/prompts/listChanged");
        self.honoured.resources_list_changed = filter.resources_list_changed && server.offers("/resources/listChanged");
        for uri in filter.resource_subscriptions.into_iter().filter(|_| server.offers("/resources/subscribe")) {
            self.client.send("resources/subscribe", &json!({"uri": uri}), &[]).await?;
            self.client.subscribers().join(&uri);
            self.honoured.resource_subscriptions.push(uri);
        }
        let session = self.client.session().await;
        self.life = Some(AbortOnDropHandle::new(self.client.peer().spawn(|_| async move {
            session.cancelled().await;
            Err(Error::SessionLost)
        })));
        Ok(())
    }

    /// In the legacy era, where notifications name no subscription, all are ours.
    async fn next_of_ours(&mut self) -> Result<Option<Arc<Value>>, Error> {
        while let Some(life) = &mut self.life {
            let end = tokio::select! {
                biased;
                received = self.changes.recv() => match (received, &self.id) {
                    (Ok(notification), Some(id)) if is_cancellation_of(&notification, id) => Ok(()),
                    (Ok(notification), Some(id)) if !belongs_to(&notification, id) => continue,
                    (Ok(notification), _) => return Ok(Some(notification)),
                    (Err(RecvError::Closed), _) => Err(Error::Closed),
                    (Err(RecvError::Lagged(_)), _) => {
                        Err(Error::Limit { limit: limits::UNREAD_NOTIFICATIONS, of: "unread notifications" })
                    }
                },
                end = finished(life) => end,
            };
            self.life = None;
            end?;
        }
        Ok(None)
    }
}

fn belongs_to(notification: &Value, id: &Value) -> bool {
    meta::of_request(notification, meta::SUBSCRIPTION_ID).is_some_and(|named| jsonrpc::same_id(named, id))
}

fn is_cancellation_of(notification: &Value, id: &Value) -> bool {
    jsonrpc::method(notification) == Some("notifications/cancelled")
        && jsonrpc::same_id(&notification["params"]["requestId"], id)
}

impl Drop for Subscription {
    fn drop(&mut self) {
        // A modern subscription is cancelled with its request, when `life` is dropped.
        if self.id.is_none() {
            for uri in self.honoured.resource_subscriptions.iter().filter(|uri| self.client.subscribers().leave(uri)) {
                self.client.send_in_parting("resources/unsubscribe", json!({"uri": uri}));
            }
        }
    }
}
