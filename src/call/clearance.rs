//! The before-hook and approval. Every way out of here but `Ok` leaves the tool unrun.

use super::{Call, Halt, Phase};
use crate::{
    Ending, Origin,
    host::{Event, Host, Verdict},
    wording,
};

impl<H: Host> Call<H> {
    pub async fn pass_before_hook(&self) -> Result<(), Halt<H>> {
        let verdict = self.consult(Origin::BeforeCall, || self.host().before_call(&self.source));
        self.obey(verdict.await?).await
    }

    /// Moves a call of a guarded tool to [`Phase::Asking`], if this one needs approval.
    pub async fn check_need_for_approval(&self) -> Result<(), Halt<H>> {
        if self.consult(Origin::NeedsApproval, || self.host().needs_approval(&self.source)).await? {
            self.phase.set(Phase::Asking);
            self.announce(Event::Approval);
        }
        Ok(())
    }

    /// Follows the decision that the call was resumed with, or else the approver's.
    pub async fn win_approval(&self, decision: Option<Verdict<H::Value>>) -> Result<(), Halt<H>> {
        let verdict = match decision {
            Some(verdict) => verdict,
            None if self.engine.config.hooks.approval => {
                self.consult(Origin::Approval, || self.host().ask_approval(&self.source)).await?
            }
            None => return Err(Halt::Paused),
        };
        self.phase.set(Phase::Cleared);
        let proposed = matches!(verdict, Verdict::Propose(_));
        let edited = proposed || matches!(verdict, Verdict::Edit(_));
        self.obey(verdict).await?;
        if proposed && self.engine.config.hooks.before {
            self.pass_before_hook().await?;
        }
        if edited { self.declare_locks() } else { Ok(()) }
    }

    async fn consult<T, F>(&self, origin: Origin, hook: impl FnOnce() -> F) -> Result<T, Halt<H>>
    where
        F: Future<Output = Result<T, H::Value>>,
    {
        self.step(hook).await?.map_err(|error| Halt::Failed(self.failure(origin, error)))
    }

    async fn obey(&self, verdict: Verdict<H::Value>) -> Result<(), Halt<H>> {
        match verdict {
            Verdict::Proceed => Ok(()),
            Verdict::Deny(reason) => Err(Halt::Ended(wording::denied(reason.as_deref()))),
            Verdict::Answer(output) => Err(Halt::Ended(Ending::Output(output))),
            // Never repaired: what runs is exactly what was decided on.
            Verdict::Edit(arguments) | Verdict::Propose(arguments) => {
                self.host().edit_arguments(&self.source, arguments);
                self.validate().await
            }
        }
    }
}
