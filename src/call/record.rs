//! From an ending to the result that everyone sees: the after-hook, then formatting.

use super::{Call, Halt, Phase};
use crate::{Cut, Ending, Failure, Millis, Origin, Status, host::Host, wording};
use std::rc::Rc;

/// A finished result.
pub struct Record<H: Host> {
    pub status: Status,
    pub result: Rc<H::Result>,
}

/// A call, with its result if it has one.
pub type Standing<H> = (Rc<Call<H>>, Option<Record<H>>);

impl<H: Host> Clone for Record<H> {
    fn clone(&self) -> Self {
        Self { status: self.status, result: self.result.clone() }
    }
}

impl<H: Host> Call<H> {
    /// Finishes a call whose tool ran. Nothing else lets such an ending out, so nothing sees it
    /// before the after-hook has.
    pub async fn conclude(
        &self,
        mut ending: Ending<H::Value>,
        duration: Millis,
    ) -> Result<Record<H>, Halt<H>> {
        self.phase.set(Phase::Ended);
        if self.engine.config.hooks.after {
            ending = self.review(ending, duration).await?;
        }
        Ok(self.format(ending, duration).await)
    }

    async fn review(
        &self,
        ending: Ending<H::Value>,
        duration: Millis,
    ) -> Result<Ending<H::Value>, Halt<H>> {
        let mut hook = self.host().after_call(&self.source, &ending, duration);
        match self.until_stopped(&mut hook).await {
            Some(Ok(None)) => return Ok(ending),
            Some(Ok(Some(replacement))) => {
                return Ok(match ending.status() {
                    Status::Success => Ending::Output(replacement),
                    status => Ending::Failed(status, replacement),
                });
            }
            Some(Err(error)) if !self.is_stopped() => {
                return Err(Halt::Failed(self.failure(Origin::AfterCall, error)));
            }
            // A stopped call has no run left to fail.
            Some(Err(error)) => {
                self.failure(Origin::AfterCall, error).report(self.host(), &[], false)
            }
            None => {
                let (host, id) = (self.engine.host.clone(), self.id());
                self.host().spawn(Box::pin(async move {
                    if let Err(error) = hook.await {
                        Failure::new(Origin::AfterCall, error, Some(id)).report(&*host, &[], false);
                    }
                }));
            }
        }
        // Our own sentences hold nothing that the hook could have had to hide.
        Ok(if matches!(ending, Ending::Notice(..)) { ending } else { self.ending_so_far() })
    }

    pub async fn format(&self, ending: Ending<H::Value>, duration: Millis) -> Record<H> {
        let Ending::Output(output) = ending else { return self.record(ending, duration) };
        match self.until_stopped(self.host().success(&self.source, output, duration)).await {
            Some(Ok(result)) => return self.fitted(Status::Success, result),
            Some(Err(error)) => self.failure(Origin::Format, error).report(self.host(), &[], false),
            None => {}
        }
        self.record(wording::withheld(&self.name()), duration)
    }

    /// Records an ending at once. An output cannot be, since formatting it may take time.
    pub fn record(&self, ending: Ending<H::Value>, duration: Millis) -> Record<H> {
        let (status, text, error) = match ending {
            Ending::Failed(status, error) => (status, wording::ERROR.into(), Some(error)),
            Ending::Notice(status, text) => (status, text, None),
            Ending::Output(_) => return self.record(wording::withheld(&self.name()), duration),
        };
        self.fitted(status, self.host().notice(&self.source, status, &text, error, duration))
    }

    /// The record of a call that goes no further than it has.
    pub fn record_so_far(&self) -> Record<H> {
        self.record(self.ending_so_far(), 0.0)
    }

    /// Whether this record of the call is a skip that a stop caused, and not a fault.
    pub fn was_stopped_before_start(&self, record: &Record<H>) -> bool {
        record.status == Status::Skipped && self.is_stopped()
    }

    pub fn placeholder(&self) -> Record<H> {
        let (status, text) = (Status::Running, wording::placeholder(&self.name()));
        Record {
            status,
            result: Rc::new(self.host().notice(&self.source, status, &text, None, 0.0)),
        }
    }

    fn fitted(&self, status: Status, result: H::Result) -> Record<H> {
        let limit = self.engine.config.max_result_chars as usize;
        if let Some(cut) = Cut::to_fit(self.host().content_length(&result), limit) {
            self.host().cut(&result, &cut);
        }
        Record { status, result: Rc::new(result) }
    }
}
