//! What the graph of a schema says about validating with it: whether that ends, and how much work it is.

use super::{
    Budget, Kind,
    document::{Document, Edge, ROOT, Role, SiteId},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    New,
    /// On the current path, with this many guarded edges before it.
    Open(usize),
    Done,
}

enum Event {
    /// An edge closes a cycle, which has this many guarded edges.
    Cycle { from: SiteId, guards: usize },
    /// Everything below a site has been visited.
    Done(SiteId),
}

/// A depth-first search from each of `starts`, along the edges that `follows` admits.
fn search(
    document: &Document,
    starts: impl Iterator<Item = SiteId>,
    follows: impl Fn(&Edge) -> bool,
    mut on: impl FnMut(Event),
) {
    let mut visits = vec![Visit::New; document.sites.len()];
    let mut path = Vec::new();
    for start in starts {
        if visits[start] == Visit::New {
            visits[start] = Visit::Open(0);
            path.push((start, 0, document.sites[start].edges.iter()));
        }
        while let Some((site, guards, edges)) = path.last_mut() {
            let Some(edge) = edges.find(|edge| follows(edge)) else {
                visits[*site] = Visit::Done;
                on(Event::Done(*site));
                path.pop();
                continue;
            };
            let guards = *guards + usize::from(edge.role == Role::Guarded);
            match visits[edge.to] {
                Visit::New => {
                    visits[edge.to] = Visit::Open(guards);
                    path.push((edge.to, guards, document.sites[edge.to].edges.iter()));
                }
                Visit::Open(before) => on(Event::Cycle { from: *site, guards: guards - before }),
                Visit::Done => {}
            }
        }
    }
}

/// How far a schema unfolds if each reference is expanded, a recursive one once.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    expansions: usize,
    /// At most this many subschemas apply to any one value.
    cost: usize,
    is_recursive: bool,
}

impl Extent {
    /// What a site on the current path counts as.
    const OPEN: Self = Self { depth: 0, expansions: 0, cost: 0, is_recursive: true };
}

impl Document<'_> {
    pub fn has_references(&self) -> bool {
        self.sites.iter().any(|site| site.reached && !site.references.is_empty())
    }

    pub(super) fn report_loops(&mut self) {
        if !self.has_references() {
            return;
        }
        let mut loops = Vec::new();
        let reached = (0..self.sites.len()).filter(|&site| self.sites[site].reached);
        search(
            self,
            reached,
            |edge| edge.role != Role::Descent,
            |event| {
                // Two conditions may exclude each other, and then no value goes round.
                if let Event::Cycle { from, guards: 0 | 1 } = event {
                    loops.push(from);
                }
            },
        );
        loops.dedup();
        for site in loops {
            self.report(Kind::Loop, self.sites[site].value, || {
                "references lead back here without descending into the value, so validation never ends".to_owned()
            });
        }
    }

    /// The budgets on depth, expansions and cost that the schema exceeds, each with the figure that it reaches.
    pub fn exceeded_budgets(&self) -> impl Iterator<Item = (Budget, usize)> + use<> {
        let mut extents = vec![Extent::OPEN; self.sites.len()];
        let follows = |edge: &Edge| !self.is_standard(edge.to);
        search(self, [ROOT].into_iter(), follows, |event| {
            if let Event::Done(site) = event {
                extents[site] = extent(self.sites[site].edges.iter().filter(|edge| follows(edge)), &extents);
            }
        });
        let Extent { depth, expansions, .. } = extents[ROOT];
        let cost = extents.iter().map(|extent| extent.cost).max().unwrap_or(0);
        [(Budget::Depth, depth), (Budget::Expansions, expansions), (Budget::Cost, cost)]
            .into_iter()
            .filter(|(budget, figure)| *figure > budget.limit())
    }
}

fn extent<'e>(edges: impl Iterator<Item = &'e Edge>, extents: &[Extent]) -> Extent {
    let mut total = Extent { cost: 1, ..Extent::default() };
    let mut costliest_part = 0;
    for edge in edges {
        let below = extents[edge.to];
        let hop = usize::from(edge.role == Role::Reference);
        total.depth = total.depth.max(below.depth + 1);
        total.expansions = total.expansions.saturating_add(below.expansions).saturating_add(hop);
        total.is_recursive |= below.is_recursive;
        match edge.role {
            // Unions of mutually recursive types would multiply here, though their tags keep real values cheap.
            Role::Descent if below.is_recursive => {}
            Role::Descent => costliest_part = costliest_part.max(below.cost),
            _ => total.cost = total.cost.saturating_add(below.cost),
        }
    }
    Extent { cost: total.cost.saturating_add(costliest_part), ..total }
}
