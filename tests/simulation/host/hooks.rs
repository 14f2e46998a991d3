//! Scripted hooks and approvals.

use super::{Call, Data, Process, Reply, Value};
use crate::{
    journal::{Hook, Source, Step},
    schedule::{Act, Arguments, Say},
};
use toolrun::{
    Ending, Millis,
    host::{Hooks, Verdict, Wait},
};

impl Process {
    fn hook<T: 'static>(
        &self,
        call: &Call,
        hook: Hook,
        act: Act<Say>,
        read: fn(&Self, usize, Say) -> T,
    ) -> Reply<Result<T, Value>> {
        let number = call.number;
        self.note(number, Step::Asked(hook));
        // Whoever ends a deferred call is the cause of its after-hook.
        if call.is_deferred() {
            self.world.in_callback()
        } else {
            self.call_back(call.request.get())
        }
        self.perform(act, move |this, say| {
            this.note(number, Step::Answered(hook, say));
            if say == Say::Throw { Err(this.thrown()) } else { Ok(read(this, number, say)) }
        })
    }

    fn verdict(&self, say: Say, edit: Arguments) -> Verdict<Value> {
        match say {
            Say::No => Verdict::Deny(None),
            Say::Edit => Verdict::Edit(self.hold(Data::Arguments(edit))),
            Say::BadEdit => Verdict::Edit(self.hold(Data::Arguments(Arguments::Invalid))),
            _ => Verdict::Proceed,
        }
    }
}

impl Hooks for Process {
    fn before_call(&self, call: &Call) -> impl Wait<Result<Verdict<Value>, Value>> + use<> {
        self.hook(call, Hook::Before, call.plan.before, |this, number, say| match say {
            Say::Answer => Verdict::Answer(this.text(Source::BeforeHook, number)),
            _ => this.verdict(say, Arguments::EditedByHook),
        })
    }

    fn needs_approval(&self, call: &Call) -> impl Wait<Result<bool, Value>> + use<> {
        self.hook(call, Hook::NeedsApproval, call.plan.needs_approval, |_, _, say| say != Say::No)
    }

    fn ask_approval(&self, call: &Call) -> impl Wait<Result<Verdict<Value>, Value>> + use<> {
        self.hook(call, Hook::Approval, call.plan.approval, |this, _, say| {
            this.verdict(say, Arguments::EditedByApprover)
        })
    }

    fn decision(&self, decisions: &Value, call: &Call) -> Option<Verdict<Value>> {
        let Data::Decisions(bits) = decisions.data else { panic!("these are no decisions") };
        (bits >> (call.number % 8) & 1 == 1).then(|| {
            let say =
                Some(call.plan.approval.1).filter(|say| *say != Say::Throw).unwrap_or(Say::No);
            self.note(call.number, Step::Answered(Hook::Approval, say));
            self.verdict(say, Arguments::EditedByApprover)
        })
    }

    fn edit_arguments(&self, call: &Call, arguments: Value) {
        let Data::Arguments(arguments) = arguments.data else { panic!("these are no arguments") };
        call.arguments.set(arguments);
    }

    fn after_call(
        &self,
        call: &Call,
        _ending: &Ending<Value>,
        _duration: Millis,
    ) -> impl Wait<Result<Option<Value>, Value>> + use<> {
        self.hook(call, Hook::After, call.plan.after, |this, number, say| {
            (say == Say::Edit).then(|| this.text(Source::AfterHook, number))
        })
    }
}
