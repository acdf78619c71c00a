//! The `requestState` of the gateway's input rounds, against a model. The input is a sequence of calls and retries.

use std::future::ready;

use arbitrary::{Arbitrary, Unstructured};
use futures_util::{FutureExt, future::BoxFuture};
use http::HeaderValue;
use mcpassay_protocol::http::{Handler, Request, Response, header};
use mcpassay_reference_server::{Ask, Authenticator, Call, Decision, Denial, Gateway, Identity, Output, Round, Tool};
use serde_json::{Value, json};

use crate::wire;

const MAX_STEPS: usize = 12;

#[derive(Arbitrary, Debug)]
enum Step {
    Begin(Subject),
    Retry { state: u8, word: Word },
    Forge { state: u8, forgery: Forgery },
}

/// What a state is bound to.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
struct Subject {
    is_ann: bool,
    is_first_tool: bool,
    argument: bool,
}

/// `Maybe` is asked again; the others end the chain of rounds.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
enum Word {
    Maybe,
    Yes,
    No,
}

#[derive(Arbitrary, Debug)]
enum Forgery {
    Borrow(Subject),
    Replace {
        from: u16,
        length: u8,
        with: String,
    },
    /// The payload of this state with the signature of another.
    Splice(u8),
}

struct State {
    sealed: String,
    subject: Subject,
    chain: usize,
    answered: Option<Word>,
}

struct Model {
    gateway: Handler,
    states: Vec<State>,
    /// For each chain, the state and the word that ended it.
    endings: Vec<Option<(usize, Word)>>,
}

pub fn check(data: &[u8]) {
    let Ok((first, steps)) = <(Subject, Vec<Step>)>::arbitrary_take_rest(Unstructured::new(data)) else { return };
    let builder = Gateway::builder("fuzz", "1").tool(asking("first")).tool(asking("second")).authenticator(Names);
    let gateway = builder.build().expect("the catalog is sound").http();
    let mut model = Model { gateway, states: Vec::new(), endings: Vec::new() };
    wire::run(async {
        model.begin(first).await;
        for step in steps.into_iter().take(MAX_STEPS) {
            match step {
                Step::Begin(subject) => model.begin(subject).await,
                Step::Retry { state, word } => model.retry(model.index(state), word).await,
                Step::Forge { state, forgery } => model.forge(model.index(state), forgery).await,
            }
        }
    });
}

impl Model {
    fn index(&self, choice: u8) -> usize {
        usize::from(choice) % self.states.len()
    }

    async fn begin(&mut self, subject: Subject) {
        let response = self.call(subject, None).await;
        self.keep(&response, subject, self.endings.len());
        self.endings.push(None);
    }

    /// A state serves its first answer only, and once a chain has ended only that same retry may come again.
    async fn retry(&mut self, index: usize, word: Word) {
        let State { ref sealed, subject, chain, answered } = self.states[index];
        let response = self.call(subject, Some((sealed, word))).await;
        let is_unspent = answered.is_none_or(|first| first == word);
        if !self.endings[chain].map_or(is_unspent, |ending| ending == (index, word)) {
            return assert_eq!(response["error"]["code"], -32602, "a spent state is accepted: {response}");
        }
        self.states[index].answered = Some(word);
        if word == Word::Maybe {
            return self.keep(&response, subject, chain);
        }
        assert_eq!(response["result"]["content"][0]["text"], format!("{word:?}"), "{response}");
        self.endings[chain] = Some((index, word));
    }

    /// Every forgery gets the same refusal, and spends nothing.
    async fn forge(&self, index: usize, forgery: Forgery) {
        let (mut sealed, mut subject) = (self.states[index].sealed.clone(), self.states[index].subject);
        match forgery {
            Forgery::Borrow(other) => subject = other,
            Forgery::Replace { from, length, with } => {
                let from = usize::from(from) % (sealed.len() + 1);
                sealed.replace_range(from..sealed.len().min(from + usize::from(length)), &with);
            }
            Forgery::Splice(other) => {
                let other = &self.states[self.index(other)].sealed;
                let signature = |sealed: &str| sealed.rfind('.').expect("a state is signed");
                sealed.replace_range(signature(&sealed).., &other[signature(other)..]);
            }
        }
        if !self.states.iter().any(|state| state.sealed == sealed && state.subject == subject) {
            let response = self.call(subject, Some((&sealed, Word::Yes))).await;
            assert_eq!(response["error"]["message"], "The request state is invalid or has expired", "{response}");
        }
    }

    fn keep(&mut self, response: &Value, subject: Subject, chain: usize) {
        let sealed = response["result"]["requestState"].as_str().unwrap_or_else(|| panic!("no state in {response}"));
        assert!(self.states.iter().all(|state| state.sealed != sealed), "a state is issued twice");
        self.states.push(State { sealed: sealed.to_owned(), subject, chain, answered: None });
    }

    async fn call(&self, subject: Subject, retry: Option<(&str, Word)>) -> Value {
        let name = if subject.is_first_tool { "first" } else { "second" };
        let mut params = json!({"name": name, "arguments": {"flag": subject.argument}});
        if let Some((sealed, word)) = retry {
            params["requestState"] = sealed.into();
            params["inputResponses"] = json!({"q": {"action": "accept", "content": {"word": format!("{word:?}")}}});
        }
        wire::ask(&self.gateway, if subject.is_ann { "ann" } else { "bob" }, "tools/call", params).await
    }
}

/// Both ways to end a chain give back the word: `Yes` through the handler, and `No` without it.
fn asking(name: &str) -> Tool {
    let gate = |round: Round| {
        ready(Ok(match round.answers.field("q", "word").as_str() {
            Some("Yes") => Decision::Proceed(Value::Null),
            Some("No") => Decision::Complete(Output::text("No")),
            _ => Ask::new().form("q", "Well?", json!({"type": "object", "properties": {}})).into(),
        }))
    };
    Tool::new(name, "Asks first.", |_: Call| ready(Ok(Output::text("Yes")))).input(json!({"type": "object"})).gate(gate)
}

/// A caller is whoever the `Authorization` header says.
struct Names;

impl Authenticator for Names {
    fn authenticate<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Option<Identity>, Response>> {
        ready(Ok(header(request.headers(), "authorization").map(Identity::new))).boxed()
    }

    fn challenge(&self, _: &Denial) -> Option<HeaderValue> {
        None
    }
}
