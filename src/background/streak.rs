//! The limit on how often results alone bring the model back, with no word from a person.

use super::Background;
use crate::host::Host;

impl<H: Host> Background<H> {
    /// How many continuations there have been in a row.
    pub fn streak(&self) -> u32 {
        self.streak.get()
    }

    /// Whether the settings allow one more.
    pub fn may_continue(&self) -> bool {
        let config = &self.engine.config.async_tools;
        config.auto_continue && f64::from(self.streak()) < config.max_continuations
    }

    pub fn count_continuation(&self) {
        self.streak.set(self.streak() + 1);
    }

    /// Counts from here: from zero once a person speaks, or from where a snapshot left off.
    pub fn restart_streak(&self, from: u32) {
        self.streak.set(from);
    }
}
