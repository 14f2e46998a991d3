//! Rust's hold on a JS value.

use super::bridge::js;
use wasm_bindgen::JsValue;

/// Owns one slot of the bridge, and frees it when dropped. Slot 0 is always `undefined`.
pub struct Handle(pub u32);

impl Handle {
    pub fn hold(value: &JsValue) -> Self {
        Self(js(|js| js.hold(value)))
    }

    pub fn value(&self) -> JsValue {
        js(|js| js.get(self.0))
    }

    /// Holds each item of an array.
    pub fn items(&self) -> Vec<Self> {
        js(|js| js.hold_each(self.0)).into_iter().map(Self).collect()
    }

    pub fn text(&self) -> Option<String> {
        self.value().as_string()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.0 != 0 {
            js(|js| js.release(self.0));
        }
    }
}

/// The slots of some handles, to pass as one list.
pub fn slots<'a>(handles: impl IntoIterator<Item = &'a Handle>) -> Vec<u32> {
    handles.into_iter().map(|handle| handle.0).collect()
}
