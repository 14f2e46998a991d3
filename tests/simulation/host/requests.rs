//! A host that runs tools itself, and does not always tell the truth about them.

use super::{
    Call, Data, Process, Value,
    values::{Feed, State},
};
use crate::{
    journal::{Source, Step},
    schedule::{End, Report as Says},
};
use std::{cell::Cell, collections::BTreeSet, ops::Deref, rc::Rc};
use toolrun::{
    Ending, Status,
    host::{Report, Requests, Wait},
};

#[derive(Clone)]
struct Handed {
    id: String,
    state: Rc<State>,
}

impl Deref for Handed {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl Handed {
    fn end(&self) -> End {
        if self.plan.attempts[0].1 == End::Throw { End::Throw } else { End::Return }
    }

    /// The first report is the one that counts.
    fn reports(&self, process: &Process, source: Source) -> Vec<(String, Ending<Value>)> {
        let ending = |source| match self.end() {
            End::Throw => Ending::Failed(Status::Error, process.text(source, self.number)),
            _ => Ending::Output(process.text(source, self.number)),
        };
        let mut reports = vec![(self.id.clone(), ending(source))];
        if self.plan.report == Says::Repeatedly {
            reports.extend([&self.id, "stranger"].map(|id| (id.into(), ending(Source::Noise))));
        }
        reports
    }

    fn early(&self, process: &Process) -> Vec<Report<Value>> {
        let source = match self.plan.report {
            Says::EarlyToo | Says::OnlyEarly | Says::Repeatedly => Source::Tool,
            Says::ChangesItsMind => Source::Draft,
            Says::OnlyAtTheEnd | Says::Never | Says::Rejects => return Vec::new(),
        };
        process.note(self.number, Step::ReportedEarly);
        self.reports(process, source).into_iter().map(|(id, it)| Report::Early(id, it)).collect()
    }
}

fn last_word(process: &Process, calls: &[Handed]) -> Report<Value> {
    if calls.iter().any(|call| call.plan.report == Says::Rejects) {
        calls.iter().for_each(|call| process.note(call.number, Step::Rejected));
        return Report::Rejected(process.thrown());
    }
    calls.iter().for_each(|call| call.running.set(false));
    let told = calls.iter().filter(|it| !matches!(it.plan.report, Says::OnlyEarly | Says::Never));
    let reports = told.rev().flat_map(|call| {
        process.note(call.number, Step::Ended(call.end()));
        call.reports(process, Source::Tool)
    });
    Report::Resolved(reports.collect())
}

impl Requests for Process {
    fn hand_over(&self, calls: &[(&str, &Call)], early: bool) -> Value {
        let setup = self.world.setup;
        let ids = BTreeSet::from_iter(calls.iter().map(|(id, _)| id));
        self.world.expect(ids.len() == calls.len(), "a request repeats an id");
        let could_change = setup.before_hook || setup.after_hook || setup.approver;
        self.world.expect(!(early && could_change), "a hook could change an early report");

        let (sender, feed) = Feed::new();
        let (mut handed, mut longest) = (Vec::new(), 0.0_f64);
        for (id, call) in calls {
            self.start(call);
            let call = Handed { id: id.to_string(), state: call.state.clone() };
            let span = call.plan.attempts[0].0.unwrap_or(0.0);
            longest = longest.max(span);
            handed.push(call.clone());
            let sender = sender.clone();
            self.after(span, move |this| {
                if early && !sender.is_closed() {
                    call.early(this).into_iter().for_each(|it| drop(sender.unbounded_send(it)));
                }
            });
        }
        let abandoned = Rc::<Cell<bool>>::default();
        let request = self.hold(Data::Request(feed, abandoned.clone()));
        self.after(longest, move |this| {
            let now = this.world.events.now.get();
            let given_up = |it: &Handed| it.signalled.get().is_some_and(|at| at < now);
            let formatting = |it: &Handed| it.plan.format.0.is_some();
            let deserted = handed.iter().all(|call| given_up(call) && !formatting(call));
            this.world.expect(abandoned.get() || !deserted, "a request is left to run for nobody");
            let _ = sender.unbounded_send(last_word(this, &handed));
            sender.close_channel();
        });
        self.call_back(calls[0].1.request.get());
        request
    }

    fn next_report(&self, request: &Value) -> impl Wait<Report<Value>> + use<> {
        let Data::Request(feed, _) = &request.data else { panic!("this is no request") };
        feed.next()
    }

    fn abandon_request(&self, request: &Value) {
        let Data::Request(_, abandoned) = &request.data else { panic!("this is no request") };
        abandoned.set(true);
    }
}
