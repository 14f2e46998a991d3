//! One request of a caller's, from its start to its end: the thing that an abort stops.

use crate::{Failed, batch::Batch, engine::Owner, host::Host, wait::Signal};
use futures::future::{Either, select};
use std::{
    cell::{OnceCell, RefCell},
    pin::pin,
    rc::Rc,
};

/// One batch, run or wait. Make it with [`Executor::scope`](crate::Executor::scope), and stop it
/// with [`Executor::abort`](crate::Executor::abort) rather than by dropping its future.
pub struct Scope<H: Host> {
    /// Who asked.
    pub caller: H::Caller,
    pub(crate) owner: Owner,
    pub(super) batch: RefCell<Option<Rc<Batch<H>>>>,
    aborted: OnceCell<Failed<H>>,
    signal: Signal,
}

impl<H: Host> Scope<H> {
    pub(super) fn new(caller: H::Caller, owner: Owner) -> Rc<Self> {
        let (batch, aborted, signal) = Default::default();
        Rc::new(Self { caller, owner, batch, aborted, signal })
    }

    pub(super) fn abort(&self, reason: &Failed<H>) {
        if self.aborted.set(reason.clone()).is_ok() {
            self.signal.notify();
            let batch = self.batch.borrow().clone();
            batch.inspect(|batch| batch.abort(&reason.error));
        }
    }

    pub(crate) fn check(&self) -> Result<(), Failed<H>> {
        self.aborted.get().cloned().map_or(Ok(()), Err)
    }

    /// Waits for `work`, or fails as soon as the scope is aborted.
    pub(crate) async fn guard<T>(&self, work: impl Future<Output = T>) -> Result<T, Failed<H>> {
        self.check()?;
        let aborted = pin!(self.signal.until_some(|| self.aborted.get().cloned()));
        match select(pin!(work), aborted).await {
            Either::Left((value, _)) => self.check().map(|()| value),
            Either::Right((reason, _)) => Err(reason),
        }
    }
}
