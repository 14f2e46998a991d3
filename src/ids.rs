//! Finding calls by id, where an id may repeat.

use crate::wait::Line;
use std::collections::HashMap;

/// The positions that each id stands at.
#[derive(Default)]
pub struct Ids(HashMap<String, Line<()>>);

impl Ids {
    pub fn insert(&mut self, id: String, position: u64) {
        self.0.entry(id).or_default().insert(position, ());
    }

    pub fn remove(&mut self, id: &str, position: u64) {
        if let Some(positions) = self.0.get_mut(id)
            && positions.remove(position).is_some()
            && positions.is_empty()
        {
            self.0.remove(id);
        }
    }

    pub fn contains(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    pub fn positions(&self, id: &str) -> impl Iterator<Item = u64> {
        self.0.get(id).into_iter().flat_map(Line::orders)
    }
}
