//! What the engine needs from the world.
//!
//! A host holds every value, runs every piece of user code, and puts what that code says into the
//! engine's terms. What follows from it is the engine's to decide. A host is one trait for each
//! concern, and the methods that only optional features use have defaults.
//!
//! A method that returns a [`Wait`] starts its work at once, not when polled, and the work goes on
//! if the future is dropped. Any method may call back into the engine.

mod events;
mod hooks;
mod model;
mod requests;
mod store;
mod tools;

pub use events::{Event, Observer, RunEvent};
pub use hooks::{Hooks, Verdict};
pub use model::{Model, ModelError, Step};
pub use requests::{Report, Requests};
pub use store::Store;
pub use tools::{Interruption, Reading, Results, ToolEnd, Tools};

use crate::Millis;
use futures::future::LocalBoxFuture;

/// A wait on the host. It borrows nothing, so it can outlive the call that started it.
pub trait Wait<T>: Future<Output = T> + Unpin + 'static {}
impl<T, F: Future<Output = T> + Unpin + 'static> Wait<T> for F {}

/// The host's own types. The engine only passes them around.
pub trait Values: Sized + 'static {
    /// An output, an error, a user's input: anything else that the host holds.
    type Value;
    /// One tool call: its id, name, arguments and tool.
    type Call;
    /// One call's result.
    type Result;
    /// Whoever asked for a batch or a run, with their context.
    type Caller;

    /// Makes an error with this message.
    fn error(&self, message: &str) -> Self::Value;
}

/// When the host should next call [`Executor::ring`](crate::Executor::ring).
#[derive(Clone, Copy, PartialEq)]
pub struct Alarm {
    /// A reading of [`Runtime::now`].
    pub at: Millis,
    /// Whether the process should stay alive for it.
    pub keep_alive: bool,
}

/// A clock, one timer and a way to run futures.
pub trait Runtime {
    /// Reads a clock that never goes back.
    fn now(&self) -> Millis;
    /// The same clock, as read at any moment since the engine was last woken. The calls that
    /// wake it together can share one reading.
    fn recently(&self) -> Millis {
        self.now()
    }
    /// Reads a clock that other processes share, for deadlines that outlive this one.
    fn wall_clock(&self) -> Millis {
        self.now()
    }
    /// Sets, replaces or clears the conversation's one timer.
    fn set_alarm(&self, alarm: Option<Alarm>);
    /// Runs a task on this thread, in the async context of the code that is running now.
    /// It must not poll the task before returning.
    fn spawn(&self, task: LocalBoxFuture<'static, ()>);
}

/// Everything an [`Executor`](crate::Executor) needs.
pub trait Host: Runtime + Tools + Results + Hooks + Requests + Observer {}
impl<H: Runtime + Tools + Results + Hooks + Requests + Observer> Host for H {}

/// Everything an [`Agent`](crate::Agent) needs.
pub trait AgentHost: Host + Model + Store {}
impl<H: Host + Model + Store> AgentHost for H {}
