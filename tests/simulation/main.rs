//! The engine on a simulated clock, under random schedules that mix every feature and failure.
//!
//! A [`schedule`] scripts the model, the tools, the hooks and the user. The [`world`] plays it on a
//! [`host`] that writes all it sees in a [`journal`], and the [`checks`] hold the journal to the
//! engine's promises. A failure is shrunk, and printed with its journal.
//!
//! `SCHEDULES=1000000 SEED=7 cargo test --release --test simulation` runs more, or other, ones.

#![cfg(not(target_arch = "wasm32"))]

mod checks;
mod dependencies;
mod event_loop;
mod host;
mod inspection;
mod journal;
mod scenarios;
mod schedule;
mod strategy;
mod user;
mod world;

use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestCaseError, TestError, TestRunner};
use std::{cell::RefCell, collections::BTreeSet, env};
use world::World;

#[test]
fn every_schedule_keeps_the_promises() {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let mut runner = TestRunner::new(Config {
        cases: setting("SCHEDULES", 100_000),
        rng_seed: RngSeed::Fixed(setting("SEED", 1).into()),
        rng_algorithm: RngAlgorithm::XorShift,
        max_shrink_iters: 20_000,
        failure_persistence: None,
        ..Config::default()
    });
    let statuses = RefCell::new(BTreeSet::new());
    let outcome = runner.run(&strategy::schedule(), |schedule| {
        let journal = World::play(schedule);
        statuses.borrow_mut().extend(journal.results().map(|result| result.status as u8));
        checks::all(&journal).map_err(|broken| TestCaseError::fail(format!("{journal}\n{broken}")))
    });
    if let Err(TestError::Fail(reason, schedule)) = &outcome {
        panic!("{schedule:?}\n\n{reason}");
    }
    outcome.unwrap();
    assert_eq!(statuses.borrow().len(), 8, "the schedules should reach every status");
}
