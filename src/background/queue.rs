//! Results waiting for the model, and the window in which they gather.

use super::{Background, Form, message};
use crate::{
    call::{Call, Record},
    host::Host,
    ids::Ids,
    wait::unless,
};
use std::rc::Rc;

pub type Queued<H> = (Rc<Call<H>>, Record<H>);

/// Background results on their way to the model.
pub struct Delivery<H: Host> {
    /// The text of the user message that carries them.
    pub message: String,
    entries: Vec<Queued<H>>,
    clearings: u32,
}

impl<H: Host> Delivery<H> {
    /// The results, in order of arrival.
    pub fn results(&self) -> impl Iterator<Item = &H::Result> {
        self.entries.iter().map(|(_, record)| &*record.result)
    }
}

impl<H: Host> Background<H> {
    /// Queues a result. If it `wakes`, it opens the window, which later ones do not extend.
    pub fn enqueue(&self, call: Rc<Call<H>>, record: Record<H>, wakes: bool) {
        self.queue.borrow_mut().push((call, record));
        if wakes {
            self.open_window();
        }
        self.changed();
    }

    pub fn open_window(&self) {
        if !self.is_due() {
            self.window_opened.set(Some(self.engine.host.now()));
        }
    }

    pub fn queued(&self) -> Vec<Queued<H>> {
        self.queue.borrow().clone()
    }

    pub fn has_queued(&self) -> bool {
        !self.queue.borrow().is_empty()
    }

    /// Whether some queued result is worth going back to the model for.
    pub fn is_due(&self) -> bool {
        self.window_opened.get().is_some()
    }

    /// Keeps the queued results for a delivery that something else starts.
    pub fn hold(&self) {
        if self.window_opened.take().is_some() {
            self.changed();
        }
    }

    pub fn take(&self, form: Form) -> Option<Delivery<H>> {
        let (entries, clearings) = (self.drain(), self.clearings.get());
        let message = (!entries.is_empty()).then(|| message::compose(&entries, form))?;
        Some(Delivery { message, entries, clearings })
    }

    /// Returns results that the model never answered, ahead of those that arrived since.
    pub fn put_back(&self, mut delivery: Delivery<H>) {
        if delivery.clearings == self.clearings.get() {
            delivery.entries.append(&mut self.queue.take());
            self.queue.replace(delivery.entries);
            self.changed();
        }
    }

    /// Forgets the queued results, and any that would be put back.
    pub fn clear(&self) {
        self.clearings.set(self.clearings.get().wrapping_add(1));
        self.drain();
    }

    fn drain(&self) -> Vec<Queued<H>> {
        let entries = self.queue.take();
        self.window_opened.set(None);
        if !entries.is_empty() {
            self.changed();
        }
        entries
    }

    /// Drops the running and queued calls that have one of these ids.
    pub fn forget(&self, ids: Vec<String>) {
        let mut forgotten = Ids::default();
        for id in ids {
            self.named(&id).iter().for_each(|entry| self.discard(entry));
            forgotten.insert(id, 0);
        }
        let mut queue = self.queue.take();
        queue.retain(|(call, _)| !forgotten.contains(&call.id()));
        self.queue.replace(queue);
    }

    /// Waits for the next window to close. False if nothing is due and nothing can become so.
    pub async fn window(&self) -> bool {
        loop {
            self.changes.until(|| self.is_due() || !self.has_running()).await;
            let Some(opened) = self.window_opened.get() else { return false };
            let still_open = || self.window_opened.get() == Some(opened);
            let closes = opened + self.engine.config.async_tools.batch_window_ms;
            if closes > self.engine.host.now() {
                let pointless = self.changes.until(|| !still_open() || !self.has_running());
                unless(self.engine.timers.sleep_until(closes), pointless).await;
            }
            if still_open() {
                return true;
            }
        }
    }
}
