//! The checks that need the moment itself, and could not be made on a journal.

use crate::{
    host::Process,
    world::{Engine, World},
};
use std::rc::Rc;
use toolrun::PendingStatus;

impl World {
    /// Nothing more can happen until the clock moves.
    pub fn inspect_at_rest(&self) {
        self.check_alarm();
        self.check_saved();
    }

    /// The process may stay alive only for work that is under way in it.
    fn check_alarm(&self) {
        let (process, engine) = (self.process(), self.engine());
        let Some(alarm) = process.alarm.get() else { return };
        if !self.requests.any_open() && !process.in_run.get() {
            let pending = engine.executor().pending();
            self.expect(!pending.is_empty(), "an alarm is set with no work left");
            let here = pending.iter().any(|it| it.result().is_some() || !it.call().is_deferred());
            self.expect(here || !alarm.keep_alive, "a deferred call keeps the process alive");
        }
    }

    fn check_saved(&self) {
        let process = self.process();
        if self.setup.checkpoints && !process.saving.get() && !process.destroyed.get() {
            self.expect(!process.unsaved.take(), "a change is not checkpointed");
        }
    }

    /// With nothing more to happen, nothing may be left of the work, and then of the engine.
    pub fn inspect_at_the_end(&self, process: Rc<Process>, engine: Engine) {
        let pending = engine.executor().pending();
        let running = pending.iter().any(|it| it.status() == PendingStatus::Running);
        self.expect(!self.requests.any_open(), "a request never ends");
        self.expect(!running || process.destroyed.get(), "a background call never ends");
        self.expect(self.events.task_count() == 0, "a task is left");
        self.expect(process.alarm.get().is_none(), "an alarm is left");
        let kept = Rc::strong_count(&process.calls) - 1;
        let accounted = kept == pending.len() || process.has_open_calls();
        self.expect(accounted, "the engine keeps a call that is over");
        self.journal.borrow_mut().history = process.history.take();
        self.journal.borrow_mut().queued =
            pending.iter().filter_map(|it| Some(it.result()?.outcome)).collect();

        drop((pending, engine));
        self.expect(Rc::strong_count(&process) == 1, "the engine outlives its last reference");
        self.expect(Rc::strong_count(&process.values) == 1, "a value is left");
        process.alive.set(false);
        self.events.crash();
        self.requests.forget();
    }
}
