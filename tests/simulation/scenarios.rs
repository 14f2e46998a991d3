//! A few schedules written by hand, with the times that they should take.

use crate::{
    checks,
    journal::{Fact, Hook, Journal, Message, Step},
    schedule::{Act, End, Plan, Say, Schedule, Setup, Tool, Turn},
    world::World,
};
use toolrun::{Millis, Origin, Status};

#[test]
fn a_fast_result_does_not_wait_for_a_slow_one() {
    let journal = play(Setup::default(), 0.0, vec![takes(1000.0), takes(10.0)]);

    assert_eq!(emissions(&journal), [(1, 10.0), (0, 1000.0)]);
}

#[test]
fn an_eager_turn_takes_400_ms_where_a_lazy_one_takes_700() {
    let turn_time = |eager| {
        let tool = Tool { eager, ..Tool::default() };
        let calls = [400.0, 10.0, 10.0, 10.0].map(|span| Plan { tool, ..takes(span) });
        let journal = play(Setup { agent: true, ..Setup::default() }, 100.0, calls.into());
        journal.find(&Fact::RunEnded { ok: true }).unwrap().at
    };

    assert_eq!(turn_time(true), 400.0);
    assert_eq!(turn_time(false), 700.0);
}

#[test]
fn an_after_hook_that_throws_fails_the_run_and_not_the_tool() {
    let setup = Setup { agent: true, after_hook: true, slots: Some(2), ..Setup::default() };
    let throws = Plan { after: Act(None, Say::Throw), ..takes(10.0) };
    let journal = play(setup, 0.0, vec![throws, takes(50.0), takes(10.0)]);

    let statuses = journal.history.iter().filter_map(|message| match message {
        Message::Tool(result) => Some(result.status),
        _ => None,
    });
    assert_eq!(Vec::from_iter(statuses), [Status::Withheld, Status::Success, Status::Skipped]);
    assert_eq!(emissions(&journal), [(2, 10.0), (1, 50.0)]);
    let hook_calls = journal.facts().filter(|it| **it == Fact::Call(0, Step::Asked(Hook::After)));
    assert_eq!(hook_calls.count(), 1);
    let end = journal.facts().last();
    assert!(matches!(end, Some(Fact::Finished(_, Err((Origin::AfterCall, _))))), "{journal}");
}

#[test]
fn background_results_share_a_window_that_closes_when_nothing_else_runs() {
    let tool = Tool { background: true, ..Tool::default() };
    let calls = [100.0, 300.0, 1000.0].map(|span| Plan { tool, ..takes(span) });
    let journal = play(Setup { agent: true, window: 500.0, ..Setup::default() }, 0.0, calls.into());

    let continuations =
        journal.entries.iter().filter(|it| matches!(it.fact, Fact::Continued { .. }));
    assert_eq!(Vec::from_iter(continuations.map(|entry| entry.at)), [600.0, 1000.0]);
}

fn takes(span: Millis) -> Plan {
    Plan { attempts: [Act(Some(span), End::Return); 2], ..Plan::default() }
}

/// Plays one turn, whose calls are streamed `gap` apart.
fn play(setup: Setup, gap: Millis, calls: Vec<Plan>) -> Journal {
    let turns = vec![Turn { calls, gap, ..Turn::default() }];
    let journal = World::play(Schedule { setup, turns, ..Schedule::default() });
    checks::all(&journal).unwrap_or_else(|broken| panic!("{journal}\n{broken}"));
    journal
}

/// Each call that was emitted, and when.
fn emissions(journal: &Journal) -> Vec<(usize, Millis)> {
    let offers = journal.entries.iter().filter_map(|entry| match entry.fact {
        Fact::Call(call, Step::Offered(_)) => Some((call, entry.at)),
        _ => None,
    });
    offers.collect()
}
