//! One call's way from the model to its result. It reads top to bottom: prepare, run, deliver.

use super::deferred;
use crate::{
    Failed, Failure, Origin,
    background::{Background, Running},
    batch::{Batch, Expected, Ticket},
    call::{Call, Halt, Phase, Ran, Record},
    host::{Event, Host, Reading, Verdict},
};
use std::{cell::Cell, future::poll_fn, pin::pin, rc::Rc};

/// Which ledger is owed this call's next result.
enum Seat<H: Host> {
    Batch(Ticket),
    Background(Rc<Running<H>>),
}

pub struct Pipeline<H: Host> {
    pub call: Rc<Call<H>>,
    pub batch: Rc<Batch<H>>,
    background: Rc<Background<H>>,
    seat: Cell<Option<Seat<H>>>,
    /// An eager call wants to move to the background once its turn is complete.
    leaving: Cell<bool>,
}

impl<H: Host> Pipeline<H> {
    pub fn launch(
        background: &Rc<Background<H>>,
        batch: &Rc<Batch<H>>,
        ticket: Ticket,
        call: Rc<Call<H>>,
        decision: Option<Verdict<H::Value>>,
    ) {
        // Now, so that the whole turn is in the history before any listener looks at it.
        let reading = (!call.is_validated()).then(|| call.read());
        call.reserve_locks();
        let expected = call.policy.hosted.then(|| batch.expect(&call));
        let host = call.engine.host.clone();
        let pipeline = Self {
            call,
            batch: batch.clone(),
            background: background.clone(),
            seat: Cell::new(Some(Seat::Batch(ticket))),
            leaving: Cell::new(false),
        };
        host.spawn(Box::pin(async move {
            let mut journey = pin!(pipeline.journey(reading, decision, expected));
            // A call must leave once its turn is complete, whatever its journey waits for by then.
            poll_fn(|cx| {
                if pipeline.leaving.take() {
                    pipeline.call.wake_with(cx.waker());
                    pipeline.move_to_background();
                }
                journey.as_mut().poll(cx)
            })
            .await;
        }));
    }

    async fn journey(
        &self,
        reading: Option<Reading>,
        decision: Option<Verdict<H::Value>>,
        expected: Option<Expected<H>>,
    ) {
        let outcome = async move {
            self.prepare(reading, decision, expected.as_ref()).await?;
            if self.call.policy.background {
                self.call.detached.set(true);
                self.move_to_background();
            }
            match expected {
                Some(expected) => Box::pin(self.hand_over(expected)).await.map(Some),
                None => self.run().await,
            }
        };
        let record = match outcome.await {
            Ok(Some(record)) => record,
            Ok(None) => return,
            Err(Halt::Paused) => return self.pause(),
            Err(Halt::Ended(ending)) => Box::pin(self.call.format(ending, 0.0)).await,
            Err(Halt::Stopped) => self.call.record_so_far(),
            Err(Halt::Failed(failure)) => {
                self.fail(failure);
                self.call.record_so_far()
            }
        };
        self.call.release_locks();
        if self.call.early_outcome.take().is_some() {
            self.background.changes.notify();
        }
        self.call.until(|| self.batch.is_sealed()).await;
        match self.seat.take() {
            Some(Seat::Batch(ticket)) => self.batch.settle(ticket, record, || {}),
            Some(Seat::Background(entry)) => self.background.finish(&entry, record),
            None => {}
        }
    }

    /// Everything before the tool. A resumed call goes on from the phase it paused in.
    async fn prepare(
        &self,
        reading: Option<Reading>,
        decision: Option<Verdict<H::Value>>,
        expected: Option<&Expected<H>>,
    ) -> Result<(), Halt<H>> {
        let call = &*self.call;
        if let Some(reading) = reading {
            // Only the end of the turn tells whether blank arguments were cut off.
            if reading == Reading::Blank {
                self.whole_turn().await?;
            }
            call.accept(reading).await?;
            if call.engine.config.hooks.before && call.phase.get() == Phase::New {
                self.whole_turn().await?;
                Box::pin(call.pass_before_hook()).await?;
            }
            call.declare_locks()?;
        }
        if !call.is_eager() {
            self.whole_turn().await?;
        }
        if call.policy.guarded && call.phase.get() == Phase::New {
            Box::pin(call.check_need_for_approval()).await?;
        }
        if call.phase.get() == Phase::Asking {
            expected.inspect(|expected| expected.set_awaited(false));
            Box::pin(call.win_approval(decision)).await?;
            expected.inspect(|expected| expected.set_awaited(true));
        }
        call.phase.set(Phase::Cleared);
        Ok(())
    }

