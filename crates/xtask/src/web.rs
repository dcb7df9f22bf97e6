//! Building the browser demo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::command::{self, is_on_path, root, run};

const TARGET: &str = "wasm32-unknown-unknown";
const PAGE: &str = "egui_agent_demo";
const WORKER: &str = "egui_agent_highlighter";
const CONDA_PACKAGES: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
const BUNDLED_LICENCES: [(&str, &str); 4] = [
    ("demo/fonts", "Inter-OFL.txt"),
    ("demo/fonts", "JetBrainsMono-OFL.txt"),
    ("crates/egui_agent_syntax", "GRAMMAR-LICENSES.md"),
    ("crates/egui_agent/src/look", "LICENSE-LUCIDE"),
];
/// Stands in `index.html` for the size of the download, which compressing hosts do not tell.
const SIZE_PLACEHOLDER: &str = "{{wasm_bytes}}";

/// Starts the page's program once more as the painter, and answers with what went wrong, if any.
const PAINTER: &str = "import init, { paint_on } from './egui_agent_demo.js';
onmessage = ({ data: [program, canvas] }) =>
  init({ module_or_path: program }).then(() => paint_on(canvas)).catch(String).then(postMessage);
";

/// Whether to spend minutes on making the download smaller.
#[derive(Clone, Copy, PartialEq)]
pub enum Optimise {
    Yes,
    No,
}

impl Optimise {
    fn profile(self) -> &'static str {
        if self == Self::Yes { "web" } else { "web-test" }
    }
}

/// A Rust toolchain that can build for the browser.
pub struct Toolchain {
    /// The programs of one from conda-forge; without it the user's own is used.
    conda: Option<PathBuf>,
}

impl Toolchain {
    /// Finds one, or else adds the target with rustup, or else installs one from conda-forge.
    pub fn provide() -> Result<Self> {
        let prefix = egui_agent_sandbox::cache_directory()?.join("wasm-toolchain");
        let conda = Self { conda: Some(prefix.join("bin")) };
        if has_target(Path::new("rustc")) {
            return Ok(Self { conda: None });
        }
        if has_target(&prefix.join("bin/rustc")) {
            return Ok(conda);
        }
        if run(Command::new("rustup").args(["target", "add", TARGET])).is_ok() {
            return Ok(Self { conda: None });
        }
        let installer = ["micromamba", "mamba", "conda"].into_iter().find(|name| is_on_path(name)).with_context(|| {
            format!("Rust's {TARGET} target is missing: install it, or micromamba to get it from conda-forge")
        })?;
        run(Command::new(installer)
            .args([
                "create",
                "--yes",
                "--quiet",
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ])
            .arg(&prefix)
            .args(CONDA_PACKAGES))?;
        Ok(conda)
    }

    /// This cargo subcommand for the browser demo.
    pub fn cargo(&self, subcommand: &str, optimise: Optimise) -> Result<Command> {
        let profile = optimise.profile();
        let mut command = command::cargo(&format!(
            "{subcommand} -p {PAGE} -p {WORKER} --profile {profile} --target {TARGET}"
        ));
        command.env("CARGO_TARGET_DIR", target_directory());
        if let Some(programs) = &self.conda {
            let path = env::var_os("PATH").unwrap_or_default();
            command.env(
                "PATH",
                env::join_paths([programs.clone()].into_iter().chain(env::split_paths(&path)))?,
            );
        }
        Ok(command)
    }

    /// Builds the site and returns its folder.
    pub fn build(&self, optimise: Optimise) -> Result<PathBuf> {
        run(&mut self.cargo("build", optimise)?)?;
        let dist = root().join("web/dist");
        // A packed file of an earlier build would be served in place of the new one.
        if dist.exists() {
            fs::remove_dir_all(&dist)?;
        }
        for name in [PAGE, WORKER] {
            Bindgen::new()
                .input_path(
                    target_directory().join(format!("{TARGET}/{}/{name}.wasm", optimise.profile())),
                )
                .web(true)?
                .typescript(false)
                .omit_default_module_path(false)
                .remove_name_section(true)
                .remove_producers_section(true)
                .generate(&dist)?;
        }
        fs::write(dist.join("worker.js"), format!("import run from './{WORKER}.js';\nrun();\n"))?;
        fs::write(dist.join("painter.js"), PAINTER)?;
        let wasm = dist.join(format!("{PAGE}_bg.wasm"));
        let page = fs::read_to_string(root().join("web/index.html"))?;
        fs::write(
            dist.join("index.html"),
            page.replace(SIZE_PLACEHOLDER, &fs::metadata(wasm)?.len().to_string()),
        )?;
        for (folder, licence) in BUNDLED_LICENCES {
            fs::copy(root().join(folder).join(licence), dist.join(licence))?;
        }
        if optimise == Optimise::Yes {
            precompress(&dist)?;
        }
        Ok(dist)
    }
}

/// Its own, since two compilers in one folder would keep rebuilding each other's build scripts.
fn target_directory() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join("wasm")
}

/// Writes `NAME.br` beside each file, for hosts that serve those.
fn precompress(dist: &Path) -> Result<()> {
    if !is_on_path("brotli") {
        eprintln!("warning: nothing is precompressed, since the program brotli is missing");
        return Ok(());
    }
    let names = fs::read_dir(dist)?.map(|entry| Ok(entry?.file_name()));
    run(Command::new("brotli").args(names.collect::<Result<Vec<_>>>()?).current_dir(dist))
}

fn has_target(rustc: &Path) -> bool {
    Command::new(rustc)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()
        .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}
