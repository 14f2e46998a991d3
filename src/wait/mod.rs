//! Single-threaded ways to wait: for a condition, a deadline, a slot or a lock.
//!
//! Each wait is cancelled by dropping it, and none knows what a call is.

mod line;
mod locks;
mod signal;
mod slots;
mod timers;
mod unless;

pub use line::{Line, SPARE};
pub use locks::{Access, Locks, Place};
pub use signal::{Bell, Signal};
pub use slots::Slots;
pub use timers::Timers;
pub use unless::unless;
