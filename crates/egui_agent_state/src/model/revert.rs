/// What a revert or a redo would do to the files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RevertEffect {
    /// Exactly the files that would change, sorted.
    pub files: Vec<RevertedFile>,
    /// The revert that is staged has left files as they were, and this one would change them.
    pub changes_kept_files: bool,
    /// Keeping the files as they are would make the revert that is staged final.
    pub keeping_is_final: bool,
}

/// A file that a revert or a redo would change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RevertedFile {
    /// Its path, as the server writes it.
    pub file: String,
    /// Whether it would be deleted, and not only put back as it was.
    pub is_deleted: bool,
    /// Whether that would take edits with it that this session did not make.
    pub other_edits: OtherEdits,
}

impl RevertedFile {
    /// A file that would be put back as it was.
    pub fn new(file: impl Into<String>, other_edits: OtherEdits) -> Self {
        Self { file: file.into(), is_deleted: false, other_edits }
    }
}

/// Whether a file has edits by the user or by another session, from the safest case up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum OtherEdits {
    /// It has none.
    Absent,
    /// The server does not know.
    Possible,
    /// It has some.
    Present,
}
