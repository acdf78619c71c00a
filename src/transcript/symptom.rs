//! Signs that a request broke the server, as opposed to being refused by it.
//!
//! SDKs catch a handler's exception and dress it as an ordinary error, so the wording has to be read. Only wording
//! that a runtime or an SDK writes counts: what an author could have written on purpose is left alone.

use std::sync::LazyLock;

use mcpassay_protocol::{jsonrpc::code, schema::Validity};
use regex::Regex;
use serde_json::Value;

use super::{Conversation, End, Exchange};
use crate::{report::words::clip, secrets::redact};

/// How much of an error's text is read.
const READ_BYTES: usize = 16 << 10;
const QUOTED_CHARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom {
    pub kind: SymptomKind,
    /// The part of the answer that is the same whenever the cause is.
    pub signature: String,
    /// What was seen, to follow the name of the request: "got error -32603".
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymptomKind {
    /// No answer came in time.
    Stall,
    /// The connection or the process was lost before the answer.
    Loss,
    /// An unhandled exception, a stack trace, an internal error or an HTTP status from 500 up.
    Exception,
    /// An internal error whose text says that the request was at fault.
    MiscodedRefusal,
    /// A result that breaks the tool's `outputSchema`, whether or not the SDK let it out.
    BadOutput,
}

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&patterns.join("|")).expect("valid patterns")
}

static TRACE: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"Traceback \(most recent call last\)",
        r#"File "[^"\n]+", line [0-9]+, in "#,
        r"(?:\n|\\n) +at [^\n]*\.(?:[cm]?[jt]s|java|kt|cs):(?:line )?[0-9]+",
        r"goroutine [0-9]+ \[running\]",
        r"panicked at [^\n]+\.rs:[0-9]+",
    ])
});

static RUNTIME_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?:Type|Reference|Range|URI|Key|Index|Attribute|Name|ZeroDivision|Overflow|Recursion|Assertion)Error[:(]",
        r"Unicode(?:En|De)codeError|UnboundLocalError|NullPointerException|NullReferenceException",
        // JavaScript
        r"Cannot (?:read|set) propert(?:y|ies) .*of (?:undefined|null)|Cannot destructure property",
        r"Cannot convert undefined or null to object|Cannot use 'in' operator|Cannot mix BigInt",
        r"[A-Za-z_)\]] is not (?:a function|iterable|a constructor)(?:$| or its| \()|^[A-Za-z_$][A-Za-z0-9_$]* is not defined$",
        r"Maximum call stack size exceeded|Invalid (?:array|string|typed array) length|Invalid (?:count value|code point):? -?[0-9IN]",
        r"^Invalid time value$|^URI malformed$|Reduce of empty array with no initial value|Assignment to constant variable",
        r"Converting circular structure to JSON|Do not know how to serialize a BigInt|cannot be converted to a BigInt",
        r"\(\) (?:digits|radix)? ?argument must be between|The expression evaluated to a falsy value",
        r"Expected values to be strictly|argument must be of type .*\. Received|is out of range\. It must be .*\. Received",
        r"^Invalid regular expression: /|^Invalid character$",
        // Python
        r"(?:list|tuple|string)(?: assignment)? index out of range|object has no attribute '|pop from (?:an )?empty",
        r"object is not (?:subscriptable|iterable|callable)|unsupported operand type\(s\)|unhashable type: '",
        r"not supported between instances of|can only concatenate|object of type '[A-Za-z]+' has no len",
        r"codec can't (?:en|de)code|invalid literal for int\(\)|maximum recursion depth exceeded|math domain error",
        r"float division by zero|integer (?:division or )?modulo by zero|arg(?:ument)? is (?:an )?empty(?: sequence|$)",
        r"changed size during iteration|cannot access local variable|values to unpack \(expected|list\.remove\(x\)",
        // Go and Rust
        r"runtime error: |called `(?:Option|Result)::unwrap\(\)`",
    ])
});

/// What the Python SDK, and FastMCP when it masks errors, say in place of an exception.
static MASKED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^Error executing tool [^ :]+$",
        r"^Error calling tool '[^']+'$",
        // All that Python says of a `KeyError` is the key.
        r"^Error executing tool [^ :]+: '[^']*'$",
        r"^(?i-u:internal (?:server )?error)\.?$",
    ])
});

/// FastMCP puts this before any exception but its own `ToolError`, and authors also refuse with a `ValueError`.
static UNMASKED: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"^Error calling tool '[^']+': "]));

static OUTPUT_REFUSED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?:MCP error -[0-9]+: )?(?:Output validation error|Invalid structured content for tool)",
        r"has an output schema but no structured content",
    ])
});

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let words = "not |n't |no such|unknown|invalid|missing|required|must|should|expected|unsupported|already|denied|\
                 forbidden|too (?:long|short|large|small|big|many|few)|exceed|limit|insufficient|empty|only|expired|closed";
    any_of(&[&format!(r"(?i-u:\b(?:can)?(?:{words}))")])
});

/// Without the numbers that change from one time to the next.
fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphabetic).collect()
}

impl Exchange {
    pub fn symptom(&self, conversation: &Conversation) -> Option<Symptom> {
        let plain = |kind| Symptom { kind, signature: String::new(), detail: format!("got {}", self.outcome()) };
        match (&self.end, self.response()) {
            (End::TimedOut(_), None) => Some(plain(SymptomKind::Stall)),
            (End::Closed(_), None) => Some(plain(SymptomKind::Loss)),
            _ if self.success().is_some() => self.bad_output(conversation).or_else(|| self.trace_in_success()),
            _ => self.failure_within(),
        }
    }

