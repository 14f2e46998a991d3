//! A background result reaches the model exactly once, or stays where the caller can get it.

use super::{
    Check, Story,
    story::{first, moments},
};
use crate::journal::{Fact, Journal, Source, Step};
use toolrun::Status;

pub fn reaches_the_model_once(story: &Story) -> Check {
    let journal = story.journal;
    let own = story.deliveries().filter(|result| result.text.0 != Source::User).count();
    let destroyed = journal.destroyed(journal.last_life()).is_some();
    // The batch of an agent that was destroyed while paused never reaches the history.
    let promised = match story.result() {
        Some(result) => result.status == Status::Running,
        None => destroyed && first!(story, Step::Backgrounded).is_some(),
    };
    ensure!(own <= usize::from(promised), "is delivered {own} times");
    let dropped = first!(story, Step::Dropped).is_some();
    ensure!(own == 1 || !promised || dropped || destroyed, "is never delivered");
    ensure!(story.deliveries().all(|it| it.status != Status::Running), "delivers a placeholder");

    let events = moments!(story, Step::Queued).filter(|it| story.lives_on(it)).count();
    ensure!(events <= 1, "is announced to end {events} times");
    Ok(())
}

pub fn keeps_the_order_of_arrival(journal: &Journal, stories: &[Story]) -> Check {
    let own = journal.deliveries().filter(|result| result.text.0 != Source::User);
    let arrivals = own.filter_map(|result| {
        let story = &stories[result.call];
        moments!(story, Step::Queued).find(|it| story.lives_on(it)).map(|it| it.index)
    });
    ensure!(arrivals.is_sorted(), "results are delivered out of order");
    Ok(())
}

/// Left alone, an agent goes back to the model within the window, and only then.
pub fn continues_when_due(journal: &Journal, stories: &[Story]) -> Check {
    if !journal.setup.agent || journal.setup.manual {
        return Ok(());
    }
    let calm = |index| {
        let held = |it: &Fact| matches!(it, Fact::RunEnded { ok: false } | Fact::ContinuationLimit);
        !journal.any_stop_before(index) && !journal.facts().take(index).any(held)
    };
    let forgotten = !journal.queued.is_empty() && calm(journal.entries.len());
    ensure!(!forgotten, "results stay queued with nothing to hold them");

    for queued in stories.iter().flat_map(|story| first!(story, Step::Queued)) {
        let is_run = |it: &&Fact| matches!(it, Fact::RunStarted | Fact::RunEnded { .. });
        let last = journal.facts().take(queued.index).filter(is_run).last();
        let next = journal.entries[queued.index..].iter().find(|it| it.fact == Fact::RunStarted);
        let may_pause = journal.setup.pauses() && stories.iter().any(|it| it.plan.tool.guarded);
        if let Some(next) = next.filter(|it| calm(it.index) && !may_pause)
            && last != Some(&Fact::RunStarted)
        {
            ensure!(next.at <= queued.at + journal.setup.window, "the window stays open too long");
        }
    }
    Ok(())
}
