//! Changes to the catalog, and the notifications that they become for one subscriber.

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast::{Receiver, error::RecvError};

use crate::{Error, Result, catalog::Kind};

const MAX_SUBSCRIPTIONS: usize = 256;
const MAX_SUBSCRIPTION_BYTES: usize = 16 << 10;

#[derive(Clone, Debug)]
pub(crate) enum Change {
    List(Kind),
    Resource(Arc<str>),
}

/// What a subscriber wants to hear of. It has the shape of a `subscriptions/listen` filter.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Interests {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tools_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub prompts_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resources_list_changed: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub resource_subscriptions: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub task_ids: BTreeSet<String>,
}

/// A notification's method and parameters.
pub(crate) type Notice = (&'static str, Value);

impl Interests {
    pub fn check_size(&self) -> Result<()> {
        let all = || self.resource_subscriptions.iter().chain(&self.task_ids);
        if all().count() > MAX_SUBSCRIPTIONS || all().map(String::len).sum::<usize>() > MAX_SUBSCRIPTION_BYTES {
            let limit = format!("{MAX_SUBSCRIPTIONS} subscriptions, of {MAX_SUBSCRIPTION_BYTES} bytes in all");
            return Err(Error::invalid_params(format!("The limit is {limit}")));
        }
        Ok(())
    }

    /// What to send for a change. A subscriber that fell behind is told that everything it watches has changed.
    pub fn notices(&self, change: Option<Change>) -> Vec<Notice> {
        let everything = || {
            let resources = self.resource_subscriptions.iter().map(|uri| Change::Resource(uri.as_str().into()));
            [Kind::Tool, Kind::Prompt, Kind::Resource].map(Change::List).into_iter().chain(resources).collect()
        };
        change.map_or_else(everything, |change| vec![change]).iter().filter_map(|it| self.notice(it)).collect()
    }

    fn notice(&self, change: &Change) -> Option<Notice> {
        let (is_wanted, method) = match change {
            Change::List(Kind::Tool) => (self.tools_list_changed, "notifications/tools/list_changed"),
            Change::List(Kind::Prompt) => (self.prompts_list_changed, "notifications/prompts/list_changed"),
            Change::List(_) => (self.resources_list_changed, "notifications/resources/list_changed"),
            Change::Resource(uri) => {
                let is_wanted = self.resource_subscriptions.contains(&**uri);
                return is_wanted.then(|| ("notifications/resources/updated", json!({"uri": uri})));
            }
        };
        is_wanted.then(|| (method, json!({})))
    }
}

/// The next broadcast value, or `None` if some were missed.
pub(crate) async fn next<T: Clone>(changes: &mut Receiver<T>) -> Option<T> {
    match changes.recv().await {
        Ok(change) => Some(change),
        Err(RecvError::Lagged(_)) => {
            *changes = changes.resubscribe();
            None
        }
        Err(RecvError::Closed) => std::future::pending().await,
    }
}
