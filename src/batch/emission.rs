//! Telling the host of each result as it lands: once, with one more try if that fails.

use super::{Batch, Ticket};
use crate::{
    Origin,
    call::{Call, Record},
    host::{Event, Host},
};
use futures::FutureExt;
use std::{mem::replace, rc::Rc};

#[derive(Clone, Copy, PartialEq)]
pub enum Emission {
    Unsent,
    /// In flight, delivered, or given up on. Either way it is not offered again.
    Claimed,
    /// To be offered once more when the batch ends.
    Failed,
}

impl<H: Host> Batch<H> {
    /// Emits a host's early report. The row stays open for its last word.
    pub fn emit_early(self: &Rc<Self>, ticket: &Ticket, call: &Rc<Call<H>>, record: &Record<H>) {
        self.emit_first(ticket.0, call, record);
    }

    /// Keeps this row's result from ever being emitted.
    pub fn silence(&self, ticket: &Ticket) {
        self.claim(ticket.0, Emission::Unsent);
    }

    pub(super) fn emit_first(
        self: &Rc<Self>,
        index: usize,
        call: &Rc<Call<H>>,
        record: &Record<H>,
    ) {
        if !self.discarded.get() && self.claim(index, Emission::Unsent) {
            call.announce(Event::Result(&record.result));
            self.offer(call, record, Some(index));
        }
    }

    /// Waits for the emissions in flight, and only then offers those that failed again.
    pub(super) async fn flush_emissions(self: &Rc<Self>) {
        let quiet = || self.progress.until(|| self.emissions_out.get() == 0 || self.aborted.get());
        quiet().await;
        for index in 0..self.len() {
            if self.claim(index, Emission::Failed)
                && let Some((call, Some(record))) =
                    self.with_row(index, |row| (row.call.clone(), row.record.clone()))
            {
                self.offer(&call, &record, None);
            }
        }
        quiet().await;
    }

    fn claim(&self, index: usize, from: Emission) -> bool {
        let claim =
            |state: &mut Emission| *state == from && replace(state, Emission::Claimed) == from;
        self.with_row(index, |row| claim(&mut row.emission)) == Some(true)
    }

    /// `retry` is the row to release if this fails. Without it, this is the last try.
    fn offer(self: &Rc<Self>, call: &Rc<Call<H>>, record: &Record<H>, retry: Option<usize>) {
        let mut emission = call.host().emit(&call.source, &record.result);
        if let Some(outcome) = (&mut emission).now_or_never() {
            return self.offered(call, record, retry, outcome);
        }
        self.emissions_out.set(self.emissions_out.get() + 1);
        let (batch, owned_call, record) = (self.clone(), call.clone(), record.clone());
        call.host().spawn(Box::pin(async move {
            batch.offered(&owned_call, &record, retry, emission.await);
            batch.count_down(&batch.emissions_out);
        }));
    }

    fn offered(
        self: &Rc<Self>,
        call: &Rc<Call<H>>,
        record: &Record<H>,
        retry: Option<usize>,
        outcome: Result<(), H::Value>,
    ) {
        let Err(error) = outcome else { return };
        match retry {
            None => call.failure(Origin::Emission, error).report(call.host(), &[], false),
            // An aborted batch waits for no emission, so its end may have passed.
            Some(_) if self.aborted.get() => self.offer(call, record, None),
            Some(index) => drop(self.with_row(index, |row| row.emission = Emission::Failed)),
        }
    }
}
