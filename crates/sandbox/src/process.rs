use std::process::{Child, Command};

use anyhow::{Context, Result};

/// A child process that ends when this is dropped. On Unix its own children end with it, and all
/// of them also end if this program is killed.
pub struct Process {
    child: Child,
    #[cfg(unix)]
    reaper: Child,
}

impl Process {
    /// Starts the command.
    pub fn spawn(command: &mut Command) -> Result<Self> {
        #[cfg(unix)]
        use std::os::unix::process::CommandExt;

        // The reaper leads the new process group, and kills it when its input closes.
        #[cfg(unix)]
        let reaper = Command::new("sh")
            .args(["-c", "read _; kill -KILL 0"])
            .stdin(std::process::Stdio::piped())
            .process_group(0)
            .spawn()?;
        #[cfg(unix)]
        command.process_group(reaper.id().try_into()?);

        let child = command
            .spawn()
            .with_context(|| format!("could not run {}", command.get_program().display()))?;
        Ok(Self {
            child,
            #[cfg(unix)]
            reaper,
        })
    }

    /// Whether the process has exited.
    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the reaper's input.
        #[cfg(unix)]
        let _ = self.reaper.wait();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
