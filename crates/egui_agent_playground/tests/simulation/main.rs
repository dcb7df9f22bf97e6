//! Two users work at random on one server, each over a link that fails in every way. Once the
//! links have healed, nothing may have run twice, no text may be lost, and both must see what the
//! server has.
//!
//! `SIMULATION_SEEDS=0..100000` runs other seeds, and `SIMULATION_SEEDS=17` tells the story of one.

mod checks;
mod link;
mod mirror;
mod user;
mod world;

use std::{ops::Range, panic::catch_unwind};

use checks::Violation;
use link::PlantedBug;

const QUICK_SEEDS: Range<u64> = 0..300;

/// Prints a line of the story when a single seed is run.
macro_rules! tell {
    ($($text:tt)*) => {
        if $crate::SEEDS.end == $crate::SEEDS.start + 1 {
            println!($($text)*);
        }
    };
}
use tell;

static SEEDS: std::sync::LazyLock<Range<u64>> = std::sync::LazyLock::new(|| {
    let Ok(given) = std::env::var("SIMULATION_SEEDS") else { return QUICK_SEEDS };
    let number = |text: &str| -> u64 {
        text.trim().replace('_', "").parse().expect("SIMULATION_SEEDS is a seed or FIRST..END")
    };
    match given.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&given)..number(&given) + 1,
    }
});

#[test]
fn nothing_is_repeated_lost_or_stale() {
    assert!(!SEEDS.is_empty(), "SIMULATION_SEEDS names no seed");
    let failure = |seed| match catch_unwind(|| world::simulate(seed, None)) {
        Ok(result) => result.err().map(|violation| format!("seed {seed}: {violation:?}")),
        Err(_) => Some(format!("seed {seed}: panicked")),
    };
    let failures: Vec<_> = SEEDS.clone().filter_map(failure).take(20).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn rare_races_stay_fixed() {
    for seed in [3962, 7351, 14517, 20820, 36685, 69554, 83910, 92220, 93014, 93914] {
        let result = world::simulate(seed, None);
        assert!(result.is_ok(), "seed {seed}: {result:?}");
    }
}

fn first_violation(bug: PlantedBug) -> Option<Violation> {
    QUICK_SEEDS.into_iter().find_map(|seed| world::simulate(seed, Some(bug)).err())
}

#[test]
fn a_link_that_resends_writes_is_caught() {
    let found = first_violation(PlantedBug::ResendsWrites);
    assert!(matches!(found, Some(Violation::Repeated(_))), "{found:?}");
}

#[test]
fn a_link_that_confirms_what_it_dropped_is_caught() {
    let found = first_violation(PlantedBug::ConfirmsDroppedPrompts);
    assert!(matches!(found, Some(Violation::Lost(_))), "{found:?}");
}

#[test]
fn a_link_that_hides_missed_events_is_caught() {
    let found = first_violation(PlantedBug::HidesMissedEvents);
    assert!(matches!(found, Some(Violation::Stale(_))), "{found:?}");
}
