//! A model that is a plain function of the history.

use super::{Chat, ToolCall, tools::ToolResult};
use std::{cell::RefCell, fmt, future::ready, vec};
use toolrun::{
    Delivery, Pending, RunStatus,
    host::{Model, Results, Step, Wait},
};

/// Gives the text and the calls of the model's next turn.
pub type Answer = fn(&[Message]) -> (String, Vec<ToolCall>);

pub enum Message {
    User(String),
    Assistant(String),
    Tool { name: String, content: String },
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::User(text) => write!(out, "user: {text}"),
            Self::Assistant(text) => write!(out, "assistant: {text}"),
            Self::Tool { name, content } => write!(out, "{name}: {content}"),
        }
    }
}

pub struct Turn {
    text: String,
    calls: RefCell<vec::IntoIter<ToolCall>>,
}

impl Chat {
    fn append(&self, message: Message) {
        self.history.borrow_mut().push(message);
    }
}

impl Model for Chat {
    type Turn = Turn;

    fn call_model(&self, _caller: &(), _overrides: Option<&String>, _eager: bool) -> Turn {
        let (text, calls) = (self.model)(&self.history.borrow());
        Turn { text, calls: calls.into_iter().into() }
    }

    fn next_step(&self, turn: &Turn) -> impl Wait<Step<ToolCall, String>> + use<> {
        ready(turn.calls.borrow_mut().next().map_or(Step::Finished, Step::Call))
    }

    fn history_length(&self) -> usize {
        self.history.borrow().len()
    }

    fn truncate_history(&self, length: usize) {
        self.history.borrow_mut().truncate(length);
    }

    fn awaits_answer(&self) -> bool {
        !matches!(self.history.borrow().last(), None | Some(Message::Assistant(_)))
    }

    fn append_input(&self, input: String) {
        self.append(Message::User(input));
    }

    fn append_delivery(&self, delivery: &Delivery<Self>) {
        self.append(Message::User(delivery.message.clone()));
    }

    fn append_turn(&self, turn: Turn) {
        self.append(Message::Assistant(turn.text));
    }

    fn append_result(&self, result: &ToolResult) {
        self.append(Message::Tool { name: result.tool.clone(), content: self.content(result) });
    }

    fn successor(&self, _caller: &()) {}

    /// The response is the last thing that was said.
    fn respond(
        &self,
        _caller: &(),
        _status: RunStatus,
        _pending: &[Pending<Self>],
        _approvals: &[&ToolCall],
    ) -> String {
        self.history.borrow().last().map(Message::to_string).unwrap_or_default()
    }
}
