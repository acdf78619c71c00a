//! Following references from the root.

use serde_json::Value;

use super::{Document, Edge, ROOT, Reference, ResourceId, Role, SiteId, absolute};
use crate::json::type_phrase;
use crate::schema::{
    Kind,
    dialect::meta_schema,
    meter::Exhausted,
    pointer::{split_reference, step_into},
    value::quote,
};

impl<'a> Document<'a> {
    pub(super) fn link(&mut self) -> Result<(), Exhausted> {
        let mut pending = vec![ROOT];
        while let Some(site) = pending.pop() {
            if std::mem::replace(&mut self.sites[site].reached, true) {
                continue;
            }
            let resource = &mut self.resources[self.sites[site].resource];
            if !std::mem::replace(&mut resource.entered, true) {
                // From here on, a dynamic reference can land on any of them.
                let start = pending.len();
                pending.extend(resource.dynamic_anchors.values());
                pending[start..].sort_unstable();
            }
            for position in 0..self.sites[site].references.len() {
                let reference = self.resolve(site, self.sites[site].references[position])?;
                self.sites[site].references[position] = reference;
                pending.extend(reference.target);
                if let (Some(to), None) = (reference.target, reference.dynamic) {
                    self.sites[site].edges.push(Edge { to, role: Role::Reference });
                }
            }
            pending.extend(self.sites[site].edges.iter().rev().map(|edge| edge.to));
        }
        Ok(())
    }

    fn resolve(&mut self, site: SiteId, reference: Reference<'a>) -> Result<Reference<'a>, Exhausted> {
        let text = reference.value.as_str().unwrap_or_default();
        let (location, fragment) = split_reference(text);
        let Some(resource) = self.find_resource(self.sites[site].resource, location)? else {
            self.report(Kind::RemoteRef, reference.value, || {
                format!("{} is in another document, which peers must not fetch by default", quote(text))
            });
            return Ok(reference);
        };
        let Some(target) = self.find_site(resource, &fragment)? else {
            // What a part in an unknown dialect defines is not known, so nothing can be said to be missing.
            if !self.problems.iter().any(|problem| problem.kind == Kind::UnknownDialect) {
                self.report(Kind::DanglingRef, reference.value, || format!("{} leads to nothing", quote(text)));
            }
            return Ok(reference);
        };
        let found = self.sites[target].value;
        if !matches!(found, Value::Object(_) | Value::Bool(_)) {
            self.report(Kind::DanglingRef, reference.value, || {
                format!("{} leads to {}, which is not a schema", quote(text), type_phrase(found))
            });
            return Ok(reference);
        }
        let anchor = self.resources[resource].dynamic_anchors.get_key_value(fragment.as_ref());
        let dynamic = anchor.filter(|_| reference.keyword != "$ref").map(|(name, _)| *name);
        // The outermost resource wins, and the root is outermost on every way.
        Ok(match dynamic.and_then(|name| self.resources[self.sites[ROOT].resource].dynamic_anchors.get(name)) {
            Some(&outermost) => Reference { target: Some(outermost), ..reference },
            None => Reference { target: Some(target), dynamic, ..reference },
        })
    }

    fn find_resource(&mut self, from: ResourceId, location: &str) -> Result<Option<ResourceId>, Exhausted> {
        if location.is_empty() {
            return Ok(Some(from));
        }
        let uri = absolute(&self.resources[from].base, location, &mut self.meter)?;
        if let Some(&resource) = self.by_uri.get(&uri) {
            return Ok(Some(resource));
        }
        let Some(standard) = meta_schema(&uri) else { return Ok(None) };
        Ok(Some(match self.site_of(standard) {
            Some(site) => self.sites[site].resource,
            None => self.add_document(standard, uri.into(), true)?,
        }))
    }

    fn find_site(&mut self, resource: ResourceId, fragment: &str) -> Result<Option<SiteId>, Exhausted> {
        let resource = &self.resources[resource];
        let Some(pointer) = fragment.strip_prefix('/') else {
            return Ok(if fragment.is_empty() { Some(resource.root) } else { resource.anchors.get(fragment).copied() });
        };
        let mut enclosing = resource.root;
        let mut value = self.sites[enclosing].value;
        for step in pointer.split('/') {
            let Some(inner) = step_into(value, step) else { return Ok(None) };
            value = inner;
            enclosing = self.site_of(value).unwrap_or(enclosing);
        }
        // A pointer may lead under a keyword that the dialect does not know, such as `components`.
        let site = self.add_site(value, self.sites[enclosing].dialect, self.sites[enclosing].resource)?;
        self.index()?;
        Ok(Some(site))
    }
}
