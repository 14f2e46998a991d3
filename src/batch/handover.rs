//! Gathering the calls that the host runs, so that it gets a batch's in one request.

use super::{
    Batch,
    request::{Mailbox, Request},
};
use crate::{
    call::Call,
    engine::Engine,
    host::Host,
    wait::{Line, Signal},
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

/// The calls that will share the next request.
pub struct Handover<H: Host> {
    /// How many calls it still waits for.
    awaited: Cell<usize>,
    ready: RefCell<Line<Rc<Mailbox<H>>>>,
    progress: Signal,
}

/// A call that the next request waits for, until this is dropped.
pub struct Expected<H: Host> {
    handover: Rc<Handover<H>>,
    awaited: Cell<bool>,
}

impl<H: Host> Batch<H> {
    /// A blocking call joins the batch's request. A background call has one to itself.
    pub fn expect(&self, call: &Call<H>) -> Expected<H> {
        let fresh = || {
            let (awaited, ready, progress) = Default::default();
            Rc::new(Handover { awaited, ready, progress })
        };
        let handover =
            if call.policy.background { fresh() } else { self.handover.get_or_init(fresh).clone() };
        let expected = Expected { handover, awaited: Cell::new(false) };
        expected.set_awaited(true);
        expected
    }
}

impl<H: Host> Expected<H> {
    /// The request does not wait for a call while that waits for approval.
    pub fn set_awaited(&self, awaited: bool) {
        let count = &self.handover.awaited;
        count.set(count.get() + usize::from(awaited) - usize::from(self.awaited.replace(awaited)));
        self.handover.progress.notify();
    }

    pub fn join(self, call: &Rc<Call<H>>) -> Rc<Mailbox<H>> {
        let mailbox = Mailbox::new(call.clone());
        let mut ready = self.handover.ready.borrow_mut();
        ready.insert(call.order, mailbox.clone());
        if ready.len() == 1 {
            call.host().spawn(Box::pin(self.handover.clone().send(call.engine.clone())));
        }
        mailbox
    }
}

impl<H: Host> Drop for Expected<H> {
    fn drop(&mut self) {
        self.set_awaited(false);
    }
}

impl<H: Host> Handover<H> {
    async fn send(self: Rc<Self>, engine: Rc<Engine<H>>) {
        self.progress.until(|| self.awaited.get() == 0).await;
        let ready = self.ready.take().values().cloned().collect();
        Request::send(&engine, ready).await;
    }
}
