//! The options of `create`, read into a [`Config`]. The face has checked them.
//!
//! These and [snapshots](super::snapshot) are read field by field: serde-wasm-bindgen would do it
//! in fewer lines, and add a quarter to the size of the wasm.

use crate::{BackgroundConfig, Config, HookSet};
use wasm_bindgen::prelude::*;

#[rustfmt::skip]
#[wasm_bindgen]
extern "C" {
    /// A conversation's settings, flattened. What is undefined gets its default.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Settings;

    #[wasm_bindgen(method, getter)] fn concurrency(this: &Settings) -> Option<f64>;
    #[wasm_bindgen(method, getter)] fn timeout(this: &Settings) -> Option<f64>;
    #[wasm_bindgen(method, getter = maxResultChars)] fn max_result_chars(this: &Settings) -> Option<f64>;
    #[wasm_bindgen(method, getter = maxIterations)] fn max_iterations(this: &Settings) -> Option<f64>;
    #[wasm_bindgen(method, getter = autoContinue)] fn auto_continue(this: &Settings) -> Option<bool>;
    #[wasm_bindgen(method, getter = batchWindowMs)] fn batch_window_ms(this: &Settings) -> Option<f64>;
    #[wasm_bindgen(method, getter = asyncTimeout)] fn async_timeout(this: &Settings) -> Option<f64>;
    #[wasm_bindgen(method, getter = asyncConcurrency)] fn async_concurrency(this: &Settings) -> Option<f64>;
    #[wasm_bindgen(method, getter = maxContinuations)] fn max_continuations(this: &Settings) -> Option<f64>;
    #[wasm_bindgen(method, getter)] fn before(this: &Settings) -> bool;
    #[wasm_bindgen(method, getter)] fn approval(this: &Settings) -> bool;
    #[wasm_bindgen(method, getter)] fn after(this: &Settings) -> bool;
    #[wasm_bindgen(method, getter)] fn model(this: &Settings) -> bool;
    #[wasm_bindgen(method, getter)] fn checkpoint(this: &Settings) -> bool;
}

impl From<&Settings> for Config {
    fn from(given: &Settings) -> Self {
        let default = Self::default();
        let background = default.async_tools;
        Self {
            concurrency: given.concurrency().unwrap_or(default.concurrency),
            timeout: given.timeout().unwrap_or(default.timeout),
            max_result_chars: given.max_result_chars().unwrap_or(default.max_result_chars),
            max_iterations: given.max_iterations().unwrap_or(default.max_iterations),
            async_tools: BackgroundConfig {
                auto_continue: given.auto_continue().unwrap_or(background.auto_continue),
                batch_window_ms: given.batch_window_ms().unwrap_or(background.batch_window_ms),
                async_timeout: given.async_timeout().unwrap_or(background.async_timeout),
                concurrency: given.async_concurrency().unwrap_or(background.concurrency),
                max_continuations: given
                    .max_continuations()
                    .unwrap_or(background.max_continuations),
            },
            hooks: HookSet {
                before: given.before(),
                approval: given.approval(),
                after: given.after(),
                model: given.model(),
                checkpoint: given.checkpoint(),
            },
        }
    }
}
