//! Requests for the client's roots.

use super::{
    Rule,
    asks::{ROOTS, each_ask, is_declared},
};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("roots/request-shape", |seen| each_ask(seen, ROOTS, |ask| ask.keeps_shape(seen))),
    ("roots/declared", |seen| is_declared(seen, ROOTS)),
    ("roots/declared-early", |seen| is_declared(seen, ROOTS)),
];
