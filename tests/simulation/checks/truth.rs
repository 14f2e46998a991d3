//! A result says what really happened to its call, and a finished one is never thrown away.

use super::{
    Check, Story,
    story::{Moment, first, moments},
};
use crate::{
    journal::{Fact, Hook, Outcome, Source, Step, Text},
    schedule::{Arguments, End, Report, Say},
};
use toolrun::Status;

pub fn results_tell_the_truth(story: &Story) -> Check {
    for made in &story.steps {
        let Step::Made(outcome) = made.fact else { continue };
        let Outcome { status, text: Text(source, owner), .. } = outcome;
        ensure!(owner == story.call && source != Source::Noise, "is given {outcome:?}");

        let start = story.start().filter(|start| start.life <= made.life);
        let restored = made.life > story.steps[0].life;
        let true_to_life = match status {
            _ if source == Source::User => true,
            Status::Skipped | Status::Denied => start.is_none(),
            Status::Success => start.is_some() != (source == Source::BeforeHook),
            // A snapshot says that a call runs a moment before it does.
            Status::Cancelled => start.is_some() || restored,
            Status::Timeout => start.is_some_and(|start| made.at - start.at >= story.least_limit()),
            Status::Withheld => start.is_some() || story.plan.before.1 == Say::Answer,
            Status::Error | Status::Running => true,
        };
        ensure!(true_to_life, "is wrongly said to be {status:?}");

        if story.journal.setup.after_hook && matches!(source, Source::Tool | Source::Job) {
            let lets_through = |say| !matches!(say, Say::Edit | Say::Throw);
            let passed = moments!(story, Step::Answered(Hook::After, say) if lets_through(say))
                .any(|passed| passed.index < made.index);
            ensure!(passed, "shows an output that its after-hook has not let through");
        }
    }
    Ok(())
}

/// A call is not stopped, refused or failed by the engine unless something called for it.
pub fn fails_only_for_a_reason(story: &Story) -> Check {
    let Some(outcome) = story.outcome().filter(|it| it.text.0 == Source::Engine) else {
        return Ok(());
    };
    let (journal, plan) = (story.journal, story.plan);
    let made = moments!(story, Step::Made(it) if it == outcome).next_back().unwrap();
    let seen = |wanted: fn(&Fact) -> bool| journal.facts().take(made.index).any(wanted);
    let stopped = journal.any_stop_before(made.index)
        || seen(|it| matches!(it, Fact::Call(_, Step::Rejected)));
    let said = |say| first!(story, Step::Answered(_, it) if it == say).is_some();
    let called_for = match outcome.status {
        Status::Cancelled => stopped,
        Status::Skipped => {
            let failed = seen(|it| {
                matches!(it, Fact::SaveRefused | Fact::Call(_, Step::Answered(_, Say::Throw)))
            });
            let locked_out =
                plan.tool.keys != 0 && seen(|it| matches!(it, Fact::Call(_, Step::Signalled)));
            stopped || failed || locked_out
        }
        Status::Denied => {
            let paused = plan.tool.guarded && (journal.setup.pauses() || made.life > 0);
            said(Say::No) || paused
        }
        Status::Error => {
            let unreported =
                plan.tool.hosted && matches!(plan.report, Report::Never | Report::OnlyEarly);
            !matches!(plan.arguments.1, Arguments::Valid | Arguments::Repairable)
                || said(Say::BadEdit)
                || unreported
                || first!(story, Step::Rejected).is_some()
        }
        _ => true,
    };
    ensure!(called_for, "is {:?} for no reason", outcome.status);
    Ok(())
}

pub fn what_finished_is_kept(story: &Story) -> Check {
    let (Some(outcome), Some(end)) = (story.outcome(), story.own_end()) else { return Ok(()) };
    let made = moments!(story, Step::Made(it) if it == outcome).next_back().unwrap();
    let accepted = first!(story, Step::Settled { accepted: true });
    if outcome.text.0 == Source::User || !(story.lives_on(end) || made.life == end.life) {
        // What `settle` has acknowledged outlives a crash.
        let acknowledged = accepted.is_some_and(|it| story.was_deferred_before(it));
        let lost = matches!(outcome.status, Status::Timeout | Status::Cancelled);
        ensure!(!(acknowledged && lost), "was settled, but ends as {outcome:?}");
        return Ok(());
    }
    let status = match end.fact {
        Step::Ended(End::Return) => Status::Success,
        Step::Ended(End::Throw) => Status::Error,
        _ if accepted.is_some_and(|it| story.was_deferred_before(it)) => Status::Success,
        _ => {
            let brought =
                moments!(story, Step::Brought).any(|it| it.life == made.life && it.at < made.at);
            let in_time = brought && first!(story, Step::Brought).unwrap().at < story.deadline();
            ensure!(!(in_time && outcome.status == Status::Timeout), "times out though settled");
            return Ok(());
        }
    };
    // A request's answer takes a turn of the loop to reach its calls, and can lose a tie there.
    if story.plan.tool.hosted && story.journal.shuffled && story.is_cut_short_at(end) {
        return Ok(());
    }
    if outcome.status == Status::Withheld {
        let threw = first!(story, Step::Answered(Hook::After | Hook::Format, Say::Throw)).is_some();
        let slow = story.plan.format.0.is_some()
            || (story.journal.setup.after_hook && story.plan.after.0.is_some());
        let cut_short = slow && story.journal.any_stop_before(made.index);
        ensure!(threw || cut_short, "is withheld for no reason");
    } else {
        let last_word = outcome.status == status && outcome.text.0 != Source::Engine;
        ensure!(last_word && outcome.text.0 != Source::Draft, "finished, but ends as {outcome:?}");
    }
    Ok(())
}

impl Story<'_> {
    /// The end of its last attempt, if that came before any signal.
    pub fn own_end(&self) -> Option<&Moment> {
        let signal = first!(self, Step::Signalled).map_or(usize::MAX, |signal| signal.index);
        let mut attempts = moments!(self, Step::Started { .. } | Step::Ended(_));
        attempts.next_back().filter(|it| matches!(it.fact, Step::Ended(_)) && it.index < signal)
    }

    /// Whether the engine knew it as a deferred call when its outcome was first brought.
    fn was_deferred_before(&self, accepted: &Moment) -> bool {
        let brought = first!(self, Step::Brought).unwrap_or(accepted);
        let known = [first!(self, Step::Ended(End::Defer)), first!(self, Step::Backgrounded)];
        known.iter().all(|step| step.is_some_and(|step| step.at < brought.at))
    }

    fn is_cut_short_at(&self, end: &Moment) -> bool {
        let took = end.at - self.start().map_or(0.0, |start| start.at);
        let due = self.limits().contains(&took) || self.plan.tool.background_after == Some(took);
        let later = self.journal.entries.iter().find(|entry| entry.at > end.at);
        due || self.journal.any_stop_before(later.map_or(usize::MAX, |entry| entry.index))
    }

    fn deadline(&self) -> f64 {
        self.start().map_or(0.0, |start| start.at) + self.least_limit()
    }

    fn least_limit(&self) -> f64 {
        let [blocking, background] = self.limits();
        blocking.min(background)
    }

    /// Its time limit while it blocks, and in the background.
    pub fn limits(&self) -> [f64; 2] {
        let setup = self.journal.setup;
        [setup.timeout, setup.background_timeout]
            .map(|it| self.plan.tool.timeout.or(it).unwrap_or(300_000.0))
    }
}
