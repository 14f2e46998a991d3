//! Named locks, granted in call order.
//!
//! A [`Place`] takes all of its keys at once, and only when it is first in line for each. The
//! earliest waiter is therefore never behind another waiter, so there is no deadlock.

use super::Bell;
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    task::Waker,
};

type Line = super::Line<Rc<Bell>>;

#[derive(Default)]
struct Lock {
    line: Line,
    held: bool,
    /// Its holder has been given up on, and may never let go.
    overdue: bool,
    /// The earliest place in line that cannot move until a person decides.
    paused_at: Option<u64>,
}

#[derive(Default)]
pub struct Locks {
    locks: RefCell<HashMap<String, Lock>>,
    /// Places whose keys are not known yet. Any of them could need any lock.
    undeclared: RefCell<Line>,
    /// Places that wait for an earlier one to declare its keys.
    held_back: RefCell<Line>,
    any_paused: Cell<bool>,
}

/// What stands between a place and its locks.
#[derive(PartialEq)]
pub enum Access {
    Granted,
    Busy,
    /// A holder that has been given up on.
    Overdue,
    /// An earlier place that is paused.
    Paused,
}

impl Locks {
    pub fn reserve(self: &Rc<Self>, order: u64) -> Place {
        let bell = Rc::<Bell>::default();
        self.undeclared.borrow_mut().insert(order, bell.clone());
        Place { locks: self.clone(), order, bell, keys: Vec::new(), holding: false }
    }

    /// Undoes every [`Place::pause`].
    pub fn unpause(&self) {
        if self.any_paused.take() {
            self.locks.borrow_mut().values_mut().for_each(|lock| lock.paused_at = None);
        }
    }

    fn all_declared_before(&self, order: u64) -> bool {
        self.undeclared.borrow().first().is_none_or(|(first, _)| first > order)
    }

    fn release_held_back(&self) {
        let mut held_back = self.held_back.borrow_mut();
        while let Some((order, bell)) = held_back.first()
            && self.all_declared_before(order)
        {
            bell.ring();
            held_back.remove(order);
        }
    }
}

/// One call's place in line, and then its hold on the locks. Dropping it gives up both.
pub struct Place {
    locks: Rc<Locks>,
    order: u64,
    bell: Rc<Bell>,
    keys: Vec<String>,
    holding: bool,
}

impl Place {
    /// Sets or replaces the keys, keeping the order.
    pub fn declare(&mut self, keys: Vec<String>) {
        self.leave();
        self.keys = keys;
        let mut locks = self.locks.locks.borrow_mut();
        for key in &self.keys {
            locks.entry(key.clone()).or_default().line.insert(self.order, self.bell.clone());
        }
    }

    /// Takes the locks if it can. If not, the waker hears when that may have changed.
    pub fn try_acquire(&mut self, waker: &Waker) -> Access {
        self.bell.register(waker);
        let access = self.access();
        if access == Access::Granted {
            self.holding = true;
            self.each_lock(|lock| {
                lock.held = true;
                lock.line.remove(self.order);
            });
        }
        access
    }

    /// Tells those behind this place that it waits for a person.
    pub fn pause(&self) {
        self.locks.any_paused.set(true);
        self.each_lock(|lock| {
            if lock.paused_at.is_none_or(|order| order > self.order) {
                lock.paused_at = Some(self.order);
                lock.line.values().for_each(|bell| bell.ring());
            }
        });
    }

    /// Tells those behind this holder that it may never let go.
    pub fn overstay(&self) {
        self.each_lock(|lock| {
            lock.overdue = true;
            lock.line.values().for_each(|bell| bell.ring());
        });
    }

    fn access(&self) -> Access {
        let (mut busy, mut overdue, mut paused) = (false, false, false);
        self.each_lock(|lock| {
            busy |= lock.held || lock.line.first().is_some_and(|(first, _)| first != self.order);
            overdue |= lock.overdue;
            paused |= lock.paused_at.is_some_and(|order| order < self.order);
        });
        if !self.keys.is_empty() && !self.locks.all_declared_before(self.order) {
            self.locks.held_back.borrow_mut().insert(self.order, self.bell.clone());
            busy = true;
        }
        match (busy, paused, overdue) {
            (false, ..) => Access::Granted,
            (_, true, _) => Access::Paused,
            (.., true) => Access::Overdue,
            _ => Access::Busy,
        }
    }

    fn each_lock(&self, mut visit: impl FnMut(&mut Lock)) {
        let mut locks = self.locks.locks.borrow_mut();
        for key in &self.keys {
            locks.get_mut(key).map(&mut visit);
        }
    }

    fn leave(&mut self) {
        let mut locks = self.locks.locks.borrow_mut();
        for key in &self.keys {
            let Some(lock) = locks.get_mut(key) else { continue };
            lock.line.remove(self.order);
            if self.holding {
                (lock.held, lock.overdue) = (false, false);
            }
            match lock.line.first() {
                Some((_, next)) => next.ring(),
                None if lock.held => {}
                None => drop(locks.remove(key)),
            }
        }
        self.locks.undeclared.borrow_mut().remove(self.order);
        self.locks.held_back.borrow_mut().remove(self.order);
        self.locks.release_held_back();
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.leave();
    }
}
