//! The vocabulary in which shapes are written. All of it is `const`, so the definitions cost nothing at start-up.

use super::{FoundKind, Within};
use crate::{Revision, Revisions};

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Any,
    Null,
    Boolean,
    Text,
    Number,
    Integer,
    /// One of these strings.
    Word(&'static [&'static str]),
    /// A number, or the length of an array, between two inclusive bounds.
    Bounded(f64, f64, &'static Shape),
    Array(&'static Shape),
    /// An object with any keys, whose values all have one shape.
    Map(&'static Shape),
    Object(&'static [Field]),
    /// An object whose named field says which variant it is.
    Tagged(&'static str, &'static [Variant]),
    /// A union without a tag.
    Either(&'static [Shape]),
    /// The first shape before the revision, the second from then on.
    ChangedIn(Revision, &'static Shape, &'static Shape),
    /// Lists the value in `Inspection::found`.
    Listed(FoundKind, &'static Shape),
    /// Attributes the violations inside.
    Part(Within, &'static Shape),
}

pub const OBJECT: Shape = Shape::Object(&[]);
pub const TEXTS: Shape = Shape::Array(&Shape::Text);

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub place: Place,
    pub shape: Shape,
    pub revisions: Revisions,
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Required(&'static str),
    Optional(&'static str),
    /// The shape applies to the enclosing object itself, like TypeScript's `extends`.
    Included,
}

pub const fn required(name: &'static str, shape: Shape) -> Field {
    Field { place: Place::Required(name), shape, revisions: Revisions::ALL }
}

pub const fn optional(name: &'static str, shape: Shape) -> Field {
    Field { place: Place::Optional(name), shape, revisions: Revisions::ALL }
}

pub const fn include(shape: Shape) -> Field {
    Field { place: Place::Included, shape, revisions: Revisions::ALL }
}

impl Field {
    pub const fn during(self, revisions: Revisions) -> Self {
        Self { revisions, ..self }
    }

    pub const fn since(self, first: Revision) -> Self {
        self.during(Revisions::since(first))
    }

    pub const fn until(self, last: Revision) -> Self {
        self.during(Revisions::until(last))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub tag: &'static str,
    pub shape: Shape,
    pub revisions: Revisions,
    /// Whether an object without the tag is this variant.
    pub is_default: bool,
}

pub const fn variant(tag: &'static str, shape: Shape) -> Variant {
    Variant { tag, shape, revisions: Revisions::ALL, is_default: false }
}

impl Variant {
    pub const fn since(self, first: Revision) -> Self {
        Self { revisions: Revisions::since(first), ..self }
    }

    pub const fn by_default(self) -> Self {
        Self { is_default: true, ..self }
    }
}
