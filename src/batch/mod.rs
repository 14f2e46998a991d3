//! The ledger of one batch: one row for each call, in call order.
//!
//! A row is filled by giving up its [`Ticket`], which cannot be copied, so no call has two results.
//! The batch ends when no ticket is out, so none has none.

mod emission;
mod handover;
mod request;

pub use handover::Expected;
pub use request::Mail;

use crate::{
    Failed,
    call::{Call, Phase, Record, Standing},
    engine::Owner,
    host::{Host, Interruption},
    wait::Signal,
};
use emission::Emission;
use handover::Handover;
use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

/// The right, and the duty, to fill one row.
#[must_use]
pub struct Ticket(usize);

struct Row<H: Host> {
    call: Rc<Call<H>>,
    record: Option<Record<H>>,
    emission: Emission,
}

pub struct Batch<H: Host> {
    pub owner: Cell<Owner>,
    rows: RefCell<Vec<Row<H>>>,
    tickets_out: Cell<usize>,
    emissions_out: Cell<usize>,
    /// No more calls will be added: the model's turn is complete.
    sealed: Cell<bool>,
    /// The turn failed, so these calls will never be in the history.
    discarded: Cell<bool>,
    aborted: Cell<bool>,
    failure: OnceCell<Failed<H>>,
    handover: OnceCell<Rc<Handover<H>>>,
    progress: Signal,
}

impl<H: Host> Batch<H> {
    pub fn new(owner: Owner) -> Rc<Self> {
        Rc::new(Self {
            owner: Cell::new(owner),
            rows: RefCell::default(),
            tickets_out: Cell::new(0),
            emissions_out: Cell::new(0),
            sealed: Cell::new(false),
            discarded: Cell::new(false),
            aborted: Cell::new(false),
            failure: OnceCell::new(),
            handover: OnceCell::new(),
            progress: Signal::default(),
        })
    }

    pub fn len(&self) -> usize {
        self.rows.borrow().len()
    }

    pub fn add(&self, call: Rc<Call<H>>) -> Ticket {
        if self.is_doomed() {
            call.stop(Interruption::Cancel);
        }
        self.rows.borrow_mut().push(Row { call, record: None, emission: Emission::Unsent });
        self.issue(self.len() - 1)
    }

    /// Adds a row from a snapshot: settled, or else paused.
    pub fn add_restored(&self, call: Rc<Call<H>>, record: Option<Record<H>>) {
        self.rows.borrow_mut().push(Row { call, record, emission: Emission::Unsent });
    }

    pub fn seal(&self) {
        self.sealed.set(true);
        self.rows.borrow().iter().for_each(|row| row.call.wake());
    }

    pub fn is_sealed(&self) -> bool {
        self.sealed.get()
    }

    /// Fills a row and emits its result. `meanwhile` runs in between.
    pub fn settle(self: &Rc<Self>, ticket: Ticket, record: Record<H>, meanwhile: impl FnOnce()) {
        let index = self.redeem(ticket);
        let Some(call) = self.with_row(index, |row| {
            row.record = Some(record.clone());
            row.call.clone()
        }) else {
            return;
        };
        call.engine.checkpoints.changed();
        meanwhile();
        self.emit_first(index, &call, &record);
    }

    /// Leaves a row empty until the batch is [reopened](Self::reopen).
    pub fn pause(&self, ticket: Ticket) {
        self.redeem(ticket);
    }

    /// Gives out the tickets of the paused rows again.
    pub fn reopen(&self) -> Vec<(Ticket, Rc<Call<H>>)> {
        self.unsettled().into_iter().map(|(index, call)| (self.issue(index), call)).collect()
    }

    /// User code failed: calls that have not started never will. Only the first failure is kept.
    pub fn fail(&self, failure: Failed<H>) {
        if self.failure.set(failure).is_ok() {
            let waiting = self.open_calls().filter(|call| call.phase.get() < Phase::Running);
            waiting.for_each(|call| call.stop(Interruption::Cancel));
        }
    }

    pub fn abort(&self, reason: &H::Value) {
        self.aborted.set(true);
        self.progress.notify();
        self.open_calls().for_each(|call| call.stop(Interruption::Abort(reason)));
    }

    /// Stops the calls of a turn that failed. Nobody hears their results.
    pub fn discard(&self, reason: &H::Value) {
        self.discarded.set(true);
        self.abort(reason);
        self.open_calls().for_each(|call| call.release_locks_if_paused());
        self.seal();
    }

    /// Waits until each call has settled or paused, and each result has been emitted.
    /// Returns whether the batch is complete.
    pub async fn finish(self: &Rc<Self>, may_pause: bool) -> bool {
        loop {
            self.progress.until(|| self.tickets_out.get() == 0).await;
            self.flush_emissions().await;
            let complete = self.rows.borrow().iter().all(|row| row.record.is_some());
            if complete || (may_pause && !self.is_doomed()) {
                return complete;
            }
            for (ticket, call) in self.reopen() {
                call.release_locks_if_paused();
                self.settle(ticket, call.record_so_far(), || {});
            }
        }
    }

    /// Takes the results of a complete batch. Its background calls keep the batch alive, and
    /// should not keep these too.
    pub fn take_results(&self) -> Vec<Rc<H::Result>> {
        self.rows.take().into_iter().filter_map(|row| Some(row.record?.result)).collect()
    }

    pub fn failure(&self) -> Option<&Failed<H>> {
        self.failure.get()
    }

    /// Each call, with its result if it has one.
    pub fn entries(&self) -> Vec<Standing<H>> {
        self.rows.borrow().iter().map(|row| (row.call.clone(), row.record.clone())).collect()
    }

    pub fn last_call(&self) -> Option<Rc<Call<H>>> {
        self.rows.borrow().last().map(|row| row.call.clone())
    }

    /// The calls that have no result yet.
    pub fn open_calls(&self) -> impl Iterator<Item = Rc<Call<H>>> + use<H> {
        self.unsettled().into_iter().map(|(_, call)| call)
    }

    fn is_doomed(&self) -> bool {
        self.aborted.get() || self.failure.get().is_some()
    }

    fn unsettled(&self) -> Vec<(usize, Rc<Call<H>>)> {
        let rows = self.rows.borrow();
        let open = rows.iter().enumerate().filter(|(_, row)| row.record.is_none());
        open.map(|(index, row)| (index, row.call.clone())).collect()
    }

    fn issue(&self, index: usize) -> Ticket {
        self.tickets_out.set(self.tickets_out.get() + 1);
        Ticket(index)
    }

    fn redeem(&self, ticket: Ticket) -> usize {
        self.count_down(&self.tickets_out);
        ticket.0
    }

    fn count_down(&self, counter: &Cell<usize>) {
        if counter.replace(counter.get() - 1) == 1 {
            self.progress.notify();
        }
    }

    fn with_row<T>(&self, index: usize, action: impl FnOnce(&mut Row<H>) -> T) -> Option<T> {
        self.rows.borrow_mut().get_mut(index).map(action)
    }
}
