//! The model and the history it is shown.

use super::{Host, RunEvent, Wait};
use crate::{Delivery, Millis, Pending, RunStatus};
use std::future::ready;

/// The next thing that matters in a model's turn. Text and deltas never enter the engine.
pub enum Step<C, V> {
    /// A complete tool call, with an id that is unique in the history.
    Call(C),
    /// The model ended its turn.
    Finished,
    /// The model was cut off.
    CutOff,
    /// The model call failed.
    Failed(ModelError<V>),
}

/// A failed model call.
pub struct ModelError<V> {
    /// What was thrown.
    pub error: V,
    /// The provider says that trying again may work.
    pub retryable: bool,
    /// Some of the turn had arrived.
    pub after_output: bool,
    /// How long the provider asks to be left alone.
    pub retry_after: Option<Millis>,
}

/// Calls the model and keeps the history.
pub trait Model: Host {
    /// One model call.
    type Turn;

    /// Runs the hook before a model call, which may give overrides for that call.
    fn before_model_call(
        &self,
        _caller: &Self::Caller,
        _iteration: u32,
    ) -> impl Wait<Result<Self::Value, Self::Value>> + use<Self> {
        ready(Err(self.error("This host has no hook before model calls")))
    }
    /// Starts a model call on the history. Unless `eager`, its calls may be held until it ends.
    fn call_model(
        &self,
        caller: &Self::Caller,
        overrides: Option<&Self::Value>,
        eager: bool,
    ) -> Self::Turn;
    /// The turn's next step.
    fn next_step(&self, turn: &Self::Turn) -> impl Wait<Step<Self::Call, Self::Value>> + use<Self>;
    /// Stops a turn that will not enter the history.
    fn abandon_turn(&self, _turn: Self::Turn, _reason: &Self::Value) {}

    /// How many messages the history has.
    fn history_length(&self) -> usize;
    /// Drops the messages past this length.
    fn truncate_history(&self, length: usize);
    /// Whether the history ends with something that the model has not answered.
    fn awaits_answer(&self) -> bool;
    /// Appends what the user said.
    fn append_input(&self, input: Self::Value);
    /// Appends background results, as a user message.
    fn append_delivery(&self, delivery: &Delivery<Self>);
    /// Appends the model's finished turn, unless it is empty, which providers refuse.
    fn append_turn(&self, turn: Self::Turn);
    /// Appends one call's result.
    fn append_result(&self, result: &Self::Result);

    /// This caller's turn has come. One that `inherits` and has no context gets the last run's.
    fn begin_run(&self, _caller: &Self::Caller, _inherits: bool) {}
    /// A caller for a continuation, with this one's context.
    fn successor(&self, caller: &Self::Caller) -> Self::Caller;
    /// Makes a run's response.
    fn respond(
        &self,
        caller: &Self::Caller,
        status: RunStatus,
        pending: &[Pending<Self>],
        approvals: &[&Self::Call],
    ) -> Self::Value;
    /// Something happened to a run.
    fn run_event(&self, _caller: &Self::Caller, _event: RunEvent<'_, Self>) {}
}
