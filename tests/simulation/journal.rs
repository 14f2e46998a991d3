//! All that the host and the user saw, in order. Calls and requests go by number.

use crate::{
    event_loop,
    schedule::{Action, Arguments, End, Plan, Say, Setup},
};
use std::fmt;
use toolrun::{Millis, Origin, RunStatus, Status};

/// Stands for an output or an error: what made it, and for which call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text(pub Source, pub usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Tool,
    Job,
    /// An early report that the host goes back on.
    Draft,
    /// A report that the engine should ignore.
    Noise,
    BeforeHook,
    AfterHook,
    User,
    /// Any other user code that throws. The number tells the errors apart.
    Thrown,
    Engine,
}

/// A call's result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub call: usize,
    pub status: Status,
    pub text: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Input(usize),
    Delivery(Vec<Outcome>),
    Assistant(Vec<usize>),
    Tool(Outcome),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hook {
    Before,
    NeedsApproval,
    Approval,
    Lock,
    After,
    Format,
}

/// Something that happened to one call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// It was made, as part of this batch.
    Called(usize),
    /// Its batch is whole: given to `execute`, or entered in the history.
    Sealed,
    Validated,
    Asked(Hook),
    Answered(Hook, Say),
    /// An attempt began, or the host was handed the call.
    Started {
        arguments: Arguments,
        keys: u8,
        origin: event_loop::Origin,
    },
    Signalled,
    /// The attempt really ended, or the host gave its last word.
    Ended(End),
    ReportedEarly,
    Rejected,
    Made(Outcome),
    Announced(Outcome),
    Offered(Outcome),
    Emitted {
        delivered: bool,
    },
    Backgrounded,
    /// A listener heard that it ended in the background.
    Queued,
    /// The user asked for its result to be thrown away or replaced.
    Dropped,
    /// Its job's outcome was brought to `settle`, and `settle` answered.
    Brought,
    Settled {
        accepted: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Call(usize, Step),
    Did(Action),
    Began(usize),
    Aborted(usize),
    /// A request was `execute` of these calls.
    Executes(usize, Vec<usize>),
    Finished(usize, Result<Answer, (Origin, Text)>),
    ModelCalled(Vec<Message>),
    ModelFailed,
    RunStarted,
    RunEnded {
        ok: bool,
    },
    /// A continuation opens with these results, while other calls are `running` or not.
    Continued {
        results: Vec<Outcome>,
        running: bool,
    },
    ContinuationLimit,
    /// An executor's user was given background results.
    Took(Vec<Outcome>),
    Reported(Origin, Text, Vec<Outcome>),
    Stored(u64),
    SaveRefused,
    Restored(Vec<Message>),
    /// A promise that was seen to be broken on the spot.
    Broken(String),
}

/// What a request gave.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Nothing,
    Results(Vec<Outcome>),
    Response(RunStatus),
}

#[derive(Debug)]
pub struct Entry<T = Fact> {
    pub index: usize,
    pub at: Millis,
    /// How many crashes came before.
    pub life: usize,
    pub fact: T,
}

#[derive(Default)]
pub struct Journal {
    pub setup: Setup,
    pub shuffled: bool,
    pub entries: Vec<Entry>,
    pub plans: Vec<Plan>,
    /// The history, and the background results not yet delivered, when all was over.
    pub history: Vec<Message>,
    pub queued: Vec<Outcome>,
}

impl Journal {
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.entries.iter().map(|entry| &entry.fact)
    }

    pub fn find(&self, fact: &Fact) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.fact == *fact)
    }

    /// Every result that was made.
    pub fn results(&self) -> impl Iterator<Item = Outcome> {
        self.facts().filter_map(|fact| match fact {
            Fact::Call(_, Step::Made(outcome)) => Some(*outcome),
            _ => None,
        })
    }
}

impl fmt::Display for Journal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for Entry { at, fact, .. } in &self.entries {
            writeln!(out, "{at:>8} ms  {fact:?}")?;
        }
        writeln!(out, "history: {:?}\nqueued: {:?}", self.history, self.queued)
    }
}
