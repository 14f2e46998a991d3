//! Calls, the tools behind them, and their results.

use super::{Values, Wait};
use crate::{Cut, Millis, Policy, Status, repair::Digits};
use std::future::ready;

/// What strict parsing made of a call's arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// An object, now the call's arguments.
    Parsed,
    /// Nothing, or only white space.
    Blank,
    /// Not an object, or one with a number too large to trust.
    Doubtful,
    /// Over the size limit, so not read.
    TooLarge,
}

/// How one attempt of a tool ended.
pub enum ToolEnd<V> {
    /// It returned this.
    Returned(V),
    /// It threw this.
    Threw(V),
    /// It handed its work elsewhere.
    Deferred,
}

/// Why a running tool is asked to stop.
pub enum Interruption<'a, V> {
    /// It has used up this much time.
    Timeout(Millis),
    /// Its run was aborted, for this reason.
    Abort(&'a V),
    /// It was cancelled.
    Cancel,
}

/// Finds tools, reads arguments and runs calls.
pub trait Tools: Values {
    /// The call's id.
    fn call_id(&self, call: &Self::Call) -> String;
    /// The name of the call's tool, or the name it asked for if it has none.
    fn call_name(&self, call: &Self::Call) -> String;
    /// The name of every tool.
    fn tool_names(&self) -> Vec<String>;
    /// Whether any tool is [guarded](Policy::guarded).
    fn any_tool_guarded(&self) -> bool {
        false
    }
    /// Ties the call to the tool of exactly this name, or of the name it asked for.
    fn bind(&self, call: &Self::Call, name: Option<&str>) -> Option<Policy>;
    /// Hands a paused or restored call to the caller who takes it up.
    fn reassign(&self, _call: &Self::Call, _caller: &Self::Caller) {}

    /// Parses the call's arguments strictly, unless they are over `max_bytes`.
    fn read_arguments(&self, call: &Self::Call, max_bytes: usize) -> Reading;
    /// The arguments as text, for a repair.
    fn arguments_text(&self, call: &Self::Call) -> (String, Digits);
    /// The JSON Schema of the call's tool as text, for a repair.
    fn schema_text(&self, call: &Self::Call) -> String;
    /// Replaces the arguments with this JSON object, in the history too.
    fn repair_arguments(&self, call: &Self::Call, json: &str);
    /// Checks the arguments against the schema. The error names each field that is wrong.
    fn validate(&self, call: &Self::Call) -> impl Wait<Result<(), String>> + use<Self>;

    /// The keys of the locks that the call takes.
    fn lock_keys(&self, _call: &Self::Call) -> Result<Vec<String>, Self::Value> {
        Ok(Vec::new())
    }
    /// Starts one attempt of the call's tool.
    fn run(&self, call: &Self::Call) -> impl Wait<ToolEnd<Self::Value>> + use<Self>;
    /// Asks the tool to stop. Returns false, and does nothing, if it has returned or thrown.
    fn interrupt(&self, call: &Self::Call, why: Interruption<'_, Self::Value>) -> bool;
}

/// Builds results and hands them out.
pub trait Results: Values {
    /// Formats an output as a successful result.
    fn success(
        &self,
        call: &Self::Call,
        output: Self::Value,
        duration: Millis,
    ) -> impl Wait<Result<Self::Result, Self::Value>> + use<Self>;
    /// Makes a result whose content is `text`, followed by the error's message if there is one.
    fn notice(
        &self,
        call: &Self::Call,
        status: Status,
        text: &str,
        error: Option<Self::Value>,
        duration: Millis,
    ) -> Self::Result;
    /// What the model sees of a result.
    fn content(&self, result: &Self::Result) -> String;
    /// The content's length, in the units that [`cut`](Self::cut) counts.
    fn content_length(&self, result: &Self::Result) -> usize;
    /// Edits the content, never splitting a character.
    fn cut(&self, result: &Self::Result, cut: &Cut);
    /// Gives a result to whoever listens for them. An error means it was not delivered.
    fn emit(
        &self,
        _call: &Self::Call,
        _result: &Self::Result,
    ) -> impl Wait<Result<(), Self::Value>> + use<Self> {
        ready(Ok(()))
    }
}
