//! Sets of JSON types.

use super::document::{Items, Members};
use super::json::Json;
use super::number::Decimal;

/// The types that a schema allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    const BOOLEAN: Self = Self(1 << 1);
    const INTEGER: Self = Self(1 << 2);
    pub const FRACTION: Self = Self(1 << 3);
    const TEXT: Self = Self(1 << 4);
    const LIST: Self = Self(1 << 5);
    const OBJECT: Self = Self(1 << 6);
    /// A schema that says nothing. The spare bit tells it from one that lists every type.
    pub const UNSTATED: Self = Self(u8::MAX);

    pub fn of(value: Json<'_>) -> Self {
        match value {
            Json::Null => Self::NULL,
            Json::Bool(_) => Self::BOOLEAN,
            Json::Number(literal) if Decimal::new(literal).is_integer() => Self::INTEGER,
            Json::Number(_) => Self::FRACTION,
            Json::Text(_) => Self::TEXT,
            Json::List(_) => Self::LIST,
            Json::Object(_) => Self::OBJECT,
        }
    }

    /// What a schema's own `type`, `enum` and `const` allow.
    pub fn allowed_by(schema: Members<'_>) -> Self {
        let typed = match schema.get("type") {
            Some(Json::List(names)) => Self::union(names, Self::named),
            Some(name) => Self::named(name),
            None => Self::UNSTATED,
        };
        choices(schema).map_or(typed, |values| typed.and(Self::union(values, Self::of)))
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.and(other) != Self::NONE
    }

    fn union<'a>(values: impl Iterator<Item = Json<'a>>, kinds: fn(Json<'a>) -> Self) -> Self {
        Self(values.fold(0, |bits, value| bits | kinds(value).0))
    }

    fn named(name: Json<'_>) -> Self {
        match name.as_text().unwrap_or_default() {
            "null" => Self::NULL,
            "boolean" => Self::BOOLEAN,
            "integer" => Self::INTEGER,
            "number" => Self(Self::INTEGER.0 | Self::FRACTION.0),
            "string" => Self::TEXT,
            "array" => Self::LIST,
            "object" => Self::OBJECT,
            _ => Self::UNSTATED,
        }
    }
}

/// The values that a schema's `const` or `enum` limits it to.
pub fn choices(schema: Members<'_>) -> Option<impl Iterator<Item = Json<'_>>> {
    let (only, listed) = match schema.get("const") {
        Some(only) => (Some(only), Items::none()),
        None => (None, schema.get("enum")?.items()),
    };
    Some(only.into_iter().chain(listed))
}
