//! The program around the engine: its requests, and the workers that settle deferred calls.

use crate::{
    host::{Caller, Data, Process},
    journal::{Answer, Fact, Message, Outcome, Source, Step, Text},
    schedule::{Action, Plan},
    world::{Engine, World},
};
use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};
use toolrun::{
    Agent, Delivery, Ending, Executor, Failed, Given, Millis, Opening, Origin, Pending, Scope,
    host::Tools,
};

type Reply = Result<Answer, Failed<Process>>;

#[derive(Default)]
pub struct Requests {
    count: Cell<usize>,
    /// Each with its scope, if it can be aborted.
    open: RefCell<BTreeMap<usize, Option<Rc<Scope<Process>>>>>,
}

impl Requests {
    pub fn any_open(&self) -> bool {
        !self.open.borrow().is_empty()
    }

    pub fn forget(&self) {
        self.open.take();
    }
}

impl World {
    pub fn act(self: &Rc<Self>, action: Action) {
        self.note(Fact::Did(action));
        let outer = self.events.origin.take();
        let (engine, process) = (self.engine(), self.process());
        let (executor, reason) = (engine.executor(), || process.text(Source::User, 0));
        let pending = executor.pending();
        let drop_all =
            || pending.iter().for_each(|it| process.note(it.call().number, Step::Dropped));
        match (action, &engine) {
            (Action::Abort(pick), _) => {
                let open = Vec::from_iter(self.requests.open.borrow().clone());
                if let Some((request, Some(scope))) = nth(&open, pick) {
                    self.note(Fact::Aborted(*request));
                    executor.abort(scope, reason());
                }
            }
            (Action::Cancel(pick), _) => {
                nth(&pending, pick).map(|it| executor.cancel(&process.call_id(it.call())));
            }
            (Action::CancelAll, _) => {
                drop_all();
                // What is with the model does not come back if that call fails.
                let history = process.history.borrow().clone();
                for message in history.iter().rev() {
                    match message {
                        Message::Input(_) => {}
                        Message::Delivery(results) => {
                            results.iter().for_each(|it| process.note(it.call, Step::Dropped));
                        }
                        _ => break,
                    }
                }
                executor.cancel_all();
                let done = |it: &Pending<Process>| (it.call().number, it.result().is_some());
                let before = Vec::from_iter(pending.iter().map(done));
                let kept = executor.pending().iter().any(|it| before.contains(&done(it)));
                self.expect(!kept, "cancelling everything leaves something");
            }
            (Action::Destroy, _) => {
                process.destroyed.set(true);
                executor.destroy(reason());
            }
            (Action::Replace(pick), Engine::Agent(agent)) => {
                if let Some(number) = nth(&pending, pick).map(|it| it.call().number) {
                    process.note(number, Step::Dropped);
                    let ending = Ending::Output(process.text(Source::User, number));
                    let given = Given { call: process.stand_in(number), ending };
                    self.converse(agent.clone(), Opening::Results(vec![given]), false);
                }
            }
            (_, Engine::Agent(agent)) => self.use_agent(agent.clone(), action),
            (_, Engine::Executor(executor)) => self.use_executor(executor.clone(), action),
        }
        self.events.origin.set(outer);
    }

    /// Has a worker bring a deferred call's outcome after this long, and again if that fails.
    pub fn finish_job(self: &Rc<Self>, call: usize, span: Millis) {
        let world = self.clone();
        self.events.elsewhere_after(span, move || {
            world.jobs.borrow_mut().push(call);
            let (engine, process) = (world.engine(), world.process());
            world.request(true, async move |scope| {
                let id = process.call_id(&process.stand_in(call));
                let outcome = Ending::Output(process.text(Source::Job, call));
                process.note(call, Step::Brought);
                let accepted = match engine {
                    Engine::Agent(agent) => agent.settle(&scope, &id, outcome).await,
                    Engine::Executor(executor) => executor.settle(&scope, &id, outcome).await,
                };
                match accepted {
                    Ok(accepted) => process.note(call, Step::Settled { accepted }),
                    Err(ref failure) if failure.origin == Origin::Refusal => {}
                    Err(_) => process.world.finish_job(call, 10.0),
                }
                accepted.map(|_| Answer::Nothing)
            });
        });
    }

