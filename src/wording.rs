//! What the model is told when a call has no output to show.

use crate::{Ending, Millis, Status};

/// Put before the message of anything that failed.
pub const ERROR: &str = "Error: ";

/// Stands in for an empty output, which providers refuse.
pub const NO_OUTPUT: &str = "(no output)";

fn error<V>(message: String) -> Ending<V> {
    Ending::Notice(Status::Error, format!("{ERROR}{message}"))
}

fn about<V>(status: Status, tool: &str, news: &str) -> Ending<V> {
    Ending::Notice(status, format!("Tool {tool} {news}"))
}

pub fn unknown_tool<V>(called: &str, names: &[String]) -> Ending<V> {
    let choices = if names.is_empty() { "none".into() } else { names.join(", ") };
    error(format!("Unknown tool \"{called}\". Available tools: {choices}."))
}

pub fn bad_arguments<V>(tool: &str, problem: &str) -> Ending<V> {
    error(format!("Invalid arguments for tool \"{tool}\": {problem}"))
}

pub fn unreported<V>(tool: &str) -> Ending<V> {
    error(format!("The host returned no result for tool \"{tool}\". It may have taken effect."))
}

pub fn denied<V>(reason: Option<&str>) -> Ending<V> {
    let reason = reason.filter(|text| !text.is_empty()).unwrap_or("The call was not approved.");
    Ending::Notice(Status::Denied, format!("Blocked: {reason}"))
}

pub fn timed_out<V>(tool: &str, limit: Millis) -> Ending<V> {
    let news = format!("timed out after {} ms. It may have taken effect.", limit.ceil() as u64);
    about(Status::Timeout, tool, &news)
}

pub fn cancelled<V>(tool: &str) -> Ending<V> {
    about(Status::Cancelled, tool, "was cancelled while running. It may have taken effect.")
}

pub fn skipped<V>(tool: &str) -> Ending<V> {
    about(Status::Skipped, tool, "was skipped and did not run.")
}

pub fn locked_out<V>(tool: &str) -> Ending<V> {
    let news = "was skipped and did not run: a tool that would not stop still holds its lock.";
    about(Status::Skipped, tool, news)
}

pub fn withheld<V>(tool: &str) -> Ending<V> {
    about(Status::Withheld, tool, "ran, but its output is not available.")
}

pub fn placeholder(tool: &str) -> String {
    format!(
        "Tool {tool} is executing asynchronously. \
         The result will be delivered in a follow-up message."
    )
}
