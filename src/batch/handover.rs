//! Gathering the calls that the host runs, so that it gets a batch's in one request.

use super::{
    Batch,
    request::{Mailbox, Request},
};
use crate::{
    call::Call,
    engine::Engine,
    host::Host,
    wait::{Line, Signal, unless},
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

/// The calls that will share the next request.
pub struct Handover<H: Host> {
    preparing: Cell<usize>,
    asking: Cell<usize>,
    ready: RefCell<Line<Rc<Mailbox<H>>>>,
    progress: Signal,
}

/// A call that the next request waits for, until this is dropped.
pub struct Expected<H: Host> {
    handover: Rc<Handover<H>>,
    asking: Cell<bool>,
}

impl<H: Host> Batch<H> {
    /// A blocking call joins the batch's request. A background call has one to itself.
    pub fn expect(&self, call: &Call<H>) -> Expected<H> {
        let fresh = || {
            Rc::new(Handover {
                preparing: Cell::new(0),
                asking: Cell::new(0),
                ready: RefCell::default(),
                progress: Signal::default(),
            })
        };
        let handover =
            if call.policy.background { fresh() } else { self.handover.get_or_init(fresh).clone() };
        let expected = Expected { handover, asking: Cell::new(false) };
        expected.count(1);
        expected
    }
}

impl<H: Host> Expected<H> {
    /// While a call waits for approval, the request need not wait for it.
    pub fn set_asking(&self, asking: bool) {
        self.count(-1);
        self.asking.set(asking);
        self.count(1);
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

    fn count(&self, change: isize) {
        let handover = &self.handover;
        let counter = if self.asking.get() { &handover.asking } else { &handover.preparing };
        counter.set(counter.get().saturating_add_signed(change));
        handover.progress.notify();
    }
}

impl<H: Host> Drop for Expected<H> {
    fn drop(&mut self) {
        self.count(-1);
    }
}

impl<H: Host> Handover<H> {
    async fn send(self: Rc<Self>, engine: Rc<Engine<H>>) {
        // An approver that answers at once should not split the request; a person should.
        let all_in = self.progress.until(|| self.preparing.get() + self.asking.get() == 0);
        let only_people_left = async {
            self.progress.until(|| self.preparing.get() == 0).await;
            engine.timers.sleep(0.0).await;
            self.progress.until(|| self.preparing.get() == 0).await;
        };
        unless(only_people_left, all_in).await;
        let ready = self.ready.take().values().cloned().collect();
        Request::send(&engine, ready).await;
    }
}
