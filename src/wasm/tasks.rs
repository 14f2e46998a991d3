//! Futures that JavaScript drives, each group in the async context it began in.
//!
//! `spawn_local` would put every run on one queue, and so in whichever `AsyncLocalStorage` scope
//! woke it first. Here each request has a task of its own, polled from a promise's reaction each
//! time that it is woken, and what a future spawns joins its task.

use super::{bridge::js, handle::Handle, table::Table};
use futures::{StreamExt, future::LocalBoxFuture, stream::FuturesUnordered};
use std::{
    cell::RefCell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, Wake, Waker},
};

type Job = LocalBoxFuture<'static, ()>;

/// Jobs spawned during the current call into wasm.
pub type Spawned = RefCell<Vec<Job>>;

struct Task {
    jobs: FuturesUnordered<Job>,
    alert: Arc<Alert>,
    _driver: Handle,
}

struct Alert {
    driver: u32,
    /// Whether a poll is under way or has been asked for.
    awake: AtomicBool,
    again: AtomicBool,
}

impl Wake for Alert {
    fn wake(self: Arc<Self>) {
        self.again.store(true, Relaxed);
        if !self.awake.swap(true, Relaxed) {
            js(|js| js.wake(self.driver));
        }
    }
}

#[derive(Default)]
pub struct Tasks(Table<Task>);

impl Tasks {
    /// Gives jobs to a driver that is about to poll them.
    pub fn add(&self, driver: Handle, jobs: Vec<Job>) {
        let alert = Arc::new(Alert { driver: driver.0, awake: true.into(), again: false.into() });
        self.0.insert(driver.0, Task { jobs: jobs.into_iter().collect(), alert, _driver: driver });
    }

    /// Runs a task's jobs until none can go on. True when all are done.
    pub fn poll(&self, driver: u32, spawned: &Spawned) -> bool {
        let Some(mut task) = self.0.remove(driver) else { return true };
        let waker = Waker::from(task.alert.clone());
        loop {
            task.alert.again.store(false, Relaxed);
            let progress = task.jobs.poll_next_unpin(&mut Context::from_waker(&waker));
            let grew = !spawned.borrow().is_empty();
            task.jobs.extend(spawned.borrow_mut().drain(..));
            match progress {
                _ if grew => {}
                Poll::Ready(None) => return true,
                Poll::Pending if !task.alert.again.load(Relaxed) => break,
                _ => {}
            }
        }
        task.alert.awake.store(false, Relaxed);
        self.0.insert(driver, task);
        false
    }
}
