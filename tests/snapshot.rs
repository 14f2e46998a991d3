//! A native program stores a snapshot with serde.

use serde_json::{Value, json};
use toolrun::{CallState, Snapshot, Status};

#[test]
fn a_snapshot_comes_back_as_it_was_written() {
    let entry = json!({
        "call": { "id": "a" }, "state": "settled", "status": "timeout", "result": "late",
        "since": null, "deadline": 5.0,
    });
    let written = json!({
        "version": 1, "revision": 7, "batch": [], "background": [entry], "due": true,
        "continuations": 2,
    });
    let snapshot: Snapshot<Value> = serde_json::from_value(written.clone()).unwrap();
    assert!(snapshot.background[0].state == CallState::Settled);
    assert_eq!(snapshot.background[0].status, Some(Status::Timeout));
    assert_eq!(serde_json::to_value(snapshot).unwrap(), written);
}
