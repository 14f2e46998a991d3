//! Each result is emitted once, with one more try if that fails.

use super::{
    Check, Story,
    story::{first, moments},
};
use crate::{
    journal::{Fact, Hook, Step},
    schedule::{Report, Say},
};
use toolrun::{Origin, Status};

pub fn is_emitted_once(story: &Story) -> Check {
    let journal = story.journal;
    let sealed = first!(story, Step::Sealed);
    let life = moments!(story, Step::Offered(_)).next_back().map_or(0, |offer| offer.life);
    let steps = moments!(story, Step::Announced(_) | Step::Offered(_) | Step::Emitted { .. });
    let steps: Vec<_> = steps.filter(|step| step.life == life).collect();
    let Some(last) = steps.last() else {
        let silenced = first!(story, Step::Answered(Hook::After, Say::Throw)).is_some();
        let excused = silenced || !story.lives_on(&story.steps[0]);
        ensure!(story.result().is_none() || excused, "is never emitted");
        return Ok(());
    };
    ensure!(sealed.is_some_and(|it| it.index < steps[0].index), "is emitted from an open turn");
    if !story.lives_on(last) {
        return Ok(());
    }

    use Step::{Announced, Emitted, Offered};
    let (offered, again) = match steps.iter().map(|step| step.fact).collect::<Vec<_>>()[..] {
        [Announced(told), Offered(it), Emitted { delivered: true }] if told == it => (it, None),
        [
            Announced(_),
            Offered(it),
            Emitted { delivered: false },
            Offered(again),
            Emitted { .. },
        ] => (it, Some(again)),
        ref steps => return Err(format!("is emitted as {steps:?}")),
    };
    let gave_up = journal.entries[last.index..].iter().take_while(|it| it.at == last.at);
    let mut reports = gave_up.filter(|it| matches!(it.fact, Fact::Reported(Origin::Emission, ..)));
    let delivered = last.fact == Emitted { delivered: true };
    ensure!(delivered || reports.next().is_some(), "fails to be emitted, and nobody is told");

    if let Some(result) = story.result() {
        let revised = story.plan.tool.hosted && first!(story, Step::ReportedEarly).is_some();
        let revised = revised
            && (story.plan.report == Report::ChangesItsMind || result.status == Status::Withheld);
        let emitted = again.unwrap_or(offered);
        ensure!(emitted == result || revised, "is emitted as {emitted:?} but ends as {result:?}");
    }
    if let Some(threw) = first!(story, Step::Answered(Hook::After, Say::Throw)) {
        let silent = offered.status == Status::Running || journal.any_stop_before(steps[0].index);
        ensure!(silent || threw.life != life, "is emitted though its after-hook threw");
    }

    let end = journal.end_of(story.batch());
    if let Some(end) = end.filter(|it| !journal.setup.agent && !journal.any_stop_before(it.index)) {
        ensure!(last.index < end.index, "is still being emitted when its batch ends");
    }
    Ok(())
}
