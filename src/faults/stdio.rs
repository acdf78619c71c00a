//! Faults in how a stdio server writes, reads and ends.

use bytes::Bytes;

use super::{
    Fault, Layer, fault,
    jsonrpc::{crashing, refusing},
    oddity,
};

pub(super) const FAULTS: &[Fault] = &[
    fault("stdout-log-line", "a log line goes to stdout before the list of tools", || printing("listing tools\n")),
    fault("stdout-json-log", "a JSON log line goes to stdout", || {
        printing("{\"level\":\"warn\",\"error\":\"slow\"}\n")
    }),
    fault("stdout-log-prefix", "text without a line feed goes to stdout", || printing("listing tools... ")),
    fault("stdout-indented", "messages are printed over several lines", || {
        Layer::new().bytes(|_, line| {
            vec![mcpassay_protocol::json::parse(&line).map_or(line, |message| format!("{message:#}\n").into())]
        })
    }),
    fault("read-is-message", "each read from stdin is taken for a whole message", || {
        Layer::new()
            .socket(|chunk| if chunk.ends_with(b"\n") { chunk } else { [&chunk, b"\n".as_slice()].concat().into() })
    }),
    fault("first-line-only", "only the first line of each read from stdin is served", || {
        Layer::new().socket(|chunk| {
            chunk.iter().position(|byte| *byte == b'\n').map_or(chunk.clone(), |end| chunk.slice(..=end))
        })
    }),
    fault("crlf-refused", "a line that ends in CRLF is not JSON", || {
        refusing(-32700, |call| call.body.ends_with(b"\r"))
    }),
    fault("outlives-stdin", "the server keeps running after its input has ended", || {
        Layer::new().around_stdio(|serving| {
            Box::pin(async {
                serving.await;
                std::future::pending().await
            })
        })
    }),
    fault("crash-on-discover", "server/discover brings the server down", || {
        crashing(|call| call.method() == "server/discover")
    }),
    oddity("stdio-crlf-in-pieces", "messages end in CRLF, and are written a few bytes at a time", || {
        Layer::new().bytes(|_, bytes| match bytes.strip_suffix(b"}\n") {
            Some(line) => [line, b"}\r\n"].concat().chunks(97).map(Bytes::copy_from_slice).collect(),
            None => vec![bytes],
        })
    }),
];

fn printing(text: &'static str) -> Layer {
    Layer::new()
        .bytes(move |call, line| if call.method() == "tools/list" { vec![text.into(), line] } else { vec![line] })
}
