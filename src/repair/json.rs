//! A JSON value that loses nothing: numbers keep their digits, and objects their order.

use std::collections::BinaryHeap;

use super::number::Decimal;

/// Arguments or a schema. Strings and keys are held in the escaped form that `text` describes.
pub enum Json {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    List(Vec<Json>),
    Object(Vec<Member>),
}

pub struct Member {
    pub key: String,
    pub value: Json,
}

impl Json {
    /// The value of a field, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|member| member.key == key).map(|member| &member.value)
    }

    /// The members of an object; none for any other value.
    pub fn members(&self) -> &[Member] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// The items of a list; none for any other value.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Whether both mean the same, whatever the order of keys and the spelling of numbers.
    pub fn same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => Decimal::new(a) == Decimal::new(b),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same_as(b))
            }
            (Self::Object(a), Self::Object(b)) => {
                let [a, b] = [distinct(a), distinct(b)];
                let same =
                    |(a, b): (&&Member, &&Member)| a.key == b.key && a.value.same_as(&b.value);
                a.len() == b.len() && a.iter().zip(&b).all(same)
            }
            _ => false,
        }
    }

    /// Appends this value as compact, strict JSON.
    pub fn write(&self, out: &mut String) {
        match self {
            Self::Null => append(out, "null"),
            Self::Bool(value) => append(out, if *value { "true" } else { "false" }),
            Self::Number(literal) => append(out, literal),
            Self::Text(text) => write_quoted(text, out),
            Self::List(items) => {
                append(out, "[");
                for (index, item) in items.iter().enumerate() {
                    append(out, if index == 0 { "" } else { "," });
                    item.write(out);
                }
                append(out, "]");
            }
            Self::Object(members) => {
                append(out, "{");
                for (index, member) in members.iter().enumerate() {
                    append(out, if index == 0 { "" } else { "," });
                    write_quoted(&member.key, out);
                    append(out, ":");
                    member.value.write(out);
                }
                append(out, "}");
            }
        }
    }
}

fn write_quoted(escaped: &str, out: &mut String) {
    append(out, "\"");
    append(out, escaped);
    append(out, "\"");
}

/// `push_str` would otherwise be inlined at each use, for a kilobyte of wasm.
#[inline(never)]
fn append(out: &mut String, text: &str) {
    out.push_str(text);
}

/// A key that these members give two different values.
pub fn conflicting_key(members: &[Member]) -> Option<&str> {
    let sorted = sorted_by_key(members);
    let mut neighbours = sorted.iter().zip(sorted.iter().skip(1));
    let (member, _) = neighbours.find(|(a, b)| a.key == b.key && !a.value.same_as(&b.value))?;
    Some(&member.key)
}

/// One member for each key, in an order that depends only on the keys.
fn distinct(members: &[Member]) -> Vec<&Member> {
    let mut sorted = sorted_by_key(members);
    sorted.dedup_by(|a, b| a.key == b.key);
    sorted
}

/// A heap sort, which is a fraction of the code of `slice::sort`.
fn sorted_by_key(members: &[Member]) -> Vec<&Member> {
    let mut heap = BinaryHeap::with_capacity(members.len());
    for (index, member) in members.iter().enumerate() {
        heap.push((member.key.as_str(), index));
    }
    let mut sorted = Vec::with_capacity(members.len());
    while let Some(member) = heap.pop().and_then(|(_, index)| members.get(index)) {
        sorted.push(member);
    }
    sorted
}
