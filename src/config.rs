//! The settings of a conversation and of each tool, with their defaults.

/// Milliseconds, as a span or as a reading of a clock. Infinity means never.
pub type Millis = f64;

/// The settings of one conversation. Limits are floats so that infinity can turn them off.
#[derive(Clone)]
pub struct Config {
    /// How many blocking calls run at once.
    pub concurrency: f64,
    /// How long one attempt of a blocking tool may take.
    pub timeout: Millis,
    /// The longest content the model is shown.
    pub max_result_chars: f64,
    /// How many model calls one run may make.
    pub max_iterations: f64,
    /// The settings of background calls.
    pub async_tools: BackgroundConfig,
    /// Which hooks the host has.
    pub hooks: HookSet,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            concurrency: f64::INFINITY,
            timeout: 300_000.0,
            max_result_chars: 100_000.0,
            max_iterations: 50.0,
            async_tools: BackgroundConfig::default(),
            hooks: HookSet::default(),
        }
    }
}

/// How background calls run, and when their results reach the model.
#[derive(Clone)]
pub struct BackgroundConfig {
    /// Whether an idle agent goes back to the model by itself when results arrive.
    pub auto_continue: bool,
    /// How long the first result waits for others to share its delivery.
    pub batch_window_ms: Millis,
    /// How long one attempt of a background tool may take.
    pub async_timeout: Millis,
    /// How many background calls run at once.
    pub concurrency: f64,
    /// How many automatic continuations may follow each other with no user input.
    pub max_continuations: f64,
}

impl Default for BackgroundConfig {
    fn default() -> Self {
        Self {
            auto_continue: true,
            batch_window_ms: 500.0,
            async_timeout: 300_000.0,
            concurrency: f64::INFINITY,
            max_continuations: 25.0,
        }
    }
}

/// Which optional callbacks the host has. Those it lacks are never called.
#[derive(Clone, Copy, Default)]
pub struct HookSet {
    /// [`Hooks::before_call`](crate::host::Hooks::before_call).
    pub before: bool,
    /// [`Hooks::ask_approval`](crate::host::Hooks::ask_approval). Without it, an agent pauses.
    pub approval: bool,
    /// [`Hooks::after_call`](crate::host::Hooks::after_call).
    pub after: bool,
    /// [`Model::before_model_call`](crate::host::Model::before_model_call).
    pub model: bool,
    /// [`Store::checkpoint`](crate::host::Store::checkpoint).
    pub checkpoint: bool,
}

/// How one tool's calls are scheduled. The default is a plain blocking tool.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    /// The model gets a placeholder at once, and the outcome later.
    pub background: bool,
    /// The host runs the tool, in a request that holds the whole batch.
    pub hosted: bool,
    /// It may start while the model is still streaming.
    pub eager: bool,
    /// Some of its calls may need approval.
    pub guarded: bool,
    /// Where its lock keys come from.
    pub lock: Lock,
    /// Replaces the conversation's timeout.
    pub timeout: Option<Millis>,
    /// It moves to the background once it has run this long.
    pub background_after: Option<Millis>,
    /// What to do when it throws.
    pub retry: Retry,
}

/// Where a tool's lock keys come from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Lock {
    /// It takes none.
    #[default]
    None,
    /// They are known before the arguments are.
    Fixed,
    /// They depend on the arguments.
    Computed,
}

/// How often a tool that throws is tried. The default is once.
#[derive(Clone, Copy, Default)]
pub struct Retry {
    /// Attempts in all, the first included.
    pub attempts: u32,
    /// The wait before the second attempt. It doubles each time.
    pub delay: Millis,
}
