//! Why a repair was refused, worded for the model that has to try again.

use std::fmt;

use super::MAX_DEPTH;

/// Why arguments could not be read. It displays as one sentence, to follow a colon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RepairError {
    /// The text ends before its value, or its code fence, does.
    CutOff,
    /// The text holds several objects that are not all the same.
    TwoObjects,
    /// An object gives one field two different values.
    TwoValues {
        /// The field's name.
        key: String,
    },
    /// The text is not JSON.
    Syntax {
        /// Counted from 1.
        line: usize,
        /// In characters, counted from 1.
        column: usize,
        /// What could have stood there.
        expected: &'static str,
    },
    /// The text is JSON, but of another type.
    NotAnObject {
        /// That type, such as `a list`.
        found: &'static str,
    },
    /// JavaScript would round a number, or may have done so already.
    Inexact {
        /// Where the number is, such as `rows[2].id`.
        path: String,
    },
    /// Objects and lists nest more than 256 levels deep.
    TooDeep,
}

impl RepairError {
    /// Adds a field to the front of the path. Paths grow as an error travels up, so that a repair
    /// that succeeds never pays for them.
    pub(super) fn in_field(self, key: &str) -> Self {
        let Self::Inexact { path } = self else { return self };
        let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
        Self::Inexact { path: format!("{key}{dot}{path}") }
    }

    /// Adds a list index to the front of the path.
    pub(super) fn in_item(self, index: usize) -> Self {
        self.in_field(&format!("[{index}]"))
    }
}

impl fmt::Display for RepairError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CutOff => f.write_str("the arguments were cut off; send the whole JSON object."),
            Self::TwoObjects => {
                f.write_str("the arguments hold two different objects; send one object per call.")
            }
            Self::TwoValues { key } => {
                write!(f, "the field \"{key}\" has two different values; send it once.")
            }
            Self::Syntax { line, column, expected } => {
                write!(
                    f,
                    "JSON parsing failed at line {line}, column {column}: expected {expected}."
                )
            }
            Self::NotAnObject { found } => write!(f, "a JSON object is expected, not {found}."),
            Self::Inexact { path } => {
                write!(f, "the number in field \"{path}\" is too large and cannot be held exactly.")
            }
            Self::TooDeep => {
                write!(f, "the arguments exceed the limit of {MAX_DEPTH} levels of nesting.")
            }
        }
    }
}

impl std::error::Error for RepairError {}
