//! The licences of the crates that the project builds on.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::command::{cargo, is_on_path, output, root, run};

const CARGO_DENY: &str = "0.19.0";

/// Fails if a crate has a licence that `deny.toml` does not allow.
pub fn check() -> Result<()> {
    let prefix = egui_agent_sandbox::cache_directory()?.join("cargo-deny");
    let program =
        if is_on_path("cargo-deny") { "cargo-deny".into() } else { prefix.join("bin/cargo-deny") };
    if program.is_absolute()
        && !program.exists()
        && egui_agent_sandbox::install_from_conda(&prefix, &[&format!("cargo-deny={CARGO_DENY}")])
            .is_err()
    {
        run(cargo(&format!("install --locked cargo-deny@{CARGO_DENY} --root")).arg(&prefix))?;
    }
    run(Command::new(program).args(["check", "licenses"]).current_dir(root()))
}

/// Each crate that `packages` link on `target` with its licence, and then each licence text once.
pub fn notices(packages: &str, target: &str) -> Result<String> {
    let tree = format!("tree {packages} --target {target} --edges normal --prefix none");
    let linked = output(cargo(&tree))?;
    let metadata =
        output(cargo(&format!("metadata --format-version 1 --filter-platform {target}")))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let (mut notices, mut texts) = (String::new(), BTreeMap::<String, Vec<String>>::new());
    for package in metadata["packages"].as_array().context("cargo names no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if !linked.lines().any(|line| line.starts_with(&name)) {
            continue;
        }
        writeln!(notices, "{name}: {} {}", field("license"), field("repository"))?;
        let folder = Path::new(field("manifest_path")).parent().context("no folder")?;
        for file in fs::read_dir(if package["source"].is_null() { root() } else { folder })? {
            let path = file?.path();
            let title = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            if ["LICEN", "COPYING", "NOTICE"].iter().any(|it| title.starts_with(it))
                && path.is_file()
            {
                let text = String::from_utf8_lossy(&fs::read(path)?).trim().to_owned();
                texts.entry(text).or_default().push(name.clone());
            }
        }
    }
    for (text, names) in texts {
        write!(notices, "\n==== {}\n\n{text}\n", names.join(", "))?;
    }
    Ok(notices)
}
