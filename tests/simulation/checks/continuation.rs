//! When an agent goes back to the model by itself.

use super::{Check, Story, story::first};
use crate::{
    journal::{Entry, Fact, Journal, Outcome, Step},
    schedule::Action,
};
use toolrun::Status;

/// Left alone, an agent goes back to the model within the window.
pub fn continues_when_due(journal: &Journal, stories: &[Story]) -> Check {
    if !journal.setup.agent || journal.setup.manual {
        return Ok(());
    }
    let calm = |index| {
        let held = |it: &Fact| {
            matches!(
                it,
                Fact::RunEnded { ok: false } | Fact::ContinuationLimit | Fact::Did(Action::Rewrite)
            )
        };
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

pub fn continues_only_when_due(journal: &Journal) -> Check {
    use Action::*;
    let (mut runs, mut continuations) = (0, 0);
    for entry in &journal.entries {
        let (results, running) = match &entry.fact {
            // From here on, a continuation may be the user's doing, or wait for it.
            Fact::Did(Deliver | Replace(_) | Resume(_) | Rewrite | Crash) => break,
            Fact::Continued { results, running } => (results, *running),
            Fact::Did(Run | RunUntilIdle) => {
                runs += 1;
                continue;
            }
            _ => continue,
        };
        ensure!(!journal.setup.manual, "a manual agent continues by itself");
        continuations += 1;
        let allowed = journal.setup.max_continuations.map_or(usize::MAX, |limit| limit * runs);
        ensure!(continuations <= allowed, "continuations go past their limit");

        let earlier = &journal.entries[..entry.index];
        let last = |wanted: &dyn Fn(&Entry) -> bool| earlier.iter().rfind(|it| wanted(it));
        let arrival = |result: &Outcome| {
            last(&|it| it.fact == Fact::Call(result.call, Step::Made(*result))).unwrap().at
        };
        let failed = last(&|it| it.fact == Fact::RunEnded { ok: false }).map_or(0.0, |it| it.at);
        let cancelled =
            |it: &Outcome| it.status == Status::Cancelled && !journal.plans[it.call].tool.hosted;
        let fresh =
            results.iter().filter(|it| !cancelled(it)).map(arrival).find(|at| *at >= failed);
        let opened = fresh.ok_or("a continuation starts on cancelled or held results")?;

        let cue = |it: &Entry| {
            matches!(it.fact, Fact::Call(_, Step::Made(_) | Step::Queued) | Fact::RunEnded { .. })
        };
        let on_cue = last(&cue).is_some_and(|it| it.at == entry.at);
        ensure!(running || on_cue, "the window stays open with nothing running");
        ensure!(!running || entry.at >= opened + journal.setup.window, "the window closes early");
    }
    Ok(())
}
