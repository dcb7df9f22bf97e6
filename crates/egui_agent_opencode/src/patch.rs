//! Reading, making and taking back unified patches.

use egui_agent_state::model::{FileDiff, FileStatus};

/// One state of a file.
#[derive(Clone, Debug)]
pub(crate) enum Blob {
    Absent,
    /// Git's id of the content, which may be shortened.
    Id(String),
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Id(one), Self::Id(other)) => one.starts_with(other) || other.starts_with(one),
            (one, other) => matches!((one, other), (Self::Absent, Self::Absent)),
        }
    }
}

impl Blob {
    pub fn of(content: Option<&[u8]>) -> Self {
        content.map_or(Self::Absent, |content| {
            let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", content.len()));
            hash.update(content);
            Self::Id(hash.digest().to_string())
        })
    }

    /// The file before a change, if its diff tells.
    pub fn before(diff: &FileDiff) -> Option<Self> {
        if diff.status == FileStatus::Added { Some(Self::Absent) } else { Some(ids(diff)?.0) }
    }

    pub fn after(diff: &FileDiff) -> Option<Self> {
        if diff.status == FileStatus::Deleted { Some(Self::Absent) } else { Some(ids(diff)?.1) }
    }
}

fn ids(diff: &FileDiff) -> Option<(Blob, Blob)> {
    let header = diff.patch.lines().take(4).find_map(|line| line.strip_prefix("index "))?;
    let (before, after) = header.split(' ').next()?.split_once("..")?;
    Some((Blob::Id(before.to_owned()), Blob::Id(after.to_owned())))
}

/// Whether the server has counted lines and left them out, as it does past a total size.
pub(crate) fn lacks_lines(diff: &FileDiff) -> bool {
    (diff.additions > 0 || diff.deletions > 0) && !diff.patch.lines().any(begins_hunk)
}

/// The diff of a new file.
pub(crate) fn creation(file: &str, content: &str) -> FileDiff {
    let lines = content.split_inclusive('\n');
    let count = lines.clone().count();
    let mut diff = FileDiff::new(file, "new file mode 100644\n");
    if count > 0 {
        diff.patch += &format!("@@ -0,0 +1,{count} @@\n");
        diff.patch.extend(lines.flat_map(|line| ["+", line]));
        if !content.ends_with('\n') {
            diff.patch += "\n\\ No newline at end of file\n";
        }
    }
    (diff.status, diff.additions) = (FileStatus::Added, count.try_into().unwrap_or(u32::MAX));
    diff
}

/// The text before a tool's patch, or `None` if `text` is not what the patch has left.
pub(crate) fn take_back(patch: &str, text: &str) -> Option<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let patch: Vec<_> = patch.split_inclusive('\n').skip_while(|it| !begins_hunk(it)).collect();
    let hunks = patch.chunk_by(|_, next| !begins_hunk(next)).map(Hunk::parse);
    let hunks: Vec<_> = hunks.collect::<Option<_>>()?;
    // One tool takes the indentation that all its lines share off them.
    let indent = hunks.iter().find_map(|hunk| {
        let mut pairs = hunk.new_lines().zip(lines.get(hunk.start..)?);
        let (told, found) = pairs.find(|(told, _)| !told.trim().is_empty())?;
        found.strip_suffix(told).filter(|it| it.trim().is_empty())
    });
    let indent = |line: &str| indent.filter(|_| !line.trim().is_empty()).unwrap_or_default();
    let (mut before, mut next) = (String::new(), 0);
    for hunk in &hunks {
        before.extend(lines.get(next..hunk.start)?.iter().copied());
        next = hunk.start;
        for &(sign, told) in &hunk.lines {
            if sign == "-" {
                before.extend([indent(told), told]);
                continue;
            }
            let found = *lines.get(next)?;
            next += 1;
            let is_blank = told.trim().is_empty() && found.trim().is_empty();
            if !is_blank && found.strip_prefix(indent(told)) != Some(told) {
                return None;
            } else if sign == " " {
                before += found;
            }
        }
    }
    before.extend(lines.get(next..)?.iter().copied());
    Some(before)
}

fn begins_hunk(line: &str) -> bool {
    line.starts_with("@@ -")
}

struct Hunk<'a> {
    /// How many lines of the new text precede it.
    start: usize,
    /// Each with its sign, and with its ending if it has one.
    lines: Vec<(&'a str, &'a str)>,
}

impl<'a> Hunk<'a> {
    fn parse(text: &[&'a str]) -> Option<Self> {
        let (header, body) = text.split_first()?;
        let new = header.split_once(" +")?.1.split(' ').next()?;
        let (first, count) = new.split_once(',').unwrap_or((new, "1"));
        let start = first.parse::<usize>().ok()?.saturating_sub(usize::from(count != "0"));
        let mut lines = Vec::<(_, &str)>::new();
        for line in body {
            match line.split_at_checked(1)? {
                ("\\", _) => {
                    let last = &mut lines.last_mut()?.1;
                    *last = last.strip_suffix('\n')?;
                }
                line => lines.push(line),
            }
        }
        Some(Self { start, lines })
    }

    fn new_lines(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().filter(|(sign, _)| *sign != "-").map(|(_, line)| *line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_is_taken_back_only_from_what_it_has_left() {
        let patch = "--- a\n+++ a\n@@ -1,2 +1,2 @@\n-a\r\n+b\r\n c\n@@ -4,1 +4,2 @@\n-e\n\\ No newline at end of file\n+e\n+f\n";
        assert_eq!(take_back(patch, "b\r\nc\nd\ne\nf\n").unwrap(), "a\r\nc\nd\ne");
        assert_eq!(take_back(patch, "b\r\nc\nmine\ne\nf\n").unwrap(), "a\r\nc\nmine\ne");
        for other in ["mine\nb\r\nc\nd\ne\nf\n", "b\nc\nd\ne\nf\n", "b\r\n", ""] {
            assert_eq!(take_back(patch, other), None);
        }
        let dedented = "--- a\n@@ -2,3 +2,3 @@\n a\n \n-  b\n+c\n";
        assert_eq!(take_back(dedented, "{\n  a\n\n  c\n}").unwrap(), "{\n  a\n\n    b\n}");
        for content in ["", "a", "a\n\n@@ -1 +1 @@\n"] {
            assert_eq!(take_back(&creation("a", content).patch, content).unwrap(), "");
        }
    }
}
