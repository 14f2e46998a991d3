//! Walks a value beside its schema, once, and writes it as compact, strict JSON, converting what
//! was sent as the wrong type.
//!
//! Below a union, a value has the shapes of every branch that is still possible. It changes only if
//! none of them allows it, so an ambiguous union is left alone.

use super::RepairError;
use super::convert::{from_number, from_text, is_absent};
use super::document::{Items, Members};
use super::envelope::{Found, Place};
use super::json::Json;
use super::narrow::candidates;
use super::schema::{Schema, Step, tuple_length};
use super::shape::Shapes;

type Mended = Result<(), RepairError>;

pub struct Mender<'s> {
    pub schema: Schema<'s>,
    pub out: String,
}

impl<'s> Mender<'s> {
    pub fn value(&mut self, value: Json<'_>, shapes: &Shapes<'s>, place: Place) -> Mended {
        let decoded = from_text(value, shapes, place)?;
        let (value, place) = decoded.as_ref().map_or((value, place), Found::value_and_place);
        match from_number(value, shapes, place.digits)?.unwrap_or(value) {
            Json::Null => self.write("null"),
            Json::Bool(value) => self.write(if value { "true" } else { "false" }),
            Json::Number(literal) => self.write(literal),
            Json::Text(text) => self.write_quoted(text),
            Json::List(items) => self.list(items, shapes, place)?,
            Json::Object(members) => self.object(members, shapes, place)?,
        }
        Ok(())
    }

    fn list(&mut self, items: Items<'_>, shapes: &Shapes<'s>, place: Place) -> Mended {
        let parents = candidates(&mut self.schema, Json::List(items), shapes, place);
        self.write("[");
        let (mut shapes, tuple) = (Shapes::clone(shapes), tuple_length(&parents));
        for (index, item) in items.enumerate() {
            if index <= tuple {
                shapes = self.schema.child_shapes(&parents, Step::Index(index));
            }
            self.separate();
            self.value(item, &shapes, place.nested()).map_err(|error| error.in_item(index))?;
        }
        self.write("]");
        Ok(())
    }

    fn object(&mut self, members: Members<'_>, shapes: &Shapes<'s>, place: Place) -> Mended {
        let parents = candidates(&mut self.schema, Json::Object(members), shapes, place);
        self.write("{");
        for (key, value) in members {
            let shapes = self.schema.child_shapes(&parents, Step::Key(key));
            if !is_absent(key, value, &shapes, &parents) {
                self.separate();
                self.write_quoted(key);
                self.write(":");
                self.value(value, &shapes, place.nested()).map_err(|error| error.in_field(key))?;
            }
        }
        self.write("}");
        Ok(())
    }

    /// Writes the comma before any item or member but the first.
    fn separate(&mut self) {
        if !matches!(self.out.as_bytes().last(), Some(b'[' | b'{')) {
            self.write(",");
        }
    }

    fn write_quoted(&mut self, escaped: &str) {
        self.write("\"");
        self.write(escaped);
        self.write("\"");
    }

    #[inline(never)]
    fn write(&mut self, text: &str) {
        self.out.push_str(text);
    }
}
