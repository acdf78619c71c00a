//! Every rule, on exchanges that are nearly right. The input is damage to a transcript, and the script that makes it.

use std::sync::LazyLock;

use arbitrary::{Arbitrary, Unstructured};
use http::StatusCode;
use mcpassay::{
    catalogue,
    results::Transport,
    rules::Rulebook,
    transcript::{End, Exchange, Frame},
};
use mcpassay_reference_server::demo;

use crate::{
    input::Edit,
    script::{HeaderEdit, Script, Transcript},
};

static RULES: LazyLock<Rulebook> = LazyLock::new(|| Rulebook::of(catalogue::checks()));

#[derive(Arbitrary, Debug)]
enum Damage {
    Message { frame: u8, edit: Edit },
    Bytes(Vec<u8>),
    Repeat,
    Reverse,
    Silence,
    Status(u16),
    Header(HeaderEdit),
    OverStdio,
    MidEvent,
}

pub fn check(data: &[u8]) {
    let Ok((damages, script)) = <([(u8, Damage); 4], Script)>::arbitrary_take_rest(Unstructured::new(data)) else {
        return;
    };
    let mut transcript = script.play(demo::builder().build().expect("the demo builds").http());
    let length = transcript.exchanges.len();
    for (index, damage) in damages {
        damage.apply(&mut transcript.exchanges[usize::from(index) % length]);
    }
    let rulings = |transcript: &Transcript| -> Vec<_> {
        transcript.judge(&RULES).into_iter().map(|(index, check, ruling)| (index, &check.id, ruling)).collect()
    };
    let first = rulings(&transcript);
    assert_eq!(first, rulings(&transcript), "the same transcript is judged in two ways");
    for (index, id, breach) in first.into_iter().filter_map(|(index, id, ruling)| Some((index, id, ruling.err()?))) {
        let exchange = &transcript.exchanges[index];
        assert!(!breach.message.is_empty() && breach.count > 0, "{id} gives {breach:?} on {exchange:?}");
        assert!(breach.focus.is_empty() || breach.focus.starts_with('/'), "{id} gives {breach:?} on {exchange:?}");
        // Evidence is cut down to a size around the focus, which must not trip over any of this.
        exchange.evidence(&breach.focus);
    }
}

impl Damage {
    fn apply(self, exchange: &mut Exchange) {
        let frames = &mut exchange.frames;
        match (self, &mut exchange.response_head) {
            (Self::Message { frame, edit }, _) => {
                let Some(index) = usize::from(frame).checked_rem(frames.len()) else { return };
                let mut message = frames[index].json.clone().unwrap_or_default();
                edit.apply(&mut message);
                frames[index] = Frame::of(message);
            }
            (Self::Bytes(bytes), _) => frames.push(Frame::parse(bytes.into())),
            (Self::Repeat, _) => frames.extend_from_within(..),
            (Self::Reverse, _) => frames.reverse(),
            (Self::Silence, _) => frames.clear(),
            (Self::Status(code), Some(head)) => {
                head.status = StatusCode::from_u16(200 + code % 400).unwrap_or_default()
            }
            (Self::Header(edit), Some(head)) => edit.apply(&mut head.headers),
            (Self::Status(_) | Self::Header(_), None) => {}
            (Self::OverStdio, _) => {
                let sent = exchange.sent.take();
                *exchange = Exchange { frames: std::mem::take(frames), ..Exchange::new(Transport::Stdio, None, sent) };
                exchange.end = End::Complete;
            }
            (Self::MidEvent, _) => exchange.end = End::MidEvent,
        }
    }
}
