//! A limit on how many run at once.

use super::{Bell, Line};
use std::{
    cell::{Cell, RefCell},
    future::poll_fn,
    rc::Rc,
    task::Poll,
};

/// A semaphore that serves its waiters by the order they give, not the order they came in.
pub struct Slots {
    capacity: usize,
    taken: Cell<usize>,
    waiting: RefCell<Line<Rc<Bell>>>,
}

impl Slots {
    pub fn new(capacity: f64) -> Self {
        Self { capacity: capacity as usize, taken: Cell::new(0), waiting: RefCell::default() }
    }

    pub async fn acquire(&self, order: u64) -> Slot<'_> {
        if !self.is_turn_of(order) {
            let waiter = Waiter { slots: self, order };
            let bell = Rc::<Bell>::default();
            self.waiting.borrow_mut().insert(order, bell.clone());
            poll_fn(|cx| {
                bell.register(cx.waker());
                if self.is_turn_of(waiter.order) { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
        }
        self.force()
    }

    /// Takes a slot even if none is free, for work that is running already.
    pub fn force(&self) -> Slot<'_> {
        self.taken.set(self.taken.get() + 1);
        Slot(self)
    }

    /// Whether nobody holds a slot or waits for one.
    pub fn is_vacant(&self) -> bool {
        self.taken.get() == 0 && self.waiting.borrow().is_empty()
    }

    fn is_turn_of(&self, order: u64) -> bool {
        self.taken.get() < self.capacity
            && self.waiting.borrow().first().is_none_or(|(first, _)| first >= order)
    }

    fn wake_first(&self) {
        if let Some((_, bell)) = self.waiting.borrow().first() {
            bell.ring();
        }
    }
}

struct Waiter<'a> {
    slots: &'a Slots,
    order: u64,
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.slots.waiting.borrow_mut().remove(self.order);
        self.slots.wake_first();
    }
}

pub struct Slot<'a>(&'a Slots);

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.taken.set(self.0.taken.get() - 1);
        self.0.wake_first();
    }
}
