//! Calls that the host runs: gathering them into a request, and sorting its reports back out.

use super::Batch;
use crate::{
    Ending, Failed, Failure, Origin,
    call::{Call, Phase},
    engine::Engine,
    host::{Host, Report},
    wait::{Signal, unless},
};
use futures::channel::oneshot;
use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

/// What a request says about one of its calls.
pub enum Mail<H: Host> {
    Early(Ending<H::Value>),
    /// The host's last word, or `None` if it left the call out.
    Final(Option<Ending<H::Value>>),
    Rejected(Failed<H>),
}

/// The calls that will share the next request.
pub struct Handover<H: Host> {
    preparing: Cell<usize>,
    asking: Cell<usize>,
    ready: RefCell<BTreeMap<u64, Rc<Mailbox<H>>>>,
    progress: Signal,
}

struct Mailbox<H: Host> {
    call: Rc<Call<H>>,
    claimed: Cell<bool>,
    early: Cell<Option<Mail<H>>>,
    last: Cell<Option<Mail<H>>>,
    /// Shared by the calls of a request. Its receiver learns when the last of them has left.
    interest: Cell<Option<Rc<oneshot::Sender<()>>>>,
}

/// A call that the next request waits for, until this is dropped.
pub struct Expected<H: Host> {
    handover: Rc<Handover<H>>,
    asking: Cell<bool>,
}

/// One call's end of a request.
pub struct Inbox<H: Host>(Rc<Mailbox<H>>);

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

    pub fn join(self, call: &Rc<Call<H>>) -> Inbox<H> {
        let mailbox = Rc::new(Mailbox {
            call: call.clone(),
            claimed: Cell::new(false),
            early: Cell::new(None),
            last: Cell::new(None),
            interest: Cell::new(None),
        });
        let mut ready = self.handover.ready.borrow_mut();
        ready.insert(call.order, mailbox.clone());
        if ready.len() == 1 {
            call.host().spawn(Box::pin(self.handover.clone().send(call.engine.clone())));
        }
        Inbox(mailbox)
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

impl<H: Host> Inbox<H> {
    pub fn next(&self) -> impl Future<Output = Mail<H>> {
        self.0.call.until_some(|| self.0.early.take().or_else(|| self.0.last.take()))
    }
}

impl<H: Host> Drop for Inbox<H> {
    fn drop(&mut self) {
        self.0.interest.take();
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

        let (interest, deserted) = oneshot::channel();
        let (ids, mailboxes) = address(self.ready.take(), interest);
        let calls: Vec<_> = ids
            .iter()
            .filter_map(|id| Some((id.as_str(), &mailboxes.get(id)?.call.source)))
            .collect();
        if calls.is_empty() {
            return;
        }
        let (host, hooks) = (&*engine.host, engine.config.hooks);
        let early = !(hooks.before || hooks.after || hooks.approval || host.any_tool_guarded());
        let request = host.hand_over(&calls, early);
        if unless(deserted, sort_reports(host, &request, &mailboxes)).await.is_none() {
            host.abandon_request(&request);
        }
    }
}

/// Starts the calls that are still wanted, and gives each an id of its own. The ids are in order.
fn address<H: Host>(
    ready: BTreeMap<u64, Rc<Mailbox<H>>>,
    interest: oneshot::Sender<()>,
) -> (Vec<String>, BTreeMap<String, Rc<Mailbox<H>>>) {
    let interest = Rc::new(interest);
    let (mut ids, mut mailboxes) = (Vec::new(), BTreeMap::new());
    for mailbox in ready.values().filter(|mailbox| mailbox.call.start().is_ok()) {
        let mut id = mailbox.call.id();
        while mailboxes.contains_key(&id) {
            id = format!("{id}_{}", ids.len());
        }
        mailbox.interest.set(Some(interest.clone()));
        mailbox.call.wake();
        mailboxes.insert(id.clone(), mailbox.clone());
        ids.push(id);
    }
    // A listener that heard one call start may have stopped those before it.
    ids.retain(|id| {
        let stopped = mailboxes.get(id).filter(|mailbox| mailbox.call.is_stopped());
        stopped.inspect(|mailbox| mailbox.call.phase.set(Phase::Starting)).is_none()
    });
    (ids, mailboxes)
}

async fn sort_reports<H: Host>(
    host: &H,
    request: &H::Value,
    mailboxes: &BTreeMap<String, Rc<Mailbox<H>>>,
) {
    let close = |last: &dyn Fn() -> Mail<H>| {
        for mailbox in mailboxes.values() {
            mailbox.last.set(Some(last()));
            mailbox.call.wake();
        }
    };
    loop {
        match host.next_report(request).await {
            Report::Early(id, ending) => {
                if let Some(mailbox) = mailboxes.get(&id).filter(|it| !it.claimed.replace(true)) {
                    mailbox.early.set(Some(Mail::Early(ending)));
                    mailbox.call.wake();
                }
            }
            Report::Resolved(results) => {
                close(&|| Mail::Final(None));
                // Backwards, so that the first of two results for one id is the one that stays.
                for (id, ending) in results.into_iter().rev() {
                    if let Some(mailbox) = mailboxes.get(&id) {
                        mailbox.last.set(Some(Mail::Final(Some(ending))));
                    }
                }
                return;
            }
            Report::Rejected(error) => {
                let failure = Failure::new(Origin::Request, error, None);
                return close(&|| Mail::Rejected(failure.clone()));
            }
        }
    }
}
