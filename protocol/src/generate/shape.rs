//! All that one value must satisfy once every union has had a branch picked.

use serde_json::Value;

use super::fuel::Fuel;
use super::graph::Graph;
use super::node::{Choice, Id, Node, Span, Types};
use super::pattern::Pattern;
use super::role::Role;

const MAX_PARTS: usize = 256;
const MAX_ALTERNATIVES: usize = 64;

pub struct Shape<'g> {
    graph: &'g Graph,
    fuel: &'g Fuel,
    pub ids: Vec<Id>,
    /// Whether a union was met, so that another pick might give another shape.
    pub branched: bool,
}

impl<'g> Shape<'g> {
    /// Follows `allOf` and `$ref` from `ids`, asking `pick` for a branch of each union.
    pub fn new(
        graph: &'g Graph,
        ids: &[Id],
        fuel: &'g Fuel,
        mut pick: impl FnMut(&Choice) -> Option<Id>,
    ) -> Option<Self> {
        let mut shape = Self { graph, fuel, ids: Vec::new(), branched: false };
        let mut pending: Vec<Id> = ids.iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            fuel.spend(1).filter(|()| shape.ids.len() < MAX_PARTS)?;
            if shape.ids.contains(&id) {
                continue;
            }
            shape.ids.push(id);
            for choice in &graph[id].choices {
                fuel.spend(1 + choice.branches.len() / 16)?;
                shape.branched = true;
                pending.push(pick(choice)?);
            }
            pending.extend(graph[id].all.iter().rev());
        }
        Some(shape)
    }

    /// The shape that `value` has: of each union, the first branch that admits it.
    pub fn of(graph: &'g Graph, ids: &[Id], value: &Value, fuel: &'g Fuel) -> Option<Self> {
        Self::new(graph, ids, fuel, |choice| {
            let admitting = choice.branches.iter().find(|&&id| graph.admits(&[id], value, fuel));
            admitting.or(choice.branches.first()).copied()
        })
    }

    /// Shapes that between them take every branch of every union, nested ones included.
    pub fn alternatives(graph: &'g Graph, ids: &[Id], fuel: &'g Fuel) -> Vec<Self> {
        let mut shapes = Vec::new();
        // Each route lists the branches to take in order; past its end, the first branch is taken.
        let mut routes = vec![Vec::new()];
        while let Some(route) = routes.get(shapes.len()).cloned() {
            let mut taken = Vec::new();
            shapes.push(Self::new(graph, ids, fuel, |choice| {
                let (&first, others) = choice.branches.split_first()?;
                if taken.len() >= route.len() {
                    let detours = others.iter().map(|&other| [taken.as_slice(), &[other]].concat());
                    routes.extend(detours.take(MAX_ALTERNATIVES - routes.len()));
                }
                taken.push(route.get(taken.len()).copied().unwrap_or(first));
                taken.last().copied()
            }));
        }
        shapes.into_iter().flatten().collect()
    }

    pub fn parts(&self) -> impl Iterator<Item = &'g Node> + Clone {
        self.ids.iter().map(|&id| &self.graph[id])
    }

    pub fn types(&self) -> Types {
        self.parts().fold(Types::default(), |types, part| types & part.types)
    }

    /// The type that the schema's author most likely had in mind.
    pub fn usual_type(&self) -> Option<Types> {
        let types = self.types();
        self.parts().filter_map(|part| part.implied).find(|&implied| types.meets(implied)).or(types.each().next())
    }

    pub fn span(&self, of: impl Fn(&Node) -> Span) -> Span {
        self.parts().map(of).fold(Span::default(), Span::intersect)
    }

    pub fn listed(&self) -> Option<&'g [Value]> {
        self.parts().filter_map(|part| part.listed.as_deref()).min_by_key(|listed| listed.len())
    }

    pub fn suggested(&self) -> impl Iterator<Item = &'g Value> {
        self.parts().flat_map(|part| &part.suggested)
    }

    pub fn patterns(&self) -> impl Iterator<Item = &'g Pattern> + Clone {
        self.parts().filter_map(|part| part.pattern.as_ref())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.patterns().all(|pattern| pattern.matches(text, self.fuel))
    }

    pub fn role(&self, name: &str) -> Role {
        let named = Role::of_name(name);
        let described = || self.parts().find_map(|part| part.described);
        let guessed = || named.filter(|role| role.is_guarded()).or_else(described).or(named);
        self.parts().find_map(|part| part.format).or_else(guessed).unwrap_or(Role::Text)
    }

    /// Whether a value can meet each keyword in turn and still be wrong as a whole.
    pub fn needs_screening(&self) -> bool {
        self.parts().any(|part| {
            part.not.is_some()
                || part.contains.is_some()
                || !part.dependent_required.is_empty()
                || part.choices.iter().any(|choice| choice.exclusive)
        })
    }

    pub fn tuple_length(&self) -> usize {
        self.parts().map(|part| part.prefix_items.len()).max().unwrap_or(0)
    }

    pub fn item(&self, index: usize) -> Vec<Id> {
        self.or_unevaluated(self.parts().filter_map(|part| part.item(index)).collect(), |part| part.unevaluated_items)
    }

    pub fn property(&self, name: &str) -> Vec<Id> {
        self.or_unevaluated(self.parts().flat_map(|part| part.property(name, self.fuel)).collect(), |part| {
            part.unevaluated_properties
        })
    }

    fn or_unevaluated(&self, ids: Vec<Id>, unevaluated: impl Fn(&Node) -> Option<Id>) -> Vec<Id> {
        if ids.is_empty() { self.parts().filter_map(unevaluated).collect() } else { ids }
    }

    pub fn declared(&self) -> impl Iterator<Item = &'g String> {
        self.parts().flat_map(|part| &part.declared)
    }

    pub fn required(&self) -> impl Iterator<Item = &'g String> {
        self.parts().flat_map(|part| &part.required)
    }

    /// Whether the object is a map, whose keys the caller chooses.
    pub fn is_map(&self) -> bool {
        let open = |id: Id| self.graph[id].types != Types::NONE;
        self.parts().any(|part| {
            !part.pattern_properties.is_empty()
                || (part.declared.is_empty() && part.additional_properties.is_some_and(open))
        })
    }
}
