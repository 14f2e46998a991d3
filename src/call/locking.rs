//! A call's dealings with the locks.

use super::{Call, Halt, Phase};
use crate::{
    Lock, Origin,
    host::Host,
    wait::{Access, Place},
    wording,
};
use futures::FutureExt;
use std::{
    future::poll_fn,
    task::{Poll, Waker},
};

impl<H: Host> Call<H> {
    /// Takes a place in line. This happens in call order, before any wait can reorder the calls.
    pub fn reserve_locks(&self) {
        if !self.takes_locks() || self.place.borrow().is_some() {
            return;
        }
        let mut place = self.engine.locks.reserve(self.order);
        if self.policy.lock == Lock::Fixed {
            place.declare(self.host().lock_keys(&self.source).unwrap_or_default());
        }
        self.place.replace(Some(place));
    }

    /// Works out the keys that depend on the arguments. Later calls with locks wait for this.
    pub fn declare_locks(&self) -> Result<(), Halt<H>> {
        if self.takes_locks() && self.policy.lock == Lock::Computed {
            self.check()?;
            let keys = self.host().lock_keys(&self.source);
            let keys = keys.map_err(|error| Halt::Failed(self.failure(Origin::Lock, error)))?;
            self.with_place(|place| place.declare(keys));
        }
        Ok(())
    }

    /// Takes the locks if nothing is in the way.
    pub async fn try_locks(&self) -> bool {
        poll_fn(|cx| Poll::Ready(self.access(cx.waker()) == Access::Granted)).await
    }

    /// Takes the locks that it held in another process.
    pub fn retake_locks(&self) {
        self.reserve_locks();
        if self.declare_locks().is_err() || self.access(Waker::noop()) != Access::Granted {
            self.release_locks();
        }
    }

    pub async fn take_locks(&self) -> Result<(), Halt<H>> {
        let mut patience = None;
        let acquire = poll_fn(|cx| {
            match self.access(cx.waker()) {
                Access::Granted => return Poll::Ready(Ok(())),
                Access::Busy => patience = None,
                // No run waits for a background call, so it can stay in line.
                Access::Paused if self.detached.get() => self.pause_locks(),
                Access::Paused => {
                    self.phase.set(Phase::Held);
                    return Poll::Ready(Err(Halt::Paused));
                }
                Access::Overdue => {
                    let timers = &self.engine.timers;
                    let sleep = patience.get_or_insert_with(|| timers.sleep(self.time_limit()));
                    let locked_out = |()| Err(Halt::Ended(wording::locked_out(&self.name())));
                    return sleep.poll_unpin(cx).map(locked_out);
                }
            }
            Poll::Pending
        });
        self.step(|| acquire).await?
    }

    /// Keeps the place in line through a pause.
    pub fn pause_locks(&self) {
        self.with_place(|place| place.pause());
    }

    pub fn release_locks(&self) {
        self.place.take();
    }

    /// Gives up the place of a paused call that will not be resumed.
    pub fn release_locks_if_paused(&self) {
        if matches!(self.phase.get(), Phase::Asking | Phase::Held) {
            self.release_locks();
            self.engine.locks.unpause();
        }
    }

    /// Leaves the locks with a tool that has been given up on, until it really ends.
    pub(super) fn leave_locks_with(&self, tool: impl Future + 'static) {
        if let Some(place) = self.place.take() {
            place.overstay();
            self.host().spawn(Box::pin(async move {
                tool.await;
                drop(place);
            }));
        }
    }

    fn access(&self, waker: &Waker) -> Access {
        self.with_place(|place| place.try_acquire(waker)).unwrap_or(Access::Granted)
    }

    fn with_place<T>(&self, action: impl FnOnce(&mut Place) -> T) -> Option<T> {
        self.place.borrow_mut().as_mut().map(action)
    }
}
