//! What JavaScript calls. Every method takes `&self`, since any callback may call back in.

use super::{
    bridge::{Bridge, js, lend},
    handle::Handle,
    host::{JsHost, delivery_value, list, pending_list},
    request::{Request, serve},
    settings::Settings,
    snapshot::{self, Stored},
    table::Table,
    tasks::Tasks,
};
use crate::{Agent, Executor, Scope, Snapshot, wording};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// The engine's half of one `Agent` or `Executor`.
#[wasm_bindgen]
pub struct Conversation {
    host: Rc<JsHost>,
    /// An `Executor` uses only the executor inside it.
    agent: Rc<Agent<JsHost>>,
    tasks: Tasks,
    /// The requests under way, by their caller's slot.
    scopes: Rc<Table<Rc<Scope<JsHost>>>>,
}

#[wasm_bindgen]
impl Conversation {
    /// Starts a conversation.
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &Settings) -> Self {
        let host = Rc::<JsHost>::default();
        let agent = Agent::new(host.clone(), settings.into());
        Self { host, agent, tasks: Tasks::default(), scopes: Rc::default() }
    }

    /// Starts a request, for `driver` to [`poll`](Self::poll). The bridge's `finish` gets its end.
    pub fn request(
        &self,
        bridge: Bridge,
        driver: u32,
        caller: u32,
        kind: Request,
        argument: u32,
        until_idle: bool,
    ) {
        lend(bridge, || {
            let scope = self.executor().scope(Handle(caller));
            self.scopes.insert(caller, scope.clone());
            let work = serve(self.agent.clone(), scope.clone(), kind, Handle(argument), until_idle);
            let scopes = self.scopes.clone();
            let job = async move {
                let outcome = work.await;
                scopes.remove(caller);
                js(|js| match &outcome {
                    Ok(value) => js.finish(scope.caller.0, true, value.0),
                    Err(failure) => js.finish(scope.caller.0, false, failure.error.0),
                });
            };
            self.tasks.add(Handle(driver), vec![Box::pin(job)]);
        });
    }

    /// Runs a driver's work as far as it goes. True when there is none left.
    pub fn poll(&self, bridge: Bridge, driver: u32) -> bool {
        self.enter(bridge, || self.tasks.poll(driver, &self.host.spawned))
    }

    /// Brings the answer that a wait was promised.
    pub fn answer(&self, bridge: Bridge, wait: u32, answer: u32) {
        lend(bridge, || self.host.replies.answer(wait, answer));
    }

    /// Someone has subscribed to events.
    pub fn listen(&self) {
        self.host.listening.set(true);
    }

    /// The alarm went off.
    pub fn ring(&self, bridge: Bridge) {
        lend(bridge, || self.executor().ring());
    }

    /// Aborts this caller's request or, with no caller, whichever run is under way.
    pub fn abort(&self, bridge: Bridge, caller: Option<u32>, reason: u32) {
        self.enter(bridge, || match (caller, Handle(reason)) {
            (None, reason) => self.agent.abort(reason),
            (Some(caller), reason) => {
                self.scopes.get(caller).inspect(|scope| self.executor().abort(scope, reason));
            }
        });
    }

    /// See [`Executor::has_pending`].
    #[wasm_bindgen(js_name = hasPending)]
    pub fn has_pending(&self) -> bool {
        self.executor().has_pending()
    }

    /// See [`Executor::pending`].
    pub fn pending(&self, bridge: Bridge) -> JsValue {
        lend(bridge, || pending_list(&self.executor().pending()).value())
    }

    /// See [`Agent::with_approvals`].
    pub fn approvals(&self, bridge: Bridge) -> JsValue {
        lend(bridge, || self.agent.with_approvals(|calls| list(calls.iter().copied())).value())
    }

    /// See [`Executor::cancel`].
    pub fn cancel(&self, bridge: Bridge, id: &str) -> bool {
        self.enter(bridge, || self.executor().cancel(id))
    }

    /// See [`Executor::cancel_all`].
    #[wasm_bindgen(js_name = cancelAll)]
    pub fn cancel_all(&self, bridge: Bridge) {
        self.enter(bridge, || self.executor().cancel_all());
    }

    /// See [`Executor::take_results`].
    #[wasm_bindgen(js_name = takeResults)]
    pub fn take_results(&self, bridge: Bridge) -> JsValue {
        let take = || self.executor().take_results().map(|it| delivery_value(&it).value());
        self.enter(bridge, take).unwrap_or_default()
    }

    /// See [`Executor::destroy`].
    pub fn destroy(&self, bridge: Bridge, reason: u32) {
        self.enter(bridge, || self.executor().destroy(Handle(reason)));
    }

    /// See [`Agent::release_history`].
    #[wasm_bindgen(js_name = releaseHistory)]
    pub fn release_history(&self, bridge: Bridge) -> Result<(), JsValue> {
        self.enter(bridge, || self.agent.release_history().map_err(|failure| failure.error.value()))
    }

    /// What stands in for an empty result.
    #[wasm_bindgen(js_name = noOutput)]
    pub fn no_output() -> String {
        wording::NO_OUTPUT.into()
    }

    /// See [`Agent::snapshot`].
    pub fn snapshot(&self, bridge: Bridge) -> JsValue {
        lend(bridge, || snapshot::write(&self.agent.snapshot()).value())
    }

    /// See [`Snapshot::check_version`].
    #[wasm_bindgen(js_name = checkVersion)]
    pub fn check_version(version: u32) -> Result<(), JsValue> {
        Ok(Snapshot::<Handle>::check_version(version)?)
    }

    /// See [`Agent::restore`].
    pub fn restore(&self, bridge: Bridge, stored: &Stored) -> Result<(), JsValue> {
        self.enter(bridge, || Ok(self.agent.restore(snapshot::read(stored)?)?))
    }
}

impl Conversation {
    fn executor(&self) -> &Executor<JsHost> {
        self.agent.executor()
    }

    /// Lends the bridge to work that may spawn. What it spawns gets a driver of its own, and so
    /// the async context of this very call, even if that is nested in another.
    fn enter<T>(&self, bridge: Bridge, work: impl FnOnce() -> T) -> T {
        lend(bridge, || {
            self.host.last_reading.set(None);
            let outer = self.host.spawned.take();
            let value = work();
            let spawned = self.host.spawned.replace(outer);
            if !spawned.is_empty() {
                self.tasks.add(Handle(js(|js| js.launch())), spawned);
            }
            value
        })
    }
}
