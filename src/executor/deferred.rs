//! Calls whose work goes on outside this process, until someone settles them.

use super::{Executor, Scope};
use crate::{
    Ending, Failed,
    background::{Background, Deferral, Running},
    call::{Call, EarlyOutcome, Halt, Phase},
    engine::Owner,
    host::Host,
    wait::unless,
    wording,
};
use futures::channel::oneshot;
use std::rc::Rc;

impl<H: Host> Executor<H> {
    /// Gives a deferred call its outcome, and waits until that is queued and saved.
    /// False if no call of this id waits for one, as when an outcome is repeated.
    pub async fn settle(
        &self,
        scope: &Rc<Scope<H>>,
        id: &str,
        outcome: Ending<H::Value>,
    ) -> Result<bool, Failed<H>> {
        let _entered = self.enter(scope)?;
        let checkpoints = self.engine.checkpoints.watch();
        let entries = self.background.named(id);
        let deferred = entries.iter().find(|entry| entry.call.phase.get() == Phase::Deferred);
        let accepted = match deferred.filter(|entry| !entry.call.is_stopped()) {
            Some(entry) => {
                if entry.owner == Owner::NOBODY {
                    self.engine.host.reassign(&entry.call.source, &scope.caller);
                }
                // Claimed before anything else, so that an outcome beats a deadline that passed
                // while no process was alive to hear it.
                entry.call.phase.set(Phase::Ended);
                entry.call.wake();
                self.watch_restored();
                // A task of its own, since an abort ends only the wait for it.
                let (done, concluded) = oneshot::channel::<()>();
                let (background, entry) = (self.background.clone(), entry.clone());
                self.engine.start(async move {
                    conclude(&background, &entry, outcome).await;
                    drop(done);
                });
                let _ = scope.guard(concluded).await?;
                true
            }
            None => {
                self.watch_restored();
                match self.keep_for_later(id, outcome) {
                    // No snapshot holds it until its tool has deferred.
                    Some(queued) if self.engine.checkpoints.is_enabled() => {
                        scope.guard(queued).await?.is_ok()
                    }
                    kept => kept.is_some(),
                }
            }
        };
        if !accepted && self.engine.checkpoints.is_enabled() {
            // Whoever brought a repeat will not bring it again, so the first must be saved by then.
            scope.guard(self.background.changes.until(|| !self.is_being_settled(id))).await?;
        }
        let saved = scope.guard(checkpoints.saved()).await?;
        saved.inspect_err(|failure| failure.report(&self.engine.host, &[], true))?;
        Ok(accepted)
    }

    /// A quick job can be done before the tool that added it has returned.
    fn keep_for_later(&self, id: &str, outcome: Ending<H::Value>) -> Option<oneshot::Receiver<()>> {
        let call = self.running_as(id)?;
        let mut kept = call.early_outcome.borrow_mut();
        let (queued, news) = kept.is_none().then(oneshot::channel)?;
        *kept = Some(Box::new(EarlyOutcome { outcome, queued }));
        Some(news)
    }

    /// Whether an outcome for this id has come, and is not yet in the queue.
    fn is_being_settled(&self, id: &str) -> bool {
        let concluding = |entry: &Rc<Running<H>>| {
            entry.deferral.get().is_some() && entry.call.phase.get() == Phase::Ended
        };
        self.background.named(id).iter().any(concluding)
            || self.running_as(id).is_some_and(|call| call.early_outcome.borrow().is_some())
    }

    /// The call of this id whose tool is at work, in the background or in a batch.
    fn running_as(&self, id: &str) -> Option<Rc<Call<H>>> {
        let batches =
            self.live_scopes().into_iter().filter_map(|scope| scope.batch.borrow().clone());
        let background = self.background.named(id).into_iter().map(|entry| entry.call.clone());
        let mut calls = background.chain(batches.flat_map(|batch| batch.open_calls()));
        calls.find(|call| call.phase.get() == Phase::Running && call.id() == id)
    }

    /// Takes on a deferred call from a snapshot, without starting anything.
    pub(crate) fn restore_deferred(&self, call: Rc<Call<H>>, deferral: Deferral) {
        call.retake_locks();
        let entry = self.background.admit(call, Owner::NOBODY);
        self.background.defer(&entry, deferral);
        let mut dormant = self.dormant.take();
        dormant.push(entry);
        self.dormant.set(dormant);
    }

    /// Starts watching the deadlines of restored calls. Those that have passed end now.
    pub(crate) fn watch_restored(&self) {
        for entry in self.dormant.take() {
            self.engine.start(watch(self.background.clone(), entry));
        }
    }
}

/// The call's tool has said that it defers.
pub fn begin<H: Host>(background: &Rc<Background<H>>, entry: Rc<Running<H>>) {
    let call = entry.call.clone();
    let since = (call.host().wall_clock() - call.elapsed()).floor();
    background.defer(&entry, Deferral { since, deadline: since + call.time_limit() });
    call.engine.start(watch(background.clone(), entry));
}

/// Ends a deferred call in every way but [`Executor::settle`].
async fn watch<H: Host>(background: Rc<Background<H>>, entry: Rc<Running<H>>) {
    let (call, engine) = (&entry.call, &entry.call.engine);
    let (settlement, queued) = call.early_outcome.take().map(|it| (it.outcome, it.queued)).unzip();
    let taken_over = || call.phase.get() != Phase::Deferred;
    let ended = || taken_over() || call.is_stopped() || engine.destroyed.get();
    let Deferral { since, deadline } = deferral(&entry);
    let left = deadline - call.host().wall_clock();
    if left > 0.0 && settlement.is_none() {
        unless(engine.timers.doze_until(call.host().now() + left), call.until(ended)).await;
    }
    let ending = match settlement {
        _ if taken_over() => return,
        _ if call.is_stopped() => wording::cancelled(&call.name()),
        _ if engine.destroyed.get() => return,
        Some(outcome) => outcome,
        None => call.time_out(deadline - since),
    };
    let queued = queued.filter(|_| !call.is_stopped());
    conclude(&background, &entry, ending).await;
    if let Some(queued) = queued {
        let _ = queued.send(());
    }
}

async fn conclude<H: Host>(
    background: &Background<H>,
    entry: &Running<H>,
    ending: Ending<H::Value>,
) {
    let call = &entry.call;
    let concluded = call.conclude(ending, call.host().wall_clock() - deferral(entry).since).await;
    if let Err(Halt::Failed(failure)) = &concluded {
        failure.report(call.host(), &[], false);
    }
    call.release_locks();
    if !call.engine.destroyed.get() {
        background.finish(entry, concluded.unwrap_or_else(|_| call.record_so_far()));
    }
}

/// A call that was cancelled in the very moment it deferred has none, and ends at once.
fn deferral<H: Host>(entry: &Running<H>) -> Deferral {
    let now = || entry.call.host().wall_clock();
    entry.deferral.get().unwrap_or_else(|| Deferral { since: now(), deadline: now() })
}
