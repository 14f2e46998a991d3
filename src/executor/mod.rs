//! Runs batches of calls, and keeps the background calls that outlive them.

mod deferred;
mod hosted;
mod pipeline;
mod results;
mod scope;

pub use scope::Scope;

use crate::{
    Config, Failed, Failure, Origin,
    background::{Background, Running},
    batch::Batch,
    call::{Call, Phase},
    engine::{Engine, Owner},
    host::{Host, Interruption, Verdict},
    wait::Line,
};
use pipeline::Pipeline;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

const MAX_CALLS: usize = 10_000;

/// One conversation's tool calls, for a program that owns its loop.
pub struct Executor<H: Host> {
    pub(crate) engine: Rc<Engine<H>>,
    pub(crate) background: Rc<Background<H>>,
    scopes: RefCell<Line<Rc<Scope<H>>>>,
    /// Deferred calls from a snapshot, whose deadlines nothing watches yet.
    dormant: Cell<Vec<Rc<Running<H>>>>,
}

impl<H: Host> Executor<H> {
    /// Starts a conversation.
    pub fn new(host: Rc<H>, config: Config) -> Self {
        let engine = Rc::new(Engine::new(host, config));
        let background = Rc::new(Background::new(engine.clone()));
        Self { engine, background, scopes: RefCell::default(), dormant: Cell::default() }
    }

    /// Makes the scope for one request of this caller's.
    pub fn scope(&self, caller: H::Caller) -> Rc<Scope<H>> {
        let id = self.engine.next_order();
        Scope::new(caller, Owner { id, root: id })
    }

    /// Runs calls in parallel, and gives one result for each, in call order. Each is emitted as
    /// it lands. An abort is no failure: the results say what became of each call.
    pub async fn execute(
        &self,
        scope: &Rc<Scope<H>>,
        calls: Vec<H::Call>,
    ) -> Result<Vec<Rc<H::Result>>, Failed<H>> {
        let _entered = self.enter(scope)?;
        self.check_size(calls.len())?;
        let batch = self.open_batch(scope);
        calls.into_iter().for_each(|call| self.add(&batch, call));
        batch.seal();
        batch.finish(false).await;
        let results = batch.take_results();
        self.pass_on_failure(&batch, &results, true)?;
        Ok(results)
    }

    /// Stops what a scope is doing, and cancels the calls that it and its continuations started.
    /// Does nothing to a scope that has ended.
    pub fn abort(&self, scope: &Scope<H>, reason: H::Value) {
        let (id, reason) = (scope.owner.id, Failure::new(Origin::Abort, reason, None));
        if self.scopes.borrow_mut().get_mut(id).is_some() {
            self.abort_where(|owner| owner.id == id || owner.root == id, &reason);
        } else {
            scope.abort(&reason);
        }
    }

    /// Call this when the [alarm](crate::host::Runtime::set_alarm) goes off.
    pub fn ring(&self) {
        self.engine.timers.ring();
    }

    /// Stops all work for good. Deferred calls are left to whoever restores the conversation.
    pub fn destroy(&self, reason: H::Value) {
        if self.engine.destroyed.replace(true) {
            return;
        }
        self.engine.checkpoints.close();
        self.background.clear();
        let reason = Failure::new(Origin::Abort, reason, None);
        self.live_scopes().iter().for_each(|scope| scope.abort(&reason));
        for entry in self.background.running() {
            match entry.deferral.get() {
                Some(_) => entry.call.wake(),
                None => self.background.discard(&entry),
            }
        }
        self.background.changes.notify();
    }

    /// Registers a scope for as long as the guard lives, so that an abort can find it.
    pub(crate) fn enter(&self, scope: &Rc<Scope<H>>) -> Result<impl Sized, Failed<H>> {
        if self.engine.destroyed.get() {
            return Err(self.engine.refusal("This conversation has been destroyed"));
        }
        self.scopes.borrow_mut().insert(scope.owner.id, scope.clone());
        Ok((Entered { executor: self, id: scope.owner.id }, self.engine.timers.keep_alive()))
    }

    /// The scope of a continuation that follows this one.
    pub(crate) fn successor(&self, scope: &Scope<H>, caller: H::Caller) -> Rc<Scope<H>> {
        Scope::new(caller, Owner { id: self.engine.next_order(), root: scope.owner.root })
    }

    pub(crate) fn check_size(&self, calls: usize) -> Result<(), Failed<H>> {
        let refusal = || self.engine.refusal("A batch is limited to 10,000 tool calls");
        if calls > MAX_CALLS { Err(refusal()) } else { Ok(()) }
    }

    pub(crate) fn open_batch(&self, scope: &Scope<H>) -> Rc<Batch<H>> {
        let batch = Batch::new(scope.owner);
        adopt(scope, &batch);
        batch
    }

    pub(crate) fn add(&self, batch: &Rc<Batch<H>>, source: H::Call) {
        let call = Call::new(&self.engine, source);
        Pipeline::launch(&self.background, batch, batch.add(call.clone()), call, None);
    }

    /// Sends the paused calls of a batch on their way again, now as this scope's.
    pub(crate) fn resume(
        &self,
        scope: &Scope<H>,
        batch: &Rc<Batch<H>>,
        decide: impl Fn(&H::Call) -> Option<Verdict<H::Value>>,
    ) {
        batch.owner.set(scope.owner);
        adopt(scope, batch);
        self.engine.locks.unpause();
        for (ticket, call) in batch.reopen() {
            self.engine.host.reassign(&call.source, &scope.caller);
            let decision =
                if call.phase.get() == Phase::Asking { decide(&call.source) } else { None };
            Pipeline::launch(&self.background, batch, ticket, call, decision);
        }
    }

    /// Reports the failure of a complete batch, with its results, and returns it.
    pub(crate) fn pass_on_failure(
        &self,
        batch: &Batch<H>,
        results: &[Rc<H::Result>],
        rejects: bool,
    ) -> Result<(), Failed<H>> {
        let Some(failure) = batch.failure() else { return Ok(()) };
        let results: Vec<_> = results.iter().map(Rc::as_ref).collect();
        failure.report(&self.engine.host, &results, rejects);
        Err(failure.clone())
    }

    fn abort_where(&self, chosen: impl Fn(Owner) -> bool, reason: &Failed<H>) {
        let scopes = self.live_scopes();
        scopes.iter().filter(|scope| chosen(scope.owner)).for_each(|scope| scope.abort(reason));
        for entry in self.background.running().iter().filter(|entry| chosen(entry.owner)) {
            self.background.cancel(entry, Interruption::Abort(&reason.error));
        }
    }

    fn live_scopes(&self) -> Vec<Rc<Scope<H>>> {
        self.scopes.borrow().values().cloned().collect()
    }
}

fn adopt<H: Host>(scope: &Scope<H>, batch: &Rc<Batch<H>>) {
    scope.batch.replace(Some(batch.clone()));
    if let Err(reason) = scope.check() {
        batch.abort(&reason.error);
    }
}

struct Entered<'a, H: Host> {
    executor: &'a Executor<H>,
    id: u64,
}

impl<H: Host> Drop for Entered<'_, H> {
    fn drop(&mut self) {
        let scope = self.executor.scopes.borrow_mut().remove(self.id);
        scope.inspect(|scope| drop(scope.batch.take()));
    }
}
