//! The list of background calls that a program is shown.

use super::Background;
use crate::{
    Status,
    call::{Call, Record},
    host::Host,
};
use std::rc::Rc;

/// Where a background call stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PendingStatus {
    /// It has no outcome yet.
    Running,
    /// Its tool returned.
    Completed,
    /// It failed.
    Failed,
    /// It ran out of time.
    Timeout,
    /// It was cancelled.
    Cancelled,
}

/// A background call that is running, or whose result the model has not had yet.
pub struct Pending<H: Host> {
    call: Rc<Call<H>>,
    record: Option<Record<H>>,
}

impl<H: Host> Pending<H> {
    /// The call.
    pub fn call(&self) -> &H::Call {
        &self.call.source
    }

    /// Its result, once it has one.
    pub fn result(&self) -> Option<&H::Result> {
        self.record.as_ref().map(|record| &*record.result)
    }

    /// Where it stands.
    pub fn status(&self) -> PendingStatus {
        self.record.as_ref().map_or(PendingStatus::Running, |it| PendingStatus::of(&self.call, it))
    }
}

impl PendingStatus {
    pub(super) fn of<H: Host>(call: &Call<H>, record: &Record<H>) -> Self {
        match record.status {
            Status::Running => Self::Running,
            Status::Success | Status::Withheld => Self::Completed,
            Status::Timeout => Self::Timeout,
            Status::Cancelled => Self::Cancelled,
            _ if call.was_stopped_before_start(record) => Self::Cancelled,
            Status::Skipped | Status::Error | Status::Denied => Self::Failed,
        }
    }
}

impl<H: Host> Background<H> {
    /// The queued results in order of arrival, then the running calls.
    pub fn pending(&self) -> Vec<Pending<H>> {
        let queued =
            self.queued().into_iter().map(|(call, record)| Pending { call, record: Some(record) });
        let running =
            self.running().into_iter().map(|it| Pending { call: it.call.clone(), record: None });
        queued.chain(running).collect()
    }
}
