//! Building the browser demo.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

use crate::{
    command::{is_on_path, root, run},
    licences,
};

use crate::toolchain::{BROWSER as TARGET, Toolchain, target_directory};

const PAGE: &str = "egui_agent_demo";
const WORKERS: [&str; 3] = ["egui_agent_diagrams", "egui_agent_formulas", "egui_agent_highlighter"];
const DEMO_PACKAGES: &str = "-p egui_agent_demo -p egui_agent_workers";
const EXAMPLE_PACKAGE: &str = "-p egui_agent --example in_browser";
/// With the workers, so that it shares the demo's build of the dependencies.
const DRAWING_PACKAGE: &str = "-p egui_agent_demo -p egui_agent_workers --example drawing";
const BUNDLED_LICENCES: [(&str, &str); 5] = [
    ("crates/egui_agent_figures", "KaTeX-OFL.txt"),
    ("demo/fonts", "Inter-OFL.txt"),
    ("demo/fonts", "JetBrainsMono-OFL.txt"),
    ("crates/egui_agent_syntax", "GRAMMAR-LICENSES.md"),
    ("crates/egui_agent/src/base", "LICENSE-LUCIDE"),
];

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

impl Toolchain {
    /// This cargo subcommand for the browser.
    fn for_browser(&self, subcommand: &str, packages: &str, optimise: Optimise) -> Result<Command> {
        self.cargo(&format!(
            "{subcommand} {packages} --profile {} --target {TARGET}",
            optimise.profile()
        ))
    }

    pub fn lint(&self) -> Result<()> {
        // Apart, since the example's features would put the grammars into the demo.
        [DEMO_PACKAGES, DRAWING_PACKAGE, EXAMPLE_PACKAGE].into_iter().try_for_each(|packages| {
            run(self.for_browser("clippy", packages, Optimise::No)?.args(["--", "-D", "warnings"]))
        })
    }

    /// Builds the library's own page, for the tests.
    pub fn build_example(&self) -> Result<()> {
        run(&mut self.for_browser("build", EXAMPLE_PACKAGE, Optimise::No)?)?;
        let site = root().join("web/example");
        bind("examples/in_browser", Optimise::No, &site)?;
        let page = root().join("crates/egui_agent/examples/in_browser.html");
        Ok(fs::copy(page, site.join("index.html")).map(drop)?)
    }

    /// Builds the drawing example's page and returns its folder.
    pub fn build_drawing(&self, optimise: Optimise) -> Result<PathBuf> {
        run(&mut self.for_browser("build", DRAWING_PACKAGE, optimise)?)?;
        let site = root().join("web/drawing");
        bind("examples/drawing", optimise, &site)?;
        fs::copy(root().join("demo/examples/drawing/index.html"), site.join("index.html"))?;
        Ok(site)
    }

    /// Builds the site and returns its folder.
    pub fn build(&self, optimise: Optimise) -> Result<PathBuf> {
        run(&mut self.for_browser("build", DEMO_PACKAGES, optimise)?)?;
        let dist = root().join("web/dist");
        // A packed file of an earlier build would be served in place of the new one.
        if dist.exists() {
            fs::remove_dir_all(&dist)?;
        }
        for name in [PAGE].into_iter().chain(WORKERS) {
            bind(name, optimise, &dist)?;
        }
        for file in fs::read_dir(root().join("web/page"))? {
            let file = file?;
            if file.path().extension().is_some_and(|extension| extension != "ts") {
                fs::copy(file.path(), dist.join(file.file_name()))?;
            }
        }
        for (folder, licence) in BUNDLED_LICENCES {
            fs::copy(root().join(folder).join(licence), dist.join(licence))?;
        }
        fs::write(dist.join("CRATE-LICENSES.txt"), licences::notices(DEMO_PACKAGES, TARGET)?)?;
        if optimise == Optimise::Yes {
            precompress(&dist)?;
        }
        Ok(dist)
    }
}

fn bind(program: &str, optimise: Optimise, site: &Path) -> Result<()> {
    Bindgen::new()
        .input_path(
            target_directory().join(format!("{TARGET}/{}/{program}.wasm", optimise.profile())),
        )
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(site)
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
