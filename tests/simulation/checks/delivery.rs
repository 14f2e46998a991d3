//! A background result reaches the model exactly once, or stays where the caller can get it.

use super::{
    Check, Story,
    story::{first, moments},
};
use crate::{
    journal::{Fact, Journal, Message, Source, Step},
    schedule::Action,
};
use toolrun::Status;

pub fn reaches_the_model_once(story: &Story) -> Check {
    let journal = story.journal;
    let own = story.deliveries().filter(|result| result.text.0 != Source::User).count();
    let destroyed = journal.destroyed(journal.last_life()).is_some();
    // A paused batch never reaches the history if that is rewritten, or the agent destroyed.
    let rewritten = journal.find(&Fact::Did(Action::Rewrite)).is_some();
    let promised = match story.result() {
        Some(result) => result.status == Status::Running,
        None => (destroyed || rewritten) && first!(story, Step::Backgrounded).is_some(),
    };
    ensure!(own <= usize::from(promised), "is delivered {own} times");
    let rolled_back = story.result().is_none() && !story.lives_on(&story.steps[0]);
    let dropped = first!(story, Step::Dropped).is_some();
    ensure!(own == 1 || !promised || dropped || destroyed || rolled_back, "is never delivered");
    ensure!(story.deliveries().all(|it| it.status != Status::Running), "delivers a placeholder");

    let mut deliveries = journal.history.iter().filter_map(|message| match message {
        Message::Delivery(results) => Some(results.iter().filter(|it| it.call == story.call)),
        _ => None,
    });
    // A result that was with the model when it was replaced can come back to the queue.
    let put_back = journal.find(&Fact::RunEnded { ok: false }).is_some();
    ensure!(put_back || deliveries.all(|it| it.count() <= 1), "is delivered with its replacement");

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
