//! All that differs between two async runtimes.

use futures::{
    FutureExt, channel::oneshot, executor::LocalSpawner, future::LocalBoxFuture,
    task::LocalSpawnExt,
};
use std::{thread, time::Duration};

type Task = LocalBoxFuture<'static, ()>;

pub trait Platform {
    fn spawn(&self, task: Task);
    fn sleep(&self, span: Duration) -> Task;
}

pub struct Tokio;

impl Platform for Tokio {
    fn spawn(&self, task: Task) {
        tokio::task::spawn_local(task);
    }

    fn sleep(&self, span: Duration) -> Task {
        tokio::time::sleep(span).boxed_local()
    }
}

pub struct Futures(pub LocalSpawner);

impl Platform for Futures {
    fn spawn(&self, task: Task) {
        // This fails only once the pool is gone, and with it everyone who could wait for the task.
        let _ = self.0.spawn_local(task);
    }

    /// `futures` has no timer, so a thread keeps the time. It ends early if the sleep is dropped.
    fn sleep(&self, span: Duration) -> Task {
        let (ring, rung) = oneshot::channel();
        let (wanted, dropped) = std::sync::mpsc::channel::<()>();
        thread::spawn(move || ring.send(dropped.recv_timeout(span)));
        rung.map(move |_| drop(wanted)).boxed_local()
    }
}
