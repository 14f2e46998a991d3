//! The ledger of background calls: those still running, and the queue of results to deliver.
//!
//! A call moves from one to the other in a single step, and only its first ending finds it
//! running. A result leaves the queue only inside a [`Delivery`], which can be put back.

mod message;
mod pending;
mod queue;
mod streak;

pub use message::Form;
pub use pending::{Pending, PendingStatus};
pub use queue::Delivery;

use crate::{
    Millis, Status,
    call::{Call, Phase, Record},
    engine::{Engine, Owner},
    host::{Event, Host, Interruption},
    ids::Ids,
    wait::{Line, Signal},
};
use queue::Queued;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

/// When a deferred call started and when it runs out of time, on the wall clock.
#[derive(Clone, Copy)]
pub struct Deferral {
    pub since: Millis,
    pub deadline: Millis,
}

pub struct Running<H: Host> {
    id: String,
    pub call: Rc<Call<H>>,
    pub owner: Owner,
    pub deferral: Cell<Option<Deferral>>,
}

pub struct Background<H: Host> {
    engine: Rc<Engine<H>>,
    /// By their order, since ids may repeat.
    running: RefCell<Line<Rc<Running<H>>>>,
    orders_by_id: RefCell<Ids>,
    /// How many of the running calls are at work in this process.
    active: Cell<usize>,
    queue: RefCell<Vec<Queued<H>>>,
    /// How often the queue has been cleared. A delivery from before that is not put back.
    clearings: Cell<u32>,
    /// When the first result arrived that is worth going back to the model for.
    window_opened: Cell<Option<Millis>>,
    streak: Cell<u32>,
    /// Notified of every change here.
    pub changes: Signal,
}

impl<H: Host> Background<H> {
    pub fn new(engine: Rc<Engine<H>>) -> Self {
        Self {
            engine,
            running: RefCell::default(),
            orders_by_id: RefCell::default(),
            active: Cell::new(0),
            queue: RefCell::default(),
            clearings: Cell::new(0),
            window_opened: Cell::new(None),
            streak: Cell::new(0),
            changes: Signal::default(),
        }
    }

    pub fn admit(&self, call: Rc<Call<H>>, owner: Owner) -> Rc<Running<H>> {
        let (id, order) = (call.id(), call.order);
        self.orders_by_id.borrow_mut().insert(id.clone(), order);
        let entry = Rc::new(Running { id, call, owner, deferral: Cell::new(None) });
        self.running.borrow_mut().insert(order, entry.clone());
        self.active.set(self.active.get() + 1);
        entry
    }

    /// The call's work goes on outside this process.
    pub fn defer(&self, entry: &Running<H>, deferral: Deferral) {
        entry.call.phase.set(Phase::Deferred);
        if self.running.borrow_mut().get_mut(entry.call.order).is_some() {
            entry.deferral.set(Some(deferral));
            self.active.set(self.active.get() - 1);
            self.changed();
        }
    }

    /// Queues a call's result and then announces it, unless the call has already ended.
    pub fn finish(&self, entry: &Running<H>, record: Record<H>) {
        if !self.remove(entry) {
            return;
        }
        let call = &entry.call;
        // Whoever stopped a call does not want the model woken to hear of it.
        self.enqueue(call.clone(), record.clone(), !call.is_stopped());
        if record.status != Status::Withheld {
            call.announce(match PendingStatus::of(call, &record) {
                PendingStatus::Completed => Event::Completed(&record.result),
                PendingStatus::Timeout => Event::TimedOut(call.exceeded.get()),
                PendingStatus::Cancelled => Event::Cancelled,
                _ => Event::Failed(&record.result),
            });
        }
    }

    /// Stops a call, and queues that for the model.
    pub fn cancel(&self, entry: &Running<H>, why: Interruption<'_, H::Value>) {
        entry.call.stop(why);
        // A tool that has already ended is about to queue its real outcome.
        if entry.call.phase.get() != Phase::Ended {
            self.finish(entry, entry.call.record_so_far());
        }
    }

    /// Stops a call, and tells the model nothing.
    pub fn discard(&self, entry: &Running<H>) {
        if self.remove(entry) {
            self.changed();
            entry.call.stop(Interruption::Cancel);
            entry.call.announce(Event::Cancelled);
        }
    }

    pub fn has_running(&self) -> bool {
        !self.running.borrow().is_empty()
    }

    pub fn has_active(&self) -> bool {
        self.active.get() > 0
    }

    /// The running calls, in call order.
    pub fn running(&self) -> Vec<Rc<Running<H>>> {
        self.running.borrow().values().cloned().collect()
    }

    /// The running calls that have this id.
    pub fn named(&self, id: &str) -> Vec<Rc<Running<H>>> {
        let (index, mut running) = (self.orders_by_id.borrow(), self.running.borrow_mut());
        index.positions(id).filter_map(|order| running.get_mut(order).cloned()).collect()
    }

    fn remove(&self, entry: &Running<H>) -> bool {
        if self.running.borrow_mut().remove(entry.call.order).is_none() {
            return false;
        }
        self.orders_by_id.borrow_mut().remove(&entry.id, entry.call.order);
        self.active.set(self.active.get() - usize::from(entry.deferral.get().is_none()));
        true
    }

    fn changed(&self) {
        self.engine.checkpoints.changed();
        self.changes.notify();
    }
}
