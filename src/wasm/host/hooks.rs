//! Hooks, requests and events, on the bridge.

use super::{JsHost, outcomes};
use crate::{
    Ending, Failure, Millis,
    host::{Event, Hooks, Observer, Report, Requests, Values, Verdict, Wait},
    wasm::{
        bridge::js,
        handle::{Handle, slots},
        names::CallEvent,
        reply::{Answer, Tag},
    },
};

fn verdict(Answer(tag, value): Answer) -> Verdict<Handle> {
    match tag {
        Tag::Ok => Verdict::Proceed,
        Tag::Edit => Verdict::Edit(value),
        Tag::More => Verdict::Propose(value),
        Tag::Replace => Verdict::Answer(value),
        _ => Verdict::Deny(value.text()),
    }
}

impl Hooks for JsHost {
    fn before_call(&self, call: &Handle) -> impl Wait<Result<Verdict<Handle>, Handle>> + use<> {
        self.reply(js(|js| js.before_call(call.0)), |it| it.or_thrown(verdict))
    }

    fn needs_approval(&self, call: &Handle) -> impl Wait<Result<bool, Handle>> + use<> {
        self.reply(js(|js| js.needs_approval(call.0)), |it| it.or_thrown(|it| it.0 != Tag::No))
    }

    fn ask_approval(&self, call: &Handle) -> impl Wait<Result<Verdict<Handle>, Handle>> + use<> {
        self.reply(js(|js| js.ask_approval(call.0)), |it| it.or_thrown(verdict))
    }

    fn withdraw_approval(&self, call: &Handle) {
        js(|js| js.withdraw_approval(call.0));
    }

    fn decision(&self, decisions: &Handle, call: &Handle) -> Option<Verdict<Handle>> {
        let answer = Answer::unpack(js(|js| js.decision(decisions.0, call.0)));
        (answer.0 != Tag::Later).then(|| verdict(answer))
    }

    fn edit_arguments(&self, call: &Handle, arguments: Handle) {
        js(|js| js.edit_arguments(call.0, arguments.0));
    }

    fn after_call(
        &self,
        call: &Handle,
        ending: &Ending<Handle>,
        duration: Millis,
    ) -> impl Wait<Result<Option<Handle>, Handle>> + use<> {
        let value = match ending {
            Ending::Output(value) | Ending::Failed(_, value) => value,
            Ending::Notice(_, text) => {
                &self.error(text.strip_prefix(crate::wording::ERROR).unwrap_or(text))
            }
        };
        let packed = js(|js| js.after_call(call.0, ending.status().into(), value.0, duration));
        self.reply(packed, |it| it.or_thrown(|it| (it.0 == Tag::Replace).then_some(it.1)))
    }
}

impl Requests for JsHost {
    fn hand_over(&self, calls: &[(&str, &Handle)], early: bool) -> Handle {
        let ids = calls.iter().map(|(id, _)| (*id).to_owned()).collect();
        Handle(js(|js| js.hand_over(ids, &slots(calls.iter().map(|(_, call)| *call)), early)))
    }

    fn next_report(&self, request: &Handle) -> impl Wait<Report<Handle>> + use<> {
        self.reply(js(|js| js.next_report(request.0)), |Answer(tag, value)| {
            if tag == Tag::Threw {
                return Report::Rejected(value);
            }
            let mut results =
                outcomes(&value).into_iter().map(|(id, end)| (id.text().unwrap_or_default(), end));
            match (tag == Tag::More).then(|| results.next()).flatten() {
                Some((id, ending)) => Report::Early(id, ending),
                None => Report::Resolved(results.collect()),
            }
        })
    }

    fn abandon_request(&self, request: &Handle) {
        js(|js| js.abandon_request(request.0));
    }
}

impl Observer for JsHost {
    fn event(&self, call: &Handle, event: Event<'_, Handle>) {
        if !self.listening.get() && !matches!(event, Event::Backgrounded(_)) {
            return;
        }
        let (event, result, span) = match event {
            Event::Called => (CallEvent::Called, 0, 0.0),
            Event::Approval => (CallEvent::Approval, 0, 0.0),
            Event::Started => (CallEvent::Started, 0, 0.0),
            Event::Result(result) => (CallEvent::Result, result.0, 0.0),
            Event::Backgrounded(elapsed) => (CallEvent::Backgrounded, 0, elapsed),
            Event::Completed(result) => (CallEvent::Completed, result.0, 0.0),
            Event::Failed(result) => (CallEvent::Failed, result.0, 0.0),
            Event::TimedOut(limit) => (CallEvent::TimedOut, 0, limit),
            Event::Cancelled => (CallEvent::Cancelled, 0, 0.0),
        };
        js(|js| js.call_event(call.0, event, result, span));
    }

    fn report(&self, failure: &Failure<Self>, results: &[&Handle], rejects: bool) {
        let (results, id) = (slots(results.iter().copied()), failure.call_id.as_deref());
        js(|js| js.report(failure.error.0, failure.origin.into(), id, &results, rejects));
    }
}
