//! When a conversation is saved: one save at a time, with the changes meanwhile merged.

use crate::{Failed, Failure, Origin, host::Host, wait::Signal};
use futures::future::LocalBoxFuture;
use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

/// Captures the conversation as it is now, and gives the save of it under some revision.
pub type Capture<V> = Box<dyn Fn() -> Option<Save<V>>>;
pub type Save<V> = Box<dyn FnOnce(u64) -> LocalBoxFuture<'static, Result<(), V>>>;

pub struct Checkpoints<H: Host> {
    host: Rc<H>,
    /// Unset when nobody stores checkpoints.
    capture: OnceCell<Capture<H::Value>>,
    /// How many changes there have been, and how many of them `revision` covers.
    changes: Cell<u64>,
    covered: Cell<u64>,
    /// Rises by one for each save that succeeds. A replica that lost a race keeps offering the
    /// same number, so it can never overwrite the winner.
    revision: Cell<u64>,
    scheduled: Cell<bool>,
    in_flight: Cell<bool>,
    closed: Cell<bool>,
    /// The state at closing, if it was still to be saved.
    last: Cell<Option<Save<H::Value>>>,
    /// Kept, and holding off further saves, until each [`Watch`] has had its chance to fail.
    failure: RefCell<Option<Failed<H>>>,
    watches: Cell<usize>,
    progress: Signal,
}

impl<H: Host> Checkpoints<H> {
    pub fn new(host: Rc<H>) -> Rc<Self> {
        Rc::new(Self {
            host,
            capture: OnceCell::new(),
            changes: Cell::new(0),
            covered: Cell::new(0),
            revision: Cell::new(0),
            scheduled: Cell::new(false),
            in_flight: Cell::new(false),
            closed: Cell::new(false),
            last: Cell::new(None),
            failure: RefCell::new(None),
            watches: Cell::new(0),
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
        self.watches.set(self.watches.get() + 1);
        Watch(self)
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
        let wanted = self.covered.get() < changes && self.failure.borrow().is_none();
        let capture = || if self.closed.get() { self.last.take() } else { self.capture() };
        if wanted && let Some(save) = capture() {
            self.in_flight.set(true);
            let revision = self.revision.get() + 1;
            let outcome = save(revision).await;
            self.in_flight.set(false);
            match outcome {
                Ok(()) => {
                    self.revision.set(revision);
                    self.covered.set(changes);
                }
                Err(error) => {
                    self.failure.replace(Some(Failure::new(Origin::Checkpoint, error, None)));
                    self.report_if_unwatched();
                }
            }
        }
        self.progress.notify();
    }

    fn report_if_unwatched(&self) {
        if self.watches.get() == 0
            && let Some(failure) = self.failure.take()
        {
            failure.report(&self.host, &[], false);
        }
    }
}

pub struct Watch<'a, H: Host>(&'a Rc<Checkpoints<H>>);

impl<H: Host> Watch<'_, H> {
    /// Waits until every change so far has been saved.
    pub async fn saved(&self) -> Result<(), Failed<H>> {
        let this = self.0;
        let changes = this.changes.get();
        if !this.is_enabled() || this.covered.get() >= changes {
            return Ok(());
        }
        // Only needed after a failed save, when no new change has asked for another.
        this.schedule();
        let outcome = || {
            let over = this.closed.get() && !this.scheduled.get() && !this.in_flight.get();
            match &*this.failure.borrow() {
                _ if this.covered.get() >= changes => Some(Ok(())),
                Some(failure) => Some(Err(failure.clone())),
                None => over.then_some(Ok(())),
            }
        };
        this.progress.until_some(outcome).await
    }
}

impl<H: Host> Drop for Watch<'_, H> {
    fn drop(&mut self) {
        self.0.watches.set(self.0.watches.get() - 1);
        self.0.report_if_unwatched();
    }
}
