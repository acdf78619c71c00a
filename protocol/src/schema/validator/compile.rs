//! Turning the sites of a legal schema into keywords that no longer depend on the dialect.

use std::{
    cmp::Ordering::{self, Greater, Less},
    collections::HashMap,
};

use serde_json::{Map, Value};

use super::assertion::{Assertion, Counted, metered_canonical};
use crate::schema::{
    dialect::Dialect,
    document::{Document, ResourceId, SiteId},
    form::Form,
    meter::Exhausted,
    pattern::{Pattern, PatternError},
    value::{quote, shorten},
};

#[derive(Debug)]
pub struct Program {
    /// One for each site.
    pub nodes: Vec<Node>,
    /// For each resource.
    pub dynamic_anchors: Vec<HashMap<String, SiteId>>,
    /// Whether any keyword asks what the others have evaluated.
    pub tracks_evaluated: bool,
    /// Whether any reference depends on the way to it.
    pub is_dynamic: bool,
}

#[derive(Debug)]
pub struct Node {
    pub resource: ResourceId,
    pub keywords: Vec<Keyword>,
}

#[derive(Debug)]
pub enum Keyword {
    Assert(Assertion),
    Pattern(Regex),
    Reference { target: SiteId, dynamic: Option<String> },
    AllOf(Vec<SiteId>),
    AnyOf(Vec<SiteId>),
    OneOf(Vec<SiteId>),
    Not(SiteId),
    If { condition: SiteId, then: Option<SiteId>, otherwise: Option<SiteId> },
    Dependent { when: String, schema: SiteId },
    Properties(Properties),
    PropertyNames(SiteId),
    Items { prefix: Vec<SiteId>, rest: Option<SiteId> },
    Contains(Contains),
    UnevaluatedProperties(SiteId),
    UnevaluatedItems(SiteId),
}

#[derive(Debug)]
pub struct Properties {
    pub named: HashMap<String, SiteId>,
    pub patterned: Vec<(Regex, SiteId)>,
    pub additional: Option<SiteId>,
}

#[derive(Debug)]
pub struct Contains {
    pub schema: SiteId,
    pub min: usize,
    pub max: Option<usize>,
    /// Only 2020-12 counts the matching items as evaluated.
    pub evaluates: bool,
}

/// A pattern that cannot be run spoils only the values that meet it.
#[derive(Debug)]
pub struct Regex {
    pub quoted: String,
    pub pattern: Result<Pattern, PatternError>,
}

impl Program {
    pub fn compile(document: &mut Document) -> Result<Self, Exhausted> {
        let mut nodes = Vec::with_capacity(document.sites.len());
        for site in 0..document.sites.len() {
            let keywords = match document.sites[site].value {
                Value::Bool(false) => vec![Keyword::Assert(Assertion::Never)],
                Value::Object(schema) if document.sites[site].reached => {
                    Compiler { dialect: document.sites[site].dialect, document, schema }.keywords(site)?
                }
                _ => Vec::new(),
            };
            nodes.push(Node { resource: document.sites[site].resource, keywords });
        }
        let owned =
            |anchors: &HashMap<&str, SiteId>| anchors.iter().map(|(name, at)| (name.to_string(), *at)).collect();
        let dynamic_anchors = document.resources.iter().map(|resource| owned(&resource.dynamic_anchors)).collect();
        let any = |test: fn(&Keyword) -> bool| nodes.iter().flat_map(|node| &node.keywords).any(test);
        let tracks_evaluated = any(Keyword::reads_evaluated);
        let is_dynamic = any(|keyword| matches!(keyword, Keyword::Reference { dynamic: Some(_), .. }));
        Ok(Self { nodes, dynamic_anchors, tracks_evaluated, is_dynamic })
    }
}

impl Keyword {
    fn reads_evaluated(&self) -> bool {
        matches!(self, Self::UnevaluatedProperties(_) | Self::UnevaluatedItems(_))
    }
}

struct Compiler<'d, 'a> {
    document: &'d mut Document<'a>,
    schema: &'a Map<String, Value>,
    dialect: Dialect,
}

