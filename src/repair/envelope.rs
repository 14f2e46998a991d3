//! Finds the one value in a text: inside a code fence, sent twice, or encoded as a string.

use super::json::Json;
use super::parse::Parser;
use super::text::unescape;
use super::{Digits, MAX_DEPTH, RepairError};

/// Each layer of encoding is read in full, so a limit keeps the work linear. By this one, each
/// quote has 65,535 backslashes before it.
const MAX_ENCODINGS: usize = 16;

/// What a value inherits from the values around it.
#[derive(Clone, Copy)]
pub struct Place {
    pub digits: Digits,
    levels_left: usize,
    encodings_left: usize,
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

/// Reads a call's arguments as an object. Blank text and `null` mean that there are none.
pub fn read_arguments(text: &str, digits: Digits) -> Result<(Json, Place), RepairError> {
    let place = Place { digits, levels_left: MAX_DEPTH, encodings_left: MAX_ENCODINGS };
    let found = match read_value(text, place)? {
        Some(Json::Text(text)) => decode(&text, place)?,
        value => value.map(|value| (value, place)),
    };
    let found = match found {
        None | Some((Json::Null, _)) => return Ok((Json::Object(Vec::new()), place)),
        Some(object @ (Json::Object(_), _)) => return Ok(object),
        Some((Json::Bool(_), _)) => "a boolean",
        Some((Json::Number(_), _)) => "a number",
        Some((Json::Text(_), _)) => "a string",
        Some((Json::List(_), _)) => "a list",
    };
    Err(RepairError::NotAnObject { found })
}

/// The value that a string encodes, through any layers of encoding, or `None` if it is blank.
/// Prose comes back as the string it is: only what sets out to be JSON can be malformed.
pub fn decode(escaped: &str, place: Place) -> Result<Option<(Json, Place)>, RepairError> {
    let prose = || Ok(Some((Json::Text(escaped.to_owned()), place)));
    let (Some(text), Some(inside)) = (unescape(escaped), place.encoded()) else { return prose() };
    match read_value(&text, inside) {
        Ok(Some(Json::Text(inner))) => decode(&inner, inside),
        Ok(value) => Ok(value.map(|value| (value, inside))),
        Err(error)
            if matches!(Parser::new(&text).peek_token(), Some(b'{' | b'[' | b'"' | b'`')) =>
        {
            Err(error)
        }
        Err(_) => prose(),
    }
}

/// The one value in `text`, or `None` if there is none. An object may be repeated.
fn read_value(text: &str, place: Place) -> Result<Option<Json>, RepairError> {
    let mut parser = Parser::new(text.strip_prefix('\u{feff}').unwrap_or(text));
    let mut found = None;
    let mut in_fence = false;
    while let Some(token) = parser.peek_token() {
        match &found {
            _ if token == b'`' => {
                skip_fence(&mut parser, !in_fence)?;
                in_fence = !in_fence;
            }
            None => found = Some(parser.value(place.levels_left)?),
            Some(first @ Json::Object(_)) if matches!(token, b'{' | b',') => {
                parser.eat_token(b',');
                if parser.peek_token() != Some(b'{') {
                    return Err(parser.expected("nothing after the object"));
                }
                if !parser.value(place.levels_left)?.same_as(first) {
                    return Err(RepairError::TwoObjects);
                }
            }
            Some(_) => return Err(parser.expected("nothing after the value")),
        }
    }
    // Even after a whole object, an open fence may have been about to hold a second one.
    if in_fence { Err(RepairError::CutOff) } else { Ok(found) }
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
