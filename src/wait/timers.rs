//! Any number of deadlines on the host's one timer.

use crate::{
    Millis,
    host::{Alarm, Runtime},
};
use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

/// A deadline's bits, which sort as it does since it is never negative, and a tie-breaker.
type Key = (u64, u64);

pub struct Timers<R> {
    runtime: Rc<R>,
    sleepers: RefCell<BTreeMap<Key, Waker>>,
    next_id: Cell<u64>,
    /// How many [`KeepAlive`]s exist.
    keepers: Cell<usize>,
    armed: Cell<Option<Alarm>>,
}

impl<R: Runtime> Timers<R> {
    pub fn new(runtime: Rc<R>) -> Self {
        Self {
            runtime,
            sleepers: RefCell::default(),
            next_id: Cell::new(0),
            keepers: Cell::new(0),
            armed: Cell::new(None),
        }
    }

    pub fn sleep(&self, span: Millis) -> Sleep<'_, R> {
        self.sleep_until(self.runtime.now() + span)
    }

    /// Ends when the alarm rings at or after `at`, so never on the first poll.
    pub fn sleep_until(&self, at: Millis) -> Sleep<'_, R> {
        Sleep { timers: self, at, key: None, _keeper: at.is_finite().then(|| self.keep_alive()) }
    }

    /// A sleep that the process does not stay alive for.
    pub fn doze_until(&self, at: Millis) -> Sleep<'_, R> {
        Sleep { timers: self, at, key: None, _keeper: None }
    }

    /// While one exists the alarm stays set, even with no sleeper left. A run holds one so that
    /// its turns share a timer: an early ring costs less than setting one for each turn.
    pub fn keep_alive(&self) -> KeepAlive<'_, R> {
        self.keepers.set(self.keepers.get() + 1);
        KeepAlive(self)
    }

    /// The host's timer went off.
    pub fn ring(&self) {
        self.armed.set(None);
        let now = self.runtime.now().to_bits();
        while let Some(waker) = self.pop_due(now) {
            waker.wake();
        }
        self.rearm();
    }

    fn pop_due(&self, now: u64) -> Option<Waker> {
        let mut sleepers = self.sleepers.borrow_mut();
        let key = *sleepers.first_key_value()?.0;
        if key.0 <= now { sleepers.remove(&key) } else { None }
    }

    fn rearm(&self) {
        let keep_alive = self.keepers.get() > 0;
        let armed = self.armed.get();
        let first = self.sleepers.borrow().first_key_value().map(|(key, _)| f64::from_bits(key.0));
        let at = match (first, armed) {
            (Some(first), Some(armed)) => Some(first.min(armed.at)),
            (None, Some(armed)) if keep_alive => Some(armed.at),
            _ => first,
        };
        let wanted = at.map(|at| Alarm { at, keep_alive });
        if wanted != armed {
            self.armed.set(wanted);
            self.runtime.set_alarm(wanted);
        }
    }
}

pub struct KeepAlive<'a, R: Runtime>(&'a Timers<R>);

impl<R: Runtime> Drop for KeepAlive<'_, R> {
    fn drop(&mut self) {
        if self.0.keepers.replace(self.0.keepers.get() - 1) == 1 {
            self.0.rearm();
        }
    }
}

pub struct Sleep<'a, R: Runtime> {
    timers: &'a Timers<R>,
    at: Millis,
    key: Option<Key>,
    _keeper: Option<KeepAlive<'a, R>>,
}

impl<R: Runtime> Future for Sleep<'_, R> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let timers = self.timers;
        if let Some(key) = self.key {
            match timers.sleepers.borrow_mut().get_mut(&key) {
                Some(waker) => waker.clone_from(cx.waker()),
                None => return Poll::Ready(()),
            }
        } else if self.at.is_finite() {
            let key =
                (self.at.max(0.0).to_bits(), timers.next_id.replace(timers.next_id.get() + 1));
            self.key = Some(key);
            timers.sleepers.borrow_mut().insert(key, cx.waker().clone());
            timers.rearm();
        }
        Poll::Pending
    }
}

impl<R: Runtime> Drop for Sleep<'_, R> {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            self.timers.sleepers.borrow_mut().remove(&key);
            if self.timers.keepers.get() == 0 {
                self.timers.rearm();
            }
        }
    }
}
