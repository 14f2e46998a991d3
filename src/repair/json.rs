//! A JSON value that loses nothing: numbers keep their digits, and objects their order.

use super::document::{Items, Members};
use super::number::Decimal;

/// A view of arguments or a schema. Strings and keys are in the escaped form that `text` describes.
#[derive(Clone, Copy)]
pub enum Json<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    Text(&'a str),
    List(Items<'a>),
    Object(Members<'a>),
}

impl<'a> Json<'a> {
    /// The members of an object; none for any other value.
    pub fn members(self) -> Members<'a> {
        if let Self::Object(members) = self { members } else { Members::none() }
    }

    /// The items of a list; none for any other value.
    pub fn items(self) -> Items<'a> {
        if let Self::List(items) = self { items } else { Items::none() }
    }

    pub fn as_text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Whether both mean the same, whatever the order of keys and the spelling of numbers.
    pub fn same_as(self, other: Json<'_>) -> bool {
        match (self, other) {
            (Self::Null, Json::Null) => true,
            (Self::Bool(a), Json::Bool(b)) => a == b,
            (Self::Number(a), Json::Number(b)) => Decimal::new(a) == Decimal::new(b),
            (Self::Text(a), Json::Text(b)) => a == b,
            (Self::List(mut a), Json::List(mut b)) => {
                a.all(|a| b.next().is_some_and(|b| a.same_as(b))) && b.next().is_none()
            }
            (Self::Object(a), Json::Object(b)) => {
                let (mut a, mut b) = (a.by_key(), b.by_key());
                loop {
                    match (a.next_field(), b.next_field()) {
                        (Some(a), Some(b)) if a.0 == b.0 && a.1.same_as(b.1) => {}
                        (a, b) => return a.is_none() && b.is_none(),
                    }
                }
            }
            _ => false,
        }
    }
}

/// A key that these members give two different values.
pub fn conflicting_key(members: Members<'_>) -> Option<&str> {
    let mut members = members.by_key();
    loop {
        let (key, value, repeat) = members.next_member()?;
        if repeat.is_some_and(|repeat| !value.same_as(repeat)) {
            return Some(key);
        }
    }
}
