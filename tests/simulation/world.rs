//! Plays a schedule: its moves, its crashes, and what outlives a process.

use crate::{
    event_loop::EventLoop,
    host::{Process, Value},
    journal::{Entry, Fact, Journal, Message},
    schedule::{Action, Cue, Move, Schedule, Setup, Turn},
    user::Requests,
};
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};
use toolrun::{Agent, BackgroundConfig, Config, Executor, HookSet, Snapshot};

/// Far more than any schedule needs, so passing it means a loop that never ends.
const MAX_STEPS: u32 = 20_000;

pub type Saved = (Snapshot<Value>, Vec<Message>);

#[derive(Clone)]
pub enum Engine {
    Executor(Rc<Executor<Process>>),
    Agent(Rc<Agent<Process>>),
}

impl Engine {
    pub fn executor(&self) -> &Executor<Process> {
        match self {
            Self::Executor(executor) => executor,
            Self::Agent(agent) => agent.executor(),
        }
    }
}

#[derive(Default)]
pub struct World {
    pub setup: Setup,
    pub events: EventLoop,
    pub journal: RefCell<Journal>,
    /// What is left to play.
    pub script: RefCell<Schedule>,
    pub stored: RefCell<Option<Saved>>,
    /// The deferred calls whose jobs are done.
    pub jobs: RefCell<Vec<usize>>,
    pub requests: Requests,
    pub crash_due: Cell<bool>,
    /// How many errors user code has thrown.
    pub errors: Cell<usize>,
    life: Cell<usize>,
    running: RefCell<Option<(Rc<Process>, Engine)>>,
    moves: RefCell<VecDeque<Move>>,
}

impl World {
    pub fn play(schedule: Schedule) -> Journal {
        let world = Rc::new(Self {
            setup: schedule.setup,
            moves: RefCell::new(schedule.moves.iter().copied().collect()),
            ..Self::default()
        });
        world.events.shuffle.set(schedule.shuffle);
        world.script.replace(schedule);
        world.boot();
        world.act(Action::Run);
        world.await_cue();
        let mut steps = 0..MAX_STEPS;
        while steps.next().is_some() && world.advance() {}
        world.expect(!steps.is_empty(), "the engine never comes to rest");
        let (process, engine) = world.running.take().unwrap();
        world.inspect_at_the_end(process, engine);
        let shuffled = world.events.shuffle.get().is_some();
        Journal { setup: world.setup, shuffled, ..world.journal.take() }
    }

    pub fn note(&self, fact: Fact) {
        let entries = &mut self.journal.borrow_mut().entries;
        let (at, life) = (self.events.now.get(), self.life.get());
        entries.push(Entry { index: entries.len(), at, life, fact });
    }

    pub fn expect(&self, holds: bool, otherwise: &str) {
        if !holds {
            self.note(Fact::Broken(otherwise.into()));
        }
    }

    pub fn process(&self) -> Rc<Process> {
        self.running.borrow().as_ref().unwrap().0.clone()
    }

    pub fn engine(&self) -> Engine {
        self.running.borrow().as_ref().unwrap().1.clone()
    }

    pub fn next_turn(&self) -> Turn {
        let turns = &mut self.script.borrow_mut().turns;
        if turns.is_empty() { Turn::default() } else { turns.remove(0) }
    }

    /// The engine has called user code, which may call back in.
    pub fn in_callback(self: &Rc<Self>) {
        self.count_down(true);
    }

    fn advance(self: &Rc<Self>) -> bool {
        if self.crash_due.take() {
            self.crash();
        }
        if self.events.step() {
            self.count_down(false);
            return true;
        }
        self.inspect_at_rest();
        self.events.jump() || self.make_move() || self.decide_what_is_left()
    }

    fn count_down(self: &Rc<Self>, in_callback: bool) {
        let due = match (self.moves.borrow_mut().front_mut(), in_callback) {
            (Some(Move(Cue::Callbacks(left), _)), true)
            | (Some(Move(Cue::Steps(left), _)), false) => {
                left.checked_sub(1).map(|fewer| *left = fewer).is_none()
            }
            _ => false,
        };
        if due {
            self.make_move();
        }
    }

    fn make_move(self: &Rc<Self>) -> bool {
        let Some(Move(_, action)) = self.moves.borrow_mut().pop_front() else { return false };
        self.await_cue();
        self.act(action);
        true
    }

    fn await_cue(self: &Rc<Self>) {
        if let Some(&Move(Cue::After(span), _)) = self.moves.borrow().front() {
            let world = self.clone();
            self.events.elsewhere_after(span, move || _ = world.make_move());
        }
    }

    fn decide_what_is_left(self: &Rc<Self>) -> bool {
        let process = self.process();
        let paused = process.has_open_calls() && !process.destroyed.get();
        (paused && !self.requests.any_open()).then(|| self.act(Action::Resume(!0))).is_some()
    }

    fn boot(self: &Rc<Self>) {
        let (process, config) = (Process::new(self), config(self.setup));
        let engine = match self.setup.agent {
            true => Engine::Agent(Agent::new(process.clone(), config)),
            false => Engine::Executor(Rc::new(Executor::new(process.clone(), config))),
        };
        self.running.replace(Some((process, engine)));
    }

    fn crash(self: &Rc<Self>) {
        let (Engine::Agent(agent), process) = (self.engine(), self.process()) else { return };
        if !self.setup.checkpoints {
            if process.destroyed.get() {
                return;
            }
            self.stored.replace(Some((agent.snapshot(), process.history.borrow().clone())));
        }
        process.alive.set(false);
        self.events.crash();
        self.requests.forget();
        self.life.set(self.life.get() + 1);
        self.boot();
        let (Engine::Agent(agent), process) = (self.engine(), self.process()) else { return };
        let tasks = self.events.task_count();
        if let Some((snapshot, history)) = self.stored.borrow().clone() {
            process.history.replace(history);
            self.expect(agent.restore(snapshot).is_ok(), "a snapshot is refused");
        }
        self.note(Fact::Restored(process.history.borrow().clone()));
        self.expect(process.alarm.get().is_none(), "restoring sets an alarm");
        self.expect(self.events.task_count() <= tasks + 1, "restoring starts more than a save");
        // A queue brings its outcomes again, not knowing which were saved.
        self.jobs.take().into_iter().for_each(|call| self.finish_job(call, 10.0));
    }
}

fn config(setup: Setup) -> Config {
    let (usual, background) = (Config::default(), BackgroundConfig::default());
    let count = |limit: Option<usize>, usual| limit.map_or(usual, |limit| limit as f64);
    Config {
        concurrency: count(setup.slots, usual.concurrency),
        timeout: setup.timeout.unwrap_or(usual.timeout),
        max_iterations: count(setup.max_iterations, usual.max_iterations),
        async_tools: BackgroundConfig {
            auto_continue: !setup.manual,
            batch_window_ms: setup.window,
            async_timeout: setup.background_timeout.unwrap_or(background.async_timeout),
            concurrency: count(setup.background_slots, background.concurrency),
            max_continuations: count(setup.max_continuations, background.max_continuations),
        },
        hooks: HookSet {
            before: setup.before_hook,
            approval: setup.approver,
            after: setup.after_hook,
            model: setup.model_hook,
            checkpoint: setup.checkpoints,
        },
        ..usual
    }
}
