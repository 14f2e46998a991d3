//! A host whose values are strings. It leaves hooks, hosted tools and snapshots at their defaults.

mod model;
mod tools;

pub use model::Message;
pub use tools::{Tool, ToolCall};

use crate::platform::Platform;
use futures::{
    FutureExt,
    future::{LocalBoxFuture, RemoteHandle},
};
use model::Answer;
use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
    time::{Duration, Instant},
};
use toolrun::{
    Agent, Config, Failure, Millis,
    host::{Alarm, Hooks, Observer, Requests, Runtime, Store, Values},
};
use tools::ToolResult;

/// One conversation's model, tools and history.
pub struct Chat {
    platform: Rc<dyn Platform>,
    model: Answer,
    tools: Vec<Tool>,
    history: RefCell<Vec<Message>>,
    /// Weak, since the agent holds its host.
    agent: RefCell<Weak<Agent<Self>>>,
    /// Dropping it stops the timer.
    alarm: Cell<Option<RemoteHandle<()>>>,
    epoch: Instant,
}

impl Chat {
    pub fn new(platform: Rc<dyn Platform>, model: Answer, tools: Vec<Tool>) -> Rc<Self> {
        let (history, agent, alarm) = Default::default();
        Rc::new(Self { platform, model, tools, history, agent, alarm, epoch: Instant::now() })
    }

    pub fn start(self: &Rc<Self>, config: Config) -> Rc<Agent<Self>> {
        let agent = Agent::new(self.clone(), config);
        self.agent.replace(Rc::downgrade(&agent));
        agent
    }

    pub fn transcript(&self) -> Vec<String> {
        self.history.borrow().iter().map(Message::to_string).collect()
    }
}

impl Values for Chat {
    type Value = String;
    type Call = ToolCall;
    type Result = ToolResult;
    type Caller = ();

    fn error(&self, message: &str) -> String {
        message.into()
    }
}

impl Runtime for Chat {
    fn now(&self) -> Millis {
        self.epoch.elapsed().as_secs_f64() * 1000.0
    }

    fn set_alarm(&self, alarm: Option<Alarm>) {
        self.alarm.set(alarm.map(|Alarm { at, .. }| {
            let span = Duration::from_millis((at - self.now()).ceil() as u64);
            let agent = self.agent.borrow().clone();
            let ring = move |()| _ = agent.upgrade().inspect(|agent| agent.executor().ring());
            let (timer, handle) = self.platform.sleep(span).map(ring).remote_handle();
            self.spawn(timer.boxed_local());
            handle
        }));
    }

    fn spawn(&self, task: LocalBoxFuture<'static, ()>) {
        self.platform.spawn(task);
    }
}

impl Observer for Chat {
    fn report(&self, failure: &Failure<Self>, _results: &[&ToolResult], _rejects: bool) {
        eprintln!("{:?} failed: {}", failure.origin, failure.error);
    }
}

impl Hooks for Chat {}
impl Requests for Chat {}
impl Store for Chat {}
