//! One request to the host: sending it, and sorting its reports back out to its calls.

use crate::{
    Ending, Failed, Failure, Origin,
    call::{Call, Phase},
    engine::Engine,
    host::{Host, Report},
    ids::Ids,
    wait::unless,
};
use futures::channel::oneshot;
use std::{cell::Cell, rc::Rc};

/// What a request says about one of its calls.
pub enum Mail<H: Host> {
    Early(Ending<H::Value>),
    /// The host's last word, or `None` if it left the call out.
    Final(Option<Ending<H::Value>>),
    Rejected(Failed<H>),
}

/// Where a request leaves one call's mail.
pub struct Mailbox<H: Host> {
    call: Rc<Call<H>>,
    /// Set by the first early report, so that repeats are ignored.
    claimed: Cell<bool>,
    early: Cell<Option<Mail<H>>>,
    last: Cell<Option<Mail<H>>>,
    /// Shared by the calls of a request. Its receiver learns when the last of them has left.
    interest: Cell<Option<Rc<oneshot::Sender<()>>>>,
}

impl<H: Host> Mailbox<H> {
    pub fn new(call: Rc<Call<H>>) -> Rc<Self> {
        let (claimed, early, last, interest) = Default::default();
        Rc::new(Self { call, claimed, early, last, interest })
    }

    pub fn next(&self) -> impl Future<Output = Mail<H>> {
        self.call.until_some(|| self.early.take().or_else(|| self.last.take()))
    }

    /// The call has stopped waiting.
    pub fn leave(&self) {
        self.interest.take();
    }
}

pub struct Request<H: Host> {
    mailboxes: Vec<Rc<Mailbox<H>>>,
    positions: Ids,
}

impl<H: Host> Request<H> {
    /// Hands over those of the calls that are still wanted, and lasts while any of them waits.
    pub async fn send(engine: &Engine<H>, mut mailboxes: Vec<Rc<Mailbox<H>>>) {
        mailboxes.retain(|mailbox| mailbox.call.start().is_ok());
        // A listener that heard one call start may have stopped those before it.
        mailboxes.retain(|mailbox| {
            let stopped = mailbox.call.is_stopped();
            mailbox.call.phase.set(if stopped { Phase::Starting } else { Phase::Running });
            !stopped
        });
        if mailboxes.is_empty() {
            return;
        }
        let mut request = Self { mailboxes, positions: Ids::default() };
        let (ids, deserted) = request.address();
        let sources = request.mailboxes.iter().map(|mailbox| &mailbox.call.source);
        let calls: Vec<_> = ids.iter().map(String::as_str).zip(sources).collect();

        let (host, hooks) = (&*engine.host, engine.config.hooks);
        let early = !(hooks.before || hooks.after || hooks.approval || host.any_tool_guarded());
        let sent = host.hand_over(&calls, early);
        if unless(deserted, request.sort_reports(host, &sent)).await.is_none() {
            host.abandon_request(&sent);
        }
    }

    /// Gives each call an id of its own. The future ends when no call waits any more.
    fn address(&mut self) -> (Vec<String>, oneshot::Receiver<()>) {
        let (interest, deserted) = oneshot::channel();
        let interest = Rc::new(interest);
        let mut ids = Vec::new();
        for (position, mailbox) in (0..).zip(&self.mailboxes) {
            let mut id = mailbox.call.id();
            while self.positions.contains(&id) {
                id = format!("{id}_{position}");
            }
            self.positions.insert(id.clone(), position);
            ids.push(id);
            mailbox.interest.set(Some(interest.clone()));
            mailbox.call.wake();
        }
        (ids, deserted)
    }

    async fn sort_reports(&self, host: &H, sent: &H::Value) {
        loop {
            match host.next_report(sent).await {
                Report::Early(id, ending) => {
                    if let Some(mailbox) = self.mailbox(&id).filter(|it| !it.claimed.replace(true))
                    {
                        mailbox.early.set(Some(Mail::Early(ending)));
                        mailbox.call.wake();
                    }
                }
                Report::Resolved(results) => {
                    self.close(&|| Mail::Final(None));
                    // Backwards, so that the first of two results for one id is the one that stays.
                    for (id, ending) in results.into_iter().rev() {
                        self.mailbox(&id)
                            .inspect(|it| it.last.set(Some(Mail::Final(Some(ending)))));
                    }
                    return;
                }
                Report::Rejected(error) => {
                    let failure = Failure::new(Origin::Request, error, None);
                    return self.close(&|| Mail::Rejected(failure.clone()));
                }
            }
        }
    }

    fn mailbox(&self, id: &str) -> Option<&Rc<Mailbox<H>>> {
        self.mailboxes.get(self.positions.positions(id).next()? as usize)
    }

    fn close(&self, last: &dyn Fn() -> Mail<H>) {
        for mailbox in &self.mailboxes {
            mailbox.last.set(Some(last()));
            mailbox.call.wake();
        }
    }
}
