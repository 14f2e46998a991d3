//! Any number of deadlines on the host's one timer.

use super::{Line, SPARE};
use crate::{
    Millis,
    host::{Alarm, Runtime},
};
use std::{
    cell::{Cell, RefCell},
    cmp::Reverse,
    collections::BinaryHeap,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

/// Wakers by id, and their deadlines in order.
#[derive(Default)]
struct Sleepers {
    wakers: Line<Waker>,
    /// A deadline's bits, which sort as it does since it is never negative, and its sleeper's id.
    /// Those of sleepers that have left are cleared away later.
    deadlines: BinaryHeap<Reverse<(u64, u64)>>,
    last_id: u64,
}

impl Sleepers {
    fn add(&mut self, at: Millis, waker: Waker) -> u64 {
        if self.deadlines.len() > 2 * self.wakers.len() + SPARE {
            self.deadlines.retain(|Reverse((_, id))| self.wakers.get_mut(*id).is_some());
        }
        self.last_id += 1;
        self.wakers.insert(self.last_id, waker);
        self.deadlines.push(Reverse((at.max(0.0).to_bits(), self.last_id)));
        self.last_id
    }

    fn first(&mut self) -> Option<(Millis, u64)> {
        if self.wakers.is_empty() {
            self.deadlines.clear();
            self.deadlines.shrink_to(SPARE);
        }
        loop {
            let Reverse((at, id)) = *self.deadlines.peek()?;
            if self.wakers.get_mut(id).is_some() {
                return Some((f64::from_bits(at), id));
            }
            self.deadlines.pop();
        }
    }
}

pub struct Timers<R> {
    runtime: Rc<R>,
    sleepers: RefCell<Sleepers>,
    /// How many [`KeepAlive`]s exist.
    keepers: Cell<usize>,
    armed: Cell<Option<Alarm>>,
}

impl<R: Runtime> Timers<R> {
    pub fn new(runtime: Rc<R>) -> Self {
        Self {
            runtime,
            sleepers: RefCell::default(),
            keepers: Cell::new(0),
            armed: Cell::new(None),
        }
    }

    pub fn sleep(&self, span: Millis) -> Sleep<'_, R> {
        self.sleep_until(self.runtime.now() + span)
    }

    /// Ends when the alarm rings at or after `at`, so never on the first poll.
    pub fn sleep_until(&self, at: Millis) -> Sleep<'_, R> {
        Sleep { timers: self, at, id: None, _keeper: at.is_finite().then(|| self.keep_alive()) }
    }

    /// A sleep that the process does not stay alive for.
    pub fn doze_until(&self, at: Millis) -> Sleep<'_, R> {
        Sleep { timers: self, at, id: None, _keeper: None }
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
        let now = self.runtime.now();
        while let Some(waker) = self.pop_due(now) {
            waker.wake();
        }
        self.rearm();
    }

    fn pop_due(&self, now: Millis) -> Option<Waker> {
        let mut sleepers = self.sleepers.borrow_mut();
        let (_, id) = sleepers.first().filter(|(at, _)| *at <= now)?;
        sleepers.wakers.remove(id)
    }

    fn rearm(&self) {
        let keep_alive = self.keepers.get() > 0;
        let armed = self.armed.get();
        let first = self.sleepers.borrow_mut().first().map(|(at, _)| at);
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
    id: Option<u64>,
    _keeper: Option<KeepAlive<'a, R>>,
}

impl<R: Runtime> Future for Sleep<'_, R> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let timers = self.timers;
        if let Some(id) = self.id {
            match timers.sleepers.borrow_mut().wakers.get_mut(id) {
                Some(waker) => waker.clone_from(cx.waker()),
                None => return Poll::Ready(()),
            }
        } else if self.at.is_finite() {
            self.id = Some(timers.sleepers.borrow_mut().add(self.at, cx.waker().clone()));
            let covered = |armed: Alarm| armed.keep_alive && armed.at <= self.at;
            if !timers.armed.get().is_some_and(covered) {
                timers.rearm();
            }
        }
        Poll::Pending
    }
}

impl<R: Runtime> Drop for Sleep<'_, R> {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.timers.sleepers.borrow_mut().wakers.remove(id);
            if self.timers.keepers.get() == 0 {
                self.timers.rearm();
            }
        }
    }
}
