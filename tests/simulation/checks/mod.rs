//! The engine's promises, as checks on a journal.
//!
//! What can only be seen on the spot is checked by the host and in `inspection`, and noted as
//! [`Fact::Broken`]: the async context of each callback, leaks, alarms and checkpoints.

/// Fails the check with this message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        ($condition).then_some(()).ok_or_else(|| format!($($message)+))?
    };
}

mod clearance;
mod continuation;
mod delivery;
mod emission;
mod ledger;
mod promptness;
mod scheduling;
mod story;
mod truth;

use crate::journal::{Fact, Journal};
use story::Story;

type Check = Result<(), String>;

pub fn all(journal: &Journal) -> Check {
    if let Some(Fact::Broken(promise)) = journal.facts().find(|it| matches!(it, Fact::Broken(_))) {
        return Err(promise.clone());
    }
    let stories = Story::all(journal);
    ledger::each_call_has_one_result(journal)?;
    ledger::failures_are_reported_once(journal)?;
    for story in &stories {
        let checks = [
            clearance::runs_only_as_cleared,
            clearance::runs_once_unless_it_throws,
            clearance::after_hook_runs_once,
            truth::results_tell_the_truth,
            truth::fails_only_for_a_reason,
            truth::what_finished_is_kept,
            emission::is_emitted_once,
            promptness::starts_when_it_can,
            promptness::is_emitted_when_done,
            promptness::is_stopped_in_time,
            delivery::reaches_the_model_once,
        ];
        let each = checks.iter().try_for_each(|check| check(story));
        each.map_err(|broken| format!("call {} {broken}", story.call))?;
    }
    clearance::a_failed_hook_stops_the_batch(&stories)?;
    promptness::aborted_requests_end_at_once(journal)?;
    delivery::keeps_the_order_of_arrival(journal, &stories)?;
    continuation::continues_when_due(journal, &stories)?;
    continuation::continues_only_when_due(journal)?;
    promptness::requests_wait_for_calls_and_not_for_people(&stories)?;
    scheduling::locks_exclude_in_call_order(&stories)?;
    scheduling::slots_are_limited(&stories)
}
