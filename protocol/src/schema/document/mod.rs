//! A schema read into a graph: `index` finds the subschemas and their names, and `link` follows the references.
//! Both work from a list, so no depth of schema uses stack.

mod index;
mod link;

use std::{borrow::Cow, collections::HashMap};

use serde_json::Value;

use super::{
    Budget, Kind, Problem,
    dialect::Dialect,
    meter::{Exhausted, Meter},
    pointer::Address,
    value,
};
use crate::json::MAX_DEPTH;

/// Roughly the bytes that the graph and the compiled form of one schema may take.
const ALLOWANCE: usize = 32 << 20;
const PROBLEMS_PER_KIND: usize = 10;
/// The base of a schema that gives itself no `$id`.
const DEFAULT_BASE: &str = "json-schema:///";

pub type SiteId = usize;
pub type ResourceId = usize;
pub const ROOT: SiteId = 0;

/// A schema or subschema.
pub struct Site<'a> {
    pub value: &'a Value,
    pub dialect: Dialect,
    pub resource: ResourceId,
    /// The subschemas that it applies; its references join them once it is reached.
    pub edges: Vec<Edge>,
    pub references: Vec<Reference<'a>>,
    /// Whether validation can get here from the root. A definition that nothing uses is not reached.
    pub reached: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: SiteId,
    pub role: Role,
}

/// How a schema applies another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// To the same value, through a reference.
    Reference,
    /// To the same value.
    InPlace,
    /// To the same value, under a condition.
    Guarded,
    /// To a part of the value.
    Descent,
}

#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub keyword: &'a str,
    pub value: &'a Value,
    pub target: Option<SiteId>,
    /// The dynamic anchor that may override the target, depending on the way here.
    pub dynamic: Option<&'a str>,
}

/// A schema with a base URI of its own, and the names defined under it.
pub struct Resource<'a> {
    root: SiteId,
    base: Cow<'static, str>,
    anchors: HashMap<Cow<'a, str>, SiteId>,
    /// `$recursiveAnchor` is the one with the empty name.
    pub dynamic_anchors: HashMap<&'a str, SiteId>,
    /// Whether it is a standard meta-schema, and so not the peer's.
    pub standard: bool,
    entered: bool,
}

pub struct Document<'a> {
    root: &'a Value,
    pub sites: Vec<Site<'a>>,
    pub resources: Vec<Resource<'a>>,
    by_address: HashMap<Address, SiteId>,
    by_uri: HashMap<String, ResourceId>,
    /// The sites before this one have been indexed.
    indexed: usize,
    /// The bytes of the schema as compact JSON.
    pub size: usize,
    pub meter: Meter,
    pub problems: Vec<Problem>,
}

impl<'a> Document<'a> {
    /// Reads a schema and notes its problems. The error is for a schema too big to be judged at all.
    pub fn read(root: &'a Value) -> Result<Self, Problem> {
        let size = value::size(root, MAX_DEPTH)
            .ok_or_else(|| Problem::new(Kind::OverBudget(Budget::Depth), "", Budget::Depth.exceeded()))?;
        let mut document = Self {
            root,
            sites: Vec::with_capacity(14),
            resources: Vec::new(),
            by_address: HashMap::with_capacity(14),
            by_uri: HashMap::new(),
            indexed: 0,
            size,
            meter: Meter::new(ALLOWANCE),
            problems: Vec::new(),
        };
        document.add_document(root, DEFAULT_BASE.into(), false)?;
        document.link()?;
        document.report_loops();
        Ok(document)
    }

    pub fn site_of(&self, value: &Value) -> Option<SiteId> {
        self.by_address.get(&Address::of(value)).copied()
    }

    pub fn is_standard(&self, site: SiteId) -> bool {
        self.resources[self.sites[site].resource].standard
    }

    pub fn report(&mut self, kind: Kind, at: &Value, message: impl FnOnce() -> String) {
        if self.problems.iter().filter(|problem| problem.kind == kind).count() < PROBLEMS_PER_KIND {
            self.problems.push(Problem::new(kind, Address::of(at).pointer(self.root), message()));
        }
    }
}

impl From<Exhausted> for Problem {
    fn from(_: Exhausted) -> Self {
        let message = format!("not judged: reading it would take more than {} MiB", ALLOWANCE >> 20);
        Self::new(Kind::OverBudget(Budget::Cost), "", message)
    }
}

/// Resolves a URI reference without a fragment. Text that is no URI stands for itself, so that it can still be found.
fn absolute(base: &str, reference: &str, meter: &mut Meter) -> Result<String, Exhausted> {
    use referencing::uri;
    meter.spend(2 * (base.len() + reference.len()))?;
    let resolved = uri::from_str(base).and_then(|base| uri::resolve_against(&base.borrow(), reference));
    Ok(resolved.map_or_else(|_| reference.to_owned(), |uri| uri.into_string()))
}
