//! The core brings no runtime and nothing of JavaScript's into a native program.

use std::process::Command;

#[test]
fn the_native_build_needs_no_runtime_and_no_wasm_bindgen() {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--edges", "normal", "--prefix", "none", "--locked", "--offline"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    assert!(tree.contains("futures-util"), "this is not the core's tree:\n{tree}");
    for unwanted in ["wasm-bindgen", "js-sys", "tokio", "async-std", "smol", "futures-executor"] {
        assert!(!tree.contains(unwanted), "{unwanted} is in the tree:\n{tree}");
    }
}
