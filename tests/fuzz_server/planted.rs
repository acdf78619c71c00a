//! Small servers, each with one bug or as its bug-free twin. Over stdio, each start is a fresh one.

use std::{
    collections::HashMap,
    future::{pending, ready},
    sync::{Arc, Mutex},
    time::Duration,
};

use mcpassay::faults::{Layer, Reply};
use mcpassay_reference_server::{Builder, Call, Error, Gateway, Output, Prompt, Result, Template, Tool, content};
use serde_json::{Value, json};

/// A server with the bug if its argument is true.
pub type Planted = fn(bool) -> Layer;

fn serving(register: impl Fn(Builder) -> Builder + Send + Sync + 'static) -> Layer {
    Layer::new().gateway(move |_| register(Gateway::builder("planted", "1")))
}

/// A read-only tool whose arguments are all required.
fn tool(name: &str, properties: Value, handler: impl Fn(&Call) -> Result<Output> + Send + Sync + 'static) -> Tool {
    Tool::new(name, "Lists all for everything.", move |call| ready(handler(&call)))
        .read_only()
        .input(object(properties))
}

fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().cloned().collect();
    json!({"type": "object", "properties": properties, "required": required})
}

/// What the TypeScript SDK makes of a `TypeError`.
fn throws_if(is_hit: bool) -> Result<Output> {
    if is_hit {
        Err(Error::failed("Cannot read properties of undefined (reading 'x')"))
    } else {
        Ok(Output::text("Done."))
    }
}

pub fn arguments(is_buggy: bool) -> Layer {
    serving(move |builder| {
        let text = json!({"type": "string"});
        let parcel = json!({"zone": {"enum": ["home", "near", "far"]}, "kilos": {"type": "integer"}, "fragile": {"type": "boolean"}});
        let search = move |call: &Call| match call.text("query") {
            "everything" if is_buggy => Err(Error::failed("Cannot read properties of undefined (reading 'all')")),
            query => throws_if(is_buggy && query.len() > 40),
        };
        // One slip, which empty text, blanks and symbols all run into.
        let initial = move |call: &Call| throws_if(is_buggy && !call.text("word").contains(char::is_alphanumeric));
        builder
            .tool(tool("search", json!({"query": text}), search))
            .tool(tool("initial", json!({"word": text}), initial))
            .tool(tool("ship", parcel, move |call| {
                throws_if(is_buggy && call.arguments == json!({"zone": "far", "kilos": 0, "fragile": true}))
            }))
            .tool(tool("divide", json!({"by": {"type": "integer"}}), |_| Err(Error::failed("division by zero"))))
    })
}

pub fn prompts_and_resources(is_buggy: bool) -> Layer {
    serving(move |builder| {
        let crash_if = move |is_hit: bool| if is_buggy && is_hit { Err(Error::crashed("a bug")) } else { Ok(()) };
        let said = || Output::messages([content::user(content::text("Hello."))]);
        let prompt =
            Prompt::new("poem", "", move |call| ready(crash_if(call.text("topic").contains('\n')).map(|()| said())));
        let read = move |call: Call| {
            ready(
                crash_if(call.text("page") == "0")
                    .map(|()| Output::contents([content::text_contents(&call.target, "text/plain", "")])),
            )
        };
        let letter = Prompt::new("letter", "", move |call| {
            ready(crash_if(call.text("reader") == "drivers" && call.text("tone") == "formal").map(|()| said()))
        });
        let letter = letter.required("reader", "For staff, drivers or guests").required("tone", "'plain' or 'formal'");
        builder.prompt(letter).prompt(prompt.required("topic", "")).template(Template::new(
            "book://pages/{page}",
            "page",
            read,
        ))
    })
}

/// The handle is in a sentence, and no two servers give the same one.
pub fn use_after_delete(is_buggy: bool) -> Layer {
    serving(move |builder| {
        let notes = Arc::new(Mutex::new(HashMap::<String, bool>::new()));
        let (creating, deleting, id) = (notes.clone(), notes.clone(), json!({"id": {"type": "string"}}));
        let create = tool("create_note", json!({}), move |_| {
            let id = format!("n{}", rand::random::<u64>());
            creating.lock().unwrap().insert(id.clone(), true);
            Ok(Output::text(format!("Saved as note {id}.")))
        });
        let delete = tool("delete_note", id.clone(), move |call| {
            let was_there = deleting.lock().unwrap().get_mut(call.text("id")).map(std::mem::take);
            if was_there == Some(true) { throws_if(false) } else { Err(Error::failed("No such note")) }
        });
        let read = tool("read_note", id, move |call| match notes.lock().unwrap().get(call.text("id")) {
            Some(is_there) if *is_there || is_buggy => throws_if(!is_there),
            _ => Err(Error::failed("No such note")),
        });
        builder.tool(create).tool(delete).tool(read)
    })
}

