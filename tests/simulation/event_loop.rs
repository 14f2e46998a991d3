//! Tasks and timers on a clock that jumps to the next deadline.

use futures::future::LocalBoxFuture;
use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    sync::{Arc, Mutex},
    task::{Context, Wake, Waker},
};
use toolrun::Millis;

/// Stands for an async context: the number of the request that some code runs on behalf of.
pub type Origin = Option<usize>;

struct Task {
    future: LocalBoxFuture<'static, ()>,
    origin: Origin,
    waker: Waker,
}

struct Timer {
    action: Box<dyn FnOnce()>,
    survives_crash: bool,
}

struct Alert(u64, Arc<Mutex<Vec<u64>>>);

impl Wake for Alert {
    fn wake(self: Arc<Self>) {
        let mut ready = self.1.lock().unwrap();
        if !ready.contains(&self.0) {
            ready.push(self.0);
        }
    }
}

#[derive(Default)]
pub struct EventLoop {
    pub now: Cell<Millis>,
    pub origin: Cell<Origin>,
    pub shuffle: Cell<Option<u64>>,
    tasks: RefCell<BTreeMap<u64, Task>>,
    ready: Arc<Mutex<Vec<u64>>>,
    /// By deadline, then by age.
    timers: RefCell<BTreeMap<(u64, u64), Timer>>,
    last_id: Cell<u64>,
}

impl EventLoop {
    pub fn spawn(&self, origin: Origin, future: LocalBoxFuture<'static, ()>) {
        let id = self.next_id();
        let waker = Waker::from(Arc::new(Alert(id, self.ready.clone())));
        waker.wake_by_ref();
        self.tasks.borrow_mut().insert(id, Task { future, origin, waker });
    }

    /// Sets a timer that dies with the process.
    pub fn after(&self, span: Millis, action: impl FnOnce() + 'static) {
        self.set(span, Timer { action: Box::new(action), survives_crash: false });
    }

    /// Sets a timer outside the process.
    pub fn elsewhere_after(&self, span: Millis, action: impl FnOnce() + 'static) {
        self.set(span, Timer { action: Box::new(action), survives_crash: true });
    }

    /// Polls one task or fires one timer, without moving the clock. False if none is ready.
    pub fn step(&self) -> bool {
        let now = ..=(self.now.get() as u64, u64::MAX);
        let tasks = self.ready.lock().unwrap().len();
        let timers = self.timers.borrow().range(now).count();
        if tasks + timers == 0 {
            return false;
        }
        let choice = self.choose(tasks + timers);
        if choice < tasks {
            let id = self.ready.lock().unwrap().remove(choice);
            self.poll(id);
        } else {
            let key = *self.timers.borrow().keys().nth(choice - tasks).unwrap();
            let timer = self.timers.borrow_mut().remove(&key).unwrap();
            (timer.action)();
        }
        true
    }

    /// Moves the clock to the next deadline. False if there is none.
    pub fn jump(&self) -> bool {
        let next = self.timers.borrow().keys().next().copied();
        next.inspect(|(at, _)| self.now.set(*at as Millis)).is_some()
    }

    pub fn task_count(&self) -> usize {
        self.tasks.borrow().len()
    }

    pub fn crash(&self) {
        drop(self.tasks.take());
        let mut timers = self.timers.take();
        timers.retain(|_, timer| timer.survives_crash);
        self.timers.replace(timers);
    }

    fn poll(&self, id: u64) {
        let Some(mut task) = self.tasks.borrow_mut().remove(&id) else { return };
        self.origin.set(task.origin);
        if task.future.as_mut().poll(&mut Context::from_waker(&task.waker)).is_pending() {
            self.tasks.borrow_mut().insert(id, task);
        }
        self.origin.set(None);
    }

    fn choose(&self, count: usize) -> usize {
        let Some(state) = self.shuffle.get() else { return 0 };
        let state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.shuffle.set(Some(state));
        (state >> 33) as usize % count
    }

    fn set(&self, span: Millis, timer: Timer) {
        let at = (self.now.get() + span.max(0.0)) as u64;
        self.timers.borrow_mut().insert((at, self.next_id()), timer);
    }

    fn next_id(&self) -> u64 {
        self.last_id.replace(self.last_id.get() + 1)
    }
}
