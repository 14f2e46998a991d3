//! User code that can change or stop a call.

use super::{Values, Wait};
use crate::{Ending, Millis};
use std::future::ready;

/// What a before-hook or an approver says about a call.
pub enum Verdict<V> {
    /// Run it.
    Proceed,
    /// Run it with these arguments.
    Edit(V),
    /// Run it with these arguments, if the before-hook lets them pass. Only an approver says this.
    Propose(V),
    /// Do not run it, for this reason.
    Deny(Option<String>),
    /// Do not run it: this is its output.
    Answer(V),
}

/// The hooks around one call. In each, an error is what the hook threw.
pub trait Hooks: Values {
    /// Runs the before-hook.
    fn before_call(
        &self,
        _call: &Self::Call,
    ) -> impl Wait<Result<Verdict<Self::Value>, Self::Value>> + use<Self> {
        ready(Ok(Verdict::Proceed))
    }

    /// Whether this call of a [guarded](crate::Policy::guarded) tool needs approval.
    fn needs_approval(
        &self,
        _call: &Self::Call,
    ) -> impl Wait<Result<bool, Self::Value>> + use<Self> {
        ready(Ok(true))
    }

    /// Asks the approver.
    fn ask_approval(
        &self,
        _call: &Self::Call,
    ) -> impl Wait<Result<Verdict<Self::Value>, Self::Value>> + use<Self> {
        ready(Ok(Verdict::Deny(None)))
    }

    /// Tells the approver that this call was stopped, so that its answer is no longer wanted.
    fn withdraw_approval(&self, _call: &Self::Call) {}

    /// The verdict on this call among those that a paused agent was resumed with, if any.
    fn decision(
        &self,
        _decisions: &Self::Value,
        _call: &Self::Call,
    ) -> Option<Verdict<Self::Value>> {
        None
    }

    /// Applies a [`Verdict::Edit`]. The history keeps what the model sent.
    fn edit_arguments(&self, _call: &Self::Call, _arguments: Self::Value) {}

    /// Runs the after-hook, which may give an output or an error to use in place of the ending's.
    fn after_call(
        &self,
        _call: &Self::Call,
        _ending: &Ending<Self::Value>,
        _duration: Millis,
    ) -> impl Wait<Result<Option<Self::Value>, Self::Value>> + use<Self> {
        ready(Ok(None))
    }
}
