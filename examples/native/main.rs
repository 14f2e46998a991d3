//! One small agent, run on `futures::executor` and then on tokio: `cargo run --example native`.
//!
//! The engine has no runtime of its own. [`host`] gives it values, tools and a model, and a
//! [`Platform`] gives that a clock and a way to spawn.

#![cfg(not(target_arch = "wasm32"))]

mod host;
mod platform;
#[cfg(test)]
mod tests;

use futures::{FutureExt, channel::oneshot, executor::LocalPool, future::Shared};
use host::{Chat, Message, Tool, ToolCall};
use platform::{Futures, Platform, Tokio};
use std::rc::Rc;
use toolrun::{Config, Failed, Opening, Policy};

fn main() {
    println!("On futures::executor:\n{}\n", on_futures(converse).join("\n"));
    println!("On tokio:\n{}", on_tokio(converse).join("\n"));
}

fn on_futures<T>(work: impl AsyncFnOnce(Rc<dyn Platform>) -> T) -> T {
    let mut pool = LocalPool::new();
    pool.run_until(work(Rc::new(Futures(pool.spawner()))))
}

fn on_tokio<T>(work: impl AsyncFnOnce(Rc<dyn Platform>) -> T) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.expect("tokio should start");
    tokio::task::LocalSet::new().block_on(&runtime, work(Rc::new(Tokio)))
}

/// Asks one question, waits until the background result is answered too, and gives the history.
async fn converse(platform: Rc<dyn Platform>) -> Vec<String> {
    let (analyst, findings) = oneshot::channel();
    let chat = Chat::new(platform, model, vec![search(), analyze(findings.shared())]);
    let agent = chat.start(Config::default());

    // The run ends when no blocking work is left, with the analysis still going.
    let (scope, question) = (agent.executor().scope(()), Opening::Input("How did Q4 go?".into()));
    agent.run(&scope, question, false).await.map_err(describe).expect("the run should succeed");

    // Its result takes the agent back to the model by itself.
    analyst.send("Revenue rose by 12%.").expect("the analysis should be waiting");
    agent.idle().await.map_err(describe).expect("the continuation should succeed");
    chat.transcript()
}

/// A blocking tool: the model waits for it.
fn search() -> Tool {
    Tool::new("search", Policy::default(), async |args| Ok(format!("3 reports on {}", args["q"])))
}

/// A background tool: the model goes on, and gets the findings when they come.
fn analyze(findings: Shared<oneshot::Receiver<&'static str>>) -> Tool {
    let policy = Policy { background: true, ..Policy::default() };
    Tool::new("analyze", policy, async move |_| match findings.clone().await {
        Ok(findings) => Ok(findings.into()),
        Err(_) => Err("The analysis was given up".into()),
    })
}

fn describe(failure: Failed<Chat>) -> String {
    failure.error.clone()
}

/// Stands in for a provider.
fn model(history: &[Message]) -> (String, Vec<ToolCall>) {
    match history.last() {
        Some(Message::User(text)) if text.contains("12%") => ("Q4 went well.".into(), vec![]),
        Some(Message::User(_)) => {
            // The trailing comma is a mistake that models make, and the engine repairs.
            let search = ToolCall::new("call_1", "search", r#"{"q": "Q4",}"#);
            ("Let me look.".into(), vec![search, ToolCall::new("call_2", "analyze", "{}")])
        }
        _ => ("I found 3 reports, and the analysis is under way.".into(), vec![]),
    }
}
