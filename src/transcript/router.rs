//! Says which request a frame belongs to, where all answers share one channel: stdio and HTTP+SSE.

use std::collections::VecDeque;

use mcpassay_protocol::{
    jsonrpc::{self, Kind, same_id},
    meta,
};
use serde_json::Value;

use super::{Frame, is_sound_call};

/// How many answered ids, and how many abandoned requests, are remembered.
const MEMORY: usize = 256;

/// Names one thing that the client sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(u64);

#[derive(Debug, PartialEq, Eq)]
pub enum Route {
    /// `last` says that nothing more is due for the ticket.
    To {
        ticket: Ticket,
        last: bool,
    },
    /// It belongs to a request that the client no longer waits for.
    Late,
    Unsolicited,
}

#[derive(Debug, Default)]
pub struct Router {
    /// Oldest first.
    slots: Vec<Slot>,
    answered: VecDeque<Value>,
    issued: u64,
}

#[derive(Debug)]
struct Slot {
    ticket: Ticket,
    /// The ids that are still unanswered.
    ids: Vec<Value>,
    progress_token: Option<Value>,
    role: Role,
    abandoned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Request,
    Subscription,
    Notification,
    /// Malformed, or a batch: the answer may have no id.
    Irregular,
}

impl Router {
    pub fn open(&mut self, sent: &Frame) -> Ticket {
        let message = sent.json.as_ref().ok().filter(|message| is_sound_call(message));
        let role = match message {
            None => Role::Irregular,
            Some(message) if message.get("id").is_none() => Role::Notification,
            Some(message) if message["method"] == "subscriptions/listen" => Role::Subscription,
            Some(_) => Role::Request,
        };
        let ids = sent.messages().iter().filter_map(|message| message.get("id")).filter(|id| !id.is_null());
        let progress_token = sent.messages().iter().find_map(|sent| meta::of_request(sent, meta::PROGRESS_TOKEN));
        self.issued += 1;
        let ticket = Ticket(self.issued);
        let (ids, progress_token) = (ids.cloned().collect(), progress_token.cloned());
        self.slots.push(Slot { ticket, ids, progress_token, role, abandoned: false });
        ticket
    }

    /// The client stops waiting. An answer that still comes is late, not unsolicited.
    pub fn abandon(&mut self, ticket: Ticket) {
        self.slots.retain_mut(|slot| {
            slot.abandoned |= slot.ticket == ticket;
            !(slot.abandoned && slot.role == Role::Notification)
        });
        if self.slots.iter().filter(|slot| slot.abandoned).count() > MEMORY
            && let Some(oldest) = self.slots.iter().position(|slot| slot.abandoned)
        {
            self.slots.remove(oldest);
        }
    }

    /// Where `frame` goes. Marks it as guessed where the wire does not say.
    pub fn route(&mut self, frame: &mut Frame) -> Route {
        let Some(first) = frame.messages().first() else { return Route::Unsolicited };
        let (index, guessed) = match jsonrpc::kind(first) {
            Kind::Response | Kind::Other => return self.route_response(frame),
            Kind::Request | Kind::Notification => self.owner_of_call(first),
        };
        frame.guessed = guessed;
        index.map_or(Route::Unsolicited, |index| self.slots[index].route(false))
    }

    fn route_response(&mut self, frame: &Frame) -> Route {
        let ids: Vec<_> = frame.messages().iter().map(|message| &message["id"]).collect();
        let by_id = ids.iter().find_map(|id| self.find(|slot| slot.ids.iter().any(|open| same_id(open, id))));
        let Some(index) = by_id.or_else(|| self.likely_asker(&frame.messages()[0])) else { return Route::Unsolicited };
        let slot = &mut self.slots[index];
        let is_answered = |open: &mut Value| by_id.is_none() || ids.iter().any(|id| same_id(open, id));
        self.answered.extend(slot.ids.extract_if(.., is_answered));
        self.answered.drain(..self.answered.len().saturating_sub(MEMORY));
        match slot.ids.is_empty() {
            true => self.slots.remove(index).route(true),
            false => slot.route(false),
        }
    }

