//! A map for keys that mostly arrive in rising order, as the orders of calls do.

use std::collections::VecDeque;

/// How much unused room is worth keeping. A large batch should not leave its room behind.
pub const SPARE: usize = 32;

/// Entries sorted by their order. A `BTreeMap` would do, at 3 KB of gzipped wasm for each type.
pub struct Line<T> {
    /// Removal leaves a gap, so that it moves nothing. There is never one at either end.
    entries: VecDeque<(u64, Option<T>)>,
    len: usize,
}

impl<T> Default for Line<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), len: 0 }
    }
}

impl<T> Line<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn insert(&mut self, order: u64, value: T) {
        self.len += 1;
        let index = self.position(order);
        match self.entries.get_mut(index) {
            Some((key, entry)) if *key == order => {
                self.len -= usize::from(entry.replace(value).is_some())
            }
            _ => self.entries.insert(index, (order, Some(value))),
        }
    }

    pub fn get_mut(&mut self, order: u64) -> Option<&mut T> {
        self.entry(order)?.as_mut()
    }

    pub fn remove(&mut self, order: u64) -> Option<T> {
        let value = self.entry(order)?.take()?;
        self.len -= 1;
        while let Some((_, None)) = self.entries.front() {
            self.entries.pop_front();
        }
        while let Some((_, None)) = self.entries.back() {
            self.entries.pop_back();
        }
        if self.entries.len() > 2 * self.len + SPARE {
            self.entries.retain(|(_, entry)| entry.is_some());
        }
        if self.is_empty() {
            self.entries.shrink_to(SPARE);
        }
        Some(value)
    }

    pub fn first(&self) -> Option<(u64, &T)> {
        self.entries.front().and_then(|(order, entry)| Some((*order, entry.as_ref()?)))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().filter_map(|(_, entry)| entry.as_ref())
    }

    pub fn orders(&self) -> impl Iterator<Item = u64> {
        self.entries.iter().filter_map(|(order, entry)| entry.as_ref().and(Some(*order)))
    }

    fn entry(&mut self, order: u64) -> Option<&mut Option<T>> {
        let index = self.position(order);
        self.entries.get_mut(index).filter(|(key, _)| *key == order).map(|(_, entry)| entry)
    }

    fn position(&self, order: u64) -> usize {
        match (self.entries.front(), self.entries.back()) {
            (Some((first, _)), _) if order <= *first => 0,
            (_, Some((last, _))) if order > *last => self.entries.len(),
            _ => self.entries.partition_point(|(key, _)| *key < order),
        }
    }
}
