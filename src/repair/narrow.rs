//! Works out which branches of a union an object or a list can belong to.
//!
//! Trying a repair on each branch would take exponential time on a recursive union. Looking a fixed
//! distance ahead stays linear, and the branches that remain are then mended all at once.

use super::convert::{from_number, from_text, is_absent};
use super::envelope::{Found, Place};
use super::json::Json;
use super::schema::{Schema, Step};
use super::shape::{Shape, Shapes};

/// Far enough to see a discriminator in the object itself, or in an object within it.
const LOOKAHEAD: usize = 2;

/// The shapes that `value` could have once mended. It stops short of ruling out the last ones:
/// mending the rest of a hopeless value leaves the validator only its real faults to report.
pub fn candidates<'a, 's>(
    schema: &mut Schema<'s>,
    value: Json<'_>,
    shapes: &'a Shapes<'s>,
    place: Place,
) -> Vec<&'a Shape<'s>> {
    let mut remaining: Vec<_> = shapes.iter().filter(|shape| shape.allows(value)).collect();
    for levels in 1..=LOOKAHEAD {
        if remaining.len() <= 1 {
            break;
        }
        let mut fitting = remaining.clone();
        fitting.retain(|shape| contents_could_fit(schema, value, shape, place, levels));
        if fitting.is_empty() {
            break;
        }
        remaining = fitting;
    }
    remaining
}

fn contents_could_fit<'s>(
    schema: &mut Schema<'s>,
    value: Json<'_>,
    shape: &Shape<'s>,
    place: Place,
    levels: usize,
) -> bool {
    let Some(levels) = levels.checked_sub(1) else { return true };
    let place = place.nested();
    match value {
        Json::List(items) => items.enumerate().all(|(index, item)| {
            let shapes = schema.child_shapes(&[shape], Step::Index(index));
            could_fit(schema, item, &shapes, place, levels)
        }),
        Json::Object(members) => {
            shape.required().all(|key| members.get(key).is_some())
                && members.into_iter().all(|(key, value)| {
                    let shapes = schema.child_shapes(&[shape], Step::Key(key));
                    is_absent(key, value, &shapes, &[shape])
                        || could_fit(schema, value, &shapes, place, levels)
                })
        }
        _ => true,
    }
}

fn could_fit<'s>(
    schema: &mut Schema<'s>,
    value: Json<'_>,
    shapes: &Shapes<'s>,
    place: Place,
    levels: usize,
) -> bool {
    let decoded = from_text(value, shapes, place).ok().flatten();
    let (value, place) = decoded.as_ref().map_or((value, place), Found::value_and_place);
    let mut allowing = shapes.iter().filter(|shape| shape.allows(value));
    allowing.any(|shape| contents_could_fit(schema, value, shape, place, levels))
        || matches!(from_number(value, shapes, place.digits), Ok(Some(_)))
}
