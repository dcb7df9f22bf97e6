//! Ids as OpenCode makes them: twelve hex digits of time, then fourteen random characters. It
//! insists only on the prefix, but its other clients sort by the rest.

use egui_agent_state::{backend::IdFormat, model::Timestamp};

pub(crate) fn format() -> IdFormat {
    IdFormat::new(
        // Newer sessions sort first.
        |now, random| id("ses", !time(now), random).into(),
        |now, random| id("msg", time(now), random).into(),
    )
}

fn time(now: Timestamp) -> u64 {
    now.as_millis() << 12
}

fn id(prefix: &str, time: u64, random: u64) -> String {
    format!("{prefix}_{:012x}{:014x}", time & 0xFFFF_FFFF_FFFF, random >> 8)
}
