//! What a program can do about background calls: list them, cancel them, take their results.

use super::{Executor, Scope};
use crate::{
    Delivery, Failed, Pending,
    background::Form,
    host::{Host, Interruption},
};
use std::rc::Rc;

impl<H: Host> Executor<H> {
    /// Whether any background call is still running.
    pub fn has_pending(&self) -> bool {
        self.background.has_running()
    }

    /// The background calls that are running or not yet delivered.
    pub fn pending(&self) -> Vec<Pending<H>> {
        self.background.pending()
    }

    /// Cancels the background calls that have this id, and says whether there were any.
    /// The model is told with the next delivery.
    pub fn cancel(&self, id: &str) -> bool {
        let entries = self.background.named(id);
        entries.iter().for_each(|entry| self.background.cancel(entry, Interruption::Cancel));
        self.watch_restored();
        !entries.is_empty()
    }

    /// Cancels every background call, and forgets every result not yet delivered.
    pub fn cancel_all(&self) {
        self.background.clear();
        self.background.running().iter().for_each(|entry| self.background.discard(entry));
        self.watch_restored();
    }

    /// Takes the queued results, worded for a model that is at work anyway.
    pub fn take_results(&self) -> Option<Delivery<H>> {
        self.background.take(Form::MidRun)
    }

    /// Waits for the next window of results, worded as the reason to go back to the model.
    pub async fn wait_for_results(
        &self,
        scope: &Rc<Scope<H>>,
    ) -> Result<Option<Delivery<H>>, Failed<H>> {
        let _entered = self.enter(scope)?;
        let due = scope.guard(self.background.window()).await;
        // Drops the waker that an aborted wait leaves behind.
        self.background.changes.notify();
        Ok(if due? { self.background.take(Form::Idle) } else { None })
    }

    /// [`wait_for_results`](Self::wait_for_results), if the settings allow one more continuation.
    /// Giving nothing ends the row of them, since a person speaks next.
    pub async fn wait_for_continuation(
        &self,
        scope: &Rc<Scope<H>>,
    ) -> Result<Option<Delivery<H>>, Failed<H>> {
        let background = &self.background;
        let outcome = if background.may_continue() {
            self.wait_for_results(scope).await
        } else {
            self.enter(scope).and(scope.check()).map(|()| None)
        };
        match outcome {
            Ok(Some(_)) => background.count_continuation(),
            _ => background.restart_streak(0),
        }
        outcome
    }
}
