//! The loop itself: deliver, ask the model, run its calls, and again.

use super::{Agent, Opening, model_call::Answer};
use crate::{
    Failed, RunStatus, Scope,
    background::Form,
    batch::Batch,
    checkpoints::Watch,
    host::{AgentHost, RunEvent, Verdict},
};
use std::rc::Rc;

const OVERTAKEN: &str = "The user sent a new message instead of approving this call.";

impl<H: AgentHost> Agent<H> {
    pub(super) async fn converse(
        &self,
        scope: &Scope<H>,
        opening: Opening<H>,
        checkpoints: &Watch<'_, H>,
    ) -> Result<RunStatus, Failed<H>> {
        let host = self.host();
        scope.check()?;
        let paused = self.open_batch.borrow().clone();
        if let Some(batch) = paused {
            self.executor.resume(scope, &batch, |call| match &opening {
                Opening::Resume(decisions) => host.decision(decisions, call),
                _ => Some(Verdict::Deny(Some(OVERTAKEN.into()))),
            });
            if !self.finish_batch(scope, &batch).await? {
                return Ok(RunStatus::NeedsApproval);
            }
        }

        if !matches!(opening, Opening::Results(_)) {
            self.executor.background.restart_streak(0);
        }
        let (mut input, mut form) = match opening {
            Opening::Input(input) => (Some(input), Form::MidRun),
            Opening::Resume(_) if host.awaits_answer() => (None, Form::MidRun),
            _ if self.executor.background.has_queued() => (None, Form::Idle),
            _ => return Ok(RunStatus::Completed),
        };
        for iteration in 0..self.engine().config.max_iterations as u32 {
            let answer = self.exchange(scope, input.take(), form, iteration, checkpoints).await?;
            form = Form::MidRun;
            match answer {
                Answer::Text => return Ok(RunStatus::Completed),
                Answer::CutOff => return Ok(RunStatus::Incomplete),
                Answer::Calls(batch) => {
                    self.open_batch.replace(Some(batch.clone()));
                    batch.seal();
                    if !self.finish_batch(scope, &batch).await? {
                        return Ok(RunStatus::NeedsApproval);
                    }
                }
            }
        }
        Ok(RunStatus::MaxIterations)
    }

    /// One model call. What is added to the history for it is taken back if it gets no answer.
    async fn exchange(
        &self,
        scope: &Scope<H>,
        input: Option<H::Value>,
        form: Form,
        iteration: u32,
        checkpoints: &Watch<'_, H>,
    ) -> Result<Answer<H>, Failed<H>> {
        let (host, background) = (self.host(), &self.executor.background);
        scope.check()?;
        let length = host.history_length();
        let delivery = background.take(form);
        delivery.iter().for_each(|delivery| host.append_delivery(delivery));
        input.into_iter().for_each(|input| host.append_input(input));
        if let Some(delivery) = &delivery {
            let event = match form {
                Form::Idle => RunEvent::Continued(delivery),
                Form::MidRun => RunEvent::Injected(delivery, iteration),
            };
            host.run_event(&scope.caller, event);
        }

        let answer = async {
            scope.guard(checkpoints.saved()).await??;
            self.engine().checkpoints.touch();
            self.ask_model(scope, iteration).await
        };
        let answer = answer.await;
        if answer.is_err() {
            host.truncate_history(length);
            delivery.into_iter().for_each(|delivery| background.put_back(delivery));
        }
        self.engine().checkpoints.changed();
        answer
    }

    /// Waits for a batch and appends its results, however it ended. False if it paused instead.
    async fn finish_batch(
        &self,
        scope: &Scope<H>,
        batch: &Rc<Batch<H>>,
    ) -> Result<bool, Failed<H>> {
        let complete = batch.finish(true).await;
        self.engine().checkpoints.changed();
        if complete {
            let results = self.close_batch(batch);
            let rejects = scope.check().is_ok() && self.is_awaited(scope);
            let outcome = self.executor.pass_on_failure(batch, &results, rejects);
            scope.check().and(outcome)?;
        }
        Ok(complete)
    }

    pub(super) fn close_batch(&self, batch: &Batch<H>) -> Vec<Rc<H::Result>> {
        let results = batch.take_results();
        results.iter().for_each(|result| self.host().append_result(result));
        self.open_batch.take();
        results
    }
}
