//! The part of a journal that is about one call.

use crate::{
    journal::{Answer, Entry, Fact, Journal, Message, Outcome, Step},
    schedule::{Action, Plan},
};
use toolrun::Status;

pub type Moment = Entry<Step>;

pub struct Story<'a> {
    pub journal: &'a Journal,
    pub call: usize,
    pub plan: Plan,
    pub steps: Vec<Moment>,
}

/// The moments of a story whose step fits a pattern.
macro_rules! moments {
    ($story:expr, $($pattern:tt)+) => {
        $story.steps.iter().filter(|moment| matches!(moment.fact, $($pattern)+))
    };
}

/// The first of them.
macro_rules! first {
    ($($arguments:tt)+) => {
        $crate::checks::story::moments!($($arguments)+).next()
    };
}

pub(super) use {first, moments};

impl<'a> Story<'a> {
    pub fn all(journal: &'a Journal) -> Vec<Self> {
        let story = |(call, &plan)| Self { journal, call, plan, steps: Vec::new() };
        let mut stories: Vec<_> = journal.plans.iter().enumerate().map(story).collect();
        for &Entry { index, at, life, ref fact } in &journal.entries {
            if let &Fact::Call(call, fact) = fact {
                stories[call].steps.push(Entry { index, at, life, fact });
            }
        }
        stories
    }

    pub fn batch(&self) -> usize {
        let Step::Called(batch) = self.steps[0].fact else { unreachable!() };
        batch
    }

    pub fn start(&self) -> Option<&Moment> {
        first!(self, Step::Started { .. })
    }

    /// Whether there was no crash after this moment.
    pub fn lives_on(&self, moment: &Moment) -> bool {
        self.journal.last_life() == moment.life
    }

    /// The result that its batch ended with.
    pub fn result(&self) -> Option<Outcome> {
        let in_history = self.journal.history.iter().filter_map(|message| match message {
            Message::Tool(outcome) => Some(outcome),
            _ => None,
        });
        let returned = self.journal.facts().flat_map(|fact| match fact {
            Fact::Finished(_, Ok(Answer::Results(results))) => &results[..],
            Fact::Reported(.., results) if !self.journal.setup.agent => results,
            _ => &[],
        });
        in_history.chain(returned).find(|outcome| outcome.call == self.call).copied()
    }

    /// Its results that came by way of the queue.
    pub fn deliveries(&self) -> impl Iterator<Item = Outcome> {
        self.journal.deliveries().filter(|outcome| outcome.call == self.call)
    }

    /// What became of it in the end, in its batch or in the background.
    pub fn outcome(&self) -> Option<Outcome> {
        self.result().filter(|it| it.status != Status::Running).or(self.deliveries().next())
    }
}

impl Journal {
    /// The background results that were delivered, in order, and then those still queued.
    pub fn deliveries(&self) -> impl Iterator<Item = Outcome> {
        let in_history = self.history.iter().flat_map(|message| match message {
            Message::Delivery(results) => &results[..],
            _ => &[],
        });
        let taken = self.facts().flat_map(|fact| match fact {
            Fact::Took(results) => &results[..],
            _ => &[],
        });
        in_history.chain(taken).chain(&self.queued).copied()
    }

    /// Whether the user stopped anything, or a run failed, before this point.
    pub fn any_stop_before(&self, index: usize) -> bool {
        use Action::*;
        self.facts().take(index).any(|fact| {
            matches!(
                fact,
                Fact::Aborted(_)
                    | Fact::ModelFailed
                    | Fact::Did(
                        AbortCurrent | Cancel(_) | CancelAll | Replace(_) | Destroy | Crash
                    )
            )
        })
    }

    pub fn destroyed(&self, life: usize) -> Option<&Entry> {
        self.entries.iter().find(|it| it.life == life && it.fact == Fact::Did(Action::Destroy))
    }

    pub fn end_of(&self, request: usize) -> Option<&Entry> {
        self.entries.iter().find(|it| matches!(it.fact, Fact::Finished(it, _) if it == request))
    }

    pub fn last_life(&self) -> usize {
        self.entries.last().map_or(0, |entry| entry.life)
    }
}
