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
