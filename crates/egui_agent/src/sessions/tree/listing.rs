//! Which sessions are listed, and in what order.

use std::{cmp::Reverse, collections::HashSet};

use super::forest::Forest;
use egui_agent_state::model::SessionId;
pub use egui_agent_state::preferences::SessionOrder as Sort;

use crate::base::collate::{Query, SortKey};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    All,
    Main,
    Sub,
}

/// How the user has narrowed and ordered the list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub search: String,
    pub level: Level,
    /// A worktree's folder.
    pub worktree: Option<String>,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub node: usize,
    pub depth: usize,
}

impl Listing {
    /// Whether it shows results instead of the hierarchy.
    pub fn is_flat(&self) -> bool {
        !self.search.trim().is_empty() || self.level != Level::All || self.worktree.is_some()
    }

    pub(super) fn lines(&self, forest: &Forest, expanded: &HashSet<SessionId>) -> Vec<Line> {
        if self.is_flat() {
            return self.sorted(forest, self.results(forest), 0).collect();
        }
        let mut lines = Vec::new();
        let mut stack: Vec<Line> = self.sorted(forest, forest.roots(), 0).rev().collect();
        while let Some(line) = stack.pop() {
            lines.push(line);
            if expanded.contains(&forest.nodes[line.node].id) {
                let children = forest.links[line.node].children.clone();
                stack.extend(self.sorted(forest, children, line.depth + 1).rev());
            }
        }
        lines
    }

    fn results(&self, forest: &Forest) -> Vec<usize> {
        let query = Query::new(&self.search);
        let results = forest.nodes.iter().enumerate().filter(|(_, node)| {
            self.level != if node.parent.is_some() { Level::Main } else { Level::Sub }
                && self.worktree.as_ref().is_none_or(|worktree| *worktree == node.worktree)
                && (query.matches(&node.title) || node.id.as_str() == self.search.trim())
        });
        results.map(|(index, _)| index).collect()
    }

    fn sorted(
        &self,
        forest: &Forest,
        mut nodes: Vec<usize>,
        depth: usize,
    ) -> impl DoubleEndedIterator<Item = Line> {
        let flat = self.is_flat();
        nodes.sort_by_cached_key(|&index| {
            let node = &forest.nodes[index];
            let name = match self.sort {
                Sort::Name => Some(SortKey::new(&node.title)),
                Sort::Worktree => Some(SortKey::new(&node.worktree_name)),
                _ => None,
            };
            let activity = if flat { node.updated } else { forest.links[index].activity };
            (name, Reverse(activity), &node.id)
        });
        nodes.into_iter().map(move |node| Line { node, depth })
    }
}