impl<'a> Compiler<'_, 'a> {
    fn keywords(&mut self, site: SiteId) -> Result<Vec<Keyword>, Exhausted> {
        let references = self.document.sites[site].references.iter();
        let mut keywords: Vec<_> = references
            .filter_map(|at| Some(Keyword::Reference { target: at.target?, dynamic: at.dynamic.map(str::to_owned) }))
            .collect();
        if self.dialect.is_bare_reference(self.schema) {
            return Ok(keywords);
        }
        for (keyword, value) in self.schema {
            match keyword.as_str() {
                unknown if Form::of(unknown, self.dialect).is_none() => {}
                "const" => keywords.push(self.among(std::slice::from_ref(value), "", value)?),
                "enum" => keywords.push(self.among(items(value), "one of ", value)?),
                "pattern" => keywords.push(Keyword::Pattern(self.regex(value.as_str().unwrap_or_default())?)),
                "dependencies" if self.dialect > Dialect::Draft7 => {}
                "dependencies" | "dependentRequired" | "dependentSchemas" => keywords.extend(self.dependents(value)),
                _ => keywords.extend(
                    self.assertion(keyword, value).map(Keyword::Assert).or_else(|| self.applicator(keyword, value)),
                ),
            }
        }
        keywords.extend(self.properties()?.into_iter().chain(self.items()));
        // The cheap tests go first, and those that need the results of all others last.
        keywords.sort_by_key(|keyword| (keyword.reads_evaluated(), !matches!(keyword, Keyword::Assert(_))));
        Ok(keywords)
    }

    /// A keyword's value, if the dialect knows the keyword.
    fn get(&self, keyword: &str) -> Option<&'a Value> {
        Form::of(keyword, self.dialect).and(self.schema.get(keyword))
    }

    fn subschema(&self, keyword: &str) -> Option<SiteId> {
        self.document.site_of(self.get(keyword)?)
    }

    fn list(&self, list: &Value) -> Vec<SiteId> {
        items(list).iter().filter_map(|item| self.document.site_of(item)).collect()
    }

    fn map(&self, keyword: &str) -> Vec<(&'a str, SiteId)> {
        let members = self.get(keyword).and_then(Value::as_object).into_iter().flatten();
        members.filter_map(|(name, member)| Some((name.as_str(), self.document.site_of(member)?))).collect()
    }

    fn assertion(&self, keyword: &str, value: &Value) -> Option<Assertion> {
        let bound = |side, inclusive| Some(Assertion::Bound { limit: value.as_number()?.clone(), side, inclusive });
        let count = |of, side: Ordering| Some(Assertion::Count { of, limit: natural(value)?, side });
        // In draft-04, exclusiveness is a flag beside the bound.
        let lacks = |flag| self.schema.get(flag) != Some(&Value::Bool(true));
        match keyword {
            "type" => Some(Assertion::of_types(value)),
            "minimum" => bound(Greater, lacks("exclusiveMinimum")),
            "maximum" => bound(Less, lacks("exclusiveMaximum")),
            "exclusiveMinimum" => bound(Greater, false),
            "exclusiveMaximum" => bound(Less, false),
            "multipleOf" => value.as_number().cloned().map(Assertion::MultipleOf),
            "minLength" => count(Counted::Characters, Greater),
            "maxLength" => count(Counted::Characters, Less),
            "minItems" => count(Counted::Items, Greater),
            "maxItems" => count(Counted::Items, Less),
            "minProperties" => count(Counted::Properties, Greater),
            "maxProperties" => count(Counted::Properties, Less),
            "uniqueItems" => (value == true).then_some(Assertion::Unique),
            "required" => Some(required(value, None)),
            _ => None,
        }
    }

    fn applicator(&self, keyword: &str, value: &Value) -> Option<Keyword> {
        let site = || self.document.site_of(value);
        Some(match keyword {
            "allOf" => Keyword::AllOf(self.list(value)),
            "anyOf" => Keyword::AnyOf(self.list(value)),
            "oneOf" => Keyword::OneOf(self.list(value)),
            "not" => Keyword::Not(site()?),
            "if" => Keyword::If { condition: site()?, then: self.subschema("then"), otherwise: self.subschema("else") },
            "propertyNames" => Keyword::PropertyNames(site()?),
            "contains" => Keyword::Contains(Contains {
                schema: site()?,
                min: self.get("minContains").and_then(natural).unwrap_or(1),
                max: self.get("maxContains").and_then(natural),
                evaluates: self.dialect == Dialect::Draft2020,
            }),
            "unevaluatedProperties" => Keyword::UnevaluatedProperties(site()?),
            "unevaluatedItems" => Keyword::UnevaluatedItems(site()?),
            _ => return None,
        })
    }

    fn among(&mut self, values: &[Value], phrase: &str, written: &Value) -> Result<Keyword, Exhausted> {
        let values: Result<_, _> =
            values.iter().map(|value| metered_canonical(value, &mut self.document.meter)).collect();
        Ok(Keyword::Assert(Assertion::Among(values?, format!("{phrase}{}", shorten(written.to_string())))))
    }

    fn regex(&mut self, source: &str) -> Result<Regex, Exhausted> {
        match Pattern::new(source, &mut self.document.meter) {
            Err(PatternError::Exhausted) => Err(Exhausted),
            pattern => Ok(Regex { quoted: quote(source), pattern }),
        }
    }

    fn dependents(&self, dependents: &Value) -> impl Iterator<Item = Keyword> {
        dependents.as_object().into_iter().flatten().filter_map(|(when, dependent)| match dependent {
            Value::Array(_) => Some(Keyword::Assert(required(dependent, Some(when.clone())))),
            _ => Some(Keyword::Dependent { when: when.clone(), schema: self.document.site_of(dependent)? }),
        })
    }

    fn properties(&mut self) -> Result<Option<Keyword>, Exhausted> {
        let named: HashMap<_, _> = self.map("properties").into_iter().map(|(name, at)| (name.to_owned(), at)).collect();
        let patterned = self.map("patternProperties").into_iter().map(|(source, at)| Ok((self.regex(source)?, at)));
        let patterned: Vec<_> = patterned.collect::<Result<_, Exhausted>>()?;
        let additional = self.subschema("additionalProperties");
        let is_idle = named.is_empty() && patterned.is_empty() && additional.is_none();
        Ok((!is_idle).then_some(Keyword::Properties(Properties { named, patterned, additional })))
    }

    fn items(&self) -> Option<Keyword> {
        let (prefix, rest) = match self.get("items") {
            Some(tuple @ Value::Array(_)) => (Some(tuple), self.subschema("additionalItems")),
            _ => (self.get("prefixItems"), self.subschema("items")),
        };
        let is_idle = prefix.is_none() && rest.is_none();
        (!is_idle).then(|| Keyword::Items { prefix: prefix.map(|list| self.list(list)).unwrap_or_default(), rest })
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn natural(value: &Value) -> Option<usize> {
    value.as_f64().map(|count| count as usize)
}

fn required(names: &Value, when: Option<String>) -> Assertion {
    Assertion::Required { names: items(names).iter().filter_map(Value::as_str).map(str::to_owned).collect(), when }
}
