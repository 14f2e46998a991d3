//! A run from the outside: waiting its turn, and what begins and ends it.

use super::{Agent, Opening, Outcome};
use crate::{
    Failed, Origin, RunStatus, Scope,
    host::{AgentHost, RunEvent},
};
use std::rc::Rc;

impl<H: AgentHost> Agent<H> {
    /// `continuing` is held until the run is over, and not for a moment longer.
    pub(super) async fn take_turn(
        self: &Rc<Self>,
        scope: &Rc<Scope<H>>,
        mut opening: Opening<H>,
        continuing: Option<impl Sized>,
    ) -> Outcome<H> {
        let background = &self.executor.background;
        scope.check()?;
        self.executor.watch_restored();
        if let Opening::Results(given) = &mut opening {
            Box::pin(self.queue_given(std::mem::take(given))).await?;
        }
        let turn = scope.guard(self.turnstile.acquire(scope.owner.id)).await;
        background.changes.notify();
        let turn = turn?;
        if continuing.is_some()
            && let Some(outcome) = self.forestalled()
        {
            return outcome;
        }

        self.watcher.set(None);
        self.unheard.set(None);
        self.current.replace(Some(scope.clone()));
        self.host().begin_run(&scope.caller, !matches!(opening, Opening::Input(_)));
        self.host().run_event(&scope.caller, RunEvent::Started);
        let outcome =
            self.converse_and_save(scope, opening).await.map(|status| self.respond(scope, status));
        self.current.take();
        if let Err(failure) = &outcome {
            background.hold();
            if continuing.is_some() {
                self.tell_idlers(failure);
            }
        }
        drop((turn, continuing));
        self.watch_for_results(scope);
        background.changes.notify();

        let event = match &outcome {
            Ok(response) => RunEvent::Completed(&**response),
            Err(failure) => RunEvent::Failed(&failure.error),
        };
        self.host().run_event(&scope.caller, event);
        outcome
    }

    async fn converse_and_save(
        &self,
        scope: &Scope<H>,
        opening: Opening<H>,
    ) -> Result<RunStatus, Failed<H>> {
        let checkpoints = self.engine().checkpoints.watch();
        let outcome = self.converse(scope, opening, &checkpoints).await;
        let saved = scope.guard(checkpoints.saved()).await;
        outcome.and_then(|status| saved?.map(|()| status)).inspect_err(|failure| {
            if matches!(failure.origin, Origin::BeforeModel | Origin::Checkpoint) {
                failure.report(self.host(), &[], self.is_awaited(scope));
            }
        })
    }

    fn respond(&self, scope: &Scope<H>, status: RunStatus) -> Rc<H::Value> {
        let pending = self.executor.pending();
        let respond = |approvals: &[&H::Call]| {
            self.host().respond(&scope.caller, status, &pending, approvals)
        };
        let response = Rc::new(self.with_approvals(respond));
        self.last_response.replace(Some(response.clone()));
        response
    }
}
