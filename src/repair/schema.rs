//! Reads a JSON Schema as shapes: for the root, for a member and for an item.

use super::document::Members;
use super::json::Json;
use super::kinds::Kinds;
use super::reference::resolve;
use super::shape::{Shape, Shapes};

/// How many references and combinators may lead to one another before a schema allows anything.
const MAX_HOPS: usize = 64;

/// The keywords that constrain a value beyond its kind, and so make a schema a part of a shape.
const PART_KEYWORDS: [&str; 8] = [
    "const",
    "enum",
    "required",
    "properties",
    "patternProperties",
    "additionalProperties",
    "prefixItems",
    "items",
];

/// One step from an object or a list to a value in it.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

pub struct Schema<'s> {
    root: Json<'s>,
    /// Each subschema is expanded once, however many paths lead to it. Ordered by id.
    expanded: Vec<(usize, Shapes<'s>)>,
    anything: Shapes<'s>,
}

impl<'s> Schema<'s> {
    pub fn new(root: Json<'s>) -> Self {
        Self { root, expanded: Vec::new(), anything: Shapes::anything() }
    }

    pub fn root_shapes(&mut self) -> Shapes<'s> {
        self.shapes(Some(self.root), 0)
    }

    /// The shapes of the value at `step` in a parent that has one of the shapes `parents`.
    /// A parent with none is of the wrong type, so the schema says nothing of what is in it.
    pub fn child_shapes(&mut self, parents: &[&Shape<'s>], step: Step<'_>) -> Shapes<'s> {
        let mut either: Option<Shapes<'s>> = None;
        for parent in parents {
            let mut all = self.anything.clone();
            for &part in &parent.parts {
                all = all.and(match step {
                    Step::Key(key) => self.member_shapes(part, key),
                    Step::Index(index) => self.shapes(item_schema(part, index), 0),
                });
            }
            either = Some(match either {
                Some(earlier) => earlier.or(all),
                None => all,
            });
        }
        either.unwrap_or_else(|| self.anything.clone())
    }

    fn member_shapes(&mut self, object: Members<'s>, key: &str) -> Shapes<'s> {
        if let Some(declared) =
            object.get("properties").and_then(|fields| fields.members().get(key))
        {
            return self.shapes(Some(declared), 0);
        }
        // With no regex engine, the key might match any of the patterns, or none.
        let mut shapes = self.shapes(object.get("additionalProperties"), 0);
        for (_, pattern) in object.get("patternProperties").map_or(Members::none(), Json::members) {
            shapes = shapes.or(self.shapes(Some(pattern), 0));
        }
        shapes
    }

    /// The shapes of a subschema. One that is missing allows anything.
    fn shapes(&mut self, schema: Option<Json<'s>>, hops: usize) -> Shapes<'s> {
        let schema = match schema.filter(|_| hops < MAX_HOPS) {
            Some(Json::Object(schema)) => schema,
            Some(Json::Bool(false)) => return Shapes::nothing(),
            _ => return self.anything.clone(),
        };
        let id = schema.id();
        let position = self.position(id);
        if let Some((_, shapes)) = self.expanded.get(position).filter(|(known, _)| *known == id) {
            return shapes.clone();
        }
        // A cycle of references that comes back here finds this placeholder, and ends.
        self.expanded.insert(position, (id, self.anything.clone()));
        let shapes = self.expand(schema, hops + 1);
        let position = self.position(id);
        if let Some((_, placeholder)) = self.expanded.get_mut(position) {
            *placeholder = shapes.clone();
        }
        shapes
    }

    fn position(&self, id: usize) -> usize {
        self.expanded.partition_point(|(known, _)| *known < id)
    }

    fn expand(&mut self, schema: Members<'s>, hops: usize) -> Shapes<'s> {
        let is_part = PART_KEYWORDS.iter().any(|keyword| schema.get(keyword).is_some());
        let parts = if is_part { vec![schema] } else { Vec::new() };
        let mut shapes = Shapes::one(Kinds::allowed_by(schema), parts);

        for member in schema {
            match member {
                ("$ref", Json::Text(reference)) => {
                    shapes = shapes.and(self.shapes(resolve(self.root, reference), hops));
                }
                ("allOf", Json::List(branches)) => {
                    for branch in branches {
                        shapes = shapes.and(self.shapes(Some(branch), hops));
                    }
                }
                ("anyOf" | "oneOf", Json::List(branches)) => {
                    let mut either = Shapes::nothing();
                    for branch in branches {
                        either = either.or(self.shapes(Some(branch), hops));
                    }
                    shapes = shapes.and(either);
                }
                _ => {}
            }
        }
        match schema.get("nullable") {
            Some(Json::Bool(true)) => shapes.or(Shapes::one(Kinds::NULL, Vec::new())),
            _ => shapes,
        }
    }
}

/// The schema of a list's item. Before draft 2020-12, a tuple was a list in `items`.
fn item_schema(list: Members<'_>, index: usize) -> Option<Json<'_>> {
    match list.get("items") {
        Some(Json::List(mut tuple)) => tuple.nth(index).or_else(|| list.get("additionalItems")),
        rest => list.get("prefixItems").and_then(|tuple| tuple.items().nth(index)).or(rest),
    }
}

/// How many items have a schema of their own in some parent. All that follow share one.
pub fn tuple_length(parents: &[&Shape<'_>]) -> usize {
    let parts = parents.iter().flat_map(|parent| &parent.parts);
    let tuples = parts.flat_map(|part| [part.get("items"), part.get("prefixItems")]).flatten();
    tuples.map(|tuple| tuple.items().count()).max().unwrap_or(0)
}
