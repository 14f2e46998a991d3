//! A conversation's unfinished business as plain data. The host stores the history beside it.

use crate::{Millis, Status};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

/// What an [`Agent`](crate::Agent) needs, beside its history, to go on in another process.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot<V> {
    /// The version of the format.
    pub version: u32,
    /// Rises by one with each checkpoint.
    pub revision: u64,
    /// The calls of the history's last turn, while any has no result.
    pub batch: Vec<Entry<V>>,
    /// The queued results in order of arrival, then the calls still running.
    pub background: Vec<Entry<V>>,
    /// Whether the queued results are worth going back to the model for.
    pub due: bool,
    /// How many automatic continuations there have been since a person last spoke.
    pub continuations: u32,
}

/// One call in a [`Snapshot`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry<V> {
    /// The call, as the host [saved](crate::host::Store::save_call) it.
    pub call: V,
    /// How far it had come.
    pub state: State,
    /// Its result's status, if it is settled.
    pub status: Option<Status>,
    /// Its result, if it is settled.
    pub result: Option<V>,
    /// When it started, on the wall clock, if it is deferred.
    pub since: Option<Millis>,
    /// When it runs out of time, on the wall clock, if it is deferred and ever does.
    pub deadline: Option<Millis>,
}

/// How far a call had come, and so what a restore makes of it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Not started. It is skipped.
    Waiting,
    /// Waiting for approval. It goes on waiting.
    Approval,
    /// Behind the lock of a call that waits for approval. It goes on waiting.
    Held,
    /// Started. It is cancelled, and never run again.
    Running,
    /// At work elsewhere. It goes on waiting.
    Deferred,
    /// Ended, but not yet past its after-hook. It is withheld.
    Ended,
    /// It has its result.
    Settled,
    /// Settled by being stopped before it started, which its `skipped` status alone does not tell.
    Stopped,
}

impl<V> Snapshot<V> {
    /// Whether this build can open a snapshot of this version. Ask before reading the rest of it.
    pub fn check_version(version: u32) -> Result<(), String> {
        match version {
            VERSION => Ok(()),
            0 => Err("it has no version".into()),
            _ => Err(format!("its version, {version}, is newer than this toolrun's, {VERSION}")),
        }
    }
}
