//! The engine's enums under the names that JavaScript knows them by. Each crosses as an index.

use wasm_bindgen::prelude::*;

macro_rules! mirror {
    ($name:ident from $source:ty { $($variant:ident = $text:tt,)* }) => {
        #[wasm_bindgen]
        #[derive(Clone, Copy)]
        pub enum $name { $($variant = $text,)* }

        impl From<$source> for $name {
            fn from(source: $source) -> Self {
                match source { $(<$source>::$variant => Self::$variant,)* }
            }
        }

        impl $name {
            /// The engine's value, unless JavaScript gave a name that is none of these.
            #[allow(dead_code, reason = "some names only cross one way")]
            pub fn known(self) -> Option<$source> {
                match self { $(Self::$variant => Some(<$source>::$variant),)* _ => None }
            }
        }
    };
}

mirror!(CallState from crate::CallState {
    Waiting = "waiting",
    Approval = "approval",
    Held = "held",
    Running = "running",
    Deferred = "deferred",
    Ended = "ended",
    Settled = "settled",
    Stopped = "stopped",
});

mirror!(Reading from crate::host::Reading {
    Parsed = "parsed",
    Blank = "blank",
    Doubtful = "doubtful",
    TooLarge = "too-large",
});

mirror!(Status from crate::Status {
    Success = "success",
    Error = "error",
    Timeout = "timeout",
    Denied = "denied",
    Cancelled = "cancelled",
    Skipped = "skipped",
    Withheld = "withheld",
    Running = "running",
});

mirror!(PendingStatus from crate::PendingStatus {
    Running = "running",
    Completed = "completed",
    Failed = "failed",
    Timeout = "timeout",
    Cancelled = "cancelled",
});

mirror!(RunStatus from crate::RunStatus {
    Completed = "completed",
    NeedsApproval = "needs_approval",
    Incomplete = "incomplete",
    MaxIterations = "max_iterations",
});

mirror!(Origin from crate::Origin {
    BeforeCall = "onBeforeToolCall",
    NeedsApproval = "needsApproval",
    Approval = "onApproval",
    Lock = "lock",
    Request = "onToolExecute",
    AfterCall = "onAfterToolCall",
    Format = "format",
    Emission = "onResult",
    BeforeModel = "onBeforeModelCall",
    Checkpoint = "onCheckpoint",
    Model = "model",
    Abort = "abort",
    Refusal = "refusal",
});

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum CallEvent {
    Called = "tool:call",
    Approval = "tool:approval",
    Started = "tool:start",
    Result = "tool:result",
    Backgrounded = "async:tool:started",
    Completed = "async:tool:complete",
    Failed = "async:tool:error",
    TimedOut = "async:tool:timeout",
    Cancelled = "async:tool:cancelled",
}

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum AgentEvent {
    Started = "execution:start",
    Completed = "execution:complete",
    Failed = "execution:error",
    Continued = "async:continuation:start",
    Injected = "async:results:injected",
    ContinuationLimit = "async:continuation:limit",
}

/// The bits of a tool's policy. They cross as one number, since every call asks for them.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Flag {
    Known = 1,
    Background = 2,
    Hosted = 4,
    Eager = 8,
    Guarded = 16,
    FixedLock = 32,
    ComputedLock = 64,
    /// It has some [`Timing`].
    Timed = 128,
}

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Timing {
    Timeout = "timeout",
    BackgroundAfter = "backgroundAfterMs",
    Attempts = "attempts",
    Delay = "delayMs",
}
