//! The JavaScript half of the host, as Rust sees it.
//!
//! Every `u32` that stands for a value is a slot, and every method that runs user code catches
//! what it throws and returns an [answer](super::reply), so no exception crosses a Rust frame.

use super::names::{
    AgentEvent, CallEvent, CallState, Origin, PendingStatus, Reading, RunStatus, Status, Timing,
};
use wasm_bindgen::prelude::*;

scoped_tls::scoped_thread_local!(static LENT: Bridge);

/// Makes the bridge available to [`js`] for the length of one call into wasm.
/// Exports take it by value, since wasm-bindgen clears a borrowed one by a slow call into V8.
pub fn lend<T>(bridge: Bridge, work: impl FnOnce() -> T) -> T {
    LENT.set(&bridge, work)
}

/// Calls the bridge. There is none while a collected conversation is dropped, and nobody to tell.
pub fn js<T: Default>(call: impl FnOnce(&Bridge) -> T) -> T {
    if LENT.is_set() { LENT.with(call) } else { T::default() }
}

#[rustfmt::skip]
#[wasm_bindgen]
extern "C" {
    /// One conversation's values and callbacks.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Bridge;

    // Values, tasks and time
    #[wasm_bindgen(method)] pub(super) fn hold(this: &Bridge, value: &JsValue) -> u32;
    #[wasm_bindgen(method, js_name = holdEach)] pub(super) fn hold_each(this: &Bridge, list: u32) -> Vec<u32>;
    #[wasm_bindgen(method)] pub(super) fn get(this: &Bridge, slot: u32) -> JsValue;
    #[wasm_bindgen(method)] pub(super) fn release(this: &Bridge, slot: u32);
    #[wasm_bindgen(method)] pub(super) fn list(this: &Bridge, slots: &[u32]) -> u32;
    #[wasm_bindgen(method)] pub(super) fn error(this: &Bridge, message: &str) -> u32;
    #[wasm_bindgen(method)] pub(super) fn launch(this: &Bridge) -> u32;
    #[wasm_bindgen(method)] pub(super) fn wake(this: &Bridge, driver: u32);
    #[wasm_bindgen(method)] pub(super) fn finish(this: &Bridge, caller: u32, ok: bool, value: u32);
    #[wasm_bindgen(method)] pub(super) fn now(this: &Bridge) -> f64;
    #[wasm_bindgen(method, js_name = setAlarm)] pub(super) fn set_alarm(this: &Bridge, at: Option<f64>, keep_alive: bool);

    // Tools. `validate` answers `No` with the problem, and `run` answers `More` if it defers.
    #[wasm_bindgen(method, js_name = callId)] pub(super) fn call_id(this: &Bridge, call: u32) -> String;
    #[wasm_bindgen(method, js_name = callName)] pub(super) fn call_name(this: &Bridge, call: u32) -> String;
    #[wasm_bindgen(method, js_name = toolNames)] pub(super) fn tool_names(this: &Bridge) -> Vec<String>;
    #[wasm_bindgen(method, js_name = anyToolGuarded)] pub(super) fn any_tool_guarded(this: &Bridge) -> bool;
    #[wasm_bindgen(method)] pub(super) fn bind(this: &Bridge, call: u32, name: Option<&str>) -> u32;
    #[wasm_bindgen(method)] pub(super) fn timing(this: &Bridge, call: u32, which: Timing) -> Option<f64>;
    #[wasm_bindgen(method)] pub(super) fn reassign(this: &Bridge, call: u32, caller: u32);
    #[wasm_bindgen(method, js_name = readArguments)] pub(super) fn read_arguments(this: &Bridge, call: u32, max_bytes: usize) -> Reading;
    #[wasm_bindgen(method, js_name = argumentsText)] pub(super) fn arguments_text(this: &Bridge, call: u32) -> String;
    #[wasm_bindgen(method, js_name = sentAsText)] pub(super) fn sent_as_text(this: &Bridge, call: u32) -> bool;
    #[wasm_bindgen(method, js_name = schemaText)] pub(super) fn schema_text(this: &Bridge, call: u32) -> String;
    #[wasm_bindgen(method, js_name = repairArguments)] pub(super) fn repair_arguments(this: &Bridge, call: u32, json: &str);
    #[wasm_bindgen(method)] pub(super) fn validate(this: &Bridge, call: u32) -> u32;
    #[wasm_bindgen(method, js_name = lockKeys)] pub(super) fn lock_keys(this: &Bridge, call: u32) -> u32;
    #[wasm_bindgen(method)] pub(super) fn run(this: &Bridge, call: u32) -> u32;
    #[wasm_bindgen(method, js_name = timeOut)] pub(super) fn time_out(this: &Bridge, call: u32, limit: f64) -> bool;
    #[wasm_bindgen(method)] pub(super) fn interrupt(this: &Bridge, call: u32, reason: u32) -> bool;

    // Results
    #[wasm_bindgen(method)] pub(super) fn success(this: &Bridge, call: u32, output: u32, duration: f64) -> u32;
    #[wasm_bindgen(method)] pub(super) fn notice(this: &Bridge, call: u32, status: Status, text: &str, error: Option<u32>, duration: f64) -> u32;
    #[wasm_bindgen(method)] pub(super) fn content(this: &Bridge, result: u32) -> String;
    #[wasm_bindgen(method, js_name = contentLength)] pub(super) fn content_length(this: &Bridge, result: u32) -> usize;
    #[wasm_bindgen(method)] pub(super) fn cut(this: &Bridge, result: u32, head: usize, marker: &str, tail: usize);
    #[wasm_bindgen(method)] pub(super) fn emit(this: &Bridge, call: u32, result: u32) -> u32;
    #[wasm_bindgen(method)] pub(super) fn pending(this: &Bridge, call: u32, status: PendingStatus, result: u32) -> u32;
    #[wasm_bindgen(method)] pub(super) fn results(this: &Bridge, results: &[u32]) -> u32;
    #[wasm_bindgen(method)] pub(super) fn delivery(this: &Bridge, message: &str, results: &[u32]) -> u32;

    // Hooks, requests and events. `host::hooks::verdict` reads the answer of a hook that decides, and
    // `decision` answers `Later` if there is none. `nextReport` answers `More` for an early report.
    #[wasm_bindgen(method, js_name = beforeCall)] pub(super) fn before_call(this: &Bridge, call: u32) -> u32;
    #[wasm_bindgen(method, js_name = needsApproval)] pub(super) fn needs_approval(this: &Bridge, call: u32) -> u32;
    #[wasm_bindgen(method, js_name = askApproval)] pub(super) fn ask_approval(this: &Bridge, call: u32) -> u32;
    #[wasm_bindgen(method, js_name = withdrawApproval)] pub(super) fn withdraw_approval(this: &Bridge, call: u32);
    #[wasm_bindgen(method)] pub(super) fn decision(this: &Bridge, decisions: u32, call: u32) -> u32;
    #[wasm_bindgen(method, js_name = editArguments)] pub(super) fn edit_arguments(this: &Bridge, call: u32, arguments: u32);
    #[wasm_bindgen(method, js_name = afterCall)] pub(super) fn after_call(this: &Bridge, call: u32, status: Status, value: u32, duration: f64) -> u32;
    #[wasm_bindgen(method, js_name = handOver)] pub(super) fn hand_over(this: &Bridge, ids: Vec<String>, calls: &[u32], early: bool) -> u32;
    #[wasm_bindgen(method, js_name = nextReport)] pub(super) fn next_report(this: &Bridge, request: u32) -> u32;
    #[wasm_bindgen(method, js_name = abandonRequest)] pub(super) fn abandon_request(this: &Bridge, request: u32);
    #[wasm_bindgen(method, js_name = callEvent)] pub(super) fn call_event(this: &Bridge, call: u32, event: CallEvent, result: u32, span: f64);
    #[wasm_bindgen(method)] pub(super) fn report(this: &Bridge, error: u32, phase: Origin, call_id: Option<&str>, results: &[u32], rejects: bool);

    // The model and the history. `nextStep` answers `More` with a call, and `No` if it was cut off.
    #[wasm_bindgen(method, js_name = beforeModelCall)] pub(super) fn before_model_call(this: &Bridge, caller: u32, iteration: u32) -> u32;
    #[wasm_bindgen(method, js_name = callModel)] pub(super) fn call_model(this: &Bridge, caller: u32, overrides: u32, eager: bool) -> u32;
    #[wasm_bindgen(method, js_name = nextStep)] pub(super) fn next_step(this: &Bridge, turn: u32) -> u32;
    #[wasm_bindgen(method, js_name = hasOutput)] pub(super) fn has_output(this: &Bridge, turn: u32) -> bool;
    #[wasm_bindgen(method, js_name = retryAfter)] pub(super) fn retry_after(this: &Bridge, error: u32) -> Option<f64>;
    #[wasm_bindgen(method, js_name = abandonTurn)] pub(super) fn abandon_turn(this: &Bridge, turn: u32, reason: u32);
    #[wasm_bindgen(method, js_name = historyLength)] pub(super) fn history_length(this: &Bridge) -> usize;
    #[wasm_bindgen(method, js_name = truncateHistory)] pub(super) fn truncate_history(this: &Bridge, length: usize);
    #[wasm_bindgen(method, js_name = awaitsAnswer)] pub(super) fn awaits_answer(this: &Bridge) -> bool;
    #[wasm_bindgen(method, js_name = appendInput)] pub(super) fn append_input(this: &Bridge, input: u32);
    #[wasm_bindgen(method, js_name = appendDelivery)] pub(super) fn append_delivery(this: &Bridge, message: &str, results: &[u32]);
    #[wasm_bindgen(method, js_name = appendTurn)] pub(super) fn append_turn(this: &Bridge, turn: u32);
    #[wasm_bindgen(method, js_name = appendResult)] pub(super) fn append_result(this: &Bridge, result: u32);
    #[wasm_bindgen(method, js_name = beginRun)] pub(super) fn begin_run(this: &Bridge, caller: u32, inherits: bool);
    #[wasm_bindgen(method)] pub(super) fn successor(this: &Bridge, caller: u32) -> u32;
    #[wasm_bindgen(method)] pub(super) fn respond(this: &Bridge, caller: u32, status: RunStatus, pending: u32, approvals: u32) -> u32;
    #[wasm_bindgen(method, js_name = runEvent)] pub(super) fn run_event(this: &Bridge, caller: u32, event: AgentEvent, value: u32, count: u32);

    // Snapshots. A `load` answers `No` with the problem.
    #[wasm_bindgen(method, js_name = saveCall)] pub(super) fn save_call(this: &Bridge, call: u32) -> u32;
    #[wasm_bindgen(method, js_name = saveResult)] pub(super) fn save_result(this: &Bridge, result: u32) -> u32;
    #[wasm_bindgen(method, js_name = saveEntry)] pub(super) fn save_entry(this: &Bridge, call: u32, state: CallState, status: Option<Status>, result: u32, since: Option<f64>, deadline: Option<f64>) -> u32;
    #[wasm_bindgen(method, js_name = saveState)] pub(super) fn save_state(this: &Bridge, version: u32, revision: f64, batch: u32, background: u32, due: bool, continuations: u32) -> u32;
    #[wasm_bindgen(method, js_name = saveHistory)] pub(super) fn save_history(this: &Bridge) -> u32;
    #[wasm_bindgen(method, js_name = loadCall)] pub(super) fn load_call(this: &Bridge, saved: u32) -> u32;
    #[wasm_bindgen(method, js_name = loadResult)] pub(super) fn load_result(this: &Bridge, call: u32, status: Status, saved: u32) -> u32;
    #[wasm_bindgen(method)] pub(super) fn checkpoint(this: &Bridge, state: u32, history: u32) -> u32;
}
