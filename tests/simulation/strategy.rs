//! Random schedules. Each choice shrinks towards the first of its list.

use crate::schedule::*;
use proptest::{bool::weighted, collection::vec, option, prelude::*, sample::select};
use std::fmt::Debug;
use toolrun::Millis;

/// Few and round, so that ties are common.
const SPANS: &[Millis] = &[0.0, 0.0, 10.0, 10.0, 20.0, 30.0, 50.0, 100.0, 200.0];
const LIMITS: &[Millis] = &[10.0, 20.0, 50.0, 100.0, Millis::INFINITY];

/// `usual`, or with this probability one of the `others`.
fn mostly<T: Copy + Debug>(usual: T, odds: f64, others: &'static [T]) -> impl Strategy<Value = T> {
    (weighted(odds), select(others)).prop_map(move |(odd, other)| if odd { other } else { usual })
}

fn maybe<S: Strategy>(odds: f64, value: S) -> impl Strategy<Value = Option<S::Value>> {
    (weighted(odds), value).prop_map(|(present, value)| present.then_some(value))
}

fn act<S: Strategy>(slow: f64, what: S) -> impl Strategy<Value = Act<S::Value>> {
    let span =
        (weighted(0.03), select(SPANS)).prop_map(|(hangs, ms)| if hangs { AGES } else { ms });
    (maybe(slow, span), what).prop_map(|(time, what)| Act(time, what))
}

fn hook(odds: f64) -> impl Strategy<Value = Act<Say>> {
    use Say::*;
    act(0.4, mostly(Yes, odds, &[No, Edit, Edit, BadEdit, Answer, Throw]))
}

prop_compose! {
    fn tool()(
        background in weighted(0.3), hosted in weighted(0.2), eager in weighted(0.3),
        guarded in weighted(0.2), keys in mostly(0, 0.45, &[1, 1, 1, 2, 3, 4, 6]),
        computed in weighted(0.4), timeout in maybe(0.25, select(LIMITS)),
        background_after in maybe(0.2, select(SPANS)), retries in mostly(0, 0.3, &[1, 2]),
        retry_delay in select(SPANS),
    ) -> Tool {
        Tool {
            background, hosted, eager, guarded, keys, computed, timeout, background_after, retries,
            retry_delay,
        }
    }
}

fn attempt() -> impl Strategy<Value = Act<End>> {
    act(0.9, mostly(End::Return, 0.35, &[End::Throw, End::Defer]))
}

/// Often long, so that it outlasts a crash and the runs that follow.
fn job() -> impl Strategy<Value = Millis> {
    select(&[0.0, 10.0, 20.0, 50.0, 200.0, 1000.0, 1000.0, 1000.0, AGES][..])
}

fn arguments() -> impl Strategy<Value = Act<Arguments>> {
    use Arguments::*;
    act(0.15, mostly(Valid, 0.12, &[Blank, Repairable, Invalid, UnknownTool]))
}

fn report() -> impl Strategy<Value = Report> {
    use Report::*;
    let others = &[EarlyToo, EarlyToo, OnlyEarly, Repeatedly, ChangesItsMind, Never, Rejects];
    mostly(OnlyAtTheEnd, 0.8, others)
}

fn save() -> impl Strategy<Value = Act<Save>> {
    act(0.7, mostly(Save::Stored, 0.5, &[Save::StoredFirst, Save::StoredFirst, Save::Refused]))
}

prop_compose! {
    fn plan()(
        tool in tool(), shares_id in weighted(0.2), arguments in arguments(), before in hook(0.2),
        needs_approval in hook(0.2), approval in hook(0.4), lock_throws in weighted(0.03),
        attempts in [attempt(), attempt()], ignores_signal in weighted(0.4), job in job(),
        report in report(), after in hook(0.3), format in act(0.15, weighted(0.04)),
        emission in act(0.3, mostly(0, 0.15, &[1, 2])),
    ) -> Plan {
        Plan {
            tool, shares_id, arguments, before, needs_approval, approval, lock_throws, attempts,
            ignores_signal, job, report, after, format, emission,
        }
    }
}

prop_compose! {
    fn turn()(
        calls in vec(plan(), 0..5), gap in select(SPANS), hook in act(0.3, weighted(0.1)),
        end in act(0.6, mostly(
            TurnEnd::Finished, 0.25, &[TurnEnd::Failed, TurnEnd::CutOff, TurnEnd::Overloaded],
        )),
    ) -> Turn {
        Turn { calls, gap, end, hook }
    }
}

prop_compose! {
    fn setup()(
        agent in weighted(0.7), before_hook in weighted(0.25), approver in weighted(0.3),
        after_hook in weighted(0.35), model_hook in weighted(0.2), checkpoints in weighted(0.35),
        slots in maybe(0.4, 1..3usize), background_slots in maybe(0.4, 1..3usize),
        timeout in maybe(0.3, select(LIMITS)), background_timeout in maybe(0.3, select(LIMITS)),
        manual in weighted(0.25), window in select(SPANS),
        max_iterations in maybe(0.15, 1..3usize), max_continuations in maybe(0.15, 0..2usize),
    ) -> Setup {
        Setup {
            agent, before_hook, approver, after_hook, model_hook, checkpoints: checkpoints && agent,
            slots, background_slots, timeout, background_timeout, manual, window, max_iterations,
            max_continuations,
        }
    }
}

prop_compose! {
    fn user_move()(
        cue in 0..3usize, time in select(SPANS), count in 0..16u32,
        action in 0..19usize, pick in 0..4usize, bits in any::<u8>(),
    ) -> Move {
        use Action::*;
        let cues = [Cue::After(time), Cue::Steps(count), Cue::Callbacks(count)];
        let actions = [
            Run, Run, Run, RunUntilIdle, Resume(!0), Resume(bits), Deliver, Deliver, Replace(pick),
            Wait, Abort(pick), Abort(pick), AbortCurrent, Cancel(pick), Cancel(pick), Crash, Crash,
            Rewrite, if pick < 2 { CancelAll } else { Destroy },
        ];
        Move(cues[cue], actions[action])
    }
}

prop_compose! {
    pub fn schedule()(
        setup in setup(), turns in vec(turn(), 1..6), moves in vec(user_move(), 0..8),
        saves in vec(save(), 0..12),
        shuffle in option::of(any::<u64>().no_shrink()),
    ) -> Schedule {
        Schedule { setup, turns, moves, saves, shuffle }
    }
}
