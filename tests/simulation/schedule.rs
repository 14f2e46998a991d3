//! The script of one simulation. Every default is the plainest thing that can happen.

use toolrun::Millis;

/// Longer than any limit: how long user code takes when it hangs.
pub const AGES: Millis = 10_000_000.0;

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub setup: Setup,
    /// The model's turns, or an executor's batches. Past the last, the model answers in text.
    pub turns: Vec<Turn>,
    /// What the user does after starting the first run.
    pub moves: Vec<Move>,
    /// How the first checkpoints go. Later ones succeed at once.
    pub saves: Vec<Act<Save>>,
    /// Shuffles whatever is ready at one instant. Without it, the first to be ready goes first.
    pub shuffle: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Setup {
    pub agent: bool,
    pub before_hook: bool,
    pub approver: bool,
    pub after_hook: bool,
    pub model_hook: bool,
    pub checkpoints: bool,
    pub slots: Option<usize>,
    pub background_slots: Option<usize>,
    pub timeout: Option<Millis>,
    pub background_timeout: Option<Millis>,
    pub manual: bool,
    pub window: Millis,
    pub max_iterations: Option<usize>,
    pub max_continuations: Option<usize>,
}

/// What a piece of user code does, and how long that takes. With no time it is synchronous.
#[derive(Clone, Copy, Debug, Default)]
pub struct Act<T>(pub Option<Millis>, pub T);

#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub calls: Vec<Plan>,
    /// The time between two calls of the stream.
    pub gap: Millis,
    pub end: Act<TurnEnd>,
    /// Whether the hook before the model call throws.
    pub hook: Act<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TurnEnd {
    #[default]
    Finished,
    CutOff,
    Failed,
    Overloaded,
}

/// One call: its tool, and what each piece of user code does with it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    pub tool: Tool,
    /// An executor's calls may share one id.
    pub shares_id: bool,
    pub arguments: Act<Arguments>,
    pub before: Act<Say>,
    pub needs_approval: Act<Say>,
    pub approval: Act<Say>,
    pub lock_throws: bool,
    /// The first attempt, and every later one.
    pub attempts: [Act<End>; 2],
    pub ignores_signal: bool,
    /// How long after a deferring attempt starts its job is done.
    pub job: Millis,
    pub report: Report,
    pub after: Act<Say>,
    /// Whether formatting the output throws.
    pub format: Act<bool>,
    /// How many emissions fail.
    pub emission: Act<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tool {
    pub background: bool,
    pub hosted: bool,
    pub eager: bool,
    pub guarded: bool,
    /// A bit for each lock.
    pub keys: u8,
    /// Whether the keys depend on the arguments, so that an edit changes them.
    pub computed: bool,
    pub timeout: Option<Millis>,
    pub background_after: Option<Millis>,
    pub retries: u32,
    pub retry_delay: Millis,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Arguments {
    #[default]
    Valid,
    Blank,
    Repairable,
    Invalid,
    UnknownTool,
    EditedByHook,
    EditedByApprover,
}

/// A hook's answer. Each hook takes what makes no sense for it as `Yes`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Say {
    #[default]
    Yes,
    No,
    Edit,
    BadEdit,
    Answer,
    Throw,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum End {
    #[default]
    Return,
    Throw,
    Defer,
}

/// What a host that runs the tool itself says about the call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Report {
    #[default]
    OnlyAtTheEnd,
    EarlyToo,
    OnlyEarly,
    /// Early and at the end, each followed by another that must be ignored, and by a stranger's.
    Repeatedly,
    ChangesItsMind,
    Never,
    Rejects,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Save {
    /// It is stored just before the store answers.
    #[default]
    Stored,
    /// It is stored at once, so a crash can come between that and the answer.
    StoredFirst,
    Refused,
}

/// Something the user does, and its cue, counted from the move before.
#[derive(Clone, Copy, Debug)]
pub struct Move(pub Cue, pub Action);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    After(Millis),
    /// After this many turns of the event loop.
    Steps(u32),
    /// From inside user code, once the engine has called this much of it.
    Callbacks(u32),
}

/// A number picks among the requests or calls that there are at the time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Runs the agent, or executes the next batch.
    Run,
    RunUntilIdle,
    /// Decides on the calls whose bits are set.
    Resume(u8),
    /// Continues with the queued results, or takes them.
    Deliver,
    /// Continues with a result of the user's own for a background call.
    Replace(usize),
    /// Waits for idleness, or for the next window.
    Wait,
    Abort(usize),
    AbortCurrent,
    Cancel(usize),
    CancelAll,
    /// Replaces the history with one that lacks the paused calls.
    Rewrite,
    Destroy,
    /// Kills the process, and restores the last checkpoint, or else a snapshot taken just now.
    Crash,
}

impl Setup {
    /// An executor cannot pause, so its tools need approval only if it has an approver.
    pub fn guards(&self, tool: Tool) -> bool {
        tool.guarded && (self.agent || self.approver)
    }

    pub fn pauses(&self) -> bool {
        self.agent && !self.approver
    }

    pub fn starts_early(&self, tool: Tool) -> bool {
        let watched = self.before_hook || self.after_hook || self.checkpoints;
        tool.eager && !tool.hosted && !self.guards(tool) && !watched
    }
}
