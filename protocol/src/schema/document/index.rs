//! Finding every subschema, checking the form of its keywords, and noting the names that it defines.

use std::{
    borrow::Cow,
    collections::{HashMap, hash_map::Entry},
};

use serde_json::{Map, Value};

use super::{Document, Edge, ROOT, Reference, Resource, ResourceId, Role, Site, SiteId, absolute};
use crate::json::MAX_DEPTH;
use crate::json::type_phrase;
use crate::schema::{
    Kind,
    dialect::Dialect,
    form::{Form, is_schema},
    meter::Exhausted,
    pattern::{self, PatternError},
    pointer::{Address, split_reference},
    value::{quote, shorten, size},
};

const SITE_COST: usize = 256;

impl<'a> Document<'a> {
    pub(super) fn add_document(
        &mut self,
        root: &'a Value,
        base: Cow<'static, str>,
        standard: bool,
    ) -> Result<ResourceId, Exhausted> {
        let site = self.add_site(root, Dialect::default(), self.resources.len())?;
        let resource = self.add_resource(site, base, standard);
        self.expect_schema(root, Dialect::default());
        self.index()?;
        Ok(resource)
    }

    pub(super) fn add_site(
        &mut self,
        value: &'a Value,
        dialect: Dialect,
        resource: ResourceId,
    ) -> Result<SiteId, Exhausted> {
        self.meter.spend(SITE_COST)?;
        Ok(*self.by_address.entry(Address::of(value)).or_insert_with(|| {
            self.sites.push(Site { value, dialect, resource, edges: vec![], references: vec![], reached: false });
            self.sites.len() - 1
        }))
    }

    fn add_resource(&mut self, root: SiteId, base: Cow<'static, str>, standard: bool) -> ResourceId {
        let (anchors, dynamic_anchors) = (HashMap::new(), HashMap::new());
        self.resources.push(Resource { root, base, anchors, dynamic_anchors, standard, entered: false });
        self.resources.len() - 1
    }

    /// Indexes the sites that were added since the last call, and all below them.
    pub(super) fn index(&mut self) -> Result<(), Exhausted> {
        while let Some(site) = self.sites.get(self.indexed) {
            if let Value::Object(schema) = site.value {
                self.index_site(self.indexed, schema)?;
            }
            self.indexed += 1;
        }
        Ok(())
    }

    fn index_site(&mut self, site: SiteId, schema: &'a Map<String, Value>) -> Result<(), Exhausted> {
        // Most subschemas have no core keyword, and looking at first letters is cheaper than hashing.
        let has_core_keyword = schema.keys().any(|keyword| keyword.starts_with('$') || keyword == "id");
        if has_core_keyword {
            if !self.settle_dialect(site, schema) {
                return Ok(());
            }
            self.identify(site, schema)?;
        }
        let dialect = self.sites[site].dialect;
        let is_bare_reference = has_core_keyword && dialect.is_bare_reference(schema);
        for (keyword, value) in schema {
            let Some(form) = Form::of(keyword, dialect) else { continue };
            if form == Form::Set {
                // Pointers can make schemas of the values of an `enum`, and so have the same bytes compared again.
                self.meter.spend(size(value, MAX_DEPTH).unwrap_or(usize::MAX))?;
            }
            if !form.admits(value, dialect) {
                self.report(Kind::Invalid, value, || {
                    let (wanted, found) = (form.describe(dialect), shorten(value.to_string()));
                    format!("`{keyword}` must be {wanted} in JSON Schema {}, but is {found}", dialect.name())
                });
                continue;
            }
            self.note_keyword(site, keyword, form, value)?;
            for subschema in form.subschemas(value) {
                if form != Form::SchemaOrBoolean {
                    self.expect_schema(subschema, dialect);
                }
                let to = self.add_site(subschema, dialect, self.sites[site].resource)?;
                if let Some(role) = role(keyword, schema, dialect).filter(|_| !is_bare_reference) {
                    self.sites[site].edges.push(Edge { to, role });
                }
            }
        }
        Ok(())
    }

    fn expect_schema(&mut self, value: &Value, dialect: Dialect) {
        if !is_schema(value, dialect) {
            self.report(Kind::Invalid, value, || {
                format!("a schema must be {}, but this is {}", Form::Schema.describe(dialect), type_phrase(value))
            });
        }
    }

