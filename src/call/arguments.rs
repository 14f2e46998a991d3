//! From what the model sent to arguments that fit the tool's schema.

use super::{Call, Halt, Phase};
use crate::{
    host::{Event, Host, Reading},
    repair::repair,
    wording,
};

const MAX_BYTES: usize = 16 << 20;
const TOO_LARGE: &str = "they are over the limit of 16 MiB for one call.";
const CUT_OFF: &str = "they were cut off before they began. Make the call again.";

impl<H: Host> Call<H> {
    pub fn is_validated(&self) -> bool {
        self.validated.get()
    }

    /// Parses strictly. Even a call that will not run is read, for the history's sake.
    pub fn read(&self) -> Reading {
        self.host().read_arguments(&self.source, MAX_BYTES)
    }

    /// Validates the arguments, repairing them only if they fail as they are.
    pub async fn accept(&self, reading: Reading) -> Result<(), Halt<H>> {
        let outcome = self.validate_or_repair(reading).await;
        self.validated.set(outcome.is_ok());
        if self.phase.get() == Phase::New {
            self.announce(Event::Called);
        }
        outcome
    }

    async fn validate_or_repair(&self, reading: Reading) -> Result<(), Halt<H>> {
        let host = self.host();
        if !self.known {
            return Err(Halt::Ended(wording::unknown_tool(&self.name(), &host.tool_names())));
        }
        match reading {
            Reading::TooLarge => return Err(self.refuse(TOO_LARGE)),
            Reading::Blank if self.cut_off.get() => return Err(self.refuse(CUT_OFF)),
            Reading::Parsed => match self.validate().await {
                Err(Halt::Ended(_)) => {}
                outcome => return outcome,
            },
            Reading::Blank | Reading::Doubtful => {}
        }
        self.repair(reading)?;
        self.validate().await
    }

    fn repair(&self, reading: Reading) -> Result<(), Halt<H>> {
        let host = self.host();
        if reading == Reading::Blank {
            host.repair_arguments(&self.source, "{}");
            return Ok(());
        }
        let (text, digits) = host.arguments_text(&self.source);
        let json = repair(&text, &host.schema_text(&self.source), digits)
            .map_err(|problem| self.refuse(&problem.to_string()))?;
        host.repair_arguments(&self.source, &json);
        Ok(())
    }

    pub(super) async fn validate(&self) -> Result<(), Halt<H>> {
        let verdict = self.step(|| self.host().validate(&self.source)).await?;
        verdict.map_err(|problem| self.refuse(&problem))
    }

    fn refuse(&self, problem: &str) -> Halt<H> {
        Halt::Ended(wording::bad_arguments(&self.name(), problem))
    }
}
