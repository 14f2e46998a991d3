//! Calls and their results, on the bridge.

use super::{JsHost, or_problem};
use crate::{
    Cut, Lock, Millis, Policy, Retry, Status,
    host::{Interruption, Reading, Results, ToolEnd, Tools, Wait},
    repair::Digits,
    wasm::{
        bridge::js,
        handle::Handle,
        names::{Flag, Timing},
        reply::{Answer, Tag},
    },
};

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
