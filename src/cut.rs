//! Fitting a result's content to the limit.

use crate::wording::NO_OUTPUT;

/// An edit to a result's content: keep both ends, and put a marker between them.
pub struct Cut {
    /// How much of the start to keep, at most.
    pub head: usize,
    /// What stands in for the rest.
    pub marker: String,
    /// How much of the end to keep, at most.
    pub tail: usize,
}

impl Cut {
    /// The edit that makes content of this length non-empty and within the limit, if it needs one.
    pub(crate) fn to_fit(length: usize, limit: usize) -> Option<Self> {
        if length == 0 {
            return Some(Self { head: 0, marker: NO_OUTPUT.into(), tail: 0 });
        }
        if length <= limit {
            return None;
        }
        let marker = format!("\n\n… [truncated: {length} chars exceeded {limit} limit] …\n\n");
        Some(match limit.checked_sub(marker.chars().count()) {
            Some(room) => {
                let tail = (room as u64 * 3 / 10) as usize;
                Self { head: room - tail, marker, tail }
            }
            None => Self { head: limit.saturating_sub(1), marker: "…".into(), tail: 0 },
        })
    }
}
