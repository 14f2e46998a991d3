//! Strings, held escaped in one canonical way.
//!
//! A JSON string may hold half of a surrogate pair, which a Rust string cannot. So strings stay
//! escaped, with one spelling for each character: equal strings have equal bytes, and writing one
//! takes only quotes.

use std::fmt::Write;
use std::str::Chars;

/// Reads an escape, from after its backslash, as a code point or half of a surrogate pair.
/// On failure `chars` has just passed the offending character, or is at its end.
pub fn read_escape(chars: &mut Chars<'_>) -> Option<u32> {
    let escaped = match chars.next()? {
        'u' => return read_unicode(chars),
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        literal @ ('"' | '\\' | '/') => literal,
        _ => return None,
    };
    Some(escaped.into())
}

fn read_unicode(chars: &mut Chars<'_>) -> Option<u32> {
    let high = read_hex(chars)?;
    if let 0xD800..=0xDBFF = high
        && let Some(mut ahead) = chars.as_str().strip_prefix("\\u").map(str::chars)
        && let Some(low @ 0xDC00..=0xDFFF) = read_hex(&mut ahead)
    {
        *chars = ahead;
        return Some(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00));
    }
    Some(high)
}

fn read_hex(chars: &mut Chars<'_>) -> Option<u32> {
    (0..4).try_fold(0, |value, _| Some(value * 16 + chars.next()?.to_digit(16)?))
}

/// Appends the canonical spelling of a code point or half of a surrogate pair.
pub fn push_escaped(out: &mut String, code: u32) {
    let escape = match char::from_u32(code) {
        Some('"') => "\\\"",
        Some('\\') => "\\\\",
        Some('\u{8}') => "\\b",
        Some('\u{c}') => "\\f",
        Some('\n') => "\\n",
        Some('\r') => "\\r",
        Some('\t') => "\\t",
        Some(plain @ ' '..) => return out.push(plain),
        _ => return write!(out, "\\u{code:04x}").unwrap_or_default(),
    };
    out.push_str(escape);
}

/// The most bytes that `text` takes once its strings are in the canonical spelling.
pub fn escaped_len(text: &str) -> usize {
    let width = |byte| match byte {
        b' '.. => 1,
        b'\n' | b'\r' | b'\t' => r"\n".len(),
        _ => r"\u0000".len(),
    };
    text.bytes().map(width).sum()
}

/// The characters of a string, to be read as JSON in their turn.
///
/// Half of a surrogate pair stays an escape, which means the same inside a string of that JSON.
/// After a backslash it might not, so that gives `None`.
pub fn unescape(escaped: &str) -> Option<String> {
    let mut out = String::with_capacity(escaped.len());
    let mut chars = escaped.chars();
    while let Some(next) = chars.next() {
        let code = if next == '\\' { read_escape(&mut chars)? } else { next.into() };
        match char::from_u32(code) {
            Some(character) => out.push(character),
            None if out.ends_with('\\') => return None,
            None => push_escaped(&mut out, code),
        }
    }
    Some(out)
}
