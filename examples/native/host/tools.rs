//! Tools as async closures over JSON, and results as text.

use super::Chat;
use futures::{
    FutureExt,
    channel::oneshot,
    future::{Either, LocalBoxFuture, select},
};
use serde_json::Value as Json;
use std::{cell::RefCell, future::ready, rc::Rc};
use toolrun::{
    Cut, Millis, Policy, Status,
    host::{Interruption, Reading, Results, ToolEnd, Tools, Wait},
    repair::Digits,
};

type Output = Result<String, String>;

pub struct Tool {
    name: &'static str,
    policy: Policy,
    run: Box<dyn Fn(Json) -> LocalBoxFuture<'static, Output>>,
}

impl Tool {
    pub fn new(
        name: &'static str,
        policy: Policy,
        run: impl AsyncFn(Json) -> Output + 'static,
    ) -> Self {
        let run = Rc::new(run);
        let start = move |args| {
            let run = run.clone();
            async move { run(args).await }.boxed_local()
        };
        Self { name, policy, run: Box::new(start) }
    }
}

pub struct ToolCall {
    id: String,
    name: RefCell<String>,
    /// The arguments as the model sent them, and as they were understood.
    sent: String,
    args: RefCell<Json>,
    /// Stops its tool.
    stop: RefCell<Option<oneshot::Sender<()>>>,
}

impl ToolCall {
    pub fn new(id: &str, name: &str, arguments: &str) -> Self {
        let (name, (args, stop)) = (RefCell::new(name.into()), Default::default());
        Self { id: id.into(), name, sent: arguments.into(), args, stop }
    }
}

pub struct ToolResult {
    pub tool: String,
    content: RefCell<String>,
}

impl ToolResult {
    fn new(call: &ToolCall, content: String) -> Self {
        Self { tool: call.name.borrow().clone(), content: content.into() }
    }
}

impl Chat {
    fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

impl Tools for Chat {
    fn call_id(&self, call: &ToolCall) -> String {
        call.id.clone()
    }

    fn call_name(&self, call: &ToolCall) -> String {
        call.name.borrow().clone()
    }

    fn tool_names(&self) -> Vec<String> {
        self.tools.iter().map(|tool| tool.name.into()).collect()
    }

    fn bind(&self, call: &ToolCall, name: Option<&str>) -> Option<Policy> {
        let tool = self.tool(name.unwrap_or(&call.name.borrow()))?;
        call.name.replace(tool.name.into());
        Some(tool.policy)
    }

    fn read_arguments(&self, call: &ToolCall, max_bytes: usize) -> Reading {
        if call.sent.len() > max_bytes {
            return Reading::TooLarge;
        }
        match serde_json::from_str(&call.sent) {
            Ok(args @ Json::Object(_)) => {
                call.args.replace(args);
                Reading::Parsed
            }
            _ if call.sent.trim().is_empty() => Reading::Blank,
            _ => Reading::Doubtful,
        }
    }

    fn arguments_text(&self, call: &ToolCall) -> (String, Digits) {
        (call.sent.clone(), Digits::Exact)
    }

    fn repair_arguments(&self, call: &ToolCall, json: &str) {
        call.args.replace(serde_json::from_str(json).unwrap_or_default());
    }

    /// These tools take any object.
    fn schema_text(&self, _call: &ToolCall) -> String {
        r#"{"type": "object"}"#.into()
    }

    fn validate(&self, call: &ToolCall) -> impl Wait<Result<(), String>> + use<> {
        ready(call.args.borrow().is_object().then_some(()).ok_or("they must be an object.".into()))
    }

    /// The engine polls the tool itself. Stopping it is dropping it, as is usual in Rust.
    fn run(&self, call: &ToolCall) -> impl Wait<ToolEnd<String>> + use<> {
        let tool = self.tool(&call.name.borrow()).expect("only a bound call is run");
        let work = (tool.run)(call.args.borrow().clone());
        let (stop, stopped) = oneshot::channel();
        call.stop.replace(Some(stop));
        select(work, stopped).map(|first| match first {
            Either::Left((Ok(output), _)) => ToolEnd::Returned(output),
            Either::Left((Err(error), _)) => ToolEnd::Threw(error),
            Either::Right(_) => ToolEnd::Threw("It was stopped".into()),
        })
    }

    fn interrupt(&self, call: &ToolCall, _why: Interruption<'_, String>) -> bool {
        call.stop.take().is_some_and(|stop| stop.send(()).is_ok())
    }
}

impl Results for Chat {
    fn success(
        &self,
        call: &ToolCall,
        output: String,
        _duration: Millis,
    ) -> impl Wait<Result<ToolResult, String>> + use<> {
        ready(Ok(ToolResult::new(call, output)))
    }

    fn notice(
        &self,
        call: &ToolCall,
        _status: Status,
        text: &str,
        error: Option<String>,
        _duration: Millis,
    ) -> ToolResult {
        ToolResult::new(call, format!("{text}{}", error.unwrap_or_default()))
    }

    fn content(&self, result: &ToolResult) -> String {
        result.content.borrow().clone()
    }

    fn content_length(&self, result: &ToolResult) -> usize {
        result.content.borrow().chars().count()
    }

    fn cut(&self, result: &ToolResult, Cut { head, marker, tail }: &Cut) {
        let chars = Vec::from_iter(result.content.take().chars());
        let ends = [&chars[..*head], &chars[chars.len() - tail..]].map(String::from_iter);
        result.content.replace(ends.join(marker));
    }
}
