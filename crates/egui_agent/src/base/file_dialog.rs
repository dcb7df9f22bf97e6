//! Whether the system has a dialog for files. `rfd` reports a missing one like a cancelled one.

use std::{env, path::Path};

/// Whether this system can show a dialog for opening or saving files. On Linux that takes an XDG
/// desktop portal or `zenity`.
pub fn has_file_dialog() -> bool {
    let has = |folders: &str, default: &str, file: &str| {
        let folders = env::var_os(folders).unwrap_or(default.into());
        env::split_paths(&folders).any(|folder| folder.join(file).exists())
    };
    let portal = "dbus-1/services/org.freedesktop.portal.Desktop.service";
    let has_portal = has("XDG_DATA_DIRS", "/usr/local/share:/usr/share", portal)
        || Path::new("/.flatpak-info").exists();
    !cfg!(target_os = "linux")
        || has("PATH", "", "zenity")
        || has_portal && env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some()
}
