//! The server's paths. Tools name a file from the session's folder and git from the checkout's
//! root, so files are compared by their absolute paths, with `/` as the separator.

use crate::file_uri::is_absolute;

pub(crate) fn absolute(folder: &str, path: &str) -> String {
    let mut whole = if is_absolute(path) { path.to_owned() } else { format!("{folder}/{path}") };
    let is_windows = !folder.starts_with('/') || folder.starts_with("//");
    if is_windows {
        whole = whole.replace('\\', "/");
    }
    // A network share begins with two separators.
    let start = if is_windows && whole.starts_with("//") { "/" } else { "" };
    let mut parts = Vec::new();
    for part in whole.split('/') {
        match part {
            "" | "." if !parts.is_empty() => {}
            ".." => parts.truncate(parts.len().max(2) - 1),
            part => parts.push(part),
        }
    }
    format!("{start}{}", parts.join("/"))
}

/// The rest of an absolute path that lies in `folder`.
pub(crate) fn within<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(&absolute(folder, ""))?.strip_prefix('/')
}

/// How an agent that works in `folder` would name a file: from there within its checkout, and
/// absolutely outside of that.
pub(crate) fn for_agent(folder: &str, root: &str, path: &str) -> String {
    let (mut above, mut way_up) = (absolute(folder, ""), String::new());
    loop {
        if let Some(rest) = within(&above, path) {
            return way_up + rest;
        } else if within(root, &above).is_none() {
            return path.to_owned();
        }
        above.truncate(above.rfind('/').unwrap_or_default());
        way_up += "../";
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_file_ends_as_one_that_the_agent_can_open() {
        for (folder, root, path, expected) in [
            ("/p/pkg", "/p", "./src//a.rs", "src/a.rs"),
            ("/p/pkg", "/p", "/p/pkg/a\\b", "a\\b"),
            ("/p/pkg/deep", "/p", "../../README.md", "../../README.md"),
            ("/p/pkg", "/p", "/p/pkg2/a", "../pkg2/a"),
            ("/p", "/p", "../p-feature/a", "/p-feature/a"),
            ("/", "/", "../a", "a"),
            (r"D:\p\pkg", r"D:\p", r"..\a", "../a"),
            (r"\\nas\p", r"\\nas\p", r"src\a", "src/a"),
            (r"\\nas\p", r"\\nas\p", r"..\q\a", "//nas/q/a"),
        ] {
            assert_eq!(for_agent(folder, root, &absolute(folder, path)), expected);
        }
    }
}
