//! The binding, driven by the package's real bridge with real JS callbacks.
//!
//! `node scripts/test-wasm.mjs` bundles `tests/wasm/` and runs this in Node and in Chromium.

#![cfg(target_arch = "wasm32")]

use serde_json::{Value, json};
use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};
use toolrun::wasm::Conversation;
use wasm_bindgen::{externref_heap_live_count, prelude::*};
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen(module = "/target/wasm-test.mjs")]
extern "C" {
    fn defaults() -> JsValue;
    #[wasm_bindgen(catch)]
    async fn play(scenario: &str, sample: Conversation) -> Result<JsValue, JsValue>;
}

/// Counts the bytes that are allocated and not yet freed.
struct Counting(AtomicUsize);

#[global_allocator]
static HEAP: Counting = Counting(AtomicUsize::new(0));

// SAFETY: both methods pass their arguments on to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Expects a scenario to see this, and to leave no slot, wasm memory or JS reference behind.
async fn check(scenario: &str, seen: Value) {
    let play_once = async || {
        let sample = Conversation::new(defaults().unchecked_ref());
        let report = play(scenario, sample).await.unwrap().as_string().unwrap();
        let report: Value = serde_json::from_str(&report).unwrap();
        assert_eq!(report, json!({ "seen": seen, "faults": [] }));
    };
    let in_use = || (HEAP.0.load(Relaxed), externref_heap_live_count());
    // The first time sets up whatever is made once.
    play_once().await;
    let before = in_use();
    play_once().await;
    assert_eq!(in_use(), before, "bytes and JS references in use");
}

#[wasm_bindgen_test]
async fn values_cross_by_reference() {
    check("valuesCross", json!([true, true, true])).await;
}

#[wasm_bindgen_test]
async fn a_tool_may_execute_on_its_own_executor() {
    check("toolExecutes", json!(10)).await;
}

#[wasm_bindgen_test]
async fn a_tool_may_abort_its_own_batch() {
    check("toolAborts", json!(["cancelled", "cancelled", "skipped"])).await;
}

#[wasm_bindgen_test]
async fn a_listener_may_cancel_the_call_it_hears_of() {
    check("listenerCancels", json!(["cancelled", true, "skipped"])).await;
}

#[wasm_bindgen_test]
async fn on_result_may_destroy_the_executor() {
    check("onResultDestroys", json!(["cancelled", "success"])).await;
}

#[wasm_bindgen_test]
async fn a_throw_leaves_the_conversation_usable() {
    check("hookThrows", json!([true, "success"])).await;
}

#[wasm_bindgen_test]
async fn a_late_promise_does_not_answer_the_wait_that_took_its_slot() {
    check("promisesSettleLate", json!(["timeout", "timeout", "own", "own"])).await;
}

#[wasm_bindgen_test]
async fn a_model_that_answers_after_an_abort_is_not_heard() {
    check("modelAnswersLate", json!(["AbortError", 0])).await;
}

#[wasm_bindgen_test]
async fn an_agent_runs_inside_a_background_tool() {
    check("agentInsideTool", json!(["Asked", "42"])).await;
}
