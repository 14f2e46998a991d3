//! What the engine tells the host without waiting for an answer.

use super::{Host, Values};
use crate::{Delivery, Failure, Millis};

/// Something that happened to one call.
pub enum Event<'a, R> {
    /// Its name and arguments have been read.
    Called,
    /// It waits for approval.
    Approval,
    /// Its tool starts.
    Started,
    /// It has its result, or its placeholder.
    Result(&'a R),
    /// It moved to the background, after running for this long.
    Backgrounded(Millis),
    /// In the background, it succeeded.
    Completed(&'a R),
    /// In the background, it failed.
    Failed(&'a R),
    /// In the background, it used up this much time.
    TimedOut(Millis),
    /// In the background, it was cancelled.
    Cancelled,
}

/// Something that happened to a run or a continuation.
pub enum RunEvent<'a, H: Host> {
    /// Its turn has come.
    Started,
    /// It ended with this response.
    Completed(&'a H::Value),
    /// It ended with this error.
    Failed(&'a H::Value),
    /// It opens with these background results.
    Continued(&'a Delivery<H>),
    /// These background results go in before this model call, counted from zero.
    Injected(&'a Delivery<H>, u32),
    /// Results stay queued, after this many continuations in a row.
    ContinuationLimit(u32),
}

/// Hears of events and failures.
pub trait Observer: Values {
    /// Something happened to a call.
    fn event(&self, _call: &Self::Call, _event: Event<'_, Self::Result>) {}

    /// Something other than a tool failed. `results` are its batch's, if it failed one, and
    /// `rejects` says whether a caller gets the error too.
    fn report(&self, failure: &Failure<Self>, results: &[&Self::Result], rejects: bool)
    where
        Self: Host;
}
