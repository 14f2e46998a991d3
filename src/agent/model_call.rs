//! One model call: its hook, its retries, and starting its tool calls as they arrive.

use super::Agent;
use crate::{
    Failed, Failure, Millis, Origin, Scope,
    batch::Batch,
    host::{AgentHost, ModelError, Step},
};
use std::rc::Rc;

/// The waits before the second and third tries, where the provider names none.
const BACKOFF: [Millis; 2] = [500.0, 1000.0];
/// A provider that asks for a longer wait than this has in effect said no.
const LONGEST_WAIT: Millis = 60_000.0;

/// A turn that is now in the history.
pub enum Answer<H: AgentHost> {
    Text,
    CutOff,
    /// Calls, in a batch that is yet to be sealed.
    Calls(Rc<Batch<H>>),
}

/// A failed try.
struct Setback<H: AgentHost> {
    failure: Failed<H>,
    retry: Again,
}

enum Again {
    Never,
    /// After the wait that the provider asked for, or else our own.
    After(Option<Millis>),
}

impl<H: AgentHost> From<Failed<H>> for Setback<H> {
    fn from(failure: Failed<H>) -> Self {
        Self { failure, retry: Again::Never }
    }
}

impl<H: AgentHost> Agent<H> {
    pub(super) async fn ask_model(
        &self,
        scope: &Scope<H>,
        iteration: u32,
    ) -> Result<Answer<H>, Failed<H>> {
        let (host, engine) = (self.host(), self.engine());
        let mut overrides = None;
        if engine.config.hooks.model {
            let hook = scope.guard(host.before_model_call(&scope.caller, iteration)).await?;
            overrides = Some(hook.map_err(|error| Failure::new(Origin::BeforeModel, error, None))?);
        }
        let mut backoff = BACKOFF.into_iter();
        loop {
            let turn = host.call_model(&scope.caller, overrides.as_ref(), engine.allows_eager());
            let batch = self.executor.open_batch(scope);
            let Setback { failure, retry } = match scope.guard(self.listen(&turn, &batch)).await {
                Ok(Ok(answer)) => {
                    host.append_turn(turn);
                    return Ok(answer);
                }
                Ok(Err(setback)) => setback,
                Err(aborted) => aborted.into(),
            };
            host.abandon_turn(turn, &failure.error);
            batch.discard(&failure.error);
            let _ = self.executor.pass_on_failure(&batch, &[], false);
            let wait = match (retry, backoff.next()) {
                (Again::After(asked), Some(default)) => asked.unwrap_or(default),
                _ => Millis::INFINITY,
            };
            if wait > LONGEST_WAIT {
                return Err(failure);
            }
            scope.guard(engine.timers.sleep(wait)).await?;
        }
    }

    async fn listen(&self, turn: &H::Turn, batch: &Rc<Batch<H>>) -> Result<Answer<H>, Setback<H>> {
        let cut_off = loop {
            match self.host().next_step(turn).await {
                Step::Call(call) => {
                    self.executor.check_size(batch.len() + 1)?;
                    self.executor.add(batch, call);
                }
                Step::Finished => break false,
                Step::CutOff => break true,
                Step::Failed(ModelError { error, retryable, after_output, retry_after }) => {
                    let failure = Failure::new(Origin::Model, error, None);
                    // Listeners have seen that output, and would see it twice.
                    let retry = if retryable && !after_output {
                        Again::After(retry_after)
                    } else {
                        Again::Never
                    };
                    return Err(Setback { failure, retry });
                }
            }
        };
        // The calls decide whether the loop goes on, whatever reason the model gave for stopping.
        Ok(match batch.last_call() {
            Some(last) => {
                last.cut_off.set(cut_off);
                Answer::Calls(batch.clone())
            }
            None if cut_off => Answer::CutOff,
            None => Answer::Text,
        })
    }
}
