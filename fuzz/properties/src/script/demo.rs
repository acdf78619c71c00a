//! What the demo gateway lists, read once.

use std::sync::LazyLock;

use mcpassay::discover::List;
use mcpassay_reference_server::demo;
use serde_json::{Value, json};

use crate::wire;

pub struct Catalog {
    pub tools: Vec<Value>,
    pub prompts: Vec<Value>,
    pub resources: Vec<Value>,
    pub templates: Vec<Value>,
}

/// It runs a runtime of its own, so the first use must be outside one.
pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let gateway = demo::builder().page_size(1000).build().expect("the demo builds").http();
    let entries = |list: List| {
        let page = wire::run(wire::ask(&gateway, "ann", list.method(), json!({})));
        page["result"][list.member()].as_array().unwrap_or_else(|| panic!("no list in {page}")).clone()
    };
    Catalog {
        tools: entries(List::Tools),
        prompts: entries(List::Prompts),
        resources: entries(List::Resources),
        templates: entries(List::Templates),
    }
});
