//! A scripted model, and the history.

use super::{Call, Caller, Data, Held, Process, Value, values::Feed};
use crate::{
    journal::{Fact, Message, Outcome, Source, Step as Seen},
    schedule::{Act, TurnEnd},
};
use futures::channel::mpsc::UnboundedSender;
use std::{cell::RefCell, rc::Rc};
use toolrun::{
    Delivery, Pending, RunStatus,
    host::{Model, ModelError, Results, RunEvent, Step, Wait},
};

pub struct Turn {
    steps: Feed<Step<Call, Value>>,
    calls: Rc<RefCell<Vec<usize>>>,
}

impl Process {
    pub fn has_open_calls(&self) -> bool {
        matches!(self.history.borrow().last(), Some(Message::Assistant(calls)) if !calls.is_empty())
    }

    pub fn read_delivery(&self, delivery: &Delivery<Self>) -> Vec<Outcome> {
        let mut rest = Some(&*delivery.message);
        for result in delivery.results() {
            rest = rest.and_then(|text| Some(text.split_once(&self.content(result))?.1));
        }
        self.world.expect(rest.is_some(), "a message does not hold its results in order");
        delivery.results().map(|result| result.outcome).collect()
    }
}

impl Model for Process {
    type Turn = Turn;

    fn before_model_call(
        &self,
        caller: &Caller,
        _: u32,
    ) -> impl Wait<Result<Value, Value>> + use<> {
        self.call_back(caller.request);
        let turns = &mut self.world.script.borrow_mut().turns;
        let act = turns.first_mut().map_or(Act::default(), |turn| std::mem::take(&mut turn.hook));
        self.perform(act, |this, throws| match throws {
            true => Err(this.thrown()),
            false => Ok(this.text(Source::User, 0)),
        })
    }

    fn call_model(&self, caller: &Caller, _overrides: Option<&Value>, _eager: bool) -> Turn {
        let (turn, request) = (self.world.next_turn(), caller.request);
        let batch = self.world.journal.borrow().entries.len();
        self.world.note(Fact::ModelCalled(self.history.borrow().clone()));
        let ((sender, steps), calls) = (Feed::new(), Rc::<RefCell<Vec<usize>>>::default());
        let last = turn.calls.len().saturating_sub(1) as f64 * turn.gap;
        let plans = Rc::new(RefCell::new(turn.calls.clone().into_iter()));
        let made = calls.clone();
        // Takes the next call, not a given one, so that shuffled timers keep the stream in order.
        let stream = Rc::new(move |this: &Self, sender: &UnboundedSender<_>| {
            let plan = plans.borrow_mut().next().filter(|_| !sender.is_closed())?;
            let call = this.new_call(plan, batch, request);
            made.borrow_mut().push(call.number);
            sender.unbounded_send(Step::Call(call)).ok()
        });
        for index in 0..turn.calls.len() {
            let (stream, sender) = (stream.clone(), sender.clone());
            self.after(index as f64 * turn.gap, move |this| _ = stream(this, &sender));
        }
        self.after(last + turn.end.0.unwrap_or(0.0), move |this| {
            while stream(this, &sender).is_some() {}
            let retryable = turn.end.1 == TurnEnd::Overloaded && turn.calls.is_empty();
            let _ = sender.unbounded_send(match turn.end.1 {
                TurnEnd::Finished => Step::Finished,
                TurnEnd::CutOff => Step::CutOff,
                _ => Step::Failed(ModelError {
                    error: this.thrown(),
                    retryable,
                    after_output: false,
                    retry_after: None,
                }),
            });
        });
        self.call_back(request);
        Turn { steps, calls }
    }

    fn next_step(&self, turn: &Turn) -> impl Wait<Step<Call, Value>> + use<> {
        turn.steps.next()
    }

    fn abandon_turn(&self, _turn: Turn, _reason: &Value) {
        self.world.note(Fact::ModelFailed);
        self.world.in_callback();
    }

    fn history_length(&self) -> usize {
        self.history.borrow().len()
    }

    fn truncate_history(&self, length: usize) {
        self.history.borrow_mut().truncate(length);
    }

    fn awaits_answer(&self) -> bool {
        !matches!(self.history.borrow().last(), None | Some(Message::Assistant(_)))
    }

    fn append_input(&self, input: Value) {
        self.history.borrow_mut().push(Message::Input(input.text().1));
    }

    fn append_delivery(&self, delivery: &Delivery<Self>) {
        self.history.borrow_mut().push(Message::Delivery(self.read_delivery(delivery)));
    }

    fn append_turn(&self, turn: Turn) {
        self.unsaved.set(true);
        turn.calls.borrow().iter().for_each(|call| self.note(*call, Seen::Sealed));
        self.history.borrow_mut().push(Message::Assistant(turn.calls.take()));
    }

    fn append_result(&self, result: &Held) {
        self.history.borrow_mut().push(Message::Tool(result.outcome));
    }

    fn successor(&self, caller: &Caller) -> Caller {
        Caller { request: caller.request, _held: self.values.clone() }
    }

    fn respond(
        &self,
        _: &Caller,
        status: RunStatus,
        _: &[Pending<Self>],
        asking: &[&Call],
    ) -> Value {
        let paused = status == RunStatus::NeedsApproval;
        self.world.expect(paused != asking.is_empty(), "a run pauses with nothing to approve");
        if self.world.setup.checkpoints && !self.destroyed.get() {
            let stored = self.world.stored.borrow();
            let saved = stored.as_ref().map_or(&[][..], |(_, history)| history);
            // Restoring closes a batch whose results are all in the snapshot.
            let history = self.history.borrow();
            let unsaved = history.strip_prefix(saved);
            let safe = unsaved.is_some_and(|it| it.iter().all(|it| matches!(it, Message::Tool(_))));
            self.world.expect(safe, "a run resolves before its history is saved");
        }
        self.hold(Data::Response(status))
    }

    fn run_event(&self, caller: &Caller, event: RunEvent<'_, Self>) {
        let fact = match event {
            RunEvent::Started => Fact::RunStarted,
            RunEvent::Completed(_) => Fact::RunEnded { ok: true },
            RunEvent::Failed(_) => Fact::RunEnded { ok: false },
            RunEvent::Continued(delivery) => Fact::Continued {
                results: self.read_delivery(delivery),
                running: self.world.engine().executor().has_pending(),
            },
            RunEvent::ContinuationLimit(_) => Fact::ContinuationLimit,
            RunEvent::Injected(..) => return self.call_back(caller.request),
        };
        match fact {
            Fact::RunStarted => self.world.expect(!self.in_run.replace(true), "two runs overlap"),
            Fact::RunEnded { .. } => self.in_run.set(false),
            _ => {}
        }
        self.world.note(fact);
        self.call_back(caller.request);
    }
}