    /// Locks, a slot, the tool and its after-hook. Gives `None` if the call was deferred.
    async fn run(&self) -> Result<Option<Record<H>>, Halt<H>> {
        let (call, engine) = (&*self.call, &*self.call.engine);
        if !call.try_locks().await {
            self.whole_turn().await?;
            Box::pin(call.take_locks()).await?;
        }
        let slots =
            if call.detached.get() { &engine.background_slots } else { &engine.blocking_slots };
        // Held through the after-hook, so that a hook that throws stops the calls waiting for it.
        let slot = Cell::new(Some(call.step(|| slots.acquire(call.order)).await?));
        call.commit_to_start().await?;
        call.start()?;
        let outgrow = || {
            slot.set(Some(engine.background_slots.force()));
            self.move_to_background();
        };
        let supervisor = call.supervisor(&outgrow);
        let ending = match supervisor.run().await {
            Ran::Finished(ending) => ending,
            Ran::GivenUp(ending) => {
                slot.take();
                ending
            }
            Ran::Deferred => {
                slot.take();
                call.until(|| self.batch.is_sealed()).await;
                call.detached.set(true);
                self.move_to_background();
                match self.seat.take() {
                    Some(Seat::Background(entry)) => {
                        deferred::begin(&self.background, entry);
                        return Ok(None);
                    }
                    // It was stopped before it could leave the batch.
                    seat => self.seat.set(seat),
                }
                call.ending_so_far()
            }
        };
        call.conclude(ending, call.host().recently() - call.started()).await.map(Some)
    }

    async fn whole_turn(&self) -> Result<(), Halt<H>> {
        if self.batch.is_sealed() {
            return Ok(());
        }
        Box::pin(self.call.step(|| self.call.until(|| self.batch.is_sealed()))).await
    }

    /// Gives the batch a placeholder. The call's real result is then owed to the background.
    pub fn move_to_background(&self) {
        if !self.batch.is_sealed() {
            return self.leaving.set(true);
        }
        match self.seat.take() {
            Some(Seat::Batch(ticket)) if !self.call.is_stopped() => {
                let entry = self.background.admit(self.call.clone(), self.batch.owner.get());
                self.seat.set(Some(Seat::Background(entry)));
                let announce = || self.call.announce(Event::Backgrounded(self.call.elapsed()));
                self.batch.settle(ticket, self.call.placeholder(), announce);
            }
            seat => self.seat.set(seat),
        }
    }

    fn pause(&self) {
        self.call.pause_locks();
        if let Some(Seat::Batch(ticket)) = self.seat.take() {
            self.batch.pause(ticket);
        }
    }

    /// User code other than the tool threw. In the background there is no batch left to fail.
    pub fn fail(&self, failure: Failed<H>) {
        let in_batch = self.with_ticket(|ticket| {
            if failure.origin == Origin::AfterCall {
                self.batch.silence(ticket);
            }
        });
        if in_batch {
            self.batch.fail(failure);
        } else {
            Failure::drop_or_report(failure, self.call.host());
        }
    }

    /// Lends out the ticket, and says whether the call still has one.
    pub fn with_ticket(&self, action: impl FnOnce(&Ticket)) -> bool {
        let seat = self.seat.take();
        let ticket = if let Some(Seat::Batch(ticket)) = &seat { Some(ticket) } else { None };
        let in_batch = ticket.map(action).is_some();
        self.seat.set(seat);
        in_batch
    }
}
