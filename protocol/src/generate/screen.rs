//! A quick estimate of whether a value fits one subschema, which steers generation.
//! It is never the verdict: that comes from the validator, on the whole value.

use serde_json::{Map, Value};

use super::fuel::Fuel;
use super::graph::{Graph, MAX_DEPTH};
use super::node::{Id, Node, Types};
use super::number;

impl Graph {
    pub fn admits(&self, ids: &[Id], value: &Value, fuel: &Fuel) -> bool {
        ids.iter().all(|&id| Screen { graph: self, fuel, depth: 0 }.admits(id, value))
    }
}

#[derive(Clone, Copy)]
struct Screen<'g> {
    graph: &'g Graph,
    fuel: &'g Fuel,
    depth: usize,
}

impl Screen<'_> {
    fn admits(self, id: Id, value: &Value) -> bool {
        let (node, inner) = (&self.graph[id], Self { depth: self.depth + 1, ..self });
        let cost = 1 + node.listed.as_ref().map_or(0, |listed| listed.len() / 64);
        self.depth < 3 * MAX_DEPTH
            && self.fuel.spend(cost).is_some()
            && node.types.meets(Types::of(value))
            && node.listed.as_ref().is_none_or(|listed| listed.iter().any(|member| same(member, value)))
            && inner.admits_content(node, value)
            && inner.admits_composition(node, value)
    }

    fn admits_content(self, node: &Node, value: &Value) -> bool {
        match value {
            Value::Number(number) => number.as_f64().is_some_and(|number| number::fits(node, number)),
            Value::String(text) => {
                self.fuel.spend_on_text(text.len()).is_some()
                    && node.length.holds(text.chars().count())
                    && node.pattern.as_ref().is_none_or(|pattern| pattern.matches(text, self.fuel))
            }
            Value::Array(items) => self.admits_array(node, items),
            Value::Object(members) => self.admits_object(node, members),
            Value::Null | Value::Bool(_) => true,
        }
    }

    fn admits_composition(self, node: &Node, value: &Value) -> bool {
        node.all.iter().all(|&id| self.admits(id, value))
            && node.not.is_none_or(|id| !self.admits(id, value))
            && node.choices.iter().all(|choice| {
                let mut matching = choice.branches.iter().filter(|&&id| self.admits(id, value));
                matching.next().is_some() && !(choice.exclusive && matching.next().is_some())
            })
    }

    fn admits_array(self, node: &Node, items: &[Value]) -> bool {
        let is_new = |index: usize| self.fuel.spend(index / 64).is_some() && !items[..index].contains(&items[index]);
        node.item_count.holds(items.len())
            && items.iter().enumerate().all(|(index, item)| node.item(index).is_none_or(|id| self.admits(id, item)))
            && node
                .contains
                .is_none_or(|(id, span)| span.holds(items.iter().filter(|item| self.admits(id, item)).count()))
            && (!node.unique || (0..items.len()).all(is_new))
    }

    fn admits_object(self, node: &Node, members: &Map<String, Value>) -> bool {
        let present = |names: &Vec<String>| names.iter().all(|name| members.contains_key(name));
        node.property_count.holds(members.len())
            && present(&node.required)
            && members.iter().all(|(name, member)| {
                self.fuel.spend(node.pattern_properties.len()).is_some()
                    && node.dependent_required.get(name).is_none_or(present)
                    && node.property_names.is_none_or(|id| self.admits(id, &name.as_str().into()))
                    && node.property(name, self.fuel).into_iter().all(|id| self.admits(id, member))
            })
    }
}

/// JSON Schema holds `1` and `1.0` to be the same.
fn same(left: &Value, right: &Value) -> bool {
    left == right || (left.is_number() && left.as_f64() == right.as_f64())
}
