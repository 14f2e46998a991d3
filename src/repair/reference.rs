//! Follows a `$ref` within its own document.

use super::json::Json;

/// The subschema that a JSON Pointer (`#/$defs/node`), an `$anchor` or an `$id` names.
pub fn resolve<'s>(document: Json<'s>, reference: &str) -> Option<Json<'s>> {
    match reference.strip_prefix('#') {
        Some("") => Some(document),
        Some(pointer) if pointer.starts_with('/') => {
            pointer.as_bytes().split(|byte| *byte == b'/').skip(1).try_fold(document, follow)
        }
        Some(anchor) => find_labelled(document, "$anchor", anchor),
        None => find_labelled(document, "$id", reference),
    }
}

fn follow<'s>(parent: Json<'s>, segment: &[u8]) -> Option<Json<'s>> {
    if let Json::List(mut items) = parent {
        let index = segment.iter().try_fold(0_usize, |index, byte| {
            index.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)? as usize)
        });
        return items.nth(index?);
    }
    let key = unescape_segment(segment)?;
    parent.members().find(|(own, _)| own.as_bytes() == key).map(|(_, value)| value)
}

/// Undoes the escapes of a pointer (`~0`, `~1`) and of a URI (`%20`).
fn unescape_segment(mut segment: &[u8]) -> Option<Vec<u8>> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    let mut key = Vec::new();
    loop {
        let (byte, rest) = match segment {
            [] => return Some(key),
            [b'~', b'0', rest @ ..] => (b'~', rest),
            [b'~', b'1', rest @ ..] => (b'/', rest),
            [b'%', high, low, rest @ ..] => ((hex(high)? * 16 + hex(low)?) as u8, rest),
            [byte, rest @ ..] => (*byte, rest),
        };
        key.push(byte);
        segment = rest;
    }
}

fn find_labelled<'s>(schema: Json<'s>, keyword: &str, label: &str) -> Option<Json<'s>> {
    if schema.members().get(keyword).and_then(Json::as_text) == Some(label) {
        return Some(schema);
    }
    let mut children = schema.members().map(|(_, value)| value).chain(schema.items());
    children.find_map(|child| find_labelled(child, keyword, label))
}