    /// Applies `$schema`, and says whether the dialect is known.
    fn settle_dialect(&mut self, site: SiteId, schema: &Map<String, Value>) -> bool {
        let Some(value @ Value::String(uri)) = schema.get("$schema") else { return true };
        let dialect = Dialect::named(uri);
        match dialect {
            Some(dialect) => self.sites[site].dialect = dialect,
            None => self.report(Kind::UnknownDialect, value, || {
                format!("the dialect {} is not one of draft-04, draft-06, draft-07, 2019-09 and 2020-12", quote(uri))
            }),
        }
        dialect.is_some()
    }

    /// Applies `$id`. Where two schemas claim one name the outcome is undefined, and here the first keeps it.
    fn identify(&mut self, site: SiteId, schema: &'a Map<String, Value>) -> Result<(), Exhausted> {
        let Site { dialect, resource: outer, .. } = self.sites[site];
        let id = schema.get(dialect.id_keyword()).and_then(Value::as_str);
        let Some(id) = id.filter(|_| site == ROOT || !dialect.is_bare_reference(schema)) else { return Ok(()) };
        let (location, anchor) = split_reference(id);
        if !location.is_empty() {
            let base = absolute(&self.resources[outer].base, location, &mut self.meter)?;
            if self.resources[outer].root == site {
                self.resources[outer].base = base.clone().into();
            } else {
                let standard = self.resources[outer].standard;
                self.sites[site].resource = self.add_resource(site, base.clone().into(), standard);
            }
            self.by_uri.entry(base).or_insert(self.sites[site].resource);
        }
        if !anchor.is_empty() {
            self.resources[self.sites[site].resource].anchors.entry(anchor).or_insert(site);
        }
        Ok(())
    }

    fn note_keyword(&mut self, site: SiteId, keyword: &'a str, form: Form, value: &'a Value) -> Result<(), Exhausted> {
        let resource = &mut self.resources[self.sites[site].resource];
        match (form, keyword, value) {
            (Form::Reference, _, Value::String(_)) => {
                self.sites[site].references.push(Reference { keyword, value, target: None, dynamic: None });
            }
            (Form::Anchor, _, Value::String(name)) => {
                resource.anchors.entry(name.into()).or_insert(site);
                if let ("$dynamicAnchor", Entry::Vacant(entry)) = (keyword, resource.dynamic_anchors.entry(name)) {
                    entry.insert(site);
                }
            }
            (_, "$recursiveAnchor", Value::Bool(true)) if resource.root == site => {
                resource.dynamic_anchors.insert("", site);
            }
            (_, "pattern", Value::String(source)) => self.check_pattern(source, value)?,
            (_, "patternProperties", Value::Object(members)) => {
                members.iter().try_for_each(|(source, member)| self.check_pattern(source, member))?;
            }
            (Form::Boolean, "exclusiveMinimum", _) => self.expect_bound(site, "minimum", value),
            (Form::Boolean, "exclusiveMaximum", _) => self.expect_bound(site, "maximum", value),
            _ => {}
        }
        Ok(())
    }

    fn expect_bound(&mut self, site: SiteId, bound: &str, flag: &Value) {
        if self.sites[site].value.get(bound).is_none() {
            self.report(Kind::Invalid, flag, || format!("this needs `{bound}` beside it in JSON Schema draft-04"));
        }
    }

    fn check_pattern(&mut self, source: &str, at: &Value) -> Result<(), Exhausted> {
        match pattern::parse(source, &mut self.meter) {
            Err(PatternError::Exhausted) => return Err(Exhausted),
            Err(error @ PatternError::Syntax(_)) => {
                self.report(Kind::BadPattern, at, || format!("the pattern {} {error}", quote(source)));
            }
            Ok(_) | Err(PatternError::Unsupported(_)) => {}
        }
        Ok(())
    }
}

/// How a keyword applies its subschemas, if it does.
fn role(keyword: &str, schema: &Map<String, Value>, dialect: Dialect) -> Option<Role> {
    match keyword {
        "$defs" | "definitions" | "contentSchema" => None,
        "allOf" | "anyOf" | "oneOf" | "not" | "if" => Some(Role::InPlace),
        "then" | "else" => {
            let is_never_taken = schema.get("if")?.as_bool() == Some(keyword == "else");
            (!is_never_taken).then_some(Role::Guarded)
        }
        "dependentSchemas" => Some(Role::Guarded),
        "dependencies" => (dialect <= Dialect::Draft7).then_some(Role::Guarded),
        "additionalItems" => schema.get("items")?.is_array().then_some(Role::Descent),
        _ => Some(Role::Descent),
    }
}