    /// Who asked for a response whose id matches no open request.
    fn likely_asker(&self, response: &Value) -> Option<usize> {
        let id = &response["id"];
        if jsonrpc::kind(response) != Kind::Response || self.answered.iter().any(|answered| same_id(answered, id)) {
            return None;
        }
        let text = |id: &Value| id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        let retyped = self.find(|slot| slot.ids.iter().any(|open| text(open) == text(id)));
        let idless = || self.find(|slot| matches!(slot.role, Role::Irregular | Role::Notification));
        let mut waiting = (0..self.slots.len()).filter(|index| self.slots[*index].is_waiting());
        retyped.or_else(idless).or_else(|| waiting.next().filter(|_| waiting.next().is_none()))
    }

    /// The slot that a server's request or notification belongs to, and whether that is a guess.
    fn owner_of_call(&self, message: &Value) -> (Option<usize>, bool) {
        if let Some(id) = meta::of_request(message, meta::SUBSCRIPTION_ID) {
            return (self.find(|slot| slot.ids.iter().any(|open| same_id(open, id))), false);
        }
        if message["method"] == "notifications/progress" {
            let token = &message["params"]["progressToken"];
            return (self.find(|slot| slot.progress_token.as_ref().is_some_and(|ours| same_id(ours, token))), false);
        }
        if message["method"] == "notifications/subscriptions/acknowledged" {
            return (self.find(|slot| slot.role == Role::Subscription), true);
        }
        if message["method"] != "notifications/message" && message.get("id").is_none() {
            return (None, false);
        }
        let owner = self.slots.iter().rposition(Slot::is_waiting);
        let running = self.slots.iter().filter(|slot| matches!(slot.role, Role::Request | Role::Irregular)).count();
        (owner, running > usize::from(owner.is_some()))
    }

    /// The oldest slot that `is_wanted`, preferring those that the client still waits for.
    fn find(&self, is_wanted: impl Fn(&Slot) -> bool) -> Option<usize> {
        let awaited = self.slots.iter().position(|slot| !slot.abandoned && is_wanted(slot));
        awaited.or_else(|| self.slots.iter().position(is_wanted))
    }
}

impl Slot {
    fn is_waiting(&self) -> bool {
        self.role == Role::Request && !self.abandoned
    }

    fn route(&self, last: bool) -> Route {
        if self.abandoned { Route::Late } else { Route::To { ticket: self.ticket, last } }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn ask(router: &mut Router, id: i64) -> Ticket {
        router.open(&Frame::of(jsonrpc::request(id, "ping", json!({"_meta": {"progressToken": id}}))))
    }

    fn answer(router: &mut Router, id: Value) -> Route {
        router.route(&mut Frame::of(jsonrpc::result(id, json!({}))))
    }

    #[test]
    fn answers_find_their_requests_in_any_order_and_only_once() {
        let mut router = Router::default();
        let (first, second) = (ask(&mut router, 1), ask(&mut router, 2));
        assert_eq!(answer(&mut router, json!(2)), Route::To { ticket: second, last: true });
        assert_eq!(answer(&mut router, json!(2)), Route::Unsolicited);
        assert_eq!(answer(&mut router, json!("1")), Route::To { ticket: first, last: true });
    }

    #[test]
    fn an_error_without_an_id_answers_the_malformed_line() {
        let mut router = Router::default();
        ask(&mut router, 1);
        let malformed = router.open(&Frame::parse("{".into()));
        assert_eq!(answer(&mut router, Value::Null), Route::To { ticket: malformed, last: true });
    }

    #[test]
    fn what_follows_an_abandoned_request_is_late() {
        let mut router = Router::default();
        let ticket = ask(&mut router, 1);
        router.abandon(ticket);
        let mut progress = Frame::of(jsonrpc::notification("notifications/progress", json!({"progressToken": 1})));
        assert_eq!(router.route(&mut progress), Route::Late);
        assert_eq!(answer(&mut router, json!(1)), Route::Late);
        assert_eq!(router.route(&mut progress), Route::Unsolicited);
    }
}
