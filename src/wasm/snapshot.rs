//! A [`Snapshot`] as a JS object, and back. The face checks the shape of one before it is read.

use super::{bridge::js, handle::Handle, host::list, names};
use crate::{Snapshot, SnapshotEntry};
use wasm_bindgen::prelude::*;

#[rustfmt::skip]
#[wasm_bindgen]
extern "C" {
    /// The engine's part of a stored snapshot.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Stored;
    #[wasm_bindgen(method, getter)] fn version(this: &Stored) -> u32;
    #[wasm_bindgen(method, getter)] fn revision(this: &Stored) -> f64;
    #[wasm_bindgen(method, getter)] fn batch(this: &Stored) -> Vec<StoredEntry>;
    #[wasm_bindgen(method, getter)] fn background(this: &Stored) -> Vec<StoredEntry>;
    #[wasm_bindgen(method, getter)] fn due(this: &Stored) -> bool;
    #[wasm_bindgen(method, getter)] fn continuations(this: &Stored) -> u32;

    type StoredEntry;
    #[wasm_bindgen(method, getter)] fn call(this: &StoredEntry) -> JsValue;
    #[wasm_bindgen(method, getter)] fn state(this: &StoredEntry) -> names::CallState;
    #[wasm_bindgen(method, getter)] fn status(this: &StoredEntry) -> names::Status;
    #[wasm_bindgen(method, getter)] fn result(this: &StoredEntry) -> JsValue;
    #[wasm_bindgen(method, getter)] fn since(this: &StoredEntry) -> Option<f64>;
    #[wasm_bindgen(method, getter)] fn deadline(this: &StoredEntry) -> Option<f64>;
}

pub fn write(snapshot: &Snapshot<Handle>) -> Handle {
    let Snapshot { version, revision, due, continuations, .. } = *snapshot;
    let (batch, background) = (write_all(&snapshot.batch), write_all(&snapshot.background));
    Handle(js(|js| {
        js.save_state(version, revision as f64, batch.0, background.0, due, continuations)
    }))
}

fn write_all(entries: &[SnapshotEntry<Handle>]) -> Handle {
    let write = |entry: &SnapshotEntry<Handle>| {
        let SnapshotEntry { state, status, since, deadline, .. } = *entry;
        let (call, result) = (entry.call.0, entry.result.as_ref().map_or(0, |result| result.0));
        Handle(js(|js| {
            js.save_entry(call, state.into(), status.map(Into::into), result, since, deadline)
        }))
    };
    list(&entries.iter().map(write).collect::<Vec<_>>())
}

pub fn read(stored: &Stored) -> Result<Snapshot<Handle>, String> {
    Ok(Snapshot {
        version: stored.version(),
        revision: stored.revision() as u64,
        batch: read_all(stored.batch())?,
        background: read_all(stored.background())?,
        due: stored.due(),
        continuations: stored.continuations(),
    })
}

fn read_all(stored: Vec<StoredEntry>) -> Result<Vec<SnapshotEntry<Handle>>, String> {
    let mut entries = Vec::new();
    for entry in &stored {
        entries.push(SnapshotEntry {
            call: Handle::hold(&entry.call()),
            state: entry.state().known().ok_or("a call is in a state that is not known")?,
            status: entry.status().known(),
            result: Some(Handle::hold(&entry.result())),
            since: entry.since(),
            deadline: entry.deadline(),
        });
    }
    Ok(entries)
}
