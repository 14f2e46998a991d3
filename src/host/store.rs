//! Turning the host's values into plain data for a snapshot, and back.

use super::{Values, Wait};
use crate::{Snapshot, Status};
use std::future::ready;

const UNSUPPORTED: &str = "This host takes no snapshots";

/// Saves and loads conversations. A host that takes no snapshots can keep every default.
pub trait Store: Values {
    /// A call as plain data.
    fn save_call(&self, _call: &Self::Call) -> Self::Value {
        self.error(UNSUPPORTED)
    }
    /// What the model sees of a result, as plain data.
    fn save_result(&self, _result: &Self::Result) -> Self::Value {
        self.error(UNSUPPORTED)
    }
    /// Undoes [`save_call`](Self::save_call), or says what is wrong with the data.
    fn load_call(&self, _saved: Self::Value) -> Result<Self::Call, String> {
        Err(UNSUPPORTED.into())
    }
    /// Undoes [`save_result`](Self::save_result), or says what is wrong with the data.
    fn load_result(
        &self,
        _call: &Self::Call,
        _status: Status,
        _saved: Self::Value,
    ) -> Result<Self::Result, String> {
        Err(UNSUPPORTED.into())
    }
    /// The history as it is now.
    fn save_history(&self) -> Self::Value {
        self.error(UNSUPPORTED)
    }
    /// Stores a snapshot, together with the history that was saved for it.
    fn checkpoint(
        &self,
        _snapshot: Snapshot<Self::Value>,
        _history: Self::Value,
    ) -> impl Wait<Result<(), Self::Value>> + use<Self> {
        ready(Err(self.error(UNSUPPORTED)))
    }
}
