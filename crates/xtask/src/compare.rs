//! Measuring the browser demo beside OpenCode's own web app, with the scripts in `web/compare`.

use std::process::Command;

use anyhow::Result;
use egui_agent_playground::history::{self, FIRST_MARKER, LAST_MARKER};
use egui_agent_sandbox::{Sandbox, Site, listed_message};
use serde_json::json;

use crate::command::{root, run};
use crate::system::{self, Need};
use crate::web::{Optimise, Toolchain};

const MESSAGES: usize = 10_000;
const SESSION: &str = "ses_compare";

pub fn measure(limit_seconds: u32) -> Result<()> {
    system::provide(
        &[system::SANDBOX, system::SCREEN, &[Need::Program("brotli", "brotli")]].concat(),
    )?;
    install()?;
    let site = Site::serve(Toolchain::provide()?.build(Optimise::Yes)?, 0)?;
    let sandbox = Sandbox::start()?;
    let messages = history::generate(1, MESSAGES).iter().map(listed_message).collect();
    sandbox.import(sandbox.directory(), SESSION, messages)?;
    let target = json!({
        "url": sandbox.url(), "password": sandbox.password(), "directory": sandbox.directory(),
        "session": SESSION, "site": site.url(), "first": FIRST_MARKER, "last": LAST_MARKER,
        "limitSeconds": limit_seconds,
    });
    run(in_folder("node").arg("compare/main.js").env("TARGET", target.to_string()))
}

/// Lints the scripts of the page and of the measurement, and checks their types.
pub fn check() -> Result<()> {
    install()?;
    run(in_folder("npm").args(["run", "--silent", "check"]))
}

fn install() -> Result<()> {
    run(in_folder("npm").args(["ci", "--silent", "--ignore-scripts", "--no-audit"]))
}

fn in_folder(program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root().join("web"));
    command
}
