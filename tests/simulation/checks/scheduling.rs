//! Locks and slots.

use super::{
    Check, Story,
    story::{Moment, first, moments},
};
use crate::{journal::Step, schedule::Arguments};

pub fn locks_exclude_in_call_order(stories: &[Story]) -> Check {
    let started = stories.iter().filter(|story| !story.plan.tool.hosted).filter_map(|story| {
        let start = story.start()?;
        let Step::Started { keys, arguments, .. } = start.fact else { unreachable!() };
        Some((story, start, keys, arguments))
    });
    for (first, first_start, first_keys, _) in started.clone() {
        for (second, second_start, second_keys, arguments) in started.clone() {
            if first_keys & second_keys == 0 || first_start.index >= second_start.index {
                continue;
            }
            let pair = (first.call, second.call);
            ensure!(
                !first.is_deferred_at(second_start),
                "calls {pair:?} overlap through a deferral"
            );
            if first_start.life != second_start.life {
                continue;
            }
            // A tool that ignores its signal holds its locks until it really ends.
            let last = moments!(first, Step::Started { .. } | Step::Ended(_)).next_back().unwrap();
            let over = matches!(last.fact, Step::Ended(_)) && last.index < second_start.index;
            ensure!(over, "calls {pair:?} hold one lock at once");
            ensure!(!waits_out(second, first, last), "calls {pair:?} wait past a timeout");
            // An approver's edit can ask for a lock that a later call has taken already.
            let moved = arguments == Arguments::EditedByApprover && second.plan.tool.computed;
            ensure!(first.call < second.call || moved, "calls {pair:?} take a lock out of order");
        }
    }
    Ok(())
}

/// Whether a call waited longer than its own timeout for a holder that had been given up on.
fn waits_out(waiter: &Story, holder: &Story, release: &Moment) -> bool {
    let Some(signal) = first!(holder, Step::Signalled) else { return false };
    let own = waiter.steps.iter().take_while(|step| !matches!(step.fact, Step::Started { .. }));
    let since = own.fold(signal.at, |since, step| since.max(step.at));
    let limit = waiter.limits()[usize::from(waiter.plan.tool.background)];
    !waiter.journal.setup.pauses() && release.at - since > limit
}

pub fn slots_are_limited(stories: &[Story]) -> Check {
    let own = || stories.iter().filter(|story| !story.plan.tool.hosted);
    for story in own() {
        let Some(start) = story.start() else { continue };
        let (setup, background) = (story.journal.setup, story.plan.tool.background);
        let Some(limit) = (if background { setup.background_slots } else { setup.slots }) else {
            continue;
        };
        // A call that outgrows its batch goes on whether or not the background has a slot free.
        let rivals = own().filter(|other| match other.start() {
            Some(began) if other.is_at_work(start) => {
                let tool = other.plan.tool;
                let outgrown = tool.background_after.is_some_and(|it| start.at >= began.at + it);
                tool.background == background && (background || !outgrown)
            }
            _ => false,
        });
        ensure!(rivals.count() < limit, "call {} starts with no slot free", story.call);
    }
    Ok(())
}

impl Story<'_> {
    /// Whether, in this process or as restored in another, it still waited for its outcome.
    fn is_deferred_at(&self, now: &Moment) -> bool {
        let ends =
            moments!(self, Step::Signalled | Step::Brought | Step::Settled { accepted: true });
        let (before, after): (Vec<_>, Vec<_>) =
            ends.filter(|end| end.life == now.life).partition(|end| end.index < now.index);
        before.is_empty() && after.iter().any(|end| end.fact != Step::Brought)
    }

    fn is_at_work(&self, now: &Moment) -> bool {
        let steps = moments!(self, Step::Started { .. } | Step::Ended(_) | Step::Signalled);
        let last = steps.take_while(|step| step.index < now.index).last();
        last.is_some_and(|it| matches!(it.fact, Step::Started { .. }) && it.life == now.life)
    }
}
