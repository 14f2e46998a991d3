//! Errors that are not a tool's own, and so never become a result.

use crate::host::Host;
use std::{cell::Cell, rc::Rc};

/// Where a [`Failure`] came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The before-hook threw.
    BeforeCall,
    /// Deciding whether a call needs approval threw.
    NeedsApproval,
    /// The approver threw.
    Approval,
    /// Computing lock keys threw.
    Lock,
    /// The host rejected a request.
    Request,
    /// The after-hook threw.
    AfterCall,
    /// An output could not be formatted.
    Format,
    /// A result could not be emitted, twice.
    Emission,
    /// The hook before a model call threw.
    BeforeModel,
    /// A checkpoint could not be saved.
    Checkpoint,
    /// The model call failed.
    Model,
    /// The work was aborted. The error is the abort's reason.
    Abort,
    /// The engine turned the request down.
    Refusal,
}

/// Why a batch or a run failed.
pub struct Failure<H: Host> {
    /// The very value that was thrown.
    pub error: H::Value,
    /// What threw it.
    pub origin: Origin,
    /// The call it concerns, if one.
    pub call_id: Option<String>,
    /// Several waiters may see one failure. The host hears of it once.
    pub(crate) reported: Cell<bool>,
}

/// A failure, shared by all who wait on the work that it ended.
pub type Failed<H> = Rc<Failure<H>>;

impl<H: Host> Failure<H> {
    pub(crate) fn new(origin: Origin, error: H::Value, call_id: Option<String>) -> Failed<H> {
        Rc::new(Self { error, origin, call_id, reported: Cell::new(false) })
    }

    /// Lets go of a failure that fails no promise here. Whoever else holds it has the duty to
    /// report it, and may know more, such as its batch's results.
    pub(crate) fn drop_or_report(failure: Failed<H>, host: &H) {
        Rc::into_inner(failure).inspect(|failure| failure.report(host, &[], false));
    }

    /// Tells the host, once. `rejects` says whether some caller also gets the error.
    pub(crate) fn report(&self, host: &H, results: &[&H::Result], rejects: bool) {
        if !self.reported.replace(true) {
            host.report(self, results, rejects);
        }
    }
}
