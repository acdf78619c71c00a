//! A client of the demo gateway that does what the input says, right or wrong, and records every exchange.

mod action;
mod client;
mod demo;

use arbitrary::Arbitrary;
use http::{HeaderMap, HeaderValue};
use mcpassay::{
    catalogue::Check,
    rules::{Breach, Rulebook},
    transcript::{Conversation, Exchange, Frame},
};
use mcpassay_protocol::{Revision, headers, http::Handler};

use self::{action::Action, client::Client};
use crate::{
    input::{Edit, pick},
    wire,
};

const MAX_STEPS: usize = 10;

#[derive(Arbitrary, Debug)]
pub struct Script {
    revision: u8,
    steps: [Step; MAX_STEPS],
}

#[derive(Arbitrary, Debug)]
struct Step {
    action: Action,
    slip: Slip,
}

/// What goes wrong with a step. Half of the choices are nothing, so that sequences get far.
#[derive(Debug)]
enum Slip {
    None,
    /// An edit that the headers mirror.
    Message(Edit),
    /// An edit that they do not.
    Body(Edit),
    Header(HeaderEdit),
    Batch,
    Truncate(u8),
}

impl<'a> Arbitrary<'a> for Slip {
    fn arbitrary(input: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(match input.int_in_range(0..=15)? {
            0..8 => Self::None,
            8..11 => Self::Message(input.arbitrary()?),
            11 => Self::Body(input.arbitrary()?),
            12 | 13 => Self::Header(input.arbitrary()?),
            14 => Self::Batch,
            _ => Self::Truncate(input.arbitrary()?),
        })
    }
}

#[derive(Arbitrary, Debug)]
pub struct HeaderEdit {
    name: u8,
    value: HeaderText,
    is_added: bool,
}

#[derive(Arbitrary, Debug)]
enum HeaderText {
    None,
    Revision(u8),
    Bytes(Vec<u8>),
}

impl HeaderEdit {
    pub fn apply(&self, map: &mut HeaderMap) {
        use headers::{LAST_EVENT_ID, METHOD, NAME, PROTOCOL_VERSION, SESSION_ID};
        let names =
            [PROTOCOL_VERSION, METHOD, NAME, SESSION_ID, LAST_EVENT_ID, "mcp-param-region", "accept", "content-type"];
        let name = *pick(&names, self.name).expect("there are names");
        if !self.is_added {
            map.remove(name);
        }
        let value = match &self.value {
            HeaderText::None => return,
            HeaderText::Revision(choice) => revision(*choice).as_str().as_bytes(),
            HeaderText::Bytes(bytes) => bytes.trim_ascii(),
        };
        if let Ok(value) = HeaderValue::from_bytes(value) {
            map.append(name, value);
        }
    }
}

/// The newest revision has the most to offer, so it gets half of the choices.
fn revision(choice: u8) -> Revision {
    Revision::ALL.get(usize::from(choice % 8)).copied().unwrap_or(Revision::LATEST)
}

/// The exchanges of one script, in the order in which they ended.
pub struct Transcript {
    pub revision: Revision,
    pub exchanges: Vec<Exchange>,
}

impl Script {
    pub fn play(&self, gateway: Handler) -> Transcript {
        let revision = revision(self.revision);
        let mut client = Client::new(gateway, revision);
        wire::run(async {
            client.open().await;
            for step in &self.steps {
                client.take(step).await;
            }
        });
        Transcript { revision, exchanges: client.exchanges }
    }
}

impl Transcript {
    /// Every ruling, with the index of its exchange, as a run would come to them.
    pub fn judge(&self, rules: &Rulebook) -> Vec<(usize, &'static Check, Result<(), Breach>)> {
        let conversation = Conversation::new(self.revision);
        let mut rulings = Vec::new();
        for (index, exchange) in self.exchanges.iter().enumerate() {
            exchange.sent.iter().flat_map(Frame::messages).for_each(|message| conversation.anticipate(message));
            conversation.learn(exchange);
            rulings.extend(rules.apply(exchange, &conversation).into_iter().map(|(check, it)| (index, check, it)));
        }
        rulings
    }
}