    fn use_agent(self: &Rc<Self>, agent: Rc<Agent<Process>>, action: Action) {
        let process = self.process();
        let input = || Opening::Input(process.text(Source::User, self.requests.count.get()));
        match action {
            Action::Run => self.converse(agent, input(), false),
            Action::RunUntilIdle => self.converse(agent, input(), true),
            Action::Resume(bits) => {
                self.converse(agent, Opening::Resume(process.hold(Data::Decisions(bits))), false);
            }
            Action::Deliver => self.converse(agent, Opening::Results(Vec::new()), false),
            Action::Wait => {
                self.request(false, async move |_| agent.idle().await.map(|_| Answer::Nothing));
            }
            Action::AbortCurrent => agent.abort(process.text(Source::User, 0)),
            Action::Rewrite => {
                if agent.release_history().is_ok() && process.has_open_calls() {
                    process.history.borrow_mut().pop();
                    process.history.borrow_mut().push(Message::Assistant(Vec::new()));
                }
            }
            Action::Crash => self.crash_due.set(true),
            _ => {}
        }
    }

    fn use_executor(self: &Rc<Self>, executor: Rc<Executor<Process>>, action: Action) {
        let (world, process) = (self.clone(), self.process());
        match action {
            Action::Run | Action::RunUntilIdle | Action::Resume(_) => {
                self.request(true, async move |scope| {
                    let plans = world.next_turn().calls;
                    world.execute(&executor, &scope, &process, plans).await
                });
            }
            Action::Deliver | Action::Replace(_) => self.took(executor.take_results()),
            Action::Wait => self.request(true, async move |scope| {
                world.took(executor.wait_for_results(&scope).await?);
                Ok(Answer::Nothing)
            }),
            _ => {}
        }
    }

    async fn execute(
        &self,
        executor: &Executor<Process>,
        scope: &Rc<Scope<Process>>,
        process: &Process,
        plans: Vec<Plan>,
    ) -> Reply {
        let request = scope.caller.request;
        let calls = Vec::from_iter(plans.iter().map(|it| process.new_call(*it, request, request)));
        calls.iter().for_each(|call| process.note(call.number, Step::Sealed));
        self.note(Fact::Executes(request, calls.iter().map(|call| call.number).collect()));
        let results = executor.execute(scope, calls).await?;
        Ok(Answer::Results(results.iter().map(|result| result.outcome).collect()))
    }

    fn converse(self: &Rc<Self>, agent: Rc<Agent<Process>>, opening: Opening<Process>, long: bool) {
        self.request(true, async move |scope| match agent.run(&scope, opening, long).await?.data {
            Data::Response(status) => Ok(Answer::Response(status)),
            _ => panic!("a run gives something other than its response"),
        });
    }

    fn took(&self, delivery: Option<Delivery<Process>>) {
        let outcomes = |delivery| -> Vec<Outcome> { self.process().read_delivery(&delivery) };
        delivery.map(outcomes).into_iter().for_each(|outcomes| self.note(Fact::Took(outcomes)));
    }

    /// Starts a request in an async context of its own.
    fn request(
        self: &Rc<Self>,
        abortable: bool,
        work: impl AsyncFnOnce(Rc<Scope<Process>>) -> Reply + 'static,
    ) {
        let request = self.requests.count.replace(self.requests.count.get() + 1);
        let caller = Caller { request, _held: self.process().values.clone() };
        let (world, scope) = (self.clone(), self.engine().executor().scope(caller));
        self.requests.open.borrow_mut().insert(request, abortable.then(|| scope.clone()));
        self.note(Fact::Began(request));
        let task = async move {
            let describe = |it: Failed<Process>| -> (Origin, Text) { (it.origin, it.error.text()) };
            let reply = work(scope).await.map_err(describe);
            world.requests.open.borrow_mut().remove(&request);
            world.note(Fact::Finished(request, reply));
        };
        self.events.spawn(Some(request), Box::pin(task));
    }
}

fn nth<T>(items: &[T], pick: usize) -> Option<&T> {
    items.get(pick.checked_rem(items.len())?)
}
