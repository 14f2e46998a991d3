//! A tool runs only when and as it was cleared to, and its hooks are called as promised.

use super::{
    Check, Story,
    story::{Moment, first, moments},
};
use crate::{
    journal::{Entry, Fact, Hook, Step},
    schedule::{Arguments, End, Say},
};

pub fn runs_only_as_cleared(story: &Story) -> Check {
    let Some(start) = story.start() else { return Ok(()) };
    let (setup, tool) = (story.journal.setup, story.plan.tool);
    let said = |hook| {
        story.steps.iter().rev().find_map(|moment| match moment.fact {
            Step::Answered(by, say) if by == hook && moment.index < start.index => Some(say),
            _ => None,
        })
    };
    let sound = !matches!(story.plan.arguments.1, Arguments::Invalid | Arguments::UnknownTool);
    ensure!(sound, "runs with bad arguments");
    ensure!(said(Hook::Lock).is_none(), "runs though its lock threw");

    let mut cleared = Arguments::Valid;
    match said(Hook::Before) {
        Some(Say::Edit) => cleared = Arguments::EditedByHook,
        say => ensure!(say == setup.before_hook.then_some(Say::Yes), "runs after {say:?}"),
    }
    if setup.guards(tool) && said(Hook::NeedsApproval) != Some(Say::No) {
        ensure!(said(Hook::NeedsApproval) != Some(Say::Throw), "runs though needsApproval threw");
        match said(Hook::Approval) {
            Some(Say::Edit) => cleared = Arguments::EditedByApprover,
            Some(Say::Yes | Say::Answer) => {}
            say => return Err(format!("runs though its approval was {say:?}")),
        }
    }
    let as_cleared = matches!(start.fact, Step::Started { arguments, .. } if arguments == cleared);
    ensure!(as_cleared, "runs with other arguments than {cleared:?}");

    let Step::Started { origin, .. } = start.fact else { unreachable!() };
    let journal = story.journal;
    // An agent may go on in the context of an aborted run, with results of an earlier one.
    let aborted = origin.and_then(|request| journal.find(&Fact::Aborted(request)));
    let aborted = aborted.filter(|abort| !setup.agent || story.steps[0].index < abort.index);
    for stop in [aborted, journal.destroyed(start.life)].into_iter().flatten() {
        ensure!(start.index < stop.index, "starts after {stop:?}");
    }

    let early = first!(story, Step::Sealed).is_none_or(|sealed| start.index < sealed.index);
    ensure!(!early || setup.starts_early(tool), "starts before its turn is complete");
    Ok(())
}

/// Crashes make no exception.
pub fn runs_once_unless_it_throws(story: &Story) -> Check {
    let tool = story.plan.tool;
    let (mut may_start, mut left) = (true, if tool.hosted { 1 } else { tool.retries + 1 });
    let mut signalled = false;
    for moment in &story.steps {
        match moment.fact {
            Step::Started { .. } => {
                let same_life = story.start().is_some_and(|start| start.life == moment.life);
                ensure!(may_start && left > 0 && same_life && !signalled, "runs again");
                (may_start, left) = (false, left - 1);
            }
            Step::Ended(end) => may_start = end == End::Throw,
            Step::Signalled => signalled = true,
            _ => {}
        }
    }
    Ok(())
}

pub fn after_hook_runs_once(story: &Story) -> Check {
    let calls: Vec<_> = moments!(story, Step::Asked(Hook::After)).collect();
    let Some(start) = story.start().filter(|_| story.journal.setup.after_hook) else {
        ensure!(calls.is_empty(), "gets an after-hook without having run");
        return Ok(());
    };
    ensure!(calls.windows(2).all(|it| it[0].life < it[1].life), "gets its after-hook twice");
    // A deferred call is left to whoever restores the conversation.
    let left = first!(story, Step::Ended(End::Defer)).and(story.journal.destroyed(start.life));
    ensure!(calls.len() == 1 || !story.lives_on(start) || left.is_some(), "gets no after-hook");
    Ok(())
}

pub fn a_failed_hook_stops_the_batch(stories: &[Story]) -> Check {
    let blocking = || stories.iter().filter(|story| first!(story, Step::Backgrounded).is_none());
    for failed in blocking() {
        let threw = first!(failed, Step::Answered(hook, Say::Throw) if hook != Hook::Format);
        // A hook that throws after its call has been given up on has no batch left to fail.
        let awaited =
            |threw: &&Moment| first!(failed, Step::Made(_)).is_none_or(|it| it.index > threw.index);
        let Some(threw) =
            threw.filter(awaited).filter(|it| !failed.journal.any_stop_before(it.index))
        else {
            continue;
        };
        let journal = failed.journal;
        let is_end = |it: &&Entry| matches!(it.fact, Fact::RunEnded { .. });
        let end = match journal.setup.agent {
            true => journal.entries[threw.index..].iter().find(is_end),
            false => journal.end_of(failed.batch()),
        };
        let succeeds = end.is_some_and(|end| {
            let ok = matches!(end.fact, Fact::RunEnded { ok: true } | Fact::Finished(_, Ok(_)));
            ok && !journal.any_stop_before(end.index)
        });
        ensure!(!succeeds, "a batch succeeds though a hook of call {} threw", failed.call);
        for other in blocking().filter(|other| other.batch() == failed.batch()) {
            let late = other.start().is_some_and(|it| it.life == threw.life && it.at > threw.at);
            ensure!(!late, "call {} starts after a hook of call {} threw", other.call, failed.call);
        }
    }
    Ok(())
}
