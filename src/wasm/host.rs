//! The executor's host traits, on the bridge.

use super::{
    bridge::js,
    handle::{Handle, slots},
    names::{self, CallEvent, Flag, Timing},
    reply::{Answer, Replies, Reply, Tag},
    tasks::Spawned,
};
use crate::{
    Cut, Ending, Failure, Lock, Millis, Policy, Retry, Status,
    host::{
        Alarm, Event, Hooks, Interruption, Observer, Reading, Report, Requests, Results, Runtime,
        ToolEnd, Tools, Values, Verdict, Wait,
    },
    repair::Digits,
};
use futures::future::LocalBoxFuture;
use std::rc::Rc;

#[derive(Default)]
pub struct JsHost {
    pub replies: Rc<Replies>,
    pub spawned: Spawned,
}

impl JsHost {
    pub fn reply<T>(&self, packed: u32, read: fn(Answer) -> T) -> Reply<T> {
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
pub fn or_problem(Answer(tag, value): Answer) -> Result<Handle, String> {
    if tag == Tag::Ok { Ok(value) } else { Err(value.text().unwrap_or_default()) }
}

fn verdict(Answer(tag, value): Answer) -> Verdict<Handle> {
    match tag {
        Tag::Ok => Verdict::Proceed,
        Tag::Edit => Verdict::Edit(value),
        Tag::Replace => Verdict::Answer(value),
        _ => Verdict::Deny(value.text()),
    }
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
        js(|js| js.now())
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

impl Tools for JsHost {
    fn call_id(&self, call: &Handle) -> String {
        js(|js| js.call_id(call.0))
    }

    fn call_name(&self, call: &Handle) -> String {
        js(|js| js.call_name(call.0))
    }

    fn tool_names(&self) -> Vec<String> {
        js(|js| js.tool_names())
    }

    fn any_tool_guarded(&self) -> bool {
        js(|js| js.any_tool_guarded())
    }

    fn bind(&self, call: &Handle, name: Option<&str>) -> Option<Policy> {
        let flags = js(|js| js.bind(call.0, name));
        let has = |flag: Flag| flags & flag as u32 != 0;
        let timing =
            |which| if has(Flag::Timed) { js(|js| js.timing(call.0, which)) } else { None };
        has(Flag::Known).then(|| Policy {
            background: has(Flag::Background),
            hosted: has(Flag::Hosted),
            eager: has(Flag::Eager),
            guarded: has(Flag::Guarded),
            lock: match (has(Flag::FixedLock), has(Flag::ComputedLock)) {
                (true, _) => Lock::Fixed,
                (_, true) => Lock::Computed,
                _ => Lock::None,
            },
            timeout: timing(Timing::Timeout),
            background_after: timing(Timing::BackgroundAfter),
            retry: Retry {
                attempts: timing(Timing::Attempts).unwrap_or_default() as u32,
                delay: timing(Timing::Delay).unwrap_or_default(),
            },
        })
    }

    fn reassign(&self, call: &Handle, caller: &Handle) {
        js(|js| js.reassign(call.0, caller.0));
    }

    fn read_arguments(&self, call: &Handle, max_bytes: usize) -> Reading {
        js(|js| js.read_arguments(call.0, max_bytes).known()).unwrap_or(Reading::Doubtful)
    }

    fn arguments_text(&self, call: &Handle) -> (String, Digits) {
        let exact = js(|js| js.sent_as_text(call.0));
        (
            js(|js| js.arguments_text(call.0)),
            if exact { Digits::Exact } else { Digits::MaybeRounded },
        )
    }

    fn schema_text(&self, call: &Handle) -> String {
        js(|js| js.schema_text(call.0))
    }

    fn repair_arguments(&self, call: &Handle, json: &str) {
        js(|js| js.repair_arguments(call.0, json));
    }

    fn validate(&self, call: &Handle) -> impl Wait<Result<(), String>> + use<> {
        self.reply(js(|js| js.validate(call.0)), |answer| or_problem(answer).map(drop))
    }

    fn lock_keys(&self, call: &Handle) -> Result<Vec<String>, Handle> {
        Answer::unpack(js(|js| js.lock_keys(call.0)))
            .or_thrown(|Answer(_, keys)| keys.items().iter().filter_map(Handle::text).collect())
    }

    fn run(&self, call: &Handle) -> impl Wait<ToolEnd<Handle>> + use<> {
        self.reply(js(|js| js.run(call.0)), |Answer(tag, value)| match tag {
            Tag::Ok => ToolEnd::Returned(value),
            Tag::More => ToolEnd::Deferred,
            _ => ToolEnd::Threw(value),
        })
    }

    fn interrupt(&self, call: &Handle, why: Interruption<'_, Handle>) -> bool {
        js(|js| match why {
            Interruption::Timeout(limit) => js.time_out(call.0, limit),
            Interruption::Abort(reason) => js.interrupt(call.0, reason.0),
            Interruption::Cancel => js.interrupt(call.0, 0),
        })
    }
}

impl Results for JsHost {
    fn success(
        &self,
        call: &Handle,
        output: Handle,
        duration: Millis,
    ) -> impl Wait<Result<Handle, Handle>> + use<> {
        self.reply(js(|js| js.success(call.0, output.0, duration)), |it| it.or_thrown(|it| it.1))
    }

    fn notice(
        &self,
        call: &Handle,
        status: Status,
        text: &str,
        error: Option<Handle>,
        duration: Millis,
    ) -> Handle {
        let error = error.as_ref().map(|error| error.0);
        Handle(js(|js| js.notice(call.0, status.into(), text, error, duration)))
    }

    fn content(&self, result: &Handle) -> String {
        js(|js| js.content(result.0))
    }

    fn content_length(&self, result: &Handle) -> usize {
        js(|js| js.content_length(result.0))
    }

    fn cut(&self, result: &Handle, cut: &Cut) {
        js(|js| js.cut(result.0, cut.head, &cut.marker, cut.tail));
    }

    fn emit(&self, call: &Handle, result: &Handle) -> impl Wait<Result<(), Handle>> + use<> {
        self.reply(js(|js| js.emit(call.0, result.0)), |it| it.or_thrown(drop))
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
        let (event, result, limit) = match event {
            Event::Called => (CallEvent::Called, 0, 0.0),
            Event::Approval => (CallEvent::Approval, 0, 0.0),
            Event::Started => (CallEvent::Started, 0, 0.0),
            Event::Result(result) => (CallEvent::Result, result.0, 0.0),
            Event::Backgrounded => (CallEvent::Backgrounded, 0, 0.0),
            Event::Completed(result) => (CallEvent::Completed, result.0, 0.0),
            Event::Failed(result) => (CallEvent::Failed, result.0, 0.0),
            Event::TimedOut(limit) => (CallEvent::TimedOut, 0, limit),
            Event::Cancelled => (CallEvent::Cancelled, 0, 0.0),
        };
        js(|js| js.call_event(call.0, event, result, limit));
    }

    fn report(&self, failure: &Failure<Self>, results: &[&Handle], rejects: bool) {
        let (results, id) = (slots(results.iter().copied()), failure.call_id.as_deref());
        js(|js| js.report(failure.error.0, failure.origin.into(), id, &results, rejects));
    }
}
