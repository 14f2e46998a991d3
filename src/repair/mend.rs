//! Walks a value beside its schema, once, converting what was sent as the wrong type.
//!
//! Below a union, a value has the shapes of every branch that is still possible. It changes only if
//! none of them allows it, so an ambiguous union is left alone.

use super::RepairError;
use super::convert::{from_number, from_text, is_absent};
use super::envelope::Place;
use super::json::Json;
use super::narrow::candidates;
use super::schema::{Schema, Step};
use super::shape::Shapes;

pub fn mend<'s>(
    schema: &mut Schema<'s>,
    value: &mut Json,
    shapes: &Shapes<'s>,
    mut place: Place,
) -> Result<(), RepairError> {
    if let Some(decoded) = from_text(value, shapes, place)? {
        (*value, place) = decoded;
    }
    if let Some(digits) = from_number(value, shapes, place.digits)? {
        *value = digits;
    }
    match value {
        Json::List(_) | Json::Object(_) => mend_contents(schema, value, shapes, place),
        _ => Ok(()),
    }
}

fn mend_contents<'s>(
    schema: &mut Schema<'s>,
    value: &mut Json,
    shapes: &Shapes<'s>,
    place: Place,
) -> Result<(), RepairError> {
    let parents = candidates(schema, value, shapes, place);
    match value {
        Json::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                let shapes = schema.child_shapes(&parents, Step::Index(index));
                mend(schema, item, &shapes, place.nested())
                    .map_err(|error| error.in_item(index))?;
            }
        }
        Json::Object(members) => {
            for mut member in std::mem::replace(members, Vec::with_capacity(members.len())) {
                let shapes = schema.child_shapes(&parents, Step::Key(&member.key));
                if !is_absent(&member.key, &member.value, &shapes, &parents) {
                    mend(schema, &mut member.value, &shapes, place.nested())
                        .map_err(|error| error.in_field(&member.key))?;
                    members.push(member);
                }
            }
        }
        _ => {}
    }
    Ok(())
}
