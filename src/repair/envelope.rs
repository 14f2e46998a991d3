//! Finds the one value in a text: inside a code fence, sent twice, or encoded as a string.

use super::document::Document;
use super::json::Json;
use super::parse::Parser;
use super::text::unescape;
use super::{Digits, MAX_DEPTH, RepairError};

/// Each layer of encoding is read and held in full, so a limit keeps time and memory linear. By
/// this one, each quote has 255 backslashes before it.
const MAX_ENCODINGS: u8 = 8;

/// What a value inherits from the values around it.
#[derive(Clone, Copy)]
pub struct Place {
    pub digits: Digits,
    levels_left: u16,
    encodings_left: u8,
}

impl Place {
    /// The place of a member or an item.
    pub fn nested(self) -> Self {
        Self { levels_left: self.levels_left.saturating_sub(1), ..self }
    }

    /// The place of a value encoded in a string, whose digits no earlier parser has touched.
    fn encoded(self) -> Option<Self> {
        let encodings_left = self.encodings_left.checked_sub(1)?;
        Some(Self { digits: Digits::Exact, encodings_left, ..self })
    }
}

/// The one value of a text.
pub struct Found {
    document: Document,
    place: Place,
}

impl Found {
    pub fn value(&self) -> Json<'_> {
        self.document.root()
    }

    pub fn value_and_place(&self) -> (Json<'_>, Place) {
        (self.value(), self.place)
    }
}

/// What a text holds.
pub enum Content {
    Blank,
    /// Text that does not set out to be JSON, and so is not malformed.
    Prose,
    Value(Found),
}

/// Reads a call's arguments as an object. Blank text and `null` mean that there are none.
pub fn read_arguments(text: &str, digits: Digits) -> Result<Option<Found>, RepairError> {
    let place = Place { digits, levels_left: MAX_DEPTH, encodings_left: MAX_ENCODINGS };
    let found = match peel(read_value(text, place)?)? {
        Content::Blank => return Ok(None),
        Content::Prose => "a string",
        Content::Value(arguments) => match arguments.value() {
            Json::Null => return Ok(None),
            Json::Object(_) => return Ok(Some(arguments)),
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::Text(_) => "a string",
            Json::List(_) => "a list",
        },
    };
    Err(RepairError::NotAnObject { found })
}

/// What a string encodes, through any layers of encoding. A value that it gives is no string.
pub fn decode(escaped: &str, place: Place) -> Result<Content, RepairError> {
    peel(decode_layer(escaped, place)?)
}

/// Decodes for as long as the value is a string, letting go of each layer for the next.
fn peel(mut content: Content) -> Result<Content, RepairError> {
    while let Content::Value(found) = &content
        && let Json::Text(escaped) = found.value()
    {
        content = decode_layer(escaped, found.place)?;
    }
    Ok(content)
}

fn decode_layer(escaped: &str, place: Place) -> Result<Content, RepairError> {
    let (Some(text), Some(inside)) = (unescape(escaped), place.encoded()) else {
        return Ok(Content::Prose);
    };
    let first = text.trim_ascii_start().bytes().next();
    match read_value(&text, inside) {
        Err(_) if !matches!(first, Some(b'{' | b'[' | b'"' | b'`')) => Ok(Content::Prose),
        outcome => outcome,
    }
}

/// The one value in `text`, if there is any. An object may be repeated.
fn read_value(text: &str, place: Place) -> Result<Content, RepairError> {
    let mut parser = Parser::new(text.strip_prefix('\u{feff}').unwrap_or(text));
    let (mut last_value, mut in_fence) = (None, false);
    while let Some(token) = parser.peek_token() {
        if token == b'`' {
            skip_fence(&mut parser, !in_fence)?;
            in_fence = !in_fence;
        } else if let Some(last) = last_value {
            last_value = Some(read_repeat(&mut parser, last, place)?);
        } else {
            last_value = Some(parser.value(place.levels_left)?);
        }
    }
    // Even after a whole object, an open fence may have been about to hold a second one.
    if in_fence {
        return Err(RepairError::CutOff);
    }
    let found = Found { document: parser.document, place };
    Ok(if last_value.is_some() { Content::Value(found) } else { Content::Blank })
}

/// All that may follow the value is the same object again. Each is compared with the `last`, since
/// comparing all with a long first one would take quadratic time.
fn read_repeat(parser: &mut Parser<'_>, last: usize, place: Place) -> Result<usize, RepairError> {
    if !matches!((parser.document.root(), parser.peek()), (Json::Object(_), Some(b'{' | b','))) {
        return Err(parser.expected("nothing after the value"));
    }
    parser.eat_token(b',');
    if parser.peek_token() != Some(b'{') {
        return Err(parser.expected("nothing after the object"));
    }
    let repeat = parser.value(place.levels_left)?;
    let same = parser.document.value(repeat).same_as(parser.document.value(last));
    if same { Ok(repeat) } else { Err(RepairError::TwoObjects) }
}

fn skip_fence(parser: &mut Parser<'_>, opening: bool) -> Result<(), RepairError> {
    if parser.take_while(|byte| byte == b'`').len() < 3 {
        return Err(parser.expected("JSON, or a code fence of three backticks"));
    }
    if opening {
        parser.take_while(|byte| byte == b' ');
        let _language = parser.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        parser.take_while(|byte| byte == b' ');
        // A lone word between two fences is content, not the language of an empty block.
        if parser.peek() == Some(b'`') {
            return Err(parser.expected("JSON in the code fence"));
        }
    }
    Ok(())
}
