//! What all the calls of one conversation share.

use crate::{
    Config, Failed, Failure, Origin,
    checkpoints::Checkpoints,
    host::Host,
    wait::{Locks, Slots, Timers},
};
use futures::FutureExt;
use std::{cell::Cell, rc::Rc};

/// The run that a batch or a background call belongs to.
#[derive(Clone, Copy, PartialEq)]
pub struct Owner {
    pub id: u64,
    /// The run that a person started: this one, or the one that this continues.
    pub root: u64,
}

impl Owner {
    /// The owner of what comes out of a snapshot.
    pub const NOBODY: Self = Self { id: 0, root: 0 };
}

pub struct Engine<H: Host> {
    pub host: Rc<H>,
    pub config: Config,
    pub timers: Timers<H>,
    pub blocking_slots: Slots,
    pub background_slots: Slots,
    pub locks: Rc<Locks>,
    pub checkpoints: Rc<Checkpoints<H>>,
    pub destroyed: Cell<bool>,
    last_order: Cell<u64>,
}

impl<H: Host> Engine<H> {
    pub fn new(host: Rc<H>, config: Config) -> Self {
        Self {
            timers: Timers::new(host.clone()),
            blocking_slots: Slots::new(config.concurrency),
            background_slots: Slots::new(config.async_tools.concurrency),
            locks: Rc::default(),
            checkpoints: Checkpoints::new(host.clone()),
            destroyed: Cell::new(false),
            last_order: Cell::new(0),
            host,
            config,
        }
    }

    /// A number greater than any before it. Calls and runs are told apart, and served, by these.
    pub fn next_order(&self) -> u64 {
        self.last_order.set(self.last_order.get() + 1);
        self.last_order.get()
    }

    /// Whether tools may start before the model's turn is complete. Hooks and checkpoints are
    /// only shown calls that are certain to enter the history.
    pub fn allows_eager(&self) -> bool {
        let hooks = self.config.hooks;
        !(hooks.before || hooks.after || hooks.checkpoint)
    }

    /// Runs a task as far as it goes at once, and spawns the rest.
    pub fn start(&self, task: impl Future<Output = ()> + 'static) {
        let mut task = task.boxed_local();
        if (&mut task).now_or_never().is_none() {
            self.host.spawn(task);
        }
    }

    pub fn refusal(&self, message: &str) -> Failed<H> {
        Failure::new(Origin::Refusal, self.host.error(message), None)
    }
}
