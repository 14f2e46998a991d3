//! Going back to the model with background results, and waiting until there is no more of that.

use super::{Agent, Opening, Outcome};
use crate::{
    Ending, Failed, Origin, Scope,
    call::Call,
    host::{AgentHost, RunEvent},
    wait::unless,
};
use std::{
    cell::{Cell, OnceCell},
    rc::{Rc, Weak},
};

const PAUSED: &str = "The agent is waiting for approvals: call resume() first";
const NO_RESULTS: &str = "No async results to deliver";

/// A background result that the caller supplies. It replaces any call of the same id.
pub struct Given<H: AgentHost> {
    /// The call it answers.
    pub call: H::Call,
    /// Its outcome.
    pub ending: Ending<H::Value>,
}

struct Continuing<'a>(&'a Cell<bool>);

impl Drop for Continuing<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

impl<H: AgentHost> Agent<H> {
    /// Waits until nothing is running here and no continuation is due, and gives the last
    /// response. Fails if a continuation does.
    pub async fn idle(&self) -> Result<Option<Rc<H::Value>>, Failed<H>> {
        if let Some(failure) = self.unheard.take() {
            return Err(failure);
        }
        let failure = Rc::new(OnceCell::new());
        self.idlers.borrow_mut().retain(|idler| idler.strong_count() > 0);
        self.idlers.borrow_mut().push(Rc::downgrade(&failure));
        let (changes, checkpoints) =
            (&self.executor.background.changes, &self.engine().checkpoints);
        // A server may stop the process as soon as this ends, so the store must have it all.
        while failure.get().is_none() && !(self.is_idle() && checkpoints.is_quiet()) {
            changes.until(|| failure.get().is_some() || self.is_idle()).await;
            let destroyed = changes.until(|| self.engine().destroyed.get());
            if unless(destroyed, checkpoints.quiet()).await.is_none() && self.is_idle() {
                break;
            }
        }
        failure.get().cloned().map_or_else(|| Ok(self.last_response.borrow().clone()), Err)
    }

    fn is_idle(&self) -> bool {
        let background = &self.executor.background;
        let due = self.watcher.get().is_some() && background.is_due();
        self.turnstile.is_vacant() && (self.is_paused() || !(background.has_active() || due))
    }

    pub(super) fn tell_idlers(&self, failure: &Failed<H>) {
        if failure.origin != Origin::Abort {
            self.idlers
                .borrow()
                .iter()
                .filter_map(Weak::upgrade)
                .for_each(|idler| drop(idler.set(failure.clone())));
        }
    }

    pub(super) fn begin_continuation(&self) -> Result<impl Sized, Failed<H>> {
        if self.continuing.get() {
            return Err(self.engine().refusal("A continuation is already in progress"));
        }
        if self.is_paused() {
            return Err(self.engine().refusal(PAUSED));
        }
        self.continuing.set(true);
        Ok(Continuing(&self.continuing))
    }

    /// Queues what the caller supplies, and refuses if that leaves nothing to deliver.
    pub(super) async fn queue_given(&self, given: Vec<Given<H>>) -> Result<(), Failed<H>> {
        let background = &self.executor.background;
        if !given.is_empty() {
            background.forget(given.iter().map(|given| self.host().call_id(&given.call)).collect());
        }
        for Given { call, ending } in given {
            let call = Call::unbound(self.engine(), call);
            let record = call.format(ending, 0.0).await;
            background.enqueue(call, record, true);
        }
        if background.has_queued() { Ok(()) } else { Err(self.engine().refusal(NO_RESULTS)) }
    }

    /// What a continuation comes to if the run ahead of it took its results, or paused.
    pub(super) fn forestalled(&self) -> Option<Outcome<H>> {
        if self.executor.background.has_queued() {
            return self.is_paused().then(|| Err(self.engine().refusal(PAUSED)));
        }
        Some(self.last_response.borrow().clone().ok_or_else(|| self.engine().refusal(NO_RESULTS)))
    }

    /// Leaves a task behind in this scope's async context, to start the next continuation.
    pub(super) fn watch_for_results(self: &Rc<Self>, scope: &Rc<Scope<H>>) {
        let (engine, background) = (self.engine(), &self.executor.background);
        let expected = background.has_running() || background.is_due();
        if expected && engine.config.async_tools.auto_continue && !engine.destroyed.get() {
            self.watcher.set(Some(scope.owner.id));
            self.host().spawn(Box::pin(self.clone().continue_when_due(scope.clone())));
        }
    }

    async fn continue_when_due(self: Rc<Self>, previous: Rc<Scope<H>>) {
        let (engine, background) = (self.engine(), &self.executor.background);
        let relieved = || self.watcher.get() != Some(previous.owner.id);
        let at_rest = || self.turnstile.is_vacant() && !self.is_paused();
        let window = async {
            loop {
                background.changes.until(at_rest).await;
                let due = background.window().await;
                if !due || at_rest() {
                    return due;
                }
            }
        };
        let due =
            unless(background.changes.until(|| relieved() || engine.destroyed.get()), window).await;
        if relieved() {
            return;
        }
        self.watcher.set(None);
        background.changes.notify();
        if due != Some(true) || engine.destroyed.get() {
            return;
        }
        if !background.may_continue() {
            background.hold();
            let limit = RunEvent::ContinuationLimit(background.streak());
            return self.host().run_event(&previous.caller, limit);
        }
        background.count_continuation();
        let scope = self.executor.successor(&previous, self.host().successor(&previous.caller));
        drop(previous);
        // Boxed, so that an agent that only waits holds little.
        let outcome = Box::pin(self.run(&scope, Opening::Results(Vec::new()), false)).await;
        if let Err(failure) = outcome
            && failure.origin != Origin::Abort
        {
            let heard = self.is_awaited(&scope);
            self.unheard.set((!heard).then(|| failure.clone()));
            failure.report(self.host(), &[], heard);
        }
    }
}
