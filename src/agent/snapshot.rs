//! Taking a [`Snapshot`] of an agent, and restoring one.

use super::Agent;
use crate::{
    Millis,
    background::Deferral,
    batch::Batch,
    call::{Call, Phase, Record, Standing},
    checkpoints::Save,
    engine::Owner,
    host::{AgentHost, Interruption},
    snapshot::{Entry, Snapshot, State, VERSION},
};
use std::rc::Rc;

impl<H: AgentHost> Agent<H> {
    /// The conversation as it is at this moment, whatever is under way.
    pub fn snapshot(&self) -> Snapshot<H::Value> {
        Snapshot { revision: self.engine().checkpoints.current_revision(), ..self.capture() }
    }

    /// Gives a new agent the state of a snapshot, and starts nothing.
    /// The error says what is wrong with the snapshot.
    pub fn restore(&self, snapshot: Snapshot<H::Value>) -> Result<(), String> {
        let revision = snapshot.revision;
        let outcome = self.load_all(snapshot);
        // Also after a failure: half a conversation must never be saved.
        self.engine().checkpoints.start_from(revision);
        outcome
    }

    fn load_all(&self, snapshot: Snapshot<H::Value>) -> Result<(), String> {
        Snapshot::<H::Value>::check_version(snapshot.version)?;
        let batch = Batch::new(Owner::NOBODY);
        for entry in snapshot.batch {
            let (call, record) = self.load(entry)?;
            let paused = matches!(call.phase.get(), Phase::Asking | Phase::Held);
            let record = record.or_else(|| (!paused).then(|| call.record_so_far()));
            batch.add_restored(call, record);
        }
        batch.seal();
        if batch.open_calls().next().is_some() {
            self.open_batch.replace(Some(batch));
        } else {
            self.close_batch(&batch);
        }

        let background = &self.executor.background;
        for entry in snapshot.background {
            let deadline = entry.deadline.unwrap_or(Millis::INFINITY);
            let deferral = entry.since.map(|since| Deferral { since, deadline });
            match (self.load(entry)?, deferral) {
                ((call, None), Some(deferral)) => self.executor.restore_deferred(call, deferral),
                ((call, record), _) => {
                    let record = record.unwrap_or_else(|| call.record_so_far());
                    background.enqueue(call, record, snapshot.due);
                }
            }
        }
        background.restart_streak(snapshot.continuations);
        Ok(())
    }

    pub(super) fn enable_checkpoints(self: &Rc<Self>) {
        let agent = Rc::downgrade(self);
        self.engine().checkpoints.enable(Box::new(move || Some(agent.upgrade()?.prepare_save())));
    }

    fn prepare_save(&self) -> Save<H::Value> {
        let (snapshot, host) = (self.capture(), self.engine().host.clone());
        let history = host.save_history();
        Box::new(move |revision| {
            Box::pin(host.checkpoint(Snapshot { revision, ..snapshot }, history))
        })
    }

    fn capture(&self) -> Snapshot<H::Value> {
        let background = &self.executor.background;
        let rows =
            self.open_batch.borrow().as_ref().map(|batch| batch.entries()).unwrap_or_default();
        let queued = background
            .queued()
            .into_iter()
            .map(|(call, record)| self.save(&call, Some(record), None));
        let running =
            background.running().into_iter().map(|it| self.save(&it.call, None, it.deferral.get()));
        Snapshot {
            version: VERSION,
            revision: 0,
            batch: rows.into_iter().map(|(call, record)| self.save(&call, record, None)).collect(),
            background: queued.chain(running).collect(),
            due: background.is_due(),
            continuations: background.streak(),
        }
    }

    fn save(
        &self,
        call: &Call<H>,
        record: Option<Record<H>>,
        deferral: Option<Deferral>,
    ) -> Entry<H::Value> {
        let state = match call.phase.get() {
            _ if record.as_ref().is_some_and(|it| call.was_stopped_before_start(it)) => {
                State::Stopped
            }
            _ if record.is_some() => State::Settled,
            // Even while its outcome is with the after-hook: whoever brought it will do so again.
            _ if deferral.is_some() => State::Deferred,
            Phase::New | Phase::Cleared => State::Waiting,
            Phase::Asking => State::Approval,
            Phase::Held => State::Held,
            Phase::Starting | Phase::Running | Phase::Deferred => State::Running,
            Phase::Ended => State::Ended,
        };
        Entry {
            call: self.host().save_call(&call.source),
            state,
            status: record.as_ref().map(|record| record.status),
            result: record.map(|record| self.host().save_result(&record.result)),
            since: deferral.map(|deferral| deferral.since),
            deadline: deferral.map(|deferral| deferral.deadline).filter(|at| at.is_finite()),
        }
    }

    fn load(&self, entry: Entry<H::Value>) -> Result<Standing<H>, String> {
        let call = Call::new(self.engine(), self.host().load_call(entry.call)?);
        call.phase.set(match entry.state {
            State::Waiting => Phase::Cleared,
            State::Approval => Phase::Asking,
            State::Held => Phase::Held,
            State::Running | State::Deferred => Phase::Running,
            State::Ended | State::Settled | State::Stopped => Phase::Ended,
        });
        // So that it is listed as cancelled, like a lost call that had started.
        if matches!(entry.state, State::Waiting | State::Stopped) {
            call.stop(Interruption::Cancel);
        }
        let record = match (entry.state, entry.status, entry.result) {
            (State::Settled | State::Stopped, Some(status), Some(saved)) => {
                let result = self.host().load_result(&call.source, status, saved)?;
                Some(Record { status, result: Rc::new(result) })
            }
            (State::Settled | State::Stopped, ..) => {
                return Err(format!("settled call {} has no result", call.id()));
            }
            _ => None,
        };
        Ok((call, record))
    }
}
