//! Repairs tool calls as models really send them, wherever they have one possible meaning.
//!
//! A repair has two steps. `envelope` finds the one value in the text, forgiving what is around it
//! and small slips of syntax. `mend` then writes that value out beside the schema, converting what
//! was sent as the wrong type. Neither validates: whatever is left is for a real validator to word.
//!
//! Everything here is pure, and avoids floats, hash maps and dependencies to keep the wasm small.
//! Each `#[inline(never)]` has the same reason.

mod convert;
mod document;
mod envelope;
mod error;
mod json;
mod kinds;
mod mend;
mod name;
mod narrow;
mod number;
mod parse;
mod reference;
mod schema;
mod shape;
mod text;

pub use error::RepairError;
pub use name::nearest_name;

use json::Json;
use mend::Mender;
use parse::Parser;
use schema::Schema;

/// How deeply arguments may nest, counting the outer object. This bounds every recursion.
const MAX_DEPTH: u16 = 256;

/// A schema spends two levels (`properties`, then the field) on each level it describes.
const MAX_SCHEMA_DEPTH: u16 = 2 * MAX_DEPTH;

/// Whether the numbers in a text still have the digits that the model wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Digits {
    /// The text is the model's own.
    Exact,
    /// The text was serialised from a parsed JavaScript object, so an integer beyond ±(2^53-1) may
    /// have lost digits. It never becomes text, and is never accepted as an `integer`.
    MaybeRounded,
}

/// Turns `text` into the strict JSON text of an object, as close to `schema` (JSON Schema text) as
/// it can get without guessing.
///
/// What the schema already allows is never changed, and what has no single meaning is left as it
/// is, so the result still needs validating. A schema that cannot be read allows anything.
///
/// ```
/// use toolrun::repair::{Digits, repair};
///
/// let schema = r#"{"properties": {"limit": {"type": "integer"}}}"#;
/// let repaired = repair(r#"{"limit": "20",}"#, schema, Digits::Exact);
/// assert_eq!(repaired.as_deref(), Ok(r#"{"limit":20}"#));
/// ```
///
/// # Errors
///
/// If the text is cut off, ambiguous, unreadable, too deep or no object, or if it holds a number
/// that JavaScript would change.
pub fn repair(text: &str, schema: &str, digits: Digits) -> Result<String, RepairError> {
    let Some(arguments) = envelope::read_arguments(text, digits)? else { return Ok("{}".into()) };
    let (value, place) = arguments.value_and_place();

    let mut parser = Parser::new(schema);
    let readable = parser.value(MAX_SCHEMA_DEPTH).is_ok();
    let mut schema = Schema::new(if readable { parser.document.root() } else { Json::Bool(true) });
    let shapes = schema.root_shapes();

    let mut mender = Mender { schema, out: String::with_capacity(text::escaped_len(text)) };
    mender.value(value, &shapes, place)?;
    Ok(mender.out)
}
