//! Prompts.

use std::future::ready;

use super::{media, one_field, questions::gather, resources::PLANETS, starting_with, tools::every_block};
use crate::{Ask, Call, Output, Prompt, Result, content};

pub(super) fn all() -> Vec<Prompt> {
    let ask = Ask::new().form("topic", "What should it be about?", one_field("topic", "string"));
    let ask = ask.fallback(say("Write a poem about anything."));
    let mut prompts = vec![
        Prompt::new("code_review", "Asks for a review of some code.", code_review)
            .title("Code review")
            .icons(media::icons())
            .required("language", "The programming language")
            .optional("focus", "What to look at most")
            .complete("language", starting_with(&["c", "go", "python", "rust", "typescript"]))
            .complete("focus", starting_with(&["security", "speed", "style"])),
        Prompt::new("conversation", "Has a message in each role.", conversation),
        Prompt::new("every_content", "Has a message of every content type.", every_content),
        Prompt::new("poem", "Asks the user for a topic first.", poem)
            .gate(move |round| ready(Ok(gather(&ask, &round)))),
    ];
    prompts.extend(PLANETS.map(|planet| {
        let text = format!("Plan a visit to {planet}.");
        Prompt::new(&format!("visit_{planet}"), &text.clone(), move |_| ready(Ok(say(&text))))
    }));
    prompts
}

/// A prompt of one message from the user.
pub(super) fn say(text: &str) -> Output {
    Output::messages([content::user(content::text(text))])
}

async fn code_review(call: Call) -> Result<Output> {
    let focus = call.arguments["focus"].as_str().unwrap_or("correctness");
    Ok(say(&format!("Review this {} code for {focus}.", call.text("language"))).with("description", "A code review"))
}

async fn conversation(_: Call) -> Result<Output> {
    Ok(Output::messages([content::user(content::text("Are you there?")), content::assistant(content::text("I am."))]))
}

async fn every_content(_: Call) -> Result<Output> {
    Ok(Output::messages(every_block().map(content::user)))
}

async fn poem(call: Call) -> Result<Output> {
    Ok(say(&format!("Write a poem about {}.", call.input["topic"]["content"]["topic"].as_str().unwrap_or("anything"))))
}
