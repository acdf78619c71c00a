//! A notebook for each caller: the demo's only state, and a resource whose subscribers hear of changes.

use std::{
    collections::BTreeMap,
    future::ready,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

use super::object;
use crate::{Builder, Call, Error, Output, Resource, Result, Tool, content, gateway::lock};

const URI: &str = "demo://notes";
const MAX_NOTES: usize = 1000;

#[derive(Default)]
struct Notes {
    /// The subject and text of each note, by id.
    all: BTreeMap<String, (String, String)>,
    created: u64,
}

type Action = fn(&mut Notes, &str, &Call) -> Result<Output>;

pub(super) fn register(builder: Builder) -> Builder {
    let notes = Arc::new(Mutex::new(Notes::default()));
    let handler = |action: Action| {
        let notes = notes.clone();
        move |call: Call| {
            ready(call.identity().map_err(Error::from).and_then(|it| action(&mut lock(&notes), &it.subject, &call)))
        }
    };
    let by_id = || object(json!({"id": {"type": "string", "description": "From `notes_create`"}}), &["id"]);
    let create = Tool::new("notes_create", "Creates a note.", handler(Notes::create))
        .hint("readOnlyHint", false)
        .hint("destructiveHint", false)
        .input(object(json!({"text": {"type": "string", "maxLength": 1000}}), &["text"]))
        .output(by_id());
    let read = Tool::new("notes_read", "Reads a note.", handler(Notes::read)).read_only().input(by_id());
    let delete = Tool::new("notes_delete", "Deletes a note.", handler(Notes::delete))
        .hint("readOnlyHint", false)
        .hint("destructiveHint", true)
        .input(by_id());
    let list = Resource::new(URI, "notes", handler(Notes::list))
        .with("description", "The caller's notes. Subscribers are told when any note is created or deleted.")
        .with("mimeType", "application/json");
    builder.tool(create).tool(read).tool(delete).resource(list)
}

impl Notes {
    fn create(&mut self, subject: &str, call: &Call) -> Result<Output> {
        if self.all.len() >= MAX_NOTES {
            return Err(Error::failed("The notebook is full; delete a note first."));
        }
        self.created += 1;
        let id = format!("note-{}", self.created);
        self.all.insert(id.clone(), (subject.to_owned(), call.text("text").to_owned()));
        call.gateway().resource_updated(URI);
        Ok(Output::structured(json!({"id": id})))
    }

    fn read(&mut self, subject: &str, call: &Call) -> Result<Output> {
        let note = self.all.get(call.text("id")).filter(|(owner, _)| owner == subject);
        note.map(|(_, text)| Output::text(text)).ok_or_else(|| Error::failed("There is no such note."))
    }

    fn delete(&mut self, subject: &str, call: &Call) -> Result<Output> {
        self.read(subject, call)?;
        self.all.remove(call.text("id"));
        call.gateway().resource_updated(URI);
        Ok(Output::text("Deleted."))
    }

    fn list(&mut self, subject: &str, _: &Call) -> Result<Output> {
        let own = self.all.iter().filter(|(_, (owner, _))| owner == subject);
        let notes: Value = own.map(|(id, (_, text))| (id, text.as_str())).collect();
        Ok(Output::contents([content::text_contents(URI, "application/json", &notes.to_string())]))
    }
}
