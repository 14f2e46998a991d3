//! The agent's host traits, on the bridge.

use super::{JsHost, or_problem};
use crate::{
    Delivery, Pending, RunStatus, Snapshot, Status,
    host::{Model, ModelError, RunEvent, Step, Store, Wait},
    wasm::{
        bridge::js,
        handle::{Handle, slots},
        names::AgentEvent,
        reply::{Answer, Tag},
        snapshot,
    },
};

/// A JS array of these values. An empty one is `undefined`.
pub fn list<'a>(handles: impl IntoIterator<Item = &'a Handle>) -> Handle {
    let slots = slots(handles);
    Handle(if slots.is_empty() { 0 } else { js(|js| js.list(&slots)) })
}

pub fn pending_list(pending: &[Pending<JsHost>]) -> Handle {
    let entry = |it: &Pending<JsHost>| {
        let result = it.result().map_or(0, |result| result.0);
        Handle(js(|js| js.pending(it.call().0, it.status().into(), result)))
    };
    list(&pending.iter().map(entry).collect::<Vec<_>>())
}

pub fn delivery_value(delivery: &Delivery<JsHost>) -> Handle {
    Handle(js(|js| js.delivery(&delivery.message, &slots(delivery.results()))))
}

impl Model for JsHost {
    type Turn = Handle;

    fn before_model_call(
        &self,
        caller: &Handle,
        iteration: u32,
    ) -> impl Wait<Result<Handle, Handle>> + use<> {
        self.reply(js(|js| js.before_model_call(caller.0, iteration)), |it| it.or_thrown(|it| it.1))
    }

    fn call_model(&self, caller: &Handle, overrides: Option<&Handle>, eager: bool) -> Handle {
        Handle(js(|js| js.call_model(caller.0, overrides.map_or(0, |it| it.0), eager)))
    }

    fn next_step(&self, turn: &Handle) -> impl Wait<Step<Handle, Handle>> + use<> {
        let turn = turn.0;
        self.reply(js(|js| js.next_step(turn)), move |Answer(tag, value)| match tag {
            Tag::More => Step::Call(value),
            Tag::Ok => Step::Finished,
            Tag::No => Step::CutOff,
            _ => Step::Failed(ModelError {
                retryable: tag == Tag::Retry,
                after_output: js(|js| js.has_output(turn)),
                retry_after: js(|js| js.retry_after(value.0)),
                error: value,
            }),
        })
    }

    fn abandon_turn(&self, turn: Handle, reason: &Handle) {
        js(|js| js.abandon_turn(turn.0, reason.0));
    }

    fn history_length(&self) -> usize {
        js(|js| js.history_length())
    }

    fn truncate_history(&self, length: usize) {
        js(|js| js.truncate_history(length));
    }

    fn awaits_answer(&self) -> bool {
        js(|js| js.awaits_answer())
    }

    fn append_input(&self, input: Handle) {
        js(|js| js.append_input(input.0));
    }

    fn append_delivery(&self, delivery: &Delivery<Self>) {
        js(|js| js.append_delivery(&delivery.message, &slots(delivery.results())));
    }

    fn append_turn(&self, turn: Handle) {
        js(|js| js.append_turn(turn.0));
    }

    fn append_result(&self, result: &Handle) {
        js(|js| js.append_result(result.0));
    }

    fn begin_run(&self, caller: &Handle, inherits: bool) {
        js(|js| js.begin_run(caller.0, inherits));
    }

    fn successor(&self, caller: &Handle) -> Handle {
        Handle(js(|js| js.successor(caller.0)))
    }

    fn respond(
        &self,
        caller: &Handle,
        status: RunStatus,
        pending: &[Pending<Self>],
        approvals: &[&Handle],
    ) -> Handle {
        let (pending, approvals) = (pending_list(pending), list(approvals.iter().copied()));
        Handle(js(|js| js.respond(caller.0, status.into(), pending.0, approvals.0)))
    }

    fn run_event(&self, caller: &Handle, event: RunEvent<'_, Self>) {
        let (event, value, count) = match event {
            RunEvent::Started => (AgentEvent::Started, &Handle(0), 0),
            RunEvent::Completed(response) => (AgentEvent::Completed, response, 0),
            RunEvent::Failed(error) => (AgentEvent::Failed, error, 0),
            RunEvent::Continued(delivery) => (AgentEvent::Continued, &delivery_value(delivery), 0),
            RunEvent::Injected(delivery, at) => {
                (AgentEvent::Injected, &delivery_value(delivery), at)
            }
            RunEvent::ContinuationLimit(count) => {
                (AgentEvent::ContinuationLimit, &Handle(0), count)
            }
        };
        js(|js| js.run_event(caller.0, event, value.0, count));
    }
}

impl Store for JsHost {
    fn save_call(&self, call: &Handle) -> Handle {
        Handle(js(|js| js.save_call(call.0)))
    }

    fn save_result(&self, result: &Handle) -> Handle {
        Handle(js(|js| js.save_result(result.0)))
    }

    fn save_history(&self) -> Handle {
        Handle(js(|js| js.save_history()))
    }

    fn load_call(&self, saved: Handle) -> Result<Handle, String> {
        or_problem(Answer::unpack(js(|js| js.load_call(saved.0))))
    }

    fn load_result(&self, call: &Handle, status: Status, saved: Handle) -> Result<Handle, String> {
        or_problem(Answer::unpack(js(|js| js.load_result(call.0, status.into(), saved.0))))
    }

    fn checkpoint(
        &self,
        snapshot: Snapshot<Handle>,
        history: Handle,
    ) -> impl Wait<Result<(), Handle>> + use<> {
        let state = snapshot::write(&snapshot);
        self.reply(js(|js| js.checkpoint(state.0, history.0)), |it| it.or_thrown(drop))
    }
}
