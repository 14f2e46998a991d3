//! Where parsed JSON is kept: in one string and one list, however many values it has.
//!
//! A wasm memory never shrinks, and a tree with an allocation for each value would take dozens of
//! times the size of its text. Here a value costs its own characters and two words.

use std::collections::BinaryHeap;

use super::json::Json;

/// Values in the order of their text. An object's contents are its keys and values by turns.
pub struct Document {
    /// Each value's spelling, back to back. A list or an object has only its opening bracket, and
    /// a string has no closing quote.
    spellings: String,
    nodes: Vec<Node>,
}

struct Node {
    /// Where its spelling starts. It ends where the next node's starts.
    start: usize,
    /// The index of the first node that is not within this one.
    after: usize,
}

impl Document {
    pub fn with_capacity(bytes: usize, values: usize) -> Self {
        Self { spellings: String::with_capacity(bytes), nodes: Vec::with_capacity(values) }
    }

    /// Adds a value, and gives its index.
    pub fn push(&mut self, spelling: &str) -> usize {
        let index = self.nodes.len();
        self.nodes.push(Node { start: self.spellings.len(), after: index + 1 });
        self.spellings.push_str(spelling);
        index
    }

    /// For adding to the spelling of the last value.
    pub fn last_spelling(&mut self) -> &mut String {
        &mut self.spellings
    }

    /// Makes all that was added since a list or an object its contents.
    pub fn close(&mut self, index: usize) {
        let after = self.nodes.len();
        if let Some(node) = self.nodes.get_mut(index) {
            node.after = after;
        }
    }

    /// The first value that was added.
    pub fn root(&self) -> Json<'_> {
        self.value(0)
    }

    pub fn value(&self, index: usize) -> Json<'_> {
        let Some(node) = self.nodes.get(index) else { return Json::Null };
        let end = self.nodes.get(index + 1).map_or(self.spellings.len(), |next| next.start);
        let spelling = self.spellings.get(node.start..end).unwrap_or_default();
        let contents = Items { document: self, next: index + 1, end: node.after };
        match spelling.as_bytes().first() {
            Some(b'{') => Json::Object(Members(contents)),
            Some(b'[') => Json::List(contents),
            Some(b'"') => Json::Text(spelling.get(1..).unwrap_or_default()),
            Some(b't') => Json::Bool(true),
            Some(b'f') => Json::Bool(false),
            Some(b'n') => Json::Null,
            _ => Json::Number(spelling),
        }
    }
}

/// The values in a list.
#[derive(Clone, Copy)]
pub struct Items<'a> {
    document: &'a Document,
    next: usize,
    end: usize,
}

impl Items<'_> {
    pub fn none() -> Self {
        static EMPTY: Document = Document { spellings: String::new(), nodes: Vec::new() };
        Self { document: &EMPTY, next: 0, end: 0 }
    }

    /// Moves past a value without reading it, and gives its index.
    fn next_index(&mut self) -> Option<usize> {
        let node = self.document.nodes.get(self.next).filter(|_| self.next < self.end)?;
        Some(std::mem::replace(&mut self.next, node.after))
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Json<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Json<'a>> {
        self.next_index().map(|index| self.document.value(index))
    }
}

/// The keys and values in an object.
#[derive(Clone, Copy)]
pub struct Members<'a>(Items<'a>);

impl<'a> Members<'a> {
    pub fn none() -> Self {
        Self(Items::none())
    }

    /// What tells this object from every other in its document.
    pub fn id(self) -> usize {
        self.0.next
    }

    /// The value of a field.
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.into_iter().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    pub fn by_key(mut self) -> ByKey<'a> {
        let mut heap = BinaryHeap::with_capacity(self.count());
        while let Some(entry) = self.next_entry() {
            heap.push(entry);
        }
        ByKey { document: self.0.document, heap }
    }

    /// A key, and the index of its value.
    #[inline(never)]
    fn next_entry(&mut self) -> Option<(&'a str, usize)> {
        Some((self.0.next()?.as_text()?, self.0.next_index()?))
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Json<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        self.next_entry().map(|(key, value)| (key, self.0.document.value(value)))
    }
}

/// An object's members in an order that depends only on their keys. It is a heap sort, which is a
/// fraction of the code of `slice::sort`.
pub struct ByKey<'a> {
    document: &'a Document,
    heap: BinaryHeap<(&'a str, usize)>,
}

impl<'a> ByKey<'a> {
    /// The next member, and the one after it if that has the same key.
    #[inline(never)]
    pub fn next_member(&mut self) -> Option<(&'a str, Json<'a>, Option<Json<'a>>)> {
        let (key, index) = self.heap.pop()?;
        let repeat = self.heap.peek().filter(|(next, _)| *next == key);
        Some((key, self.document.value(index), repeat.map(|it| self.document.value(it.1))))
    }

    /// The next key and its value, once however often it is repeated.
    pub fn next_field(&mut self) -> Option<(&'a str, Json<'a>)> {
        loop {
            if let (key, value, None) = self.next_member()? {
                return Some((key, value));
            }
        }
    }
}
