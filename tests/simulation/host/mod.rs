//! A host whose user code follows the schedule. It behaves as the JavaScript one does.

mod hooks;
mod model;
mod requests;
mod store;
mod tools;
mod values;

pub use values::{Call, Caller, Data, Held, Value};

use crate::{
    journal::{Fact, Message, Source, Step},
    schedule::Act,
    world::World,
};
use futures::{FutureExt, channel::oneshot, future::LocalBoxFuture};
use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};
use toolrun::{
    Failure, Millis,
    host::{Alarm, Event, Observer, Runtime, Values},
};

/// One life of the program, from its start to its end or its crash.
pub struct Process {
    pub world: Rc<World>,
    pub alive: Cell<bool>,
    pub destroyed: Cell<bool>,
    pub in_run: Cell<bool>,
    pub alarm: Cell<Option<Alarm>>,
    pub history: RefCell<Vec<Message>>,
    /// Each call, and each other value, holds one of these, so that their counts show a leak.
    pub calls: Rc<()>,
    pub values: Rc<()>,
    pub saving: Cell<bool>,
    /// Whether something worth keeping has happened since a checkpoint was last taken.
    pub unsaved: Cell<bool>,
    this: Weak<Self>,
}

impl Process {
    pub fn new(world: &Rc<World>) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            world: world.clone(),
            alive: Cell::new(true),
            destroyed: Cell::default(),
            in_run: Cell::default(),
            alarm: Cell::default(),
            history: RefCell::default(),
            calls: Rc::default(),
            values: Rc::default(),
            saving: Cell::default(),
            unsaved: Cell::default(),
            this: this.clone(),
        })
    }

    pub fn note(&self, call: usize, step: Step) {
        self.world.note(Fact::Call(call, step));
    }

    /// User code runs on behalf of this request.
    fn call_back(&self, request: usize) {
        let origin = self.world.events.origin.get();
        self.world.expect(origin == Some(request), "user code runs in another's async context");
        self.world.in_callback();
    }

    fn after(&self, span: Millis, action: impl FnOnce(&Self) + 'static) {
        let this = self.this.upgrade().unwrap();
        self.world.events.after(span, move || action(&this));
    }

    /// Plays an act. As a promise does, it goes on whether or not the engine still waits.
    fn perform<A: 'static, T: 'static>(
        &self,
        Act(time, what): Act<A>,
        answer: impl FnOnce(&Self, A) -> T + 'static,
    ) -> Reply<T> {
        let (sender, receiver) = oneshot::channel();
        let reply = move |this: &Self| drop(sender.send(answer(this, what)));
        match time {
            Some(span) => self.after(span, reply),
            None => reply(self),
        }
        wait(receiver)
    }
}

type Reply<T> = LocalBoxFuture<'static, T>;

fn wait<T: 'static>(receiver: oneshot::Receiver<T>) -> Reply<T> {
    receiver.map(|reply| reply.expect("only a crash drops a reply")).boxed_local()
}

impl Values for Process {
    type Value = Value;
    type Call = Call;
    type Result = Held;
    type Caller = Caller;

    fn error(&self, _message: &str) -> Value {
        self.text(Source::Engine, 0)
    }
}

impl Runtime for Process {
    fn now(&self) -> Millis {
        self.world.events.now.get()
    }

    fn set_alarm(&self, alarm: Option<Alarm>) {
        self.alarm.set(alarm);
        if let Some(Alarm { at, .. }) = alarm.filter(|_| self.alive.get()) {
            self.after(at - self.now(), move |this| {
                if this.alarm.get().is_some_and(|alarm| alarm.at == at) {
                    this.alarm.set(None);
                    this.world.engine().executor().ring();
                }
            });
        }
    }

    fn spawn(&self, task: LocalBoxFuture<'static, ()>) {
        if self.alive.get() {
            self.world.events.spawn(self.world.events.origin.get(), task);
        }
    }
}

impl Observer for Process {
    fn event(&self, call: &Call, event: Event<'_, Held>) {
        match event {
            Event::Called | Event::Approval | Event::Started => {}
            Event::Result(result) => {
                // An early report is not the last word.
                self.unsaved.set(self.unsaved.get() || !call.plan.tool.hosted);
                self.note(call.number, Step::Announced(result.outcome));
            }
            Event::Backgrounded(_) => self.note(call.number, Step::Backgrounded),
            Event::Completed(_) | Event::Failed(_) | Event::TimedOut(_) | Event::Cancelled => {
                self.unsaved.set(true);
                self.note(call.number, Step::Queued);
            }
        }
        self.world.in_callback();
    }

    fn report(&self, failure: &Failure<Self>, results: &[&Held], _rejects: bool) {
        if self.alive.get() {
            let results = results.iter().map(|result| result.outcome).collect();
            self.world.note(Fact::Reported(failure.origin, failure.error.text(), results));
            self.world.in_callback();
        }
    }
}
