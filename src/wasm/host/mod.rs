//! The host traits, on the bridge.

mod agent;
mod hooks;
mod tools;

pub use agent::{delivery_value, list, pending_list};

use super::{
    bridge::js,
    handle::Handle,
    names,
    reply::{Answer, Replies, Reply, Tag},
    tasks::Spawned,
};
use crate::{
    Ending, Millis, Status,
    host::{Alarm, Runtime, Values},
};
use futures::future::LocalBoxFuture;
use std::{cell::Cell, rc::Rc};

#[derive(Default)]
pub struct JsHost {
    pub replies: Rc<Replies>,
    pub spawned: Spawned,
    /// Until someone listens, the three events of each call need not cross.
    pub listening: Cell<bool>,
    /// What the clock last read, during this call into wasm.
    pub last_reading: Cell<Option<Millis>>,
}

impl JsHost {
    fn reply<T, F: Fn(Answer) -> T + Unpin + 'static>(&self, packed: u32, read: F) -> Reply<F> {
        self.replies.expect(packed, read)
    }
}

/// Reads a list of `[subject, status, output or error]`.
pub fn outcomes(list: &Handle) -> Vec<(Handle, Ending<Handle>)> {
    let mut outcomes = Vec::new();
    for row in list.items() {
        if let Ok([subject, status, value]) = <[Handle; 3]>::try_from(row.items()) {
            let status = names::Status::from_js_value(&status.value()).and_then(|it| it.known());
            outcomes.push(match status.unwrap_or(Status::Error) {
                Status::Success => (subject, Ending::Output(value)),
                status => (subject, Ending::Failed(status, value)),
            });
        }
    }
    outcomes
}

/// Reads an answer that is a value, or else the text of what is wrong.
fn or_problem(Answer(tag, value): Answer) -> Result<Handle, String> {
    if tag == Tag::Ok { Ok(value) } else { Err(value.text().unwrap_or_default()) }
}

impl Values for JsHost {
    type Value = Handle;
    type Call = Handle;
    type Result = Handle;
    type Caller = Handle;

    fn error(&self, message: &str) -> Handle {
        Handle(js(|js| js.error(message)))
    }
}

impl Runtime for JsHost {
    fn now(&self) -> Millis {
        let now = js(|js| js.now());
        self.last_reading.set(Some(now));
        now
    }

    fn recently(&self) -> Millis {
        self.last_reading.get().unwrap_or_else(|| self.now())
    }

    fn wall_clock(&self) -> Millis {
        js_sys::Date::now()
    }

    fn set_alarm(&self, alarm: Option<Alarm>) {
        js(|js| js.set_alarm(alarm.map(|it| it.at), alarm.is_some_and(|it| it.keep_alive)));
    }

    fn spawn(&self, task: LocalBoxFuture<'static, ()>) {
        self.spawned.borrow_mut().push(task);
    }
}
