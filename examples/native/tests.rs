use super::*;

#[test]
fn both_runtimes_hold_the_same_conversation() {
    let expected = [
        "user: How did Q4 go?",
        "assistant: Let me look.",
        "search: 3 reports on \"Q4\"",
        "analyze: Tool analyze is executing asynchronously. \
         The result will be delivered in a follow-up message.",
        "assistant: I found 3 reports, and the analysis is under way.",
        "user: [Async Tool Results]\nTool \"analyze\" (call_2) completed:\nRevenue rose by 12%.\n\n\
         Process these results and continue.",
        "assistant: Q4 went well.",
    ];
    assert_eq!(on_futures(converse), expected);
    assert_eq!(on_tokio(converse), expected);
}

#[test]
fn both_runtimes_time_out_a_tool_that_hangs() {
    let hang = async |platform| {
        let stuck = Tool::new("search", Policy::default(), async |_| std::future::pending().await);
        let chat = Chat::new(platform, model, vec![stuck]);
        let agent = chat.start(Config { timeout: 10.0, ..Config::default() });
        let (scope, question) = (agent.executor().scope(()), Opening::Input("Q4?".into()));
        agent.run(&scope, question, false).await.map_err(describe).unwrap();
        chat.transcript().swap_remove(2)
    };
    let expected = "search: Tool search timed out after 10 ms. It may have taken effect.";
    assert_eq!(on_futures(hang), expected);
    assert_eq!(on_tokio(hang), expected);
}
