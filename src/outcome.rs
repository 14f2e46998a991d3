//! The ways a call or a run can end.

use serde::{Deserialize, Serialize};

/// How a call ended, as its result reports it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The tool returned.
    Success,
    /// The tool threw or is unknown, or the arguments were bad.
    Error,
    /// The tool ran out of time.
    Timeout,
    /// A hook or a person refused the call.
    Denied,
    /// The call was stopped while running.
    Cancelled,
    /// The call was stopped before it started.
    Skipped,
    /// The tool ran, but its after-hook or formatting failed or had not finished.
    Withheld,
    /// The call moved to the background.
    Running,
}

/// What a result is made from.
pub enum Ending<V> {
    /// A value to format for the model.
    Output(V),
    /// An error of the host's, whose message the model is shown.
    Failed(Status, V),
    /// A sentence of the engine's own.
    Notice(Status, String),
}

impl<V> Ending<V> {
    /// The status that the result will have.
    pub fn status(&self) -> Status {
        match self {
            Self::Output(_) => Status::Success,
            Self::Failed(status, _) | Self::Notice(status, _) => *status,
        }
    }
}

/// An edit to a result's content: keep both ends, and put a marker between them.
pub struct Cut {
    /// How much of the start to keep, at most.
    pub head: usize,
    /// What stands in for the rest.
    pub marker: String,
    /// How much of the end to keep, at most.
    pub tail: usize,
}

impl Cut {
    /// The edit that makes content of this length non-empty and within the limit, if it needs one.
    pub(crate) fn to_fit(length: usize, limit: usize) -> Option<Self> {
        if length == 0 {
            return Some(Self { head: 0, marker: crate::wording::NO_OUTPUT.into(), tail: 0 });
        }
        if length <= limit {
            return None;
        }
        let marker = format!("\n\n… [truncated: {length} chars exceeded {limit} limit] …\n\n");
        Some(match limit.checked_sub(marker.chars().count()) {
            Some(room) => {
                let tail = (room as u64 * 3 / 10) as usize;
                Self { head: room - tail, marker, tail }
            }
            None => Self { head: limit.saturating_sub(1), marker: "…".into(), tail: 0 },
        })
    }
}

/// Why a run returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunStatus {
    /// The model answered without calling a tool.
    Completed,
    /// Some calls wait for a decision.
    NeedsApproval,
    /// The model was cut off.
    Incomplete,
    /// The run used up its model calls.
    MaxIterations,
}
