//! The user message that carries background results to the model.

use super::queue::Queued;
use crate::{Status, host::Host, wording::ERROR};

const HEADER: &str = "[Async Tool Results]";
const LAST_LINE: &str = "Process these results and continue.";

/// When the message is sent.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// While the model is at work anyway.
    MidRun,
    /// As the reason to go back to the model.
    Idle,
}

pub fn compose<H: Host>(entries: &[Queued<H>], form: Form) -> String {
    let mut message = String::from(HEADER);
    let mut separator = "\n";
    for (call, record) in entries {
        let completed = matches!(record.status, Status::Success | Status::Withheld);
        let content = call.host().content(&record.result);
        message.extend([separator, "Tool \"", &one_line(&call.name()), "\""]);
        if form == Form::Idle {
            message.extend([" (", &one_line(&call.id()), ")"]);
        }
        message.push_str(if completed { " completed:\n" } else { " failed:\n" });
        if !completed && !content.starts_with(ERROR) {
            message.push_str(ERROR);
        }
        for line in content.split_inclusive(is_line_break) {
            message.extend([if mimics_frame(line) { "\\" } else { "" }, line]);
        }
        separator = "\n\n";
    }
    if form == Form::Idle {
        message.extend([separator, LAST_LINE]);
    }
    message
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn one_line(text: &str) -> String {
    text.chars().map(|c| if is_line_break(c) { ' ' } else { c }).collect()
}

/// Whether a model could take this line of a tool's output for a part of the frame. Case, spacing
/// and invisible characters would not stop it, so they do not stop this.
fn mimics_frame(line: &str) -> bool {
    let starts_like = |frame: &str| {
        let mut line = visible(line);
        visible(frame).all(|c| line.next() == Some(c))
    };
    let ends_a_head = || {
        let line: String = visible(line).collect();
        line.split(':').any(|part| part.ends_with("completed") || part.ends_with("failed"))
    };
    starts_like(HEADER)
        || starts_like(LAST_LINE.trim_end_matches('.'))
        || (starts_like("Tool \"") && ends_a_head())
}

fn visible(text: &str) -> impl Iterator<Item = char> {
    let blank = |c: &char| {
        c.is_whitespace()
            || c.is_ascii_control()
            || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
            || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    text.chars().filter(move |c| !blank(c)).map(|c| c.to_ascii_lowercase())
}
