//! One result per call, in call order, in a history that a provider accepts.

use super::Check;
use crate::journal::{Answer, Fact, Journal, Message, Outcome, Source};
use toolrun::Origin;

pub fn each_call_has_one_result(journal: &Journal) -> Check {
    for entry in &journal.entries {
        match &entry.fact {
            Fact::ModelCalled(history) => {
                ensure!(unanswered(history)? == 0, "the model is shown a call with no result");
                let asks = !matches!(history.last(), None | Some(Message::Assistant(_)));
                ensure!(asks, "the model is called with nothing to answer");
            }
            Fact::Restored(history) => _ = unanswered(history)?,
            Fact::Executes(request, calls) => {
                let Some(results) = results_of(journal, *request)? else { continue };
                let answered = results.iter().map(|result| &result.call);
                ensure!(answered.eq(calls), "request {request} gives {results:?} for {calls:?}");
            }
            Fact::Finished(request, Ok(Answer::Response(_)))
                if entry.life == journal.last_life() =>
            {
                let input = Message::Input(*request);
                let shown = |it: &Fact| matches!(it, Fact::ModelCalled(it) if it.contains(&input));
                let kept = journal.history.iter().filter(|message| **message == input).count();
                ensure!(
                    kept == usize::from(journal.facts().any(shown)),
                    "{input:?} is kept {kept} times"
                );
            }
            _ => {}
        }
    }
    let destroyed = journal.destroyed(journal.last_life()).is_some();
    ensure!(unanswered(&journal.history)? == 0 || destroyed, "a call never gets its result");
    let dangling = matches!(journal.history.last(), Some(Message::Input(_) | Message::Delivery(_)));
    ensure!(
        !dangling || journal.last_life() > 0,
        "what the model never answered is not taken back"
    );
    Ok(())
}

pub fn failures_are_reported_once(journal: &Journal) -> Check {
    let reports = |error| {
        journal.facts().filter(move |it| matches!(it, Fact::Reported(_, it, _) if *it == error))
    };
    for fact in journal.facts() {
        let (origin, error) = match *fact {
            Fact::Reported(origin, error, _) | Fact::Finished(_, Err((origin, error))) => {
                (origin, error)
            }
            _ => continue,
        };
        let (source, times) = match origin {
            Origin::Abort => (Source::User, 0),
            Origin::Refusal => (Source::Engine, 0),
            Origin::Model => (Source::Thrown, reports(error).count().min(1)),
            _ => (Source::Thrown, 1),
        };
        ensure!(error.0 == source, "{fact:?} is not the value that was thrown");
        ensure!(reports(error).count() == times, "{fact:?} is not reported {times} times");
    }
    Ok(())
}

/// What `execute` gave, or what came with the report of its failure.
fn results_of(journal: &Journal, request: usize) -> Result<Option<&[Outcome]>, String> {
    let reply = journal.facts().find_map(|fact| match fact {
        Fact::Finished(finished, reply) if *finished == request => Some(reply),
        _ => None,
    });
    let results = match reply {
        Some(Err((Origin::Refusal, _))) => return Ok(None),
        Some(Ok(Answer::Results(results))) => Some(results),
        Some(Err((_, error))) => journal.facts().find_map(|fact| match fact {
            Fact::Reported(_, reported, results) if reported == error => Some(results),
            _ => None,
        }),
        _ => None,
    };
    results.map(|results| Some(&results[..])).ok_or(format!("request {request} has no results"))
}

/// How many calls at the end have no result yet. Any other gap is an error.
fn unanswered(history: &[Message]) -> Result<usize, String> {
    let mut open: &[usize] = &[];
    for message in history {
        open = match (message, open) {
            (Message::Tool(result), [next, rest @ ..]) if result.call == *next => rest,
            (Message::Assistant(calls), []) => calls,
            (Message::Input(_) | Message::Delivery(_), []) => open,
            _ => return Err(format!("{message:?} is out of place in {history:?}")),
        };
    }
    Ok(open.len())
}
