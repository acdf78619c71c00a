//! A client's answers to elicitation, sampling and roots, whether they travel as responses or in a retry.

use mcpassay_protocol::{
    Revision,
    schema::{Validator, Validity},
    shape,
};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Said, rules};
use crate::{
    rules::{Ruling, broken, each, holds, require},
    transcript::brief,
};

rules! {
    "client-elicitation/result-shape" => |said| keeps_shape(said, ELICIT),
    "client-elicitation/content-valid" => content_valid,
    "client-sampling/result-shape" => |said| keeps_shape(said, SAMPLE),
    "client-sampling/tool-choice" => tool_choice,
    "client-roots/result-shape" => |said| keeps_shape(said, ROOTS),
    "client-roots/uris" => root_uris,
    "client-era/serves-what-it-declares" => declared,
}

pub(super) const ELICIT: &str = "elicitation/create";
pub(super) const SAMPLE: &str = "sampling/createMessage";
const ROOTS: &str = "roots/list";

impl Said<'_> {
    /// Each result that the client gives, after the server's request.
    pub(super) fn answers(&self) -> impl Iterator<Item = (&Value, &Value)> {
        let responses = self.responses().filter_map(|response| {
            Some((
                &self.history.question(&response["id"])?.request,
                response.get("result").filter(|result| result.is_object())?,
            ))
        });
        let in_retry = self.retried_round().into_iter().flat_map(|(retry, round)| {
            let asked = round.result["inputRequests"].as_object().into_iter().flatten();
            asked.filter_map(|(key, request)| Some((request, retry["params"]["inputResponses"].get(key)?)))
        });
        responses.chain(in_retry)
    }

    fn answers_to(&self, method: &str) -> impl Iterator<Item = (&Value, &Value)> {
        self.answers().filter(move |(request, _)| request["method"] == method)
    }
}

/// The modern era moved these results into retries, and left their shapes as they were.
fn keeps_shape(said: &Said, method: &str) -> Ruling {
    each(said.answers_to(method), |(request, result)| {
        let inspection = shape::result(said.revision.min(Revision::LATEST_LEGACY), request, result)?;
        each(inspection.violations, |violation| {
            broken(&violation.pointer, format!("the answer to {method}: {violation}"))
        })
        .or(holds())
    })
}

fn content_valid(said: &Said) -> Ruling {
    each(said.answers_to(ELICIT).filter(|(_, result)| result["action"] == "accept"), |(request, result)| {
        let form = Validator::new(request["params"].get("requestedSchema")?).ok()?;
        match form.validate(result.get("content").filter(|content| content.is_object())?) {
            Validity::Valid => holds(),
            Validity::Invalid(mismatch) => broken("", format!("an accepted form breaks its schema: {mismatch}")),
            Validity::Undecided(_) => None,
        }
    })
}

fn tool_choice(said: &Said) -> Ruling {
    each(said.answers_to(SAMPLE).filter(|_| said.client_declares("/sampling/tools")), |(request, result)| {
        let content = result.get("content")?;
        let uses_tool = content
            .as_array()
            .map_or(std::slice::from_ref(content), Vec::as_slice)
            .iter()
            .any(|block| block["type"] == "tool_use");
        match request["params"]["toolChoice"]["mode"].as_str()? {
            "required" if result["stopReason"] != "maxTokens" => {
                require(uses_tool, || "no tool is used under the choice `required`".into())
            }
            "none" => require(!uses_tool, || "a tool is used under the choice `none`".into()),
            _ => None,
        }
    })
}

fn root_uris(said: &Said) -> Ruling {
    let roots = said.answers_to(ROOTS).filter_map(|(_, result)| result["roots"].as_array()).flatten();
    each(roots, |root| {
        let uri = root["uri"].as_str()?;
        if !uri.starts_with("file://") {
            return broken("", format!("the root {} does not start with file://", brief(&root["uri"])));
        }
        let climbs = percent_decode_str(uri).decode_utf8_lossy().split(['/', '\\']).any(|step| step == "..");
        require(!climbs, || format!("the root {} has a `..` in its path", brief(&root["uri"])))
    })
}

/// Declining, or listing no roots, does not show that the client has the feature.
fn declared(said: &Said) -> Ruling {
    each(said.answers(), |(request, result)| {
        let (method, params) = (request["method"].as_str()?, &request["params"]);
        let pointer = match method {
            ELICIT if result["action"] == "accept" => "/elicitation",
            ROOTS if result["roots"].get(0).is_some() => "/roots",
            SAMPLE
                if said.revision >= Revision::V2025_11_25
                    && params.get("tools").or(params.get("toolChoice")).is_some() =>
            {
                "/sampling/tools"
            }
            SAMPLE => "/sampling",
            _ => return None,
        };
        require(said.client_declares(pointer), || {
            format!("the client served {method} without having declared {pointer}")
        })
    })
}
