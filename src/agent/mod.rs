//! The loop around an [`Executor`].

mod continuation;
mod model_call;
mod snapshot;
mod steps;
mod turnstile;

pub use continuation::Given;

use crate::{
    Config, Ending, Executor, Failed, Scope,
    batch::Batch,
    call::{Call, Phase},
    engine::Engine,
    host::AgentHost,
    wait::Slots,
};
use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::{Rc, Weak},
};

/// What a run starts from.
pub enum Opening<H: AgentHost> {
    /// Something the user said. Calls that still wait for approval are denied.
    Input(H::Value),
    /// The history as it is, with these [decisions](crate::host::Hooks::decision) on paused calls.
    Resume(H::Value),
    /// The queued background results, and these.
    Results(Vec<Given<H>>),
}

type Outcome<H> = Result<Rc<<H as crate::host::Values>::Value>, Failed<H>>;

/// One conversation with a model that calls tools.
pub struct Agent<H: AgentHost> {
    executor: Executor<H>,
    /// One run at a time.
    turnstile: Slots,
    current: RefCell<Option<Rc<Scope<H>>>>,
    /// The calls of the history's last turn, until each has its result.
    open_batch: RefCell<Option<Rc<Batch<H>>>>,
    last_response: RefCell<Option<Rc<H::Value>>>,
    /// Whether a continuation is under way, or waits its turn.
    continuing: Cell<bool>,
    /// The scope whose task waits to start the next continuation, in that scope's async context.
    watcher: Cell<Option<u64>>,
    /// Where each wait for idleness hears of a continuation that failed.
    idlers: RefCell<Vec<Weak<OnceCell<Failed<H>>>>>,
    /// A continuation's failure that nobody was waiting to hear of.
    unheard: Cell<Option<Failed<H>>>,
}

impl<H: AgentHost> Agent<H> {
    /// Starts a conversation on the host's history.
    pub fn new(host: Rc<H>, config: Config) -> Rc<Self> {
        let agent = Rc::new(Self {
            executor: Executor::new(host, config),
            turnstile: Slots::new(1.0),
            current: RefCell::default(),
            open_batch: RefCell::default(),
            last_response: RefCell::default(),
            continuing: Cell::new(false),
            watcher: Cell::new(None),
            idlers: RefCell::default(),
            unheard: Cell::new(None),
        });
        if agent.engine().config.hooks.checkpoint {
            agent.enable_checkpoints();
        }
        agent
    }

    /// The executor inside, for its scopes, its alarm and its background calls.
    pub fn executor(&self) -> &Executor<H> {
        &self.executor
    }

    /// Waits its turn, then calls the model and its tools until no blocking work is left, and
    /// gives the [response](crate::host::Model::respond). With `until_idle` it lasts through
    /// the continuations too.
    pub async fn run(
        self: &Rc<Self>,
        scope: &Rc<Scope<H>>,
        opening: Opening<H>,
        until_idle: bool,
    ) -> Outcome<H> {
        let _entered = self.executor.enter(scope)?;
        let continuing = match opening {
            Opening::Results(_) => Some(self.begin_continuation()?),
            _ => None,
        };
        let response = self.take_turn(scope, opening, continuing).await?;
        if !until_idle {
            return Ok(response);
        }
        let last = scope.guard(self.idle()).await;
        if last.is_err() && self.turnstile.is_vacant() {
            // Aborted between continuations, and nobody is left to hear another.
            self.executor.background.hold();
        }
        Ok(last??.unwrap_or(response))
    }

    /// Aborts whatever run or continuation is under way.
    pub fn abort(&self, reason: H::Value) {
        let current = self.current.borrow().clone();
        current.inspect(|scope| self.executor.abort(scope, reason));
    }

    /// [`Executor::settle`], which may also be the cue for a continuation.
    pub async fn settle(
        self: &Rc<Self>,
        scope: &Rc<Scope<H>>,
        id: &str,
        outcome: Ending<H::Value>,
    ) -> Result<bool, Failed<H>> {
        if self.watcher.get().is_none() && self.turnstile.is_vacant() {
            self.watch_for_results(scope);
        }
        self.executor.settle(scope, id, outcome).await
    }

    /// Shows `view` the calls that wait for approval.
    pub fn with_approvals<T>(&self, view: impl FnOnce(&[&H::Call]) -> T) -> T {
        let batch = self.open_batch.borrow().clone();
        let open = batch.iter().flat_map(|batch| batch.open_calls());
        let asking: Vec<Rc<Call<H>>> =
            open.filter(|call| call.phase.get() == Phase::Asking).collect();
        view(&asking.iter().map(|call| &call.source).collect::<Vec<_>>())
    }

    /// Lets the host replace the history: refuses during a run, and drops any paused calls.
    pub fn release_history(&self) -> Result<(), Failed<H>> {
        if !self.turnstile.is_vacant() {
            return Err(self.engine().refusal("The history can only be replaced between runs"));
        }
        if let Some(paused) = self.open_batch.take() {
            paused.open_calls().for_each(|call| call.release_locks_if_paused());
            self.last_response.take();
            self.executor.background.changes.notify();
        }
        self.engine().checkpoints.changed();
        Ok(())
    }

    /// Whether some promise will reject if this run fails.
    fn is_awaited(&self, scope: &Scope<H>) -> bool {
        scope.owner.id == scope.owner.root
            || self.idlers.borrow().iter().any(|it| it.strong_count() > 0)
    }

    fn is_paused(&self) -> bool {
        self.current.borrow().is_none() && self.open_batch.borrow().is_some()
    }

    fn engine(&self) -> &Rc<Engine<H>> {
        &self.executor.engine
    }

    fn host(&self) -> &H {
        &self.executor.engine.host
    }
}
