//! What both sides of a tapped conversation have said so far, which a client's next message is judged by.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::{BuildHasher, RandomState},
};

use http::HeaderValue;
use mcpassay_protocol::{
    Revision,
    json::as_integer,
    jsonrpc::{self, Kind},
    meta,
};
use serde_json::Value;

use crate::limits::REMEMBERED_VALUES;

/// How many requests of each side, and rounds of input, are remembered.
const OPEN_ITEMS: usize = 1024;

/// Memory is bounded. Once something was forgotten, rules conclude nothing from an absence.
#[derive(Debug, Default)]
pub struct History {
    pub handshake: Handshake,
    /// What the answer to `initialize` held in `Mcp-Session-Id`, until the server says that it is gone.
    pub session_id: Option<HeaderValue>,
    /// The tap came in late, a limit was passed, or the revision is one that we do not know.
    pub has_gaps: bool,
    /// An earlier connection has no session id either, so its messages cannot be told from those of this one.
    pub is_mixed: bool,
    /// The client's unanswered requests, by id.
    open: HashMap<String, Value>,
    /// The server's requests, by id.
    questions: HashMap<String, Question>,
    rounds: VecDeque<Round>,
    marks: HashSet<u64>,
    hasher: RandomState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Handshake {
    #[default]
    NotBegun,
    Asked,
    Refused,
    Answered,
    /// The client has sent a message since the answer.
    Done,
}

/// Something that was seen, of which only that fact is kept.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Mark<'a> {
    /// The client sent a request with this id.
    Request(&'a Value),
    /// The client sent a request whose id is a string.
    TextId,
    /// That request was `initialize`.
    Initialize(&'a Value),
    /// That request asked for a task.
    TaskRequest(&'a Value),
    /// HTTP turned that request away, so the server may never have read it.
    TurnedAway(&'a Value),
    /// The server gave out this cursor for this method.
    Cursor(&'a str, &'a Value),
    /// The server asked for input: about this [`Round::subject`], or at all.
    InputAsked(Option<[&'a Value; 3]>),
}

/// A request of the server's.
#[derive(Debug)]
pub struct Question {
    pub request: Value,
    pub is_answered: bool,
    /// The last progress that the client reported for it.
    pub progress: Option<f64>,
}

/// A request that was answered with `input_required`, and not yet retried with success.
#[derive(Debug)]
pub struct Round {
    pub request: Value,
    pub result: Value,
}

impl History {
    pub fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&self.hash(mark))
    }

    pub fn mark(&mut self, mark: Mark) {
        if self.marks.len() >= REMEMBERED_VALUES {
            self.marks.clear();
            self.has_gaps = true;
        }
        self.marks.insert(self.hash(mark));
    }

    pub fn open_requests(&self) -> impl Iterator<Item = &Value> {
        self.open.values()
    }

    pub fn is_open(&self, id: &Value) -> bool {
        self.open.contains_key(&key(id))
    }

    pub fn question(&self, id: &Value) -> Option<&Question> {
        self.questions.get(&key(id))
    }

    /// The server's request with this progress token; an unanswered one, if there are several.
    pub fn question_with_token(&self, token: &Value) -> Option<&Question> {
        self.questions.values().filter(|question| question.has_token(token)).min_by_key(|question| question.is_answered)
    }

    pub fn rounds(&self) -> impl Iterator<Item = &Round> + Clone {
        self.rounds.iter()
    }

    pub fn client_said(&mut self, message: &Value) {
        self.forget_if_full();
        if self.handshake == Handshake::Answered {
            self.handshake = Handshake::Done;
        }
        let params = &message["params"];
        match (jsonrpc::kind(message), jsonrpc::method(message)) {
            (Kind::Request, _) => self.client_asked(message),
            (Kind::Response, _) => self.set_answered(&message["id"], true),
            (_, Some("notifications/cancelled")) => self.close(&params["requestId"]),
            (_, Some("notifications/progress")) => {
                let reported = self.questions.values_mut().filter(|asked| asked.has_token(&params["progressToken"]));
                reported.for_each(|question| question.progress = params["progress"].as_f64());
            }
            _ => {}
        }
    }

    pub fn server_said(&mut self, message: &Value) {
        self.forget_if_full();
        match jsonrpc::kind(message) {
            Kind::Request => {
                let question = Question { request: message.clone(), is_answered: false, progress: None };
                self.questions.insert(key(&message["id"]), question);
            }
            Kind::Response => {
                if let Some(request) = self.open.remove(&key(&message["id"])) {
                    self.server_answered(request, &message["result"]);
                }
            }
            Kind::Notification | Kind::Other => {}
        }
    }

    /// No answer to the client's request with this id is to come.
    pub fn close(&mut self, id: &Value) {
        if self.open.remove(&key(id)).is_some_and(|request| request["method"] == "initialize") {
            self.handshake = Handshake::Refused;
        }
    }

    /// HTTP has refused `message`, so the client is free to send it again.
    pub fn turned_away(&mut self, message: &Value) {
        match jsonrpc::kind(message) {
            Kind::Request => {
                self.mark(Mark::TurnedAway(&message["id"]));
                self.close(&message["id"]);
            }
            Kind::Response => self.set_answered(&message["id"], false),
            Kind::Notification | Kind::Other => {}
        }
    }

    fn client_asked(&mut self, request: &Value) {
        let id = &request["id"];
        self.mark(Mark::Request(id));
        if id.is_string() {
            self.mark(Mark::TextId);
        }
        self.marks.remove(&self.hash(Mark::TurnedAway(id)));
        if request["method"] == "initialize" {
            self.mark(Mark::Initialize(id));
            self.handshake = Handshake::Asked;
        }
        if request["params"].get("task").is_some() {
            self.mark(Mark::TaskRequest(id));
        }
        self.open.insert(key(id), request.clone());
    }

    fn set_answered(&mut self, id: &Value, is_answered: bool) {
        if let Some(question) = self.questions.get_mut(&key(id)) {
            question.is_answered = is_answered;
        }
    }

    fn server_answered(&mut self, request: Value, result: &Value) {
        let method = jsonrpc::method(&request).unwrap_or_default();
        if method == "initialize" {
            self.handshake = if result.is_object() { Handshake::Answered } else { Handshake::Refused };
            let is_unknown = |version: &Value| version.as_str().is_none_or(|named| named.parse::<Revision>().is_err());
            self.has_gaps |= result.is_object() && is_unknown(&result["protocolVersion"]);
        }
        if let Some(cursor) = result.get("nextCursor") {
            self.mark(Mark::Cursor(method, cursor));
        }
        let retried = self.rounds.iter().position(|round| round.is_retried_by(&request));
        if let Some(index) = retried.filter(|_| result.is_object()) {
            self.rounds.remove(index);
        }
        if result["resultType"] == "input_required" {
            self.mark(Mark::InputAsked(None));
            self.mark(Mark::InputAsked(Some(Round::subject(&request))));
            self.rounds.push_back(Round { request, result: result.clone() });
        }
    }

    fn forget_if_full(&mut self) {
        let is_full = |items: usize| items > OPEN_ITEMS;
        if is_full(self.questions.len()) {
            self.questions.retain(|_, question| !question.is_answered);
            self.has_gaps = true;
        }
        if [self.open.len(), self.questions.len(), self.rounds.len()].into_iter().any(is_full) {
            (self.open, self.questions, self.rounds) = Default::default();
            self.has_gaps = true;
        }
    }

    fn hash(&self, mark: Mark) -> u64 {
        self.hasher.hash_one(mark)
    }
}

impl Question {
    fn has_token(&self, token: &Value) -> bool {
        meta::of_request(&self.request, meta::PROGRESS_TOKEN).is_some_and(|ours| jsonrpc::same_id(ours, token))
    }
}

impl Round {
    /// The method of a request, and the tool, prompt or resource that it names.
    pub fn subject(request: &Value) -> [&Value; 3] {
        [&request["method"], &request["params"]["name"], &request["params"]["uri"]]
    }

    pub fn is_about(&self, request: &Value) -> bool {
        Self::subject(&self.request) == Self::subject(request)
    }

    pub fn state(&self) -> Option<&Value> {
        self.result.get("requestState")
    }

    pub fn is_retried_by(&self, request: &Value) -> bool {
        is_retry(request) && self.is_about(request) && self.state() == request["params"].get("requestState")
    }
}

/// Whether `request` carries answers or state. A retry without either looks like a fresh call.
pub fn is_retry(request: &Value) -> bool {
    ["inputResponses", "requestState"].into_iter().any(|member| request["params"].get(member).is_some())
}

/// Ids that [`jsonrpc::same_id`] takes for the same have the same key.
fn key(id: &Value) -> String {
    as_integer(id).map_or_else(|| id.to_string(), |integer| integer.to_string())
}
