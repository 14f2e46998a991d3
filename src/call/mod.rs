//! One call, and the steps it can take. Each step knows only its own call; the order of the steps,
//! and where the result goes, are the [executor's](crate::executor) business.

mod arguments;
mod clearance;
mod locking;
mod record;
mod running;

pub use record::{Record, Standing};
pub use running::Ran;

use crate::{
    Ending, Failed, Failure, Lock, Millis, Origin, Policy,
    engine::Engine,
    host::{Event, Host, Interruption},
    repair::nearest_name,
    wait::{Bell, Place, unless},
    wording,
};
use futures::channel::oneshot;
use std::{
    cell::{Cell, RefCell},
    future::poll_fn,
    rc::Rc,
    task::{Poll, Waker},
};

/// How far a call has come, and so what it reports if it is stopped or lost.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Phase {
    /// Being read and shown to the before-hook.
    New,
    /// Waiting for approval.
    Asking,
    /// Cleared, but paused behind the lock of a call that waits for approval.
    Held,
    /// Waiting for its locks and a slot.
    Cleared,
    /// Waiting for the checkpoint that says it is running.
    Starting,
    Running,
    /// Its work goes on elsewhere.
    Deferred,
    /// Its tool has ended, and the outcome is not yet fit to show.
    Ended,
}

/// Why a call goes no further.
pub enum Halt<H: Host> {
    /// It has its ending without running.
    Ended(Ending<H::Value>),
    /// It was stopped from outside.
    Stopped,
    /// User code other than the tool threw.
    Failed(Failed<H>),
    /// It waits for a decision that no callback can give.
    Paused,
}

/// An outcome that arrived from elsewhere before the tool had said that it defers.
pub struct EarlyOutcome<V> {
    pub outcome: Ending<V>,
    /// Told once the outcome is queued, and dropped if the tool does not defer after all.
    pub queued: oneshot::Sender<()>,
}

pub struct Call<H: Host> {
    pub engine: Rc<Engine<H>>,
    pub source: H::Call,
    pub order: u64,
    pub policy: Policy,
    pub phase: Cell<Phase>,
    /// Whether it is under the background's slots and timeout.
    pub detached: Cell<bool>,
    /// Whether the model ran out of tokens while writing it.
    pub cut_off: Cell<bool>,
    pub early_outcome: RefCell<Option<Box<EarlyOutcome<H::Value>>>>,
    started: Cell<Millis>,
    /// The limit that it ran into, if it timed out.
    pub exceeded: Cell<Millis>,
    known: bool,
    validated: Cell<bool>,
    stopped: Cell<bool>,
    place: RefCell<Option<Place>>,
    bell: Bell,
}

impl<H: Host> Call<H> {
    /// Resolves the name. The call keeps the tool it finds, whatever the tools become later.
    pub fn new(engine: &Rc<Engine<H>>, source: H::Call) -> Rc<Self> {
        let host = &engine.host;
        let policy = host.bind(&source, None).or_else(|| {
            let names = host.tool_names();
            host.bind(&source, Some(nearest_name(&host.call_name(&source), &names)?))
        });
        Self::with_policy(engine, source, policy)
    }

    /// A call that only stands for a result made elsewhere.
    pub fn unbound(engine: &Rc<Engine<H>>, source: H::Call) -> Rc<Self> {
        Self::with_policy(engine, source, None)
    }

    fn with_policy(engine: &Rc<Engine<H>>, source: H::Call, policy: Option<Policy>) -> Rc<Self> {
        Rc::new(Self {
            engine: engine.clone(),
            source,
            order: engine.next_order(),
            policy: policy.unwrap_or_default(),
            phase: Cell::new(Phase::New),
            detached: Cell::new(false),
            cut_off: Cell::new(false),
            early_outcome: RefCell::new(None),
            started: Cell::new(Millis::INFINITY),
            exceeded: Cell::new(0.0),
            known: policy.is_some(),
            validated: Cell::new(false),
            stopped: Cell::new(false),
            place: RefCell::new(None),
            bell: Bell::default(),
        })
    }

    pub fn host(&self) -> &H {
        &self.engine.host
    }

    pub fn id(&self) -> String {
        self.host().call_id(&self.source)
    }

    pub fn name(&self) -> String {
        self.host().call_name(&self.source)
    }

    pub fn announce(&self, event: Event<'_, H::Result>) {
        self.host().event(&self.source, event);
    }

    pub fn failure(&self, origin: Origin, error: H::Value) -> Failed<H> {
        Failure::new(origin, error, Some(self.id()))
    }

    /// Whether it may start before the model's turn is complete.
    pub fn is_eager(&self) -> bool {
        let Policy { eager, guarded, hosted, .. } = self.policy;
        eager && !guarded && !hosted && self.engine.allows_eager()
    }

    fn takes_locks(&self) -> bool {
        self.policy.lock != Lock::None && !self.policy.hosted
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.get()
    }

    /// Ends the call's waits, and fires its tool's signal if it is running.
    pub fn stop(&self, why: Interruption<'_, H::Value>) {
        if self.stopped.replace(true) {
            return;
        }
        self.wake();
        if self.policy.guarded && self.phase.get() <= Phase::Asking {
            self.host().withdraw_approval(&self.source);
        }
        let running = matches!(self.phase.get(), Phase::Running | Phase::Deferred);
        if running && !self.host().interrupt(&self.source, why) {
            // The tool got there first, so its outcome counts.
            self.phase.set(Phase::Ended);
        }
    }

    /// What is true of the call if it goes no further than it has.
    pub fn ending_so_far(&self) -> Ending<H::Value> {
        match self.phase.get() {
            Phase::Running | Phase::Deferred => wording::cancelled(&self.name()),
            Phase::Ended => wording::withheld(&self.name()),
            _ => wording::skipped(&self.name()),
        }
    }

    /// Has the call's task check its conditions again.
    pub fn wake(&self) {
        self.bell.ring();
    }

    pub fn wake_with(&self, waker: &Waker) {
        self.bell.register(waker);
    }

    /// Waits until `check` gives something. Whoever changes its answer must [wake](Self::wake).
    pub fn until_some<T>(&self, check: impl Fn() -> Option<T>) -> impl Future<Output = T> {
        poll_fn(move |cx| {
            check().map(Poll::Ready).unwrap_or_else(|| {
                self.wake_with(cx.waker());
                Poll::Pending
            })
        })
    }

    pub fn until(&self, condition: impl Fn() -> bool) -> impl Future<Output = ()> {
        self.until_some(move || condition().then_some(()))
    }

    /// Waits for `work` until the call is stopped. What is ready by then still counts.
    fn until_stopped<T>(&self, work: impl Future<Output = T>) -> impl Future<Output = Option<T>> {
        unless(self.until(|| self.is_stopped()), work)
    }

    /// Starts a step on the way to running, and waits for it. A stopped call takes no such step.
    pub async fn step<F: Future>(&self, start: impl FnOnce() -> F) -> Result<F::Output, Halt<H>> {
        self.check()?;
        let outcome = self.until_stopped(start()).await;
        self.check()?;
        outcome.ok_or(Halt::Stopped)
    }

    fn check(&self) -> Result<(), Halt<H>> {
        if self.is_stopped() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
