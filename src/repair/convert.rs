//! The only changes that a repair makes to a value, and when each is the one possible meaning.

use super::envelope::{Content, Found, Place, decode};
use super::json::Json;
use super::kinds::Kinds;
use super::number::{Decimal, Size};
use super::shape::{Shape, Shapes};
use super::{Digits, RepairError};

/// What a string encodes, where the schema allows that value but not the string.
pub fn from_text(
    value: Json<'_>,
    shapes: &Shapes<'_>,
    place: Place,
) -> Result<Option<Found>, RepairError> {
    let Some(text) = value.as_text().filter(|_| !shapes.allow(value)) else { return Ok(None) };
    match decode(text, place) {
        Ok(Content::Value(found)) if shapes.allow(found.value()) => Ok(Some(found)),
        Err(RepairError::TooDeep) => Err(RepairError::TooDeep),
        // The string stays, for the validator to name its field and the type wanted.
        _ => Ok(None),
    }
}

/// An integer's digits as a string, where the schema wants that and cannot take the number.
/// A number that stays must reach JavaScript intact, or it is refused.
pub fn from_number<'a>(
    value: Json<'a>,
    shapes: &Shapes<'_>,
    digits: Digits,
) -> Result<Option<Json<'a>>, RepairError> {
    let Json::Number(literal) = value else { return Ok(None) };
    let size = Decimal::new(literal).size();
    let trusted = size == Size::Safe || digits == Digits::Exact;
    let intact = match size {
        Size::Safe | Size::Exact if trusted => true,
        Size::Infinite => false,
        _ => shapes.iter().any(|shape| tolerates_rounding(shape, literal)),
    };
    if intact && shapes.allow(value) {
        return Ok(None);
    }
    let text = Json::Text(literal);
    let only_digits = literal.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
    if trusted && only_digits && shapes.iter().any(|shape| shape.wants(text)) {
        return Ok(Some(text));
    }
    if intact { Ok(None) } else { Err(RepairError::Inexact { path: String::new() }) }
}

/// A `number` is approximate by nature. Where the schema says nothing, an exponent or a fraction
/// shows that the model meant a quantity rather than an identifier.
fn tolerates_rounding(shape: &Shape<'_>, literal: &str) -> bool {
    if shape.kinds == Kinds::UNSTATED {
        literal.bytes().any(|byte| matches!(byte, b'e' | b'E'))
            || !Decimal::new(literal).is_integer()
    } else {
        shape.kinds.overlaps(Kinds::FRACTION)
    }
}

/// Whether a member stands for "not given": it is `null`, which its field does not allow, and the
/// field is optional. A key that the schema forbids is no field, and stays to be reported.
pub fn is_absent(key: &str, value: Json<'_>, shapes: &Shapes<'_>, parents: &[&Shape<'_>]) -> bool {
    matches!(value, Json::Null)
        && !shapes.is_nothing()
        && !shapes.allow(value)
        && parents.iter().any(|parent| parent.required().all(|required| required != key))
}
