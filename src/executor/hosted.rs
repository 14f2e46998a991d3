//! The middle of the pipeline for a call that the host runs.

use super::pipeline::Pipeline;
use crate::{
    batch::{Expected, Mail},
    call::{Halt, Phase, Record},
    host::{Host, Interruption},
    wording,
};
use std::{cell::OnceCell, pin::pin};

impl<H: Host> Pipeline<H> {
    pub(super) async fn hand_over(&self, expected: Expected<H>) -> Result<Record<H>, Halt<H>> {
        let call = &self.call;
        call.commit_to_start().await?;
        let mailbox = expected.join(call);
        call.until(|| call.phase.get() == Phase::Running || call.is_stopped()).await;
        if call.phase.get() < Phase::Running {
            return Err(Halt::Stopped);
        }

        let early = OnceCell::new();
        // A call that has been emitted already has no use for a placeholder.
        let outgrow = || {
            if early.get().is_none() {
                self.move_to_background();
            }
        };
        let supervisor = call.supervisor(&outgrow);
        let outcome = loop {
            match supervisor.watch(call.started(), &mut pin!(mailbox.next())).await {
                // Formatted outside the watch: the tool's time limit is not the formatter's.
                Ok(Mail::Early(ending)) => {
                    let record = call.format(ending, call.elapsed()).await;
                    let record = early.get_or_init(|| record);
                    self.with_ticket(|ticket| self.batch.emit_early(ticket, call, record));
                }
                Ok(Mail::Final(Some(ending))) => break Ok(ending),
                Ok(Mail::Final(None)) => break Err(wording::unreported(&call.name())),
                Ok(Mail::Rejected(failure)) => {
                    self.fail(failure);
                    call.host().interrupt(&call.source, Interruption::Cancel);
                    // In the background no batch fails, so the model has to hear of a failure.
                    break Err(match call.detached.get() {
                        true => wording::unreported(&call.name()),
                        false => call.ending_so_far(),
                    });
                }
                Err(ending) => break Err(ending),
            }
        };
        mailbox.leave();

        let ending = match (outcome, early.get()) {
            (Err(_), Some(early)) => return Ok(early.clone()),
            (Ok(ending) | Err(ending), _) => ending,
        };
        let record = call.conclude(ending, call.elapsed()).await?;
        // Where the host repeats itself, the caller gets the very result that was emitted.
        let said = |record: &Record<H>| (record.status, call.host().content(&record.result));
        Ok(early.get().filter(|early| said(early) == said(&record)).cloned().unwrap_or(record))
    }
}
