//! Tools that the host runs itself, a batch at a time.

use super::{Values, Wait};
use crate::Ending;
use std::future::ready;

/// What the host says about a request, in the order it said it.
pub enum Report<V> {
    /// One call is done. This is a fast path, and not the last word.
    Early(String, Ending<V>),
    /// Every call is done.
    Resolved(Vec<(String, Ending<V>)>),
    /// The request failed.
    Rejected(V),
}

/// Hands [hosted](crate::Policy::hosted) calls over.
pub trait Requests: Values {
    /// Starts a request for these calls, under these ids, and returns it.
    /// `early` says whether the host may report calls one by one.
    fn hand_over(&self, _calls: &[(&str, &Self::Call)], _early: bool) -> Self::Value {
        self.error("This host runs no tools of its own")
    }

    /// The next thing the host says about the request.
    fn next_report(&self, _request: &Self::Value) -> impl Wait<Report<Self::Value>> + use<Self> {
        ready(Report::Resolved(Vec::new()))
    }

    /// Tells the host that no call waits for the request any more.
    fn abandon_request(&self, _request: &Self::Value) {}
}
