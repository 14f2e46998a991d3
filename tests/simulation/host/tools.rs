//! Scripted tools, and their results.

use super::{Call, Held, Process, Value, values::State, wait};
use crate::{
    journal::{Hook, Outcome, Source, Step, Text},
    schedule::{Act, Arguments, End, Say},
};
use futures::channel::oneshot;
use toolrun::{
    Cut, Lock, Millis, Policy, Retry, Status,
    host::{Interruption, Reading, Results, ToolEnd, Tools, Wait},
    repair::Digits,
};

impl Process {
    pub(super) fn start(&self, call: &Call) {
        let (arguments, origin) = (call.arguments.get(), self.world.events.origin.get());
        call.running.set(true);
        self.note(call.number, Step::Started { arguments, keys: call.keys(), origin });
    }

    fn end_attempt(&self, call: &State, end: End) {
        let Some(attempt) = call.attempt.take() else { return };
        self.note(call.number, Step::Ended(end));
        call.last_end.set(Some(end));
        call.running.set(call.running.get() && end == End::Defer);
        let _ = attempt.send(match end {
            End::Return => ToolEnd::Returned(self.text(Source::Tool, call.number)),
            End::Throw => ToolEnd::Threw(self.text(Source::Tool, call.number)),
            End::Defer => ToolEnd::Deferred,
        });
    }

    pub(super) fn result(&self, call: usize, status: Status, text: Text) -> Held {
        Held { outcome: Outcome { call, status, text }, _held: self.values.clone() }
    }
}

impl Tools for Process {
    fn call_id(&self, call: &Call) -> String {
        // An outcome that comes by id could be for either of two deferred calls that share one.
        let defers = call.plan.attempts.iter().any(|attempt| attempt.1 == End::Defer);
        let shared = call.plan.shares_id && !self.world.setup.agent && !defers;
        if shared { "shared".into() } else { format!("call{}", call.number) }
    }

    fn call_name(&self, _call: &Call) -> String {
        "tool".into()
    }

    fn tool_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn any_tool_guarded(&self) -> bool {
        self.world.journal.borrow().plans.iter().any(|plan| plan.tool.guarded)
    }

    fn bind(&self, call: &Call, _name: Option<&str>) -> Option<Policy> {
        let (tool, setup) = (call.plan.tool, self.world.setup);
        (call.arguments.get() != Arguments::UnknownTool).then_some(Policy {
            background: tool.background,
            hosted: tool.hosted,
            eager: tool.eager,
            guarded: setup.guards(tool),
            lock: match (tool.keys, tool.computed) {
                (_, true) => Lock::Computed,
                (0, _) => Lock::None,
                _ => Lock::Fixed,
            },
            timeout: tool.timeout,
            background_after: tool.background_after,
            retry: Retry { attempts: tool.retries + 1, delay: tool.retry_delay },
        })
    }

    fn reassign(&self, call: &Call, caller: &super::Caller) {
        call.request.set(caller.request);
    }

    fn read_arguments(&self, call: &Call, _max_bytes: usize) -> Reading {
        match call.arguments.get() {
            Arguments::Blank => Reading::Blank,
            Arguments::Repairable => Reading::Doubtful,
            _ => Reading::Parsed,
        }
    }

    fn arguments_text(&self, _call: &Call) -> (String, Digits) {
        (r#"{"a": 1,}"#.into(), Digits::Exact)
    }

    fn schema_text(&self, _call: &Call) -> String {
        "{}".into()
    }

    fn repair_arguments(&self, call: &Call, _json: &str) {
        if call.arguments.get() != Arguments::Invalid {
            call.arguments.set(Arguments::Valid);
        }
    }

    fn validate(&self, call: &Call) -> impl Wait<Result<(), String>> + use<> {
        self.call_back(call.request.get());
        let (number, valid) = (call.number, call.arguments.get() != Arguments::Invalid);
        self.perform(call.plan.arguments, move |this, _| {
            this.note(number, Step::Validated);
            valid.then_some(()).ok_or_else(|| "a is wrong".into())
        })
    }

    fn lock_keys(&self, call: &Call) -> Result<Vec<String>, Value> {
        // Restoring asks for a deferred call's keys, on behalf of no request.
        if call.plan.tool.computed && !call.is_deferred() {
            self.call_back(call.request.get());
            if call.plan.lock_throws {
                self.note(call.number, Step::Answered(Hook::Lock, Say::Throw));
                return Err(self.thrown());
            }
        }
        Ok((0..8).filter(|bit| call.keys() >> bit & 1 == 1).map(|bit| bit.to_string()).collect())
    }

    fn run(&self, call: &Call) -> impl Wait<ToolEnd<Value>> + use<> {
        let Act(time, end) = call.plan.attempts[call.attempts.replace(1)];
        let (sender, receiver) = oneshot::channel();
        call.attempt.set(Some(sender));
        self.start(call);
        if end == End::Defer {
            self.world.finish_job(call.number, call.plan.job);
        }
        let state = call.state.clone();
        self.after(time.unwrap_or(0.0), move |this| this.end_attempt(&state, end));
        self.call_back(call.request.get());
        wait(receiver)
    }

    fn interrupt(&self, call: &Call, _why: Interruption<'_, Value>) -> bool {
        if !call.running.take() {
            return false;
        }
        call.signalled.set(Some(self.world.events.now.get()));
        self.note(call.number, Step::Signalled);
        if !call.plan.ignores_signal {
            let state = call.state.clone();
            self.after(0.0, move |this| this.end_attempt(&state, End::Throw));
        }
        self.world.in_callback();
        true
    }
}

impl Results for Process {
    fn success(
        &self,
        call: &Call,
        output: Value,
        _: Millis,
    ) -> impl Wait<Result<Held, Value>> + use<> {
        let number = call.number;
        self.note(number, Step::Asked(Hook::Format));
        self.perform(call.plan.format, move |this, throws| {
            if throws {
                this.note(number, Step::Answered(Hook::Format, Say::Throw));
                return Err(this.thrown());
            }
            let result = this.result(number, Status::Success, output.text());
            this.note(number, Step::Made(result.outcome));
            Ok(result)
        })
    }

    fn notice(
        &self,
        call: &Call,
        status: Status,
        _: &str,
        error: Option<Value>,
        _: Millis,
    ) -> Held {
        let text = error.map_or(Text(Source::Engine, call.number), |error| error.text());
        let result = self.result(call.number, status, text);
        self.note(call.number, Step::Made(result.outcome));
        result
    }

    fn content(&self, result: &Held) -> String {
        format!("{:?}", result.outcome.text)
    }

    fn content_length(&self, _result: &Held) -> usize {
        1
    }

    fn cut(&self, _result: &Held, _cut: &Cut) {
        panic!("content within the limit is cut");
    }

    fn emit(&self, call: &Call, result: &Held) -> impl Wait<Result<(), Value>> + use<> {
        let (number, earlier) = (call.number, call.emissions.replace(call.emissions.get() + 1));
        self.note(number, Step::Offered(result.outcome));
        self.call_back(call.request.get());
        self.perform(call.plan.emission, move |this, failures| {
            let delivered = earlier >= failures;
            this.note(number, Step::Emitted { delivered });
            delivered.then_some(()).ok_or_else(|| this.thrown())
        })
    }
}
