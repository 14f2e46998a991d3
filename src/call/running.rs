//! Running a tool: attempts, their time limit, and outgrowing the batch.

use super::{Call, Halt, Phase};
use crate::{
    Ending, Millis, Status,
    host::{Event, Host, Interruption, ToolEnd},
    wait::unless,
    wording,
};

/// Retries with no delay still wait for the timer this often, or no abort could ever reach them.
const ATTEMPTS_AT_ONCE: u32 = 16;

/// How a tool's run ended.
pub enum Ran<V> {
    /// The tool returned or threw.
    Finished(Ending<V>),
    /// It timed out or was cancelled, and may still be going.
    GivenUp(Ending<V>),
    /// It handed its work elsewhere.
    Deferred,
}

/// Watches over one call from its tool's start.
pub struct Supervisor<'a, H: Host> {
    call: &'a Call<H>,
    /// Called if the tool runs past `background_after`.
    outgrow: &'a dyn Fn(),
}

impl<H: Host> Call<H> {
    pub fn time_limit(&self) -> Millis {
        let config = &self.engine.config;
        let default =
            if self.detached.get() { config.async_tools.async_timeout } else { config.timeout };
        self.policy.timeout.unwrap_or(default)
    }

    pub fn time_out(&self, limit: Millis) -> Ending<H::Value> {
        self.exceeded.set(limit);
        self.phase.set(Phase::Ended);
        self.host().interrupt(&self.source, Interruption::Timeout(limit));
        wording::timed_out(&self.name(), limit)
    }

    /// Saves that the call is running before it is, so that no restore can run it again.
    pub async fn commit_to_start(&self) -> Result<(), Halt<H>> {
        self.phase.set(Phase::Starting);
        let checkpoints = &self.engine.checkpoints;
        checkpoints.changed();
        if checkpoints.is_enabled() {
            let watch = checkpoints.watch();
            self.step(|| watch.saved()).await?.map_err(Halt::Failed)?;
        }
        Ok(())
    }

    /// The last moment at which a stop still means that the tool never ran.
    pub fn start(&self) -> Result<(), Halt<H>> {
        self.check()?;
        self.announce(Event::Started);
        self.check()?;
        self.phase.set(Phase::Running);
        self.started.set(self.host().now());
        Ok(())
    }

    pub fn supervisor<'a>(&'a self, outgrow: &'a dyn Fn()) -> Supervisor<'a, H> {
        Supervisor { call: self, outgrow }
    }

    /// When its tool started. Until it has, that is never.
    pub fn started(&self) -> Millis {
        self.started.get()
    }

    /// How long ago its tool started.
    pub fn elapsed(&self) -> Millis {
        (self.host().now() - self.started()).max(0.0)
    }
}

impl<H: Host> Supervisor<'_, H> {
    /// Runs the tool, again after each throw that its policy allows.
    pub async fn run(&self) -> Ran<H::Value> {
        let call = self.call;
        let mut attempts = 0;
        let mut began = call.started();
        loop {
            let mut attempt = call.host().run(&call.source);
            let error = match self.watch(began, &mut attempt).await {
                // It ended only after its signal had fired.
                Ok(_) if call.is_stopped() && call.phase.get() == Phase::Running => {
                    return Ran::GivenUp(call.ending_so_far());
                }
                Ok(ToolEnd::Returned(output)) => return Ran::Finished(Ending::Output(output)),
                Ok(ToolEnd::Deferred) => return Ran::Deferred,
                Ok(ToolEnd::Threw(error)) => error,
                Err(ending) => {
                    call.leave_locks_with(attempt);
                    return Ran::GivenUp(ending);
                }
            };
            attempts += 1;
            if attempts >= call.policy.retry.attempts || !Box::pin(self.back_off(attempts)).await {
                return Ran::Finished(Ending::Failed(Status::Error, error));
            }
            began = call.host().now();
        }
    }

    /// Waits after this many attempts. False if the call was stopped meanwhile.
    async fn back_off(&self, attempts: u32) -> bool {
        let first = self.call.policy.retry.delay;
        if first > 0.0 || attempts.is_multiple_of(ATTEMPTS_AT_ONCE) {
            let delay = first * (1_u64 << (attempts - 1).min(62)) as f64;
            let _ = self.watch(Millis::INFINITY, &mut self.call.engine.timers.sleep(delay)).await;
        }
        !self.call.is_stopped()
    }

    /// Waits for work that `began` then, until the call is stopped or out of time.
    pub async fn watch<F: Future + Unpin>(
        &self,
        began: Millis,
        work: &mut F,
    ) -> Result<F::Output, Ending<H::Value>> {
        let call = self.call;
        loop {
            let limit = call.time_limit();
            let patience = call.policy.background_after.filter(|_| !call.detached.get());
            let outgrown = call.started() + patience.unwrap_or(Millis::INFINITY);
            let alarm = call.engine.timers.sleep_until(outgrown.min(began + limit));
            match call.until_stopped(unless(alarm, &mut *work)).await {
                Some(Some(output)) => return Ok(output),
                Some(None) if !call.is_stopped() && outgrown <= began + limit => {
                    call.detached.set(true);
                    (self.outgrow)();
                }
                Some(None) if !call.is_stopped() => return Err(call.time_out(limit)),
                _ => return Err(wording::cancelled(&call.name())),
            }
        }
    }
}
