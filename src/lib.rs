//! The engine that runs an LLM agent's tool calls.
//!
//! This crate makes every decision: order, slots, locks, deadlines, retries, hook rules, the ledger
//! of results and the agent's loop. It has no runtime, clock or I/O, and never looks inside a
//! value. All of those come from a [`host::Host`].
//!
//! [`Executor`] runs batches of calls for a program that owns its loop, and [`Agent`] is a loop
//! around one. `examples/native` runs an agent on `futures::executor` and on tokio.

#![deny(missing_docs)]
// A trap would endanger every agent in the wasm instance.
#![deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::unreachable,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod agent;
mod background;
mod batch;
mod call;
mod checkpoints;
mod config;
mod cut;
mod engine;
mod executor;
mod failure;
pub mod host;
mod ids;
mod outcome;
pub mod repair;
mod snapshot;
mod wait;
#[cfg(target_arch = "wasm32")]
pub mod wasm;
mod wording;

pub use agent::{Agent, Given, Opening};
pub use background::{Delivery, Pending, PendingStatus};
pub use config::{BackgroundConfig, Config, HookSet, Lock, Millis, Policy, Retry};
pub use cut::Cut;
pub use executor::{Executor, Scope};
pub use failure::{Failed, Failure, Origin};
pub use outcome::{Ending, RunStatus, Status};
pub use snapshot::{Entry as SnapshotEntry, Snapshot, State as CallState};
