//! Fuzzes argument repair. An input is arguments, then optionally a NUL and a schema.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde::de::IgnoredAny;
use toolrun::repair::{Digits, RepairError, repair};

/// Lets an input with no schema of its own reach every kind of conversion.
const SCHEMA: &str = r##"{
    "type": "object",
    "properties": {
        "a": {"type": "integer"},
        "b": {"type": "string", "nullable": true},
        "list": {"type": "array", "prefixItems": [{"type": "number"}], "items": {"$ref": "#"}},
        "next": {"$ref": "#"},
        "union": {"oneOf": [
            {"$ref": "#", "properties": {"kind": {"const": 1}}, "required": ["kind"]},
            {"properties": {"kind": {"enum": [true, "a"]}, "a": {"type": "boolean"}}}
        ]}
    },
    "additionalProperties": {"type": ["integer", "boolean", "array", "object"]}
}"##;

fuzz_target!(|input: &str| {
    let (text, schema) = input.split_once('\0').unwrap_or((input, SCHEMA));
    for digits in [Digits::Exact, Digits::MaybeRounded] {
        match repair(text, schema, digits) {
            Ok(repaired) => assert!(is_strict_object(&repaired), "not strict: {repaired}"),
            Err(error) => assert!(error.to_string().ends_with('.')),
        }
    }
    if is_strict_object(text) {
        let whole = text.trim();
        assert!(!matches!(
            repair(whole, schema, Digits::Exact),
            Err(RepairError::CutOff | RepairError::Syntax { .. })
        ));
        for (end, _) in whole.char_indices().skip(1) {
            let prefix = &whole[..end];
            assert!(repair(prefix, "{}", Digits::Exact).is_err(), "ran a prefix: {prefix}");
        }
    }
});

/// Ignoring the value checks only the grammar, which like `JSON.parse` allows lone surrogates.
fn is_strict_object(text: &str) -> bool {
    text.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_ok()
}
