use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

/// The release that the tests run against.
pub const OPENCODE_VERSION: &str = "2.2.5";

/// Where downloaded tools are kept, for all checkouts of this user.
pub fn cache_directory() -> Result<PathBuf> {
    let directory = dirs::cache_dir().context("this user has no cache folder")?.join("egui_agent");
    fs::create_dir_all(&directory)?;
    Ok(directory)
}

/// The program named by `OPENCODE_BIN`, else the pinned release, which npm installs on first use.
pub fn opencode() -> Result<PathBuf> {
    if let Some(given) = env::var_os("OPENCODE_BIN").filter(|given| !given.is_empty()) {
        return Ok(fs::canonicalize(&given).unwrap_or_else(|_| given.into()));
    }
    let cache = cache_directory()?;
    // Parallel tests wait for one installation.
    let lock = fs::File::create(cache.join("opencode.lock"))?;
    lock.lock()?;
    let prefix = cache.join(format!("opencode-{OPENCODE_VERSION}"));
    if !prefix.exists() {
        eprintln!("Installing OpenCode {OPENCODE_VERSION} into {}", prefix.display());
        // An interrupted installation must not pass for a finished one.
        let staged = tempfile::tempdir_in(&cache)?;
        let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
            .args(["install", "--no-audit", "--no-fund", "--prefix"])
            .arg(staged.path())
            .arg(format!("@opencode/cli@{OPENCODE_VERSION}"))
            .stdout(io::stderr())
            .status()
            .context("could not run npm: install Node.js, or set OPENCODE_BIN to OpenCode 2")?;
        ensure!(status.success(), "npm could not install OpenCode {OPENCODE_VERSION}");
        fs::rename(staged.path(), &prefix)?;
    }
    // The package gives the program this name on every platform.
    Ok(prefix.join("node_modules/@opencode/cli/bin/opencode.exe"))
}