/// Each step is refused until the one before is done, and the bug is in taking the last one twice.
pub fn life_cycle(is_buggy: bool) -> Layer {
    serving(move |builder| {
        let orders = Arc::new(Mutex::new(HashMap::<String, usize>::new()));
        let opening = orders.clone();
        let open = tool("open_order", json!({}), move |_| {
            let id = format!("o{}", rand::random::<u64>());
            opening.lock().unwrap().insert(id.clone(), 0);
            Ok(Output::structured(json!({"id": id})))
        });
        let step = |(stage, name)| {
            let orders = orders.clone();
            tool(name, json!({"id": {"type": "string"}}), move |call| {
                match orders.lock().unwrap().get_mut(call.text("id")) {
                    Some(done) if *done == stage => *done += 1,
                    Some(4) if stage == 3 && is_buggy => return throws_if(true),
                    _ => return Err(Error::failed("Not now")),
                }
                throws_if(false)
            })
        };
        ["fill", "pay", "send", "refund"].into_iter().enumerate().map(step).fold(builder.tool(open), Builder::tool)
    })
}

/// Saving takes any text, and it is reading that fails.
pub fn stored_value(is_buggy: bool) -> Layer {
    serving(move |builder| {
        let values = Arc::new(Mutex::new(HashMap::<String, String>::new()));
        let (saving, text) = (values.clone(), json!({"type": "string"}));
        let save = tool("save", json!({"value": text}), move |call| {
            let id = format!("v{}", rand::random::<u64>());
            saving.lock().unwrap().insert(id.clone(), call.text("value").to_owned());
            Ok(Output::structured(json!({"id": id})))
        });
        let load = tool("load", json!({"id": text}), move |call| match values.lock().unwrap().get(call.text("id")) {
            Some(value) => throws_if(is_buggy && value.contains('\0')),
            None => Err(Error::failed("No such value")),
        });
        builder.tool(save).tool(load)
    })
}

pub fn fortieth_call(is_buggy: bool) -> Layer {
    serving(move |builder| {
        let calls = Mutex::new(1..);
        builder.tool(tool("tick", json!({}), move |_| throws_if(calls.lock().unwrap().next() == Some(40) && is_buggy)))
    })
}

pub fn lingering_state(is_buggy: bool) -> Layer {
    serving(move |builder| {
        let is_dark = Arc::new(Mutex::new(false));
        let setting = is_dark.clone();
        let set = tool("theme", json!({"theme": {"enum": ["light", "sepia", "dark"]}}), move |call| {
            *setting.lock().unwrap() = call.text("theme") == "dark";
            throws_if(false)
        });
        builder.tool(set).tool(tool("render", json!({}), move |_| throws_if(*is_dark.lock().unwrap() && is_buggy)))
    })
}

pub fn exit(is_buggy: bool) -> Layer {
    let is_fatal = move |factor: &Value| is_buggy && factor.as_i64().is_some_and(|factor| factor < 0);
    serving(|builder| builder.tool(tool("scale", json!({"factor": {"type": "integer"}}), |_| throws_if(false))))
        .instead(move |call| is_fatal(&call.params()["arguments"]["factor"]).then_some(Reply::Crash))
}

/// The twin is slow where the bug hangs.
pub fn hang(is_buggy: bool) -> Layer {
    serving(move |builder| {
        let split = move |call: Call| async move {
            match call.arguments["parts"] == 0 {
                true if is_buggy => pending().await,
                true => tokio::time::sleep(Duration::from_millis(1200)).await,
                false => {}
            }
            throws_if(false)
        };
        builder.tool(Tool::new("split", "", split).input(object(json!({"parts": {"enum": [2, 1, 0]}}))))
    })
}

pub fn broken_schemas(is_buggy: bool) -> Layer {
    let stars = json!({"stars": {"type": "integer", "minimum": 1, "maximum": 5}});
    let rate = move || tool("rate", stars.clone(), |_| Ok(Output::structured(json!({"ok": true}))));
    serving(move |builder| builder.tool(rate().output(object(json!({"ok": {"type": "boolean"}})))))
        .request(move |call| {
            if is_buggy && call.params()["arguments"]["stars"] == 6 {
                call.set("/params/arguments/stars", 1);
            }
        })
        .message(move |call, message| {
            let is_hit = is_buggy && call.params()["arguments"]["stars"] == 5;
            message
                .pointer_mut("/result/structuredContent/ok")
                .filter(|_| is_hit)
                .into_iter()
                .for_each(|ok| *ok = "yes".into());
        })
}
