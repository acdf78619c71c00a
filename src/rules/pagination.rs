//! Cursors in results.

use mcpassay_protocol::shape::Within;

use super::{
    Rule, Ruling, Seen, each,
    parts::{NEXT_CURSOR, shape_at},
};
use crate::discover::List;

pub(super) const RULES: &[(&str, Rule)] = &[("pagination/cursor-string", cursor_string)];

fn cursor_string(seen: &Seen) -> Ruling {
    each(List::ALL, |list| shape_at(seen, list.method(), &[Within::Other], |pointer| pointer == NEXT_CURSOR))
}
