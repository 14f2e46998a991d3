//! Single-threaded ways to wait: for a condition, a deadline, a slot or a lock.
//!
//! Each wait is cancelled by dropping it, and none knows what a call is.

mod line;
mod locks;
mod signal;
mod slots;
mod timers;

pub use line::Line;
pub use locks::{Access, Locks, Place};
pub use signal::{Bell, Signal};
pub use slots::Slots;
pub use timers::Timers;

use futures::future::{Either, select};
use std::pin::pin;

/// Waits for `work`, unless `interruption` comes first. On a tie the work wins.
pub async fn unless<T>(interruption: impl Future, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(interruption)).await {
        Either::Left((value, _)) => Some(value),
        Either::Right(_) => None,
    }
}
