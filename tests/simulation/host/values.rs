//! The values that the engine holds for the host.

use super::{Process, Reply};
use crate::{
    journal::{Message, Outcome, Source, Step, Text},
    schedule::{Arguments, End, Plan},
};
use futures::{
    FutureExt, StreamExt,
    channel::{mpsc, oneshot},
    future::{pending, poll_fn},
};
use std::{
    cell::{Cell, RefCell},
    ops::Deref,
    rc::Rc,
};
use toolrun::{
    Millis, RunStatus,
    host::{Report, ToolEnd},
};

#[derive(Clone)]
pub struct Value {
    pub data: Data,
    _held: Option<Rc<()>>,
}

#[derive(Clone)]
pub enum Data {
    Text(Text),
    Arguments(Arguments),
    Decisions(u8),
    Response(RunStatus),
    /// A request's reports, and whether it has been abandoned.
    Request(Feed<Report<Value>>, Rc<Cell<bool>>),
    /// A call, its arguments, and whether it has deferred.
    SavedCall(usize, Arguments, bool),
    SavedResult(Outcome),
    SavedHistory(Vec<Message>),
}

impl Value {
    /// Data for a snapshot, which may outlive the process.
    pub fn plain(data: Data) -> Self {
        Self { data, _held: None }
    }

    pub fn text(&self) -> Text {
        let Data::Text(text) = self.data else { panic!("the engine mixes up its values") };
        text
    }
}

/// A result in the engine's hands.
pub struct Held {
    pub outcome: Outcome,
    pub(super) _held: Rc<()>,
}

pub struct Caller {
    pub request: usize,
    pub _held: Rc<()>,
}

pub struct Call {
    pub(super) state: Rc<State>,
    _held: Rc<()>,
}

pub struct State {
    pub number: usize,
    pub plan: Plan,
    /// The request that its user code runs on behalf of.
    pub request: Cell<usize>,
    pub arguments: Cell<Arguments>,
    /// Whether its tool is at work, here or elsewhere, and has not been signalled.
    pub running: Cell<bool>,
    pub signalled: Cell<Option<Millis>>,
    pub last_end: Cell<Option<End>>,
    pub attempts: Cell<usize>,
    pub emissions: Cell<usize>,
    pub attempt: Cell<Option<oneshot::Sender<ToolEnd<Value>>>>,
}

impl Deref for Call {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl State {
    pub fn is_deferred(&self) -> bool {
        self.last_end.get() == Some(End::Defer)
    }

    pub fn keys(&self) -> u8 {
        let tool = self.plan.tool;
        match self.arguments.get() {
            Arguments::EditedByHook if tool.computed => tool.keys << 1,
            Arguments::EditedByApprover if tool.computed => tool.keys >> 1,
            _ => tool.keys,
        }
    }
}

impl Process {
    pub fn hold(&self, data: Data) -> Value {
        Value { data, _held: Some(self.values.clone()) }
    }

    pub fn text(&self, source: Source, number: usize) -> Value {
        self.hold(Data::Text(Text(source, number)))
    }

    /// An error unlike any other.
    pub(super) fn thrown(&self) -> Value {
        self.text(Source::Thrown, self.world.errors.replace(self.world.errors.get() + 1))
    }

    pub fn new_call(&self, plan: Plan, batch: usize, request: usize) -> Call {
        let number = self.world.journal.borrow().plans.len();
        self.world.journal.borrow_mut().plans.push(plan);
        self.note(number, Step::Called(batch));
        self.make_call(number, plan, request)
    }

    /// A call that only lends its id to a result.
    pub fn stand_in(&self, number: usize) -> Call {
        self.make_call(number, Plan::default(), 0)
    }

    pub(super) fn make_call(&self, number: usize, plan: Plan, request: usize) -> Call {
        let state = State {
            number,
            plan,
            request: Cell::new(request),
            arguments: Cell::new(plan.arguments.1),
            running: Cell::default(),
            signalled: Cell::default(),
            last_end: Cell::default(),
            attempts: Cell::default(),
            emissions: Cell::default(),
            attempt: Cell::default(),
        };
        Call { state: Rc::new(state), _held: self.calls.clone() }
    }
}

/// Items that the engine takes one at a time.
pub struct Feed<T>(Rc<RefCell<mpsc::UnboundedReceiver<T>>>);

impl<T> Clone for Feed<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: 'static> Feed<T> {
    pub fn new() -> (mpsc::UnboundedSender<T>, Self) {
        let (sender, receiver) = mpsc::unbounded();
        (sender, Self(Rc::new(RefCell::new(receiver))))
    }

    pub fn next(&self) -> Reply<T> {
        let receiver = self.0.clone();
        let next = poll_fn(move |cx| receiver.borrow_mut().poll_next_unpin(cx));
        async { if let Some(item) = next.await { item } else { pending().await } }.boxed_local()
    }
}
