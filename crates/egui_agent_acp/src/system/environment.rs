//! The variables that the user has in a terminal. A desktop launcher passes on few of them, and
//! often not the search path on which an agent and its runtime are.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    sync::OnceLock,
};

pub(crate) type Variables = BTreeMap<OsString, OsString>;

/// The environment variables that the user has in a terminal, which agents get too.
///
/// If this program was not started from a terminal, the first call asks the login shell for them.
/// That can take seconds, so keep it off the UI thread.
pub fn user_environment() -> &'static BTreeMap<OsString, OsString> {
    static VARIABLES: OnceLock<Variables> = OnceLock::new();
    VARIABLES.get_or_init(|| with_those_of_shell(env::vars_os().collect()))
}

/// Sets or removes a variable. Windows has `Path` for `PATH`, and `ignores_case`.
pub(crate) fn set(
    variables: &mut Variables,
    (name, value): (OsString, Option<OsString>),
    ignores_case: bool,
) {
    let folded = |name: &OsStr| name.to_string_lossy().to_uppercase();
    variables.retain(|own, _| *own != name && !(ignores_case && folded(own) == folded(&name)));
    variables.extend(value.map(|value| (name, value)));
}

pub(crate) fn find(
    program: impl AsRef<OsStr>,
    variables: &Variables,
    here: &Path,
) -> Option<PathBuf> {
    let is_path =
        |name: &OsStr| name == "PATH" || cfg!(windows) && name.eq_ignore_ascii_case("PATH");
    let path = variables.iter().find(|(name, _)| is_path(name));
    which::which_in(program, path.map(|(_, value)| value), here).ok()
}

#[cfg(not(unix))]
fn with_those_of_shell(own: Variables) -> Variables {
    own
}

#[cfg(unix)]
pub(crate) fn with_those_of_shell(mut own: Variables) -> Variables {
    let get = |variables: &Variables, name: &str| variables.get(OsStr::new(name)).cloned();
    let is_in_terminal = get(&own, "TERM").is_some_and(|term| term != "dumb" && term != "linux");
    let Some(shell) = get(&own, "SHELL").filter(|_| !is_in_terminal) else { return own };
    match ask_shell(&shell, &own) {
        Ok(mut theirs) => {
            let paths = [get(&theirs, "PATH"), get(&own, "PATH")];
            let joined = env::join_paths(paths.iter().flatten().flat_map(env::split_paths));
            theirs.extend(joined.map(|path| ("PATH".into(), path)));
            own.extend(theirs);
        }
        Err(error) => log::warn!("the login shell did not tell its variables: {error}"),
    }
    own
}

#[cfg(unix)]
fn ask_shell(shell: &OsStr, own: &Variables) -> std::io::Result<Variables> {
    use std::{
        fs,
        os::unix::ffi::OsStrExt as _,
        process::{Command, Stdio},
        thread,
        time::{Duration, Instant},
    };
    const PATIENCE: Duration = Duration::from_secs(10);

    // Not a pipe: start-up files print greetings, and start programs that would keep it open.
    let file = tempfile::NamedTempFile::new()?;
    let script =
        format!("/usr/bin/env -0 > {}", shell_words::quote(&file.path().to_string_lossy()));
    let mut command = Command::new(shell);
    command.args(["-l", "-i", "-c", &script]).env_clear().envs(own);
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > PATIENCE {
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(10));
    }
    let variable = |entry: &[u8]| {
        let mut parts = entry.splitn(2, |byte| *byte == b'=').map(OsStr::from_bytes);
        Some((parts.next()?.to_owned(), parts.next()?.to_owned()))
    };
    Ok(fs::read(file.path())?.split(|byte| *byte == 0).filter_map(variable).collect())
}
