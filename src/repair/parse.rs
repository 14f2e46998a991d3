//! A JSON parser that forgives two slips: a trailing comma, and a raw control character (such as a
//! line break) in a string. It never supplies anything that is missing.

use super::RepairError;
use super::document::Document;
use super::json::conflicting_key;
use super::text::{escaped_len, push_escaped, read_escape};

type Parsed<T> = Result<T, RepairError>;

pub struct Parser<'a> {
    text: &'a str,
    /// Always on a character boundary.
    offset: usize,
    /// All that has been read.
    pub document: Document,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        // A buffer that has to grow leaves its earlier sizes behind, so both get all they may need.
        let document = Document::with_capacity(escaped_len(text), most_values(text));
        Self { text, offset: 0, document }
    }

    /// Reads one value, in which objects and lists nest at most `levels` deep, and gives its index
    /// in the document.
    pub fn value(&mut self, levels: u16) -> Parsed<usize> {
        let inner_levels = || levels.checked_sub(1).ok_or(RepairError::TooDeep);
        match self.peek_token() {
            Some(b'{') => self.object(inner_levels()?),
            Some(b'[') => self.list(inner_levels()?),
            Some(b'"') => self.string(),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.word("true"),
            Some(b'f') => self.word("false"),
            _ => self.word("null"),
        }
    }

    fn object(&mut self, levels: u16) -> Parsed<usize> {
        let object = self.open("{");
        while !self.eat_token(b'}') {
            if self.peek_token() != Some(b'"') {
                return Err(self.expected("a field name in double quotes"));
            }
            self.string()?;
            if !self.eat_token(b':') {
                return Err(self.expected("':'"));
            }
            self.value(levels)?;
            self.separator(b'}', "',' or '}'")?;
        }
        self.document.close(object);
        match conflicting_key(self.document.value(object).members()) {
            Some(key) => Err(RepairError::TwoValues { key: key.to_owned() }),
            None => Ok(object),
        }
    }

    fn list(&mut self, levels: u16) -> Parsed<usize> {
        let list = self.open("[");
        while !self.eat_token(b']') {
            self.value(levels)?;
            self.separator(b']', "',' or ']'")?;
        }
        self.document.close(list);
        Ok(list)
    }

    /// Begins a value with `spelling`, which is next in the text.
    fn open(&mut self, spelling: &str) -> usize {
        self.offset += spelling.len();
        self.document.push(spelling)
    }

    fn separator(&mut self, closer: u8, expected: &'static str) -> Parsed<()> {
        let found = self.eat_token(b',') || self.peek() == Some(closer);
        if found { Ok(()) } else { Err(self.expected(expected)) }
    }

    fn string(&mut self) -> Parsed<usize> {
        let string = self.open("\"");
        loop {
            let plain = self.take_while(|byte| byte >= b' ' && byte != b'"' && byte != b'\\');
            self.document.last_spelling().push_str(plain);
            let byte = self.peek().ok_or(RepairError::CutOff)?;
            self.offset += 1;
            let code = match byte {
                b'"' => return Ok(string),
                b'\\' => self.escape()?,
                control => control.into(),
            };
            push_escaped(self.document.last_spelling(), code);
        }
    }

    /// An unknown escape is refused: if `C:\dir` were a path, `C:\new` would have two meanings.
    fn escape(&mut self) -> Parsed<u32> {
        let mut chars = self.rest().chars();
        let code = read_escape(&mut chars);
        let unread = chars.as_str().len();
        if code.is_some() || unread == 0 {
            self.offset = self.text.len() - unread;
        }
        code.ok_or_else(|| self.expected("a valid escape (write a backslash as \\\\)"))
    }

    fn number(&mut self) -> Parsed<usize> {
        let start = self.offset;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits()?;
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _signed = self.eat(b'+') || self.eat(b'-');
            self.digits()?;
        }
        Ok(self.document.push(self.since(start)))
    }

    fn digits(&mut self) -> Parsed<()> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        if digits.is_empty() { Err(self.expected("a digit")) } else { Ok(()) }
    }

    fn word(&mut self, word: &str) -> Parsed<usize> {
        if self.rest().starts_with(word) {
            Ok(self.open(word))
        } else if word.starts_with(self.rest()) {
            Err(RepairError::CutOff)
        } else {
            Err(self.expected("a JSON value"))
        }
    }

    /// The error for this position. At the end of the text, anything expected was cut off.
    pub fn expected(&self, expected: &'static str) -> RepairError {
        if self.peek().is_none() {
            return RepairError::CutOff;
        }
        let (line, column) = self.since(0).chars().fold((1, 1), |(line, column), character| {
            if character == '\n' { (line + 1, 1) } else { (line, column + 1) }
        });
        RepairError::Syntax { line, column, expected }
    }

    /// Skips white space, and gives the byte after it.
    #[inline(never)]
    pub fn peek_token(&mut self) -> Option<u8> {
        self.take_while(|byte| byte.is_ascii_whitespace());
        self.peek()
    }

    pub fn eat_token(&mut self, token: u8) -> bool {
        self.peek_token();
        self.eat(token)
    }

    /// `wanted` must treat all bytes outside ASCII alike, so as not to split a character.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.offset;
        let rest = self.text.as_bytes().get(start..).unwrap_or_default();
        self.offset += rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
        self.since(start)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.offset..).unwrap_or_default()
    }

    fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.offset).unwrap_or_default()
    }
}

/// Every value but the first follows a bracket, a comma or a colon, and takes two bytes or more.
fn most_values(text: &str) -> usize {
    let (mut marks, mut in_string, mut bytes) = (0, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' | b',' | b':' if !in_string => marks += 1,
            _ => {}
        }
    }
    1 + marks.min(text.len() / 2)
}
