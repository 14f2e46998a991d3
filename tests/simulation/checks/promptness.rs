//! Nothing waits for a slower neighbour, and nothing waits past an abort or a deadline.

use super::{
    Check, Story,
    story::{Moment, first, moments},
};
use crate::{
    journal::{Fact, Hook, Journal, Step},
    schedule::{Action, End},
};
use toolrun::Status;

/// With no lock, slot, checkpoint or request to wait for, a call starts once it is cleared.
pub fn starts_when_it_can(story: &Story) -> Check {
    let (setup, tool) = (story.journal.setup, story.plan.tool);
    let slots = if tool.background { setup.background_slots } else { setup.slots };
    let unhindered = slots.is_none() && tool.keys == 0 && !tool.hosted && !setup.checkpoints;
    let Some(start) = story.start().filter(|_| unhindered) else { return Ok(()) };
    let own = moments!(story, Step::Validated | Step::Answered(..) | Step::Sealed)
        .filter(|step| step.fact != Step::Sealed || !setup.starts_early(tool));
    ensure!(follows_at_once(start, own), "starts late");
    Ok(())
}

/// Its result is emitted the moment it is made, and made the moment its own steps allow.
pub fn is_emitted_when_done(story: &Story) -> Check {
    let Some(offer) = first!(story, Step::Offered(_)) else { return Ok(()) };
    let Step::Offered(result) = offer.fact else { unreachable!() };
    let made = moments!(story, Step::Made(it) if it == result).chain(first!(story, Step::Sealed));
    ensure!(follows_at_once(offer, made), "is emitted late");

    for asked in moments!(story, Step::Asked(Hook::After | Hook::Format)) {
        let causes = story.steps.iter().filter(|step| {
            use Step::*;
            matches!(step.fact, Ended(_) | ReportedEarly | Answered(..) | Made(_) | Signalled)
                || matches!(step.fact, Brought | Rejected | Sealed | Dropped)
        });
        let finished = story.own_end().is_some_and(|end| end.fact == Step::Ended(End::Return));
        ensure!(!finished || follows_at_once(asked, causes), "is concluded late");
    }
    if let Some(early) = first!(story, Step::ReportedEarly)
        && first!(story, Step::Signalled).is_none_or(|signal| signal.at > early.at)
        && story.lives_on(early)
    {
        let formatted = early.at + story.plan.format.0.unwrap_or(0.0);
        ensure!(offer.at <= formatted, "waits for its request though it was reported early");
    }
    if story.plan.tool.background && result.status == Status::Running {
        let cleared = moments!(story, Step::Validated | Step::Answered(..) | Step::Sealed);
        let resumed = offer.life > story.steps[0].life;
        ensure!(resumed || follows_at_once(offer, cleared), "gets its placeholder late");
    }
    Ok(())
}

/// A tool at work is signalled when its time is up, its run is aborted or all is destroyed.
pub fn is_stopped_in_time(story: &Story) -> Check {
    let journal = story.journal;
    for start in moments!(story, Step::Started { .. }).filter(|start| story.lives_on(start)) {
        let Step::Started { origin, .. } = start.fact else { unreachable!() };
        let mut ends = moments!(
            story,
            Step::Ended(_) | Step::Signalled | Step::Rejected | Step::ReportedEarly
        );
        // A host that leaves a call out of its answer gives no sign of that.
        let Some(end) = ends.find(|end| end.index > start.index) else { continue };
        let [blocking, background] = story.limits();
        let tool = story.plan.tool;
        let limit = match (tool.background, tool.background_after) {
            (true, _) => background,
            (_, Some(patience)) => blocking.max(background).max(patience),
            _ => blocking,
        };
        ensure!(end.at - start.at <= limit, "runs past its time limit");
        let overrun = journal.entries[start.index..end.index].iter().find(|it| {
            let stops = it.fact == Fact::Did(Action::Destroy)
                || origin.is_some_and(|request| it.fact == Fact::Aborted(request));
            stops && it.at < end.at
        });
        ensure!(overrun.is_none(), "runs on after {overrun:?}");
    }
    Ok(())
}

/// A batch's hosted calls are handed over together, but for those that wait for approval.
pub fn requests_wait_for_calls_and_not_for_people(stories: &[Story]) -> Check {
    let hosted = || stories.iter().filter(|it| it.plan.tool.hosted && !it.plan.tool.background);
    let unguarded = |story: &&Story| !story.plan.tool.guarded;
    for story in hosted().filter(unguarded) {
        let Some(start) = story.start() else { continue };
        let peers = || hosted().filter(|peer| peer.batch() == story.batch());
        let apart = peers().filter(unguarded).flat_map(Story::start).any(|it| it.at != start.at);
        ensure!(!apart, "call {} is handed over apart from its batch", story.call);

        let steps = peers().flat_map(|peer| &peer.steps).filter(|step| match step.fact {
            Step::Answered(hook, _) => hook != Hook::Approval,
            step => matches!(step, Step::Validated | Step::Sealed | Step::Made(_)),
        });
        let prompt = story.journal.setup.checkpoints || follows_at_once(start, steps);
        ensure!(prompt, "call {} is handed over late", story.call);
    }
    Ok(())
}

pub fn aborted_requests_end_at_once(journal: &Journal) -> Check {
    for end in &journal.entries {
        let Fact::Finished(request, _) = end.fact else { continue };
        let began = journal.find(&Fact::Began(request)).unwrap();
        for stop in [journal.find(&Fact::Aborted(request)), journal.destroyed(end.life)] {
            let late = stop.is_some_and(|stop| end.at > stop.at.max(began.at));
            ensure!(!late, "request {request} goes on after {stop:?}");
        }
    }
    Ok(())
}

fn follows_at_once<'a>(moment: &Moment, mut causes: impl Iterator<Item = &'a Moment>) -> bool {
    causes.any(|cause| cause.index < moment.index && cause.at == moment.at)
}
