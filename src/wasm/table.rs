//! What Rust keeps about some of the bridge's slots.

use std::cell::RefCell;

/// A map from slot numbers, which are dense because the bridge reuses them.
pub struct Table<T>(RefCell<Vec<Option<T>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Table<T> {
    /// Returns the entry that was there, so that it is dropped with no borrow held.
    pub fn insert(&self, slot: u32, entry: T) -> Option<T> {
        let mut entries = self.0.borrow_mut();
        if entries.len() <= slot as usize {
            entries.resize_with(slot as usize + 1, || None);
        }
        entries.get_mut(slot as usize)?.replace(entry)
    }

    pub fn remove(&self, slot: u32) -> Option<T> {
        self.0.borrow_mut().get_mut(slot as usize)?.take()
    }
}

impl<T: Clone> Table<T> {
    pub fn get(&self, slot: u32) -> Option<T> {
        self.0.borrow().get(slot as usize)?.clone()
    }
}
