//! Waking those who wait for some state to change.

use std::{
    cell::{Cell, RefCell},
    future::poll_fn,
    task::{Poll, Waker},
};

/// Wakes any number of waiters, each of which checks its own condition again.
#[derive(Default)]
pub struct Signal(RefCell<Vec<Waker>>);

impl Signal {
    pub fn notify(&self) {
        self.0.take().into_iter().for_each(Waker::wake);
    }

    /// Waits until `check` gives something. Whoever changes its answer must notify.
    pub fn until_some<T>(&self, mut check: impl FnMut() -> Option<T>) -> impl Future<Output = T> {
        poll_fn(move |cx| {
            check().map(Poll::Ready).unwrap_or_else(|| {
                self.register(cx.waker());
                Poll::Pending
            })
        })
    }

    pub fn until(&self, mut condition: impl FnMut() -> bool) -> impl Future<Output = ()> {
        self.until_some(move || condition().then_some(()))
    }

    fn register(&self, waker: &Waker) {
        let mut waiters = self.0.borrow_mut();
        if !waiters.last().is_some_and(|last| last.will_wake(waker)) {
            waiters.push(waker.clone());
        }
    }
}

/// Wakes one task: the last that registered.
#[derive(Default)]
pub struct Bell(Cell<Option<Waker>>);

impl Bell {
    pub fn register(&self, waker: &Waker) {
        let known = self.0.take().filter(|known| known.will_wake(waker));
        self.0.set(known.or_else(|| Some(waker.clone())));
    }

    pub fn ring(&self) {
        if let Some(waker) = self.0.take() {
            waker.wake();
        }
    }
}
