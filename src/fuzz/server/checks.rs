//! What the fuzzer looks for besides broken rules.

use std::sync::LazyLock;

use crate::{catalogue::Check, results::Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Crash,
    Hang,
    InternalError,
    RefusalCode,
    OutputSchema,
    InvalidAccepted,
}

impl Kind {
    pub fn check(self) -> &'static Check {
        &checks()[self as usize]
    }
}

/// In the order of [`Kind`].
pub fn checks() -> &'static [Check] {
    static CHECKS: LazyLock<[Check; 6]> = LazyLock::new(|| {
        let check = |id: &str, level, requirements: &[&str], [title, why, fix]: [&str; 3]| Check {
            id: id.into(),
            level,
            requirements: requirements.iter().map(|id| (*id).into()).collect(),
            title: title.into(),
            why: why.into(),
            fix: fix.into(),
            ..Check::default()
        };
        [
            check(
                "fuzz/crash",
                Level::Must,
                &["jsonrpc.request-answered"],
                [
                    "No input ends the server or drops the connection",
                    "One odd request from one client takes the server from all the others.",
                    "Catch errors for each request, also in background work, and answer with an error.",
                ],
            ),
            check(
                "fuzz/hang",
                Level::Must,
                &["jsonrpc.request-answered"],
                [
                    "No input leaves a request that is otherwise quick without an answer",
                    "The client waits for its whole timeout, and a blocked server serves nobody else.",
                    "End every path through the handler with a result or an error, and bound its loops and waits.",
                ],
            ),
            check(
                "fuzz/internal-error",
                Level::Must,
                &[],
                [
                    "No input causes an unhandled exception",
                    "The handler crashed, whatever the SDK made of it: the caller cannot correct the call, and work may be half done.",
                    "Handle the input, or refuse it with an error that says why and holds no stack trace.",
                ],
            ),
            check(
                "fuzz/refusal-code",
                Level::Should,
                &["jsonrpc.invalid-params"],
                [
                    "A bad request is refused as such, not as an internal error",
                    "Clients retry an internal error and operators are paged for it, though only the request is at fault.",
                    "Answer with error -32600 or -32602, or an HTTP status below 500.",
                ],
            ),
            check(
                "fuzz/output-schema",
                Level::Must,
                &["tools.structured-conforms"],
                [
                    "No input makes a tool break its outputSchema",
                    "Clients, or the server's own SDK, turn the result into an error.",
                    "Return what the schema describes on every path, or widen the schema.",
                ],
            ),
            check(
                "fuzz/invalid-accepted",
                Level::Must,
                &["tools.inputs-validated"],
                [
                    "A tool refuses arguments that break its inputSchema",
                    "A model relies on the error to correct its call, and the handler on the schema to hold.",
                    "Validate the arguments against the schema that the tool publishes.",
                ],
            ),
        ]
    });
    &*CHECKS
}
