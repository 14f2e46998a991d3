//! Argument repair, through its public functions.

#![cfg(not(target_arch = "wasm32"))]
#![allow(clippy::unwrap_used, clippy::string_slice)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolrun::repair::{Digits, RepairError, nearest_name, repair};

const INTEGER: &str = r#"{"type":"integer"}"#;
const NUMBER: &str = r#"{"type":"number"}"#;
const STRING: &str = r#"{"type":"string"}"#;
const ANY: &str = "{}";

fn read(text: &str) -> Result<String, RepairError> {
    repair(text, ANY, Digits::Exact)
}

/// Repairs `value` as the required field `v`, and gives what that field becomes.
fn field_with(digits: Digits, schema: &str, value: &str) -> Result<String, RepairError> {
    let schema = format!(r#"{{"type":"object","properties":{{"v":{schema}}},"required":["v"]}}"#);
    let repaired = repair(&format!(r#"{{"v":{value}}}"#), &schema, digits)?;
    Ok(repaired[5..repaired.len() - 1].to_owned())
}

fn field(schema: &str, value: &str) -> Result<String, RepairError> {
    field_with(Digits::Exact, schema, value)
}

#[track_caller]
fn becomes(schema: &str, value: &str, expected: &str) {
    assert_eq!(field(schema, value).as_deref(), Ok(expected), "{value} under {schema}");
}

#[track_caller]
fn stays(schema: &str, value: &str) {
    becomes(schema, value, value);
}

fn inexact(path: &str) -> Result<String, RepairError> {
    Err(RepairError::Inexact { path: path.to_owned() })
}

fn encode(text: &str) -> String {
    Value::from(text).to_string()
}

mod reading {
    use super::*;

    #[test]
    fn nothing_is_an_empty_object() {
        for text in ["", "\r\n\t", "\u{feff}", " null ", r#""""#, r#""null""#, "```json\n```"] {
            assert_eq!(read(text).as_deref(), Ok("{}"), "{text:?}");
        }
    }

    #[test]
    fn wrappings_and_slips_combine() {
        let sloppy = r#"{"q": ["x", 1,], }"#;
        for text in [
            sloppy.to_owned(),
            format!("\u{feff}```JSON\r\n{sloppy}\r\n```\r\n"),
            format!("````{sloppy}````"),
            format!("```json\n{}\n```", encode(sloppy)),
            encode(&encode(&format!("```\n{sloppy}\n```"))),
            format!("{sloppy}\n{sloppy}, {sloppy}"),
            format!("```\n{sloppy}\n```\n```\n{sloppy}\n```"),
        ] {
            assert_eq!(read(&text).as_deref(), Ok(r#"{"q":["x",1]}"#), "{text:?}");
        }
    }

    #[test]
    fn strings_keep_their_meaning() {
        assert_eq!(read("{\"q\":\"a\r\n\tb\0\"}").unwrap(), r#"{"q":"a\r\n\tb\u0000"}"#);
        becomes(ANY, r#""\ud83e\udd80 \u00e9\/""#, r#""🦀 é/""#);
        stays(ANY, r#""\ud83e, ``` ,] \\""#);
        becomes(r#"{"type":"array"}"#, r#""[\"\udd80\"]""#, r#"["\udd80"]"#);
    }

    #[test]
    fn repeats_must_agree() {
        assert_eq!(read(r#"{"a":1,"b":"A"}{"b":"\u0041","a":1.0}"#).unwrap(), r#"{"a":1,"b":"A"}"#);
        for text in [r#"{}{"a":1}"#, r#"{"a":1}{"a":1},{"a":2}"#, r#"{"a":[1]}{"a":[1,1]}"#] {
            assert_eq!(read(text), Err(RepairError::TwoObjects), "{text}");
        }
        assert!(read(r#"{"a":1,"b":2,"a":1}"#).is_ok());
        assert_eq!(read(r#"{"a":1,"b":2,"a":3}"#), Err(RepairError::TwoValues { key: "a".into() }));
    }

    #[test]
    fn what_is_cut_off_is_never_completed() {
        for text in ["```json", "```\n{}", "```\n{}\n``", "{},", "{}{", "nul", r#""{\"a\":1""#] {
            assert_eq!(read(text), Err(RepairError::CutOff), "{text:?}");
        }
    }

    #[test]
    fn other_syntax_is_not_guessed_at() {
        for value in ["'a'", "True", "NaN", "01", "1.", "+1", "[,]", "[1,,]", "[1 2]", r#""C:\d""#]
        {
            assert!(matches!(field(ANY, value), Err(RepairError::Syntax { .. })), "{value}");
        }
        for text in ["Sure: {}", "{} Done.", "{,}", "{}}", "null{}", "```ls```"] {
            assert!(matches!(read(text), Err(RepairError::Syntax { .. })), "{text}");
        }
    }

    #[test]
    fn refusals_say_what_is_wrong() {
        for (text, words) in [
            ("{\n \"é\" 1}", "line 2, column 6: expected ':'"),
            ("{\"a\":", "cut off"),
            ("{}{\"a\":1}", "two different objects"),
            ("[{}]", "object is expected, not a list"),
            ("\"tomorrow\"", "object is expected, not a string"),
            (
                r#"{"a":[0,[{"b":1e999}]]}"#,
                r#""a[1][0].b" is too large and cannot be held exactly"#,
            ),
            (&"[".repeat(300), "256 levels"),
        ] {
            let message = read(text).unwrap_err().to_string();
            assert!(message.contains(words), "{message}");
        }
    }
}

mod converting {
    use super::*;

    #[test]
    fn text_becomes_the_type_wanted() {
        becomes(INTEGER, r#"" -12 ""#, "-12");
        becomes(INTEGER, r#""1.50e1""#, "1.50e1");
        becomes(NUMBER, r#""0.10""#, "0.10");
        becomes(r#"{"type":["boolean","null"]}"#, r#""true""#, "true");
        becomes(r#"{"type":"integer","nullable":true}"#, r#""null""#, "null");
        becomes(r#"{"enum":["auto",2]}"#, r#""2""#, "2");
        becomes(r#"{"const":false}"#, r#""false""#, "false");
    }

    #[test]
    fn text_with_no_single_meaning_stays() {
        for text in ["", " ", "2.5", "007", "0x10", "1,000", "3 3", "true", "null", "[3]"] {
            stays(INTEGER, &encode(text));
        }
        stays(r#"{"type":"boolean"}"#, r#""1""#);
        stays(r#"{"enum":[1,2]}"#, r#""3""#);
        for text in ["x", "[1", "[1][1]", "{}"] {
            stays(r#"{"type":"array"}"#, &encode(text));
        }
    }

    #[test]
    fn text_that_is_allowed_stays() {
        for schema in [ANY, STRING, r#"{"type":["integer","string"]}"#, r#"{"enum":[5,"5"]}"#] {
            stays(schema, r#""5""#);
        }
    }

    #[test]
    fn only_integers_become_text() {
        becomes(STRING, "-42", r#""-42""#);
        for value in ["1.10", "1e3", "true", "[1]", "{}", "null"] {
            stays(STRING, value);
        }
    }

    #[test]
    fn lists_tuples_and_records_are_entered() {
        for schema in [
            r#"{"prefixItems":[{"type":"string"}],"items":{"type":"integer"}}"#,
            r#"{"items":[{"type":"string"}],"additionalItems":{"type":"integer"}}"#,
        ] {
            becomes(schema, r#"["1","2",null]"#, r#"["1",2,null]"#);
        }
        let record = r#"{"properties":{"a":{}},"additionalProperties":{"type":"integer"}}"#;
        becomes(record, r#"{"a":"1","__proto__":"2"}"#, r#"{"a":"1","__proto__":2}"#);
    }

    #[test]
    fn a_key_that_may_match_a_pattern_changes_only_if_that_makes_no_difference() {
        let pattern = r#""patternProperties":{"^n":{"type":"integer"}}"#;
        stays(&format!("{{{pattern}}}"), r#"{"n":"1"}"#);
        becomes(
            &format!(r#"{{{pattern},"additionalProperties":false}}"#),
            r#"{"n":"1"}"#,
            r#"{"n":1}"#,
        );
    }

    #[test]
    fn text_within_text_is_decoded() {
        let schema = r#"{"type":"array","items":{"type":"object",
            "additionalProperties":{"type":"integer"}}}"#;
        let list = encode(&format!("[{},]", encode(r#"{"n":"1"}"#)));
        becomes(schema, &list, r#"[{"n":1}]"#);
    }

    #[test]
    fn null_is_dropped_only_from_an_optional_field_that_refuses_it() {
        let schema = r#"{"required":["needed"],"additionalProperties":false,"properties":{
            "optional":{"type":"string"},"needed":{"type":"string"},"free":{},
            "openapi":{"type":"string","nullable":true},
            "zod":{"anyOf":[{"const":1},{"type":"null"}]}}}"#;
        let kept = r#""needed":null,"free":null,"openapi":null,"zod":null,"unknown":null"#;
        becomes(schema, &format!(r#"{{"optional":null,{kept}}}"#), &format!("{{{kept}}}"));
    }
}

mod schemas {
    use super::*;

    #[test]
    fn local_references_are_followed() {
        for reference in ["#/$defs/a~1b%20c", "#/$defs/list/anyOf/0", "#count", "Count"] {
            let schema = json!({
                "properties": {"n": {"$ref": reference}},
                "$defs": {
                    "a/b c": {"type": "integer", "$anchor": "count"},
                    "list": {"anyOf": [{"type": "integer", "$id": "Count"}]},
                },
            });
            let repaired = repair(r#"{"n":"1"}"#, &schema.to_string(), Digits::Exact);
            assert_eq!(repaired.unwrap(), r#"{"n":1}"#, "{reference}");
        }
    }

    #[test]
    fn what_cannot_be_understood_allows_anything() {
        for schema in [r##"{"$ref":"#/properties/v"}"##, r##"{"$ref":"#/gone"}"##, "{", "7"] {
            stays(schema, r#""1""#);
        }
        becomes(r##"{"type":"integer","allOf":[{"$ref":"#/properties/v"}]}"##, r#""1""#, "1");
    }

    #[test]
    fn all_of_applies_every_branch() {
        let schema = r#"{"allOf":[
            {"properties":{"a":{"type":["string","integer"]},"b":{"type":"boolean"}}},
            {"properties":{"a":{"type":"number"}},"required":["b"]}]}"#;
        becomes(schema, r#"{"a":"1","b":null}"#, r#"{"a":1,"b":null}"#);
    }

    #[test]
    fn a_discriminator_picks_the_branch() {
        let schema = r#"{"oneOf":[
            {"properties":{"x":{"type":"integer"},"op":{"enum":["add",1]}}},
            {"properties":{"x":{"type":"string"},"op":{"const":"say"}}}]}"#;
        becomes(schema, r#"{"x":"5","op":"add"}"#, r#"{"x":5,"op":"add"}"#);
        becomes(schema, r#"{"x":"5","op":"1"}"#, r#"{"x":5,"op":1}"#);
        becomes(schema, r#"{"x":5,"op":"say"}"#, r#"{"x":"5","op":"say"}"#);
        stays(schema, r#"{"x":"5","op":"say"}"#);
    }

    #[test]
    fn so_do_required_fields_and_nested_discriminators() {
        let schema = r#"{"anyOf":[
            {"properties":{"x":{"type":"integer"},"by":{"properties":{"op":{"const":"add"}}}}},
            {"properties":{"by":{"properties":{"op":{"const":"say"}}}},"required":["by"]}]}"#;
        becomes(schema, r#"{"x":"5"}"#, r#"{"x":5}"#);
        becomes(schema, r#"{"x":"5","by":{"op":"add"}}"#, r#"{"x":5,"by":{"op":"add"}}"#);
        stays(schema, r#"{"x":"5","by":{"op":"say"}}"#);
    }

    #[test]
    fn an_ambiguous_union_is_left_alone() {
        let schema = r#"{"anyOf":[{"items":{"type":"integer"}},{"items":{"type":"string"}}]}"#;
        stays(schema, r#"[1,"2"]"#);
        becomes(schema, r#"[1,"b"]"#, r#"["1","b"]"#);
    }
}

mod numbers {
    use super::*;

    const ROUNDED: &str = "12345678901234567891";
    const TWO_TO_THE_64: &str = "18446744073709551616";

    #[test]
    fn an_integer_is_never_rounded() {
        for schema in [INTEGER, ANY] {
            assert_eq!(field(schema, ROUNDED), inexact("v"));
            assert_eq!(field(schema, "-9007199254740995.0"), inexact("v"));
            stays(schema, TWO_TO_THE_64);
            stays(schema, "1e22");
        }
        assert_eq!(field(INTEGER, "1e23"), inexact("v"));
        assert_eq!(field(INTEGER, "9007199254740991.5"), inexact("v"));
        assert_eq!(field(INTEGER, &encode(ROUNDED)), inexact("v"));
        becomes(STRING, ROUNDED, &encode(ROUNDED));
        becomes(r#"{"type":["integer","string"]}"#, ROUNDED, &encode(ROUNDED));
    }

    #[test]
    fn a_float_may_be() {
        stays(NUMBER, ROUNDED);
        stays(r#"{"type":["number","string"]}"#, ROUNDED);
        becomes(NUMBER, &encode(ROUNDED), ROUNDED);
        stays(ANY, "1.989E+30");
    }

    #[test]
    fn infinity_is_refused() {
        for value in ["1.7976931348623158e308", "0e999", "1e-99999999999999999999999"] {
            stays(NUMBER, value);
        }
        for value in ["1.7976931348623159e308", "-1e99999999999999999999999", r#""2e308""#] {
            assert_eq!(field(NUMBER, value), inexact("v"), "{value}");
        }
    }

    #[test]
    fn digits_that_may_be_lost_are_not_trusted() {
        let parsed = |schema, value| field_with(Digits::MaybeRounded, schema, value);
        for schema in [INTEGER, STRING, ANY] {
            assert_eq!(parsed(schema, "9007199254740992"), inexact("v"));
        }
        assert_eq!(parsed(STRING, "9007199254740991").unwrap(), r#""9007199254740991""#);
        assert_eq!(parsed(NUMBER, ROUNDED).unwrap(), ROUNDED);
        // No parser has touched the digits inside a string.
        assert_eq!(parsed(INTEGER, r#""9007199254740992""#).unwrap(), "9007199254740992");
    }
}

/// A walk that is exponential or quadratic would not finish these.
mod limits {
    use super::*;

    fn nest(open: &str, core: &str, close: &str, times: usize) -> String {
        format!("{}{core}{}", open.repeat(times), close.repeat(times))
    }

    fn on_a_wasm_sized_stack(test: fn()) {
        std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
    }

    #[test]
    fn a_recursive_union_is_mended_at_the_deepest_level_allowed() {
        on_a_wasm_sized_stack(|| {
            let branch = json!({"properties": {"v": {"$ref": "#"}, "n": {"type": "integer"}}});
            let schema = json!({"allOf": [{"anyOf": [branch, branch]}, branch]}).to_string();
            let deep = |core, times| nest(r#"{"v":"#, core, "}", times);
            let repaired = repair(&deep(r#"{"n":"1"}"#, 255).repeat(2), &schema, Digits::Exact);
            assert_eq!(repaired, Ok(deep(r#"{"n":1}"#, 255)));
            assert_eq!(read(&deep("{}", 256)), Err(RepairError::TooDeep));
        });
    }

    #[test]
    fn nesting_inside_text_counts() {
        let lists = |times| encode(&nest("[", "", "]", times));
        assert!(field(r#"{"type":"array"}"#, &lists(255)).is_ok());
        assert_eq!(field(r#"{"type":"array"}"#, &lists(256)), Err(RepairError::TooDeep));
    }

    #[test]
    fn deep_schemas_end() {
        on_a_wasm_sized_stack(|| {
            for times in [254, 100_000] {
                stays(&nest(r#"{"allOf":["#, INTEGER, r#"],"$ref":"gone"}"#, times), "1");
            }
        });
    }

    #[test]
    fn references_that_fork_are_expanded_once() {
        let mut steps = vec![json!({"type": "integer"})];
        for previous in 0..25 {
            let branch = json!({"$ref": format!("#/properties/v/steps/{previous}")});
            steps.push(json!({"anyOf": [branch, branch, branch, branch]}));
        }
        let schema = json!({"$ref": "#/properties/v/steps/25", "steps": steps});
        becomes(&schema.to_string(), r#""1""#, "1");
    }

    #[test]
    fn many_keys_are_compared_quickly() {
        let members: Vec<_> = (0..100_000).map(|key| format!(r#""{key}":0"#)).collect();
        let object = format!("{{{}}}", members.join(","));
        assert!(read(&object.repeat(2)) == Ok(object));
    }
}

/// A wasm memory never shrinks, so the most that one repair holds is held for good.
mod memory {
    use super::*;
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::cell::Cell;

    const BYTES: usize = 1 << 20;
    /// A value takes two bytes of text or more, and two words to hold.
    const WORD: usize = size_of::<usize>();

    thread_local! {
        static HELD: Cell<isize> = const { Cell::new(0) };
        static PEAK: Cell<isize> = const { Cell::new(0) };
    }

    /// Counts for each thread. A buffer that grows counts at both its sizes.
    struct Counting;

    #[global_allocator]
    static HEAP: Counting = Counting;

    // SAFETY: both methods pass their arguments on to `System` unchanged.
    unsafe impl GlobalAlloc for Counting {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            HELD.set(HELD.get() + layout.size() as isize);
            PEAK.set(PEAK.get().max(HELD.get()));
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
            HELD.set(HELD.get() - layout.size() as isize);
            unsafe { System.dealloc(pointer, layout) }
        }
    }

    #[track_caller]
    fn holds_at_most(times_the_text: usize, text: &str) {
        let before = HELD.get();
        PEAK.set(before);
        assert!(read(text).is_ok());
        let peak = (PEAK.get() - before) as usize;
        assert!(peak <= times_the_text * text.len() + 4096, "{peak} bytes for {}", &text[..30]);
    }

    fn filled(open: &str, unit: &str, close: &str) -> String {
        format!("{open}{}{close}", unit.repeat(BYTES / unit.len()))
    }

    #[test]
    fn the_smallest_values_take_two_words_each() {
        for item in ["0,", "[0],", "[[[[[[[[]]]]]]]],", r#"{"a":0},"#, r#""","#] {
            let text = filled(r#"{"a":["#, item, "]}");
            holds_at_most(2 + WORD, &text);
            holds_at_most(2 + WORD, &text.repeat(2));
        }
    }

    #[test]
    fn comparing_keys_takes_three_words_each() {
        holds_at_most(1 + 3 * WORD / 2, &filled("{", r#""":0,"#, "}"));
    }

    #[test]
    fn rows_take_less() {
        let row = r#"{"id":12345,"name":"Ada Lovelace","ok":true},"#;
        holds_at_most(2 + WORD / 2, &filled(r#"{"a":["#, row, "]}"));
    }

    #[test]
    fn a_string_is_held_once_and_written_once() {
        for unit in ["x", "1,", r#"\"[{\b"#] {
            holds_at_most(2, &filled(r#"{"a":""#, unit, r#"",}"#));
        }
        // JSON spells this byte with six.
        holds_at_most(2 * 6, &filled(r#"{"a":""#, "\u{1}", r#""}"#));
    }

    #[test]
    fn layers_of_encoding_do_not_add_up() {
        let text = (0..8).fold(filled(r#"{"a":""#, "x", r#""}"#), |text, _| encode(&text));
        holds_at_most(3, &text);
        assert_eq!(read(&encode(&text)), Err(RepairError::NotAnObject { found: "a string" }));
    }
}

mod names {
    use super::*;

    fn nearest(called: &str) -> Option<String> {
        let names = ["grep", "fs.list", "list", "Run", "run"].map(String::from);
        nearest_name(called, &names).map(String::from)
    }

    #[test]
    fn a_near_miss_finds_its_tool() {
        for called in ["\tGREP\n", "default_api:grep", "a.b.Grep", "tools/grep", "mcp__x__grep"] {
            assert_eq!(nearest(called).as_deref(), Some("grep"), "{called}");
        }
        assert_eq!(nearest("fs.list").as_deref(), Some("fs.list"));
    }

    #[test]
    fn none_or_several_is_no_match() {
        for called in ["", "ripgrep", "rip_grep", "grep.all", "ééé", "RUN", "tools.fs.list"] {
            assert_eq!(nearest(called), None, "{called}");
        }
    }
}

mod properties {
    use super::*;

    fn objects() -> impl Strategy<Value = Value> {
        fn object(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
            prop::collection::vec((".{0,3}", values), 0..4).prop_map(Value::from_iter)
        }
        let scalars = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i32>().prop_map(Value::from),
            any::<i16>().prop_map(|eighths| Value::from(f64::from(eighths) / 8.0)),
            r#"[0-9]{1,3}|true|[\]\[{}",`\\\n🦀]{0,6}"#.prop_map(Value::from),
        ];
        object(scalars.prop_recursive(3, 16, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                object(inner)
            ]
        }))
    }

    /// A schema that gives every part of `value` its own type.
    fn schema_of(value: &Value) -> Value {
        match value {
            Value::Null => json!({"type": "null"}),
            Value::Bool(_) => json!({"type": "boolean"}),
            Value::Number(_) => json!({"type": "number"}),
            Value::String(_) => json!({"type": "string"}),
            Value::Array(items) => {
                let tuple = Value::from_iter(items.iter().map(schema_of));
                json!({"type": "array", "prefixItems": tuple})
            }
            Value::Object(members) => {
                let fields = members.iter().map(|(key, value)| (key, schema_of(value)));
                json!({"type": "object", "properties": Value::from_iter(fields)})
            }
        }
    }

    /// `value` with everything in it, at every level, sent as text.
    fn as_text(value: &Value) -> Value {
        let inner = match value {
            Value::String(_) => return value.clone(),
            Value::Array(items) => items.iter().map(as_text).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, value)| (key, as_text(value))).collect()
            }
            scalar => scalar.clone(),
        };
        inner.to_string().into()
    }

    fn repaired(text: &str, schema: &Value) -> Value {
        serde_json::from_str(&repair(text, &schema.to_string(), Digits::Exact).unwrap()).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn what_one_branch_allows_never_changes(object in objects(), other in objects()) {
            let branches = [schema_of(&other), schema_of(&object)];
            let schema = json!({"anyOf": branches});
            prop_assert_eq!(repaired(&format!("{object:#}"), &schema), object.clone());

            let sent = json!({"v": as_text(&object)});
            let schema = json!({"anyOf": [schema_of(&json!({"v": object})), schema_of(&sent)]});
            prop_assert_eq!(repaired(&sent.to_string(), &schema), sent);
        }

        #[test]
        fn text_is_decoded_at_every_level(object in objects()) {
            prop_assert_eq!(repaired(&as_text(&object).to_string(), &schema_of(&object)), object);
        }

        #[test]
        fn every_prefix_is_cut_off(object in objects()) {
            let whole = object.to_string();
            let fenced = format!("```json\n{whole}\n```");
            let encoded = encode(&whole);
            for (before, text) in [("", &whole), (&whole, &whole), ("", &encoded), ("", &fenced)] {
                for (end, _) in text.char_indices().skip(1) {
                    let prefix = format!("{before}{}", &text[..end]);
                    prop_assert_eq!(read(&prefix), Err(RepairError::CutOff), "{}", prefix);
                }
            }
        }

        #[test]
        fn an_integer_passes_only_if_a_float_holds_it(bits in 0_u128..1 << 55, shift in 0..70) {
            let integer = bits << shift;
            let held = integer as f64 as u128 == integer;
            prop_assert_eq!(field(INTEGER, &integer.to_string()).is_ok(), held);
        }

        #[test]
        fn a_number_passes_exactly_when_it_is_finite(literal in r"-?[0-2]\.[0-9]{1,20}e30[789]") {
            let finite = literal.parse::<f64>().unwrap().is_finite();
            prop_assert_eq!(field(NUMBER, &literal).ok(), finite.then_some(literal));
        }
    }
}

/// Neither would end if a repeat were compared again for each object around it, or after it.
#[test]
fn repeats_take_no_more_than_their_share_of_time() {
    let (mut repeated, mut single) = ("1".to_owned(), "1".to_owned());
    for _ in 0..100 {
        repeated = format!(r#"{{"a":{repeated},"a":{single}}}"#);
        single = format!(r#"{{"a":{single}}}"#);
    }
    assert!(read(&repeated).is_ok());
    let objects = format!("{{{}}}{}", r#""a":1,"#.repeat(100_000), r#"{"a":1}"#.repeat(100_000));
    assert!(read(&objects).is_ok());
}
