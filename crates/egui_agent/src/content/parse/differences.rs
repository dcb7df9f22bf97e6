//! The differences between two lists of lines or words.

use similar::{
    DiffOp,
    algorithms::{Capture, Compact, Replace, myers},
};

/// For short inputs. `similar`'s shorthands would link all its algorithms into the web build.
pub(super) fn differences(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut ops = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline_raw(&mut ops, old, 0..old.len(), new, 0..new.len(), None);
    ops.into_inner().into_inner().into_ops()
}
