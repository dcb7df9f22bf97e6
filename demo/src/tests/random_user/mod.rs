//! A seeded user who clicks, drags, types and resizes at random, in the demo and in a small host.
//! `docs/demo.md` says how to run more seeds, or one again.

mod checks;
mod host;
mod stage;
mod steps;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use checks::{Fault, Kind, Watch};
use host::Bug;
use stage::{Setting, Stage};
use steps::Step;

const STEPS: usize = 30;
const QUICK_SEEDS: Range<u64> = 0..40;

fn plan(seed: u64) -> (Setting, Vec<Step>) {
    let random = &mut fastrand::Rng::with_seed(seed);
    (Setting::random(random), (0..STEPS).map(|_| Step::random(random)).collect())
}

/// The first fault, and what the user did up to it.
fn play(setting: Setting, steps: &[Step], bug: Option<Bug>) -> Option<(Fault, Vec<String>)> {
    let mut story = Vec::new();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let (mut stage, mut watch) = (Stage::new(setting, bug), Watch::default());
        for step in steps {
            let Some(deed) = step.resolve(&stage, story.len()) else { continue };
            story.push(deed.to_string());
            watch.before(&stage, &deed);
            deed.play(&mut stage);
            if stage.is_disconnected() {
                break;
            }
            watch.after(&mut stage, &deed)?;
        }
        Ok(())
    }));
    let fault = outcome.unwrap_or_else(|_| Err(Fault(Kind::Panic, "see above".into()))).err()?;
    Some((fault, story))
}

/// Leaves out every step that the fault does not need.
fn shorten(setting: Setting, mut steps: Vec<Step>, mut found: (Fault, Vec<String>)) -> String {
    for index in (0..steps.len()).rev() {
        let left_out = steps.remove(index);
        match play(setting, &steps, None).filter(|(fault, _)| fault.0 == found.0.0) {
            Some(shorter) => found = shorter,
            None => steps.insert(index, left_out),
        }
    }
    format!("{:?}\n  in {setting:?}\n  after {}", found.0, found.1.join("; "))
}

#[test]
fn nothing_goes_wrong_whatever_the_user_does() {
    let seeds = std::env::var("RANDOM_USER_SEEDS").map_or(QUICK_SEEDS, |text| {
        let numbers: Vec<u64> = text.split("..").map(|it| it.trim().parse().unwrap()).collect();
        numbers[0]..numbers.get(1).copied().unwrap_or(numbers[0] + 1)
    });
    let failures = seeds.filter_map(|seed| {
        let (setting, steps) = plan(seed);
        let found = play(setting, &steps, None)?;
        Some(format!("RANDOM_USER_SEEDS={seed}: {}", shorten(setting, steps, found)))
    });
    let failures: Vec<String> = failures.take(12).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn each_check_catches_a_planted_bug() {
    for (bug, kind) in [
        (Bug::PanicsOnPaste, Kind::Panic),
        (Bug::DrawsTwice, Kind::IdClash),
        (Bug::SwallowsText, Kind::TypingLost),
        (Bug::ClearsDraftOnWheel, Kind::TextVanished),
        (Bug::OverhangsItsRoom, Kind::OutOfView),
        (Bug::CoversSend, Kind::Covered),
        (Bug::DeletesOnWheel, Kind::NoDialog),
        (Bug::RevertsOnWheel, Kind::NoDialog),
        (Bug::TakesAllInput, Kind::HostInputTaken),
    ] {
        let is_caught = (0..200).map(plan).filter(|(setting, _)| setting.container.is_some()).any(
            |(setting, steps)| {
                play(setting, &steps, Some(bug)).is_some_and(|(fault, _)| fault.0 == kind)
            },
        );
        assert!(is_caught, "{bug:?}");
    }
}
