//! Sequences against the whole gateway. The input is a script of requests, some of them damaged.

use std::sync::LazyLock;

use arbitrary::{Arbitrary, Unstructured};
use mcpassay::{
    catalogue,
    results::{Level, Side},
    rules::Rulebook,
};
use mcpassay_protocol::http::Handler;
use mcpassay_reference_server::demo;

use crate::script::Script;

static MUSTS: LazyLock<Rulebook> = LazyLock::new(|| {
    Rulebook::of(catalogue::checks().iter().filter(|check| check.side() == Side::Server && check.level == Level::Must))
});

pub fn check(data: &[u8]) {
    check_against(demo::builder().build().expect("the demo builds").http(), data);
}

/// `gateway` never hangs, never answers with a server error, and breaks no must rule.
pub fn check_against(gateway: Handler, data: &[u8]) {
    let Ok(script) = Script::arbitrary_take_rest(Unstructured::new(data)) else { return };
    let transcript = script.play(gateway);
    for exchange in &transcript.exchanges {
        assert!(!exchange.is_troubled(), "{exchange:?}");
    }
    for (index, check, ruling) in transcript.judge(&MUSTS) {
        assert_eq!(ruling, Ok(()), "{} on {}: {:?}", check.id, transcript.revision, transcript.exchanges[index]);
    }
}