    /// What an error, a tool's result or the body of an HTTP error says.
    pub fn text(&self) -> &str {
        let said = match (self.error(), self.result()) {
            (Some(error), _) => error["message"].as_str(),
            (_, Some(result)) => result["content"][0]["text"].as_str(),
            _ => self.frames.first().and_then(|frame| str::from_utf8(&frame.bytes).ok()),
        };
        let said = said.unwrap_or_default();
        said[..said.floor_char_boundary(READ_BYTES)].trim()
    }

    fn failure_within(&self) -> Option<Symptom> {
        let text = self.text();
        // Older Python SDKs give code 0 to whatever a handler raises.
        let is_internal = matches!(self.error_code(), Some(code::INTERNAL_ERROR | 0))
            || self.status().is_some_and(|status| status >= 500);
        let data = self.error().and_then(|error| error.get("data")).map(Value::to_string).unwrap_or_default();
        // An author who catches a runtime's error and passes it on says first what was wrong with the input.
        let unexplained = RUNTIME_ERROR.find(text).filter(|found| !REFUSAL.is_match(&text[..found.start()]));
        let (kind, signature, remark) = if let Some(trace) = TRACE.find(text).or_else(|| TRACE.find(&data)) {
            let last = text.lines().rfind(|line| RUNTIME_ERROR.is_match(line)).unwrap_or(trace.as_str());
            return self.symptom_saying(SymptomKind::Exception, "trace", " that leaks a stack trace", last);
        } else if OUTPUT_REFUSED.is_match(text) {
            (SymptomKind::BadOutput, "", " in place of a result that breaks the outputSchema")
        } else if let Some(found) = unexplained {
            (SymptomKind::Exception, found.as_str(), " from an unhandled exception")
        } else if self.result().is_some()
            && (MASKED.is_match(text) || UNMASKED.is_match(text) && !REFUSAL.is_match(text))
        {
            (SymptomKind::Exception, "", " that stands for an unhandled exception")
        } else if is_internal && REFUSAL.is_match(text) {
            (SymptomKind::MiscodedRefusal, "", "")
        } else {
            is_internal.then_some((SymptomKind::Exception, "", ""))?
        };
        self.symptom_saying(kind, signature, remark, text)
    }

    /// A tool may well return a log, so only a result that presents itself as a failure counts.
    fn trace_in_success(&self) -> Option<Symptom> {
        let text = self.text();
        let is_failure = ["Traceback", "Error", "TypeError"].iter().any(|start| text.starts_with(start));
        let trace = is_failure.then(|| TRACE.find(text))??;
        self.symptom_saying(SymptomKind::Exception, "trace", " that leaks a stack trace", trace.as_str())
    }

    fn bad_output(&self, conversation: &Conversation) -> Option<Symptom> {
        let call = self.request().filter(|request| request["method"] == "tools/call")?;
        let tool = conversation.tool(call["params"]["name"].as_str()?)?;
        let Validity::Invalid(mismatch) = tool.output_validator()?.validate(self.result()?.get("structuredContent")?)
        else {
            return None;
        };
        let detail = format!("got structuredContent that breaks the outputSchema: {mismatch}");
        Some(Symptom { kind: SymptomKind::BadOutput, signature: letters(&mismatch.pointer), detail })
    }

    fn symptom_saying(&self, kind: SymptomKind, signature: &str, remark: &str, text: &str) -> Option<Symptom> {
        let line = redact(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let quoted = if line.is_empty() { line } else { format!(": {}", clip(&line, QUOTED_CHARS)) };
        Some(Symptom { kind, signature: letters(signature), detail: format!("got {}{remark}{quoted}", self.outcome()) })
    }
}

#[cfg(test)]
mod tests {
    use mcpassay_protocol::Revision;
    use serde_json::json;

    use super::{SymptomKind::*, *};
    use crate::{results::Transport, transcript::Frame};

    fn kind_of(response: Value) -> Option<SymptomKind> {
        let exchange = Exchange::unsolicited(Transport::Stdio, Frame::of(response));
        exchange.symptom(&Conversation::new(Revision::LATEST)).map(|symptom| symptom.kind)
    }

    fn tool_error(text: &str) -> Option<SymptomKind> {
        kind_of(json!({"id": 1, "result": {"isError": true, "content": [{"type": "text", "text": text}]}}))
    }

    #[test]
    fn exceptions_are_seen_through_each_sdks_disguise() {
        for text in [
            "Error executing tool add",
            "Error executing tool add: list index out of range",
            "Error executing tool add: 'colour'",
            "Error calling tool 'add': 'colour'",
            "Cannot read properties of undefined (reading 'length')",
            "note.trim is not a function",
            "Error: boom\n    at add (file:///srv/server.js:10:3)",
        ] {
            assert_eq!(tool_error(text), Some(Exception), "{text}");
        }
        assert_eq!(
            tool_error("MCP error -32602: Output validation error: Invalid structured content"),
            Some(BadOutput)
        );
    }

    #[test]
    fn deliberate_errors_are_no_symptom() {
        for text in [
            "Error executing tool divide: division by zero",
            "Error calling tool 'get': note 7 was not found",
            "Cannot divide by zero",
            "Invalid number: invalid literal for int() with base 10: 'x'",
            "Unit furlong is not defined",
            "The upstream service is down",
        ] {
            assert_eq!(tool_error(text), None, "{text}");
        }
    }

    #[test]
    fn an_internal_error_that_blames_the_request_is_a_miscoded_refusal() {
        let error = |code: i64, message: &str| kind_of(json!({"id": 1, "error": {"code": code, "message": message}}));
        assert_eq!(error(-32603, "Internal server error"), Some(Exception));
        assert_eq!(error(-32603, "No such note"), Some(MiscodedRefusal));
        assert_eq!(error(-32602, "No such note"), None);
    }
}
