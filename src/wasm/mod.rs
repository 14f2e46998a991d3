//! The binding to JavaScript: the only place that knows wasm-bindgen.
//!
//! Rust holds no JS value between calls into it. Each conversation has a [`Bridge`] on the JS
//! side that keeps the values in numbered slots, and is lent to Rust for the length of one call.
//! Nothing here is therefore a GC root, and an agent that nothing refers to is collected whatever
//! it was in the middle of.

mod bridge;
mod conversation;
mod handle;
mod host;
mod names;
mod reply;
mod request;
mod settings;
mod snapshot;
mod table;
mod tasks;

pub use bridge::Bridge;
pub use conversation::Conversation;
pub use reply::Tag;
pub use request::Request;

/// Smaller and faster than the default, and each call makes half a dozen allocations.
#[cfg(not(debug_assertions))] // The tests bring one that counts.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
