//! A store that outlives the process, and compares revisions.

use super::{Call, Data, Held, Process, Value};
use crate::{
    journal::Fact,
    schedule::{Act, End, Save},
    world::Saved,
};
use toolrun::{
    Snapshot, Status,
    host::{Store, Wait},
};

impl Process {
    fn store(&self, saved: Saved) {
        let revision = saved.0.revision;
        let before = self.world.stored.replace(Some(saved)).map_or(0, |(old, _)| old.revision);
        self.world.expect(revision == before + 1, "a revision does not follow the stored one");
        self.world.note(Fact::Stored(revision));
    }
}

impl Store for Process {
    fn save_call(&self, call: &Call) -> Value {
        Value::plain(Data::SavedCall(call.number, call.arguments.get(), call.is_deferred()))
    }

    fn save_result(&self, result: &Held) -> Value {
        Value::plain(Data::SavedResult(result.outcome))
    }

    fn save_history(&self) -> Value {
        self.unsaved.set(false);
        Value::plain(Data::SavedHistory(self.history.borrow().clone()))
    }

    fn load_call(&self, saved: Value) -> Result<Call, String> {
        let Data::SavedCall(number, arguments, deferred) = saved.data else {
            return Err("it is no call".into());
        };
        let call = self.make_call(number, self.world.journal.borrow().plans[number], usize::MAX);
        call.arguments.set(arguments);
        call.running.set(deferred);
        call.last_end.set(deferred.then_some(End::Defer));
        Ok(call)
    }

    fn load_result(&self, call: &Call, status: Status, saved: Value) -> Result<Held, String> {
        let Data::SavedResult(outcome) = saved.data else { return Err("it is no result".into()) };
        Ok(self.result(call.number, status, outcome.text))
    }

    fn checkpoint(
        &self,
        snapshot: Snapshot<Value>,
        history: Value,
    ) -> impl Wait<Result<(), Value>> + use<> {
        let Data::SavedHistory(history) = history.data else { panic!("this is no history") };
        self.world.expect(!self.saving.replace(true), "two checkpoints are in flight");
        let act = {
            let saves = &mut self.world.script.borrow_mut().saves;
            if saves.is_empty() { Act::default() } else { saves.remove(0) }
        };
        let mut saved = Some((snapshot, history));
        saved.take_if(|_| act.1 == Save::StoredFirst).into_iter().for_each(|it| self.store(it));
        self.world.in_callback();
        self.perform(act, move |this, save| {
            this.saving.set(false);
            if save == Save::Refused {
                this.world.note(Fact::SaveRefused);
                return Err(this.thrown());
            }
            saved.into_iter().for_each(|saved| this.store(saved));
            Ok(())
        })
    }
}
