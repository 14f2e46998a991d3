//! A schema as a flat list of alternatives, with its references and combinators multiplied out.
//!
//! Shapes may allow more than the schema does (they know nothing of `pattern`, `minimum`, `not` or
//! `if`), but never less. So a value that no shape allows is certainly invalid, and safe to change.

use std::rc::Rc;

use super::document::Members;
use super::json::Json;
use super::kinds::{Kinds, choices};

/// Combinators can multiply without end. Past this many alternatives, constraints are dropped.
const MAX_SHAPES: usize = 512;

/// One way to satisfy a schema: be one of `kinds`, and meet the keywords of all of `parts`.
#[derive(Clone)]
pub struct Shape<'s> {
    pub kinds: Kinds,
    pub parts: Vec<Members<'s>>,
}

impl Shape<'_> {
    /// Whether this allows the value as it is, without looking into an object or a list.
    pub fn allows(&self, value: Json<'_>) -> bool {
        let among_choices = |part: &Members<'_>| {
            choices(*part).is_none_or(|mut choices| choices.any(|choice| choice.same_as(value)))
        };
        self.kinds.overlaps(Kinds::of(value))
            && (matches!(value, Json::List(_) | Json::Object(_))
                || self.parts.iter().all(among_choices))
    }

    /// Whether this asks for the value's type, rather than saying nothing against it.
    pub fn wants(&self, value: Json<'_>) -> bool {
        self.kinds != Kinds::UNSTATED && self.allows(value)
    }

    /// The keys that an object must have.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        let lists = self.parts.iter().filter_map(|part| part.get("required"));
        lists.flat_map(Json::items).filter_map(Json::as_text)
    }

    fn has_part(&self, part: &Members<'_>) -> bool {
        self.parts.iter().any(|own| own.id() == part.id())
    }

    fn same_as(&self, other: &Self) -> bool {
        self.kinds == other.kinds
            && self.parts.len() == other.parts.len()
            && other.parts.iter().all(|part| self.has_part(part))
    }
}

/// The alternatives of a schema: a value must fit at least one. Cheap to clone.
#[derive(Clone)]
pub struct Shapes<'s>(Rc<Vec<Shape<'s>>>);

impl<'s> Shapes<'s> {
    pub fn nothing() -> Self {
        Self(Rc::default())
    }

    pub fn anything() -> Self {
        Self::one(Kinds::UNSTATED, Vec::new())
    }

    pub fn one(kinds: Kinds, parts: Vec<Members<'s>>) -> Self {
        Self(Rc::new(vec![Shape { kinds, parts }]))
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Shape<'s>> {
        self.0.iter()
    }

    pub fn is_nothing(&self) -> bool {
        self.0.is_empty()
    }

    pub fn allow(&self, value: Json<'_>) -> bool {
        self.iter().any(|shape| shape.allows(value))
    }

    /// What fits either.
    pub fn or(mut self, other: Self) -> Self {
        if self.is_nothing() || Rc::ptr_eq(&self.0, &other.0) {
            return other;
        }
        for shape in other.iter() {
            self.add(shape.clone());
        }
        if self.0.len() > MAX_SHAPES { Self::anything() } else { self }
    }

    /// What fits both.
    pub fn and(self, other: Self) -> Self {
        if self.is_anything() {
            return other;
        }
        if other.is_anything() || self.0.len() * other.0.len() > MAX_SHAPES {
            return self;
        }
        let mut both = Self::nothing();
        for left in self.iter() {
            for right in other.iter().filter(|right| right.kinds.overlaps(left.kinds)) {
                let mut parts = left.parts.clone();
                parts.extend(right.parts.iter().filter(|part| !left.has_part(part)));
                both.add(Shape { kinds: left.kinds.and(right.kinds), parts });
            }
        }
        both
    }

    fn is_anything(&self) -> bool {
        let [only] = self.0.as_slice() else { return false };
        only.kinds == Kinds::UNSTATED && only.parts.is_empty()
    }

    /// Without repeats, a recursive union has as few shapes at any depth as it has at the top.
    fn add(&mut self, shape: Shape<'s>) {
        if !self.iter().any(|known| known.same_as(&shape)) {
            Rc::make_mut(&mut self.0).push(shape);
        }
    }
}
