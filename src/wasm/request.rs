//! The requests that JavaScript can make, as futures of the core's.

use super::{
    bridge::js,
    handle::{Handle, slots},
    host::{JsHost, delivery_value, outcomes},
};
use crate::{Agent, Ending, Failed, Given, Opening, Scope, Status};
use futures::future::LocalBoxFuture;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// What a request can ask for. Its `argument` is named with each.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Request {
    /// An array of calls.
    Execute,
    /// Nothing.
    WaitForResults,
    /// Nothing.
    WaitForContinuation,
    /// The user's message.
    Run,
    /// The decisions.
    Resume,
    /// A list of `[call, status, value]`.
    Continue,
    /// Nothing.
    Idle,
    /// A list of one `[id, status, value]`.
    Settle,
    /// The same, where the outcome may start a continuation.
    SettleAndContinue,
}

pub fn serve(
    agent: Rc<Agent<JsHost>>,
    scope: Rc<Scope<JsHost>>,
    kind: Request,
    argument: Handle,
    until_idle: bool,
) -> LocalBoxFuture<'static, Result<Rc<Handle>, Failed<JsHost>>> {
    let opening = match kind {
        Request::Run => Opening::Input(argument),
        Request::Resume => Opening::Resume(argument),
        Request::Continue => Opening::Results(
            outcomes(&argument).into_iter().map(|(call, ending)| Given { call, ending }).collect(),
        ),
        Request::Execute => {
            let calls = argument.items();
            return Box::pin(async move {
                let results = agent.executor().execute(&scope, calls).await?;
                Ok(Rc::new(Handle(js(|js| js.results(&slots(results.iter().map(Rc::as_ref)))))))
            });
        }
        Request::WaitForResults | Request::WaitForContinuation => {
            return Box::pin(async move {
                let delivery = match kind {
                    Request::WaitForResults => agent.executor().wait_for_results(&scope).await?,
                    _ => agent.executor().wait_for_continuation(&scope).await?,
                };
                Ok(Rc::new(delivery.as_ref().map_or(Handle(0), delivery_value)))
            });
        }
        Request::Idle => {
            return Box::pin(async move { Ok(agent.idle().await?.unwrap_or(Rc::new(Handle(0)))) });
        }
        Request::Settle | Request::SettleAndContinue => {
            let nothing = || (Handle(0), Ending::Failed(Status::Error, Handle(0)));
            let (id, outcome) = outcomes(&argument).pop().unwrap_or_else(nothing);
            let id = id.text().unwrap_or_default();
            return Box::pin(async move {
                let accepted = match kind {
                    Request::Settle => agent.executor().settle(&scope, &id, outcome).await?,
                    _ => agent.settle(&scope, &id, outcome).await?,
                };
                Ok(Rc::new(Handle::hold(&accepted.into())))
            });
        }
    };
    Box::pin(async move { agent.run(&scope, opening, until_idle).await })
}
