//! Requests for a completion by the client's model.

use std::collections::{HashMap, HashSet};

use mcpassay_protocol::schema::{Validator, Validity};
use serde_json::Value;

use super::{
    Rule, Ruling, Seen,
    asks::{SAMPLING, each_ask, is_declared},
    each, holds,
};
use crate::transcript::brief;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("sampling/request-shape", |seen| each_ask(seen, SAMPLING, |ask| ask.keeps_shape(seen))),
    ("sampling/declared", |seen| is_declared(seen, SAMPLING)),
    ("sampling/declared-early", |seen| is_declared(seen, SAMPLING)),
    ("sampling/context-avoided", context_avoided),
    ("sampling/tool-results-alone", tool_results_alone),
    ("sampling/tool-uses-answered", tool_uses_answered),
    ("sampling/tool-result-conforms", tool_result_conforms),
];

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn blocks(message: &Value) -> &[Value] {
    match &message["content"] {
        Value::Array(blocks) => blocks,
        block => std::slice::from_ref(block),
    }
}

fn blocks_of<'a>(message: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    blocks(message).iter().filter(move |block| block["type"] == kind)
}

fn context_avoided(seen: &Seen) -> Ruling {
    each_ask(seen, SAMPLING, |ask| match ask.params["includeContext"].as_str() {
        Some(context @ ("thisServer" | "allServers")) => ask.broken(format!("has includeContext \"{context}\"")),
        _ => holds(),
    })
}

fn tool_results_alone(seen: &Seen) -> Ruling {
    each_ask(seen, SAMPLING, |ask| {
        each(items(&ask.params["messages"]).iter().enumerate(), |(index, message)| {
            match blocks_of(message, "tool_result").count() {
                0 => None,
                results if results == blocks(message).len() => holds(),
                _ => ask.broken(format!("mixes tool results with other content in message {index}")),
            }
        })
    })
}

fn tool_uses_answered(seen: &Seen) -> Ruling {
    each_ask(seen, SAMPLING, |ask| {
        let messages = items(&ask.params["messages"]);
        let mut used = HashSet::new();
        each(messages.iter().enumerate(), |(index, message)| {
            if let Some(stray) = blocks_of(message, "tool_result").find(|result| !used.contains(&result["toolUseId"])) {
                return ask.broken(format!("has a result for {}, which no tool use has", brief(&stray["toolUseId"])));
            }
            let reply = messages.get(index + 1).filter(|next| next["role"] == "user");
            let results = reply.into_iter().flat_map(|reply| blocks_of(reply, "tool_result"));
            let answered: HashSet<_> = results.map(|result| &result["toolUseId"]).collect();
            each(blocks_of(message, "tool_use"), |tool_use| {
                used.insert(&tool_use["id"]);
                match answered.contains(&tool_use["id"]) {
                    true => holds(),
                    false => ask.broken(format!("does not follow the tool use in message {index} with its result")),
                }
            })
        })
    })
}

fn tool_result_conforms(seen: &Seen) -> Ruling {
    each_ask(seen, SAMPLING, |ask| {
        let all = |kind| items(&ask.params["messages"]).iter().flat_map(move |message| blocks_of(message, kind));
        let names: HashMap<_, _> = all("tool_use").map(|tool_use| (&tool_use["id"], &tool_use["name"])).collect();
        let validators: HashMap<_, _> = items(&ask.params["tools"])
            .iter()
            .filter_map(|tool| Some((&tool["name"], Validator::new(tool.get("outputSchema")?).ok()?)))
            .collect();
        each(all("tool_result").filter(|result| result["isError"] != true), |result| {
            let name = names.get(&result["toolUseId"])?;
            match validators.get(name)?.validate(result.get("structuredContent")?) {
                Validity::Invalid(_) => {
                    ask.broken(format!("has a result that breaks the outputSchema of {}", brief(name)))
                }
                _ => holds(),
            }
        })
    })
}
