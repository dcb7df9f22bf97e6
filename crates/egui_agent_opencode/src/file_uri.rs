//! Between the server's paths and `file:` URIs. A path's own shape says whether it is a Windows
//! path: the client's system may be another, so `std::path` and `Url::from_file_path` do not apply.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_');

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with(r"\\") || has_drive(path)
}

pub(crate) fn from_path(path: &str) -> String {
    let share = path.strip_prefix(r"\\?\UNC\");
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    let rest = match share.or(path.strip_prefix(r"\\")) {
        Some(share) => share.replace('\\', "/"),
        None if has_drive(path) => format!("/{}", path.replace('\\', "/")),
        None => path.to_owned(),
    };
    format!("file://{}", utf8_percent_encode(&rest, ESCAPED))
}

pub(crate) fn to_path(uri: &str) -> Option<String> {
    let rest = uri.strip_prefix("file://")?.split(['?', '#']).next()?;
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    Some(match rest.strip_prefix('/') {
        Some(path) if has_drive(path) => path.replace('/', r"\"),
        Some(_) => rest.into_owned(),
        None => format!(r"\\{}", rest.replace('/', r"\")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_of_any_system_are_encoded_once_and_come_back() {
        for (path, uri) in [
            (r"D:\a%20b\c#1.md", "file:///D:/a%2520b/c%231.md"),
            (r"\\nas\share\a b", "file://nas/share/a%20b"),
            ("/p/Größe (alt).md", "file:///p/Gr%C3%B6%C3%9Fe%20%28alt%29.md"),
            (r"/p/back\slash?.md", "file:///p/back%5Cslash%3F.md"),
        ] {
            assert!(is_absolute(path));
            assert_eq!(from_path(path), uri);
            assert_eq!(to_path(uri).as_deref(), Some(path));
        }
    }

    #[test]
    fn other_spellings_name_the_same_file() {
        assert_eq!(from_path(r"D:\project/src/a.rs"), "file:///D:/project/src/a.rs");
        assert_eq!(from_path(r"\\?\D:\a"), "file:///D:/a");
        assert_eq!(from_path(r"\\?\UNC\nas\a"), "file://nas/a");
        assert_eq!(to_path("file:///a.rs?start=3&end=4").as_deref(), Some("/a.rs"));
        assert_eq!(to_path("https://example.com/a"), None);
    }
}
