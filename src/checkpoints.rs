//! When a conversation is saved: one save at a time, with the changes meanwhile merged.

use crate::{Failed, Failure, Origin, host::Host, wait::Signal};
use futures::future::LocalBoxFuture;
use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::{Rc, Weak},
};

/// Captures the conversation as it is now, and gives the save of it under some revision.
pub type Capture<V> = Box<dyn Fn() -> Option<Save<V>>>;
pub type Save<V> = Box<dyn FnOnce(u64) -> LocalBoxFuture<'static, Result<(), V>>>;

pub struct Checkpoints<H: Host> {
    host: Rc<H>,
    /// Unset when nobody stores checkpoints.
    capture: OnceCell<Capture<H::Value>>,
    /// How many changes there have been, how many `revision` covers, and how many were offered.
    changes: Cell<u64>,
    covered: Cell<u64>,
    offered: Cell<u64>,
    /// Rises by one for each save that succeeds. A replica that lost a race keeps offering the
    /// same number, so it can never overwrite the winner.
    revision: Cell<u64>,
    scheduled: Cell<bool>,
    in_flight: Cell<bool>,
    closed: Cell<bool>,
    /// The state at closing, if it was still to be saved.
    last: Cell<Option<Save<H::Value>>>,
    /// Where each [`Watch`] hears of the first save that fails while it lives.
    watches: RefCell<Vec<Weak<OnceCell<Failed<H>>>>>,
    progress: Signal,
}

impl<H: Host> Checkpoints<H> {
    pub fn new(host: Rc<H>) -> Rc<Self> {
        Rc::new(Self {
            host,
            capture: OnceCell::new(),
            changes: Cell::new(0),
            covered: Cell::new(0),
            offered: Cell::new(0),
            revision: Cell::new(0),
            scheduled: Cell::new(false),
            in_flight: Cell::new(false),
            closed: Cell::new(false),
            last: Cell::new(None),
            watches: RefCell::default(),
            progress: Signal::default(),
        })
    }

    pub fn enable(&self, capture: Capture<H::Value>) {
        self.capture.get_or_init(|| capture);
    }

    pub fn is_enabled(&self) -> bool {
        self.capture.get().is_some()
    }

    /// Takes what the conversation is now as already saved, under this revision.
    pub fn start_from(&self, revision: u64) {
        self.revision.set(revision);
        self.covered.set(self.changes.get());
        self.offered.set(self.changes.get());
    }

    /// The revision of a snapshot taken by hand.
    pub fn current_revision(&self) -> u64 {
        let revision = self.revision.get() + u64::from(self.covered.get() < self.changes.get());
        if !self.is_enabled() {
            self.start_from(revision);
        }
        revision
    }

    /// Something worth keeping has changed.
    pub fn changed(self: &Rc<Self>) {
        self.touch();
        self.schedule();
    }

    /// Something has changed that can wait for the next save.
    pub fn touch(&self) {
        self.changes.set(self.changes.get() + 1);
    }

    /// Takes on the duty to pass a failed save to some caller.
    pub fn watch(self: &Rc<Self>) -> Watch<'_, H> {
        let failure = self.is_enabled().then(Rc::default);
        self.watches.borrow_mut().extend(failure.as_ref().map(Rc::downgrade));
        Watch { checkpoints: self, failure }
    }

    pub fn is_quiet(&self) -> bool {
        !self.scheduled.get() && !self.in_flight.get()
    }

    /// Waits until no save is under way or due.
    pub async fn quiet(&self) {
        self.progress.until(|| self.is_quiet()).await;
    }

    /// Saves nothing that happens from now on.
    pub fn close(&self) {
        if self.scheduled.get() {
            self.last.set(self.capture());
        }
        self.closed.set(true);
    }

    fn capture(&self) -> Option<Save<H::Value>> {
        self.capture.get().and_then(|capture| capture())
    }

    fn schedule(self: &Rc<Self>) {
        if self.is_enabled() && !self.closed.get() && !self.scheduled.replace(true) {
            self.host.spawn(Box::pin(self.clone().save()));
        }
    }

    async fn save(self: Rc<Self>) {
        self.progress.until(|| !self.in_flight.get()).await;
        self.scheduled.set(false);
        let changes = self.changes.get();
        let capture = || if self.closed.get() { self.last.take() } else { self.capture() };
        if self.offered.get() < changes
            && let Some(save) = capture()
        {
            self.in_flight.set(true);
            let revision = self.revision.get() + 1;
            let outcome = save(revision).await;
            self.in_flight.set(false);
            self.offered.set(changes);
            self.watches.borrow_mut().retain(|watch| watch.strong_count() > 0);
            match outcome {
                Ok(()) => {
                    self.revision.set(revision);
                    self.covered.set(changes);
                }
                Err(error) => self.fail(Failure::new(Origin::Checkpoint, error, None)),
            }
        }
        self.progress.notify();
    }

    fn fail(&self, failure: Failed<H>) {
        if self.watches.borrow().is_empty() {
            failure.report(&self.host, &[], false);
        } else {
            for watch in self.watches.borrow().iter().filter_map(Weak::upgrade) {
                watch.get_or_init(|| failure.clone());
            }
        }
    }
}

pub struct Watch<'a, H: Host> {
    checkpoints: &'a Rc<Checkpoints<H>>,
    /// `None` when nobody stores checkpoints.
    failure: Option<Rc<OnceCell<Failed<H>>>>,
}

impl<H: Host> Watch<'_, H> {
    /// Waits until every change so far has been offered. Fails if any save has during this watch.
    pub async fn saved(&self) -> Result<(), Failed<H>> {
        let (this, Some(failure)) = (self.checkpoints, &self.failure) else { return Ok(()) };
        if this.covered.get() < this.offered.get() && failure.get().is_none() {
            // A save failed before this watch began, so what it held is offered again.
            this.touch();
        }
        let changes = this.changes.get();
        let over = || this.closed.get() && this.is_quiet();
        if this.offered.get() < changes {
            this.schedule();
            this.progress.until(|| this.offered.get() >= changes || over()).await;
        }
        failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl<H: Host> Drop for Watch<'_, H> {
    fn drop(&mut self) {
        if let Some(failure) = self.failure.take().and_then(|cell| cell.get().cloned()) {
            Failure::drop_or_report(failure, &self.checkpoints.host);
        }
    }
}
