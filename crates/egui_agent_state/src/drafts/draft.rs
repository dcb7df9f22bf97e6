use std::{
    collections::{BTreeSet, VecDeque},
    mem,
    ops::Range,
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Chip, Content, MAX_EXPANDED_BYTES, PasteTooLarge, chip::occurrences};
use crate::{catalog::Picks, model::MessageId};

const UNDO_STEPS: usize = 100;

/// One session's unsent input. Positions in its text are byte offsets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    #[serde(flatten)]
    content: Content,
    #[serde(skip_serializing_if = "Option::is_none")]
    editing: Option<Box<Editing>>,
    /// What was being written before an earlier prompt was recalled.
    #[serde(skip_serializing_if = "Option::is_none")]
    before_recall: Option<Content>,
    /// Where the session that it starts is to work, unless that is the project's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) directory: Option<String>,
    /// The ids of the live contexts that the user has removed from it.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) left_out: BTreeSet<String>,
    #[serde(skip)]
    recalled: usize,
    /// Chips whose token has left the text. They return with it, so that it can be cut and pasted.
    #[serde(skip)]
    detached: Vec<Chip>,
    #[serde(skip)]
    undo: VecDeque<Content>,
    #[serde(skip)]
    redo: Vec<Content>,
    /// Where the last keystroke ended; one that goes on from there joins its undo step.
    #[serde(skip)]
    typed_to: Option<usize>,
    #[serde(skip)]
    caret: Option<usize>,
}

/// A draft stands in for a waiting prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Editing {
    /// The entry that sending replaces.
    pub entry: MessageId,
    /// What the entry runs with. The pickers show and change these during the edit.
    #[serde(default, skip_serializing_if = "Picks::is_empty")]
    pub(crate) picks: Picks,
    aside: Draft,
}

impl Draft {
    /// What the composer shows.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The text, with tokens in the place of long pastes.
    pub fn text(&self) -> &str {
        &self.content.text
    }

    /// What goes with the text.
    pub fn chips(&self) -> &[Chip] {
        &self.content.chips
    }

    /// Whether the text is a shell command.
    pub fn is_shell(&self) -> bool {
        self.content.shell
    }

    /// The waiting prompt that sending would replace, if this is an edit.
    pub fn editing(&self) -> Option<&Editing> {
        self.editing.as_deref()
    }

    pub(crate) fn editing_mut(&mut self) -> Option<&mut Editing> {
        self.editing.as_deref_mut()
    }

    /// Whether it can be overwritten without losing anything.
    pub fn is_vacant(&self) -> bool {
        self.content.is_blank() && self.editing.is_none()
    }

    pub(super) fn is_worth_saving(&self) -> bool {
        !self.is_vacant()
            || self.content.shell
            || self.before_recall.is_some()
            || self.directory.is_some()
            || !self.left_out.is_empty()
    }

    /// Itself without its undo history and caret.
    pub(crate) fn as_saved(&self) -> Self {
        let editing = self.editing.as_ref().map(|editing| {
            let (entry, picks) = (editing.entry.clone(), editing.picks.clone());
            Box::new(Editing { entry, picks, aside: editing.aside.as_saved() })
        });
        let (content, before_recall) = (self.content.clone(), self.before_recall.clone());
        let (directory, left_out) = (self.directory.clone(), self.left_out.clone());
        Self { content, editing, before_recall, directory, left_out, ..Self::default() }
    }

    /// What it shows, and what has been set aside for that.
    pub(crate) fn contents_mut(&mut self) -> Vec<&mut Content> {
        let aside = self.editing.iter_mut().flat_map(|editing| editing.aside.contents_mut());
        [&mut self.content].into_iter().chain(&mut self.before_recall).chain(aside).collect()
    }

    /// Becomes what another window has made of it, as one undo step.
    pub(crate) fn follow(&mut self, other: Self) {
        self.set(other.content);
        (self.editing, self.before_recall, self.recalled) = (other.editing, other.before_recall, 0);
        (self.directory, self.left_out) = (other.directory, other.left_out);
    }

    /// Where the caret belongs, if a change has moved it and nobody has [taken](super::Drafts::take_caret) that in.
    pub fn moved_caret(&self) -> Option<usize> {
        self.caret
    }

    pub(super) fn take_caret(&mut self) -> Option<usize> {
        self.caret.take()
    }

    /// A keystroke: `text` takes the place of `asked`, and of all of a token that this cuts.
    pub fn type_over(&mut self, asked: Range<usize>, text: &str) {
        let Some(range) = self.checked(asked.clone()) else { return };
        if range != asked || self.caret.is_some() {
            self.caret = Some(range.start + text.len());
        }
        let goes_on = self.typed_to.is_some_and(|at| at == range.start || at == range.end);
        let is_sweeping = range.len() > 4 || text.starts_with(char::is_whitespace);
        if !goes_on || is_sweeping {
            self.checkpoint();
        }
        self.typed_to = Some(range.start + text.len());
        self.content.text.replace_range(range, text);
        self.match_chips_to_text();
    }

    /// Puts `text`, and the chip that it is the token of, in the place of `range` as one undo step.
    pub fn replace(&mut self, range: Range<usize>, text: &str, chip: Option<Chip>) {
        let Some(range) = self.checked(range) else { return };
        self.checkpoint();
        self.caret = Some(range.start + text.len());
        self.content.text.replace_range(range, text);
        let chip = chip.filter(|chip| !self.content.chips.contains(chip));
        self.content.chips.extend(chip);
        self.match_chips_to_text();
    }

    /// Pastes at the end, apart from the last word.
    pub fn append(
        &mut self,
        text: &str,
        label: impl Fn(usize) -> String,
    ) -> Result<(), PasteTooLarge> {
        let end = self.content.text.len();
        let needs_space = self.content.text.ends_with(|last: char| !last.is_whitespace());
        self.paste(end..end, text, label)?;
        if needs_space && !text.is_empty() {
            self.content.text.insert(end, ' ');
            self.caret = Some(self.content.text.len());
            self.match_chips_to_text();
        }
        Ok(())
    }

    /// Pastes at the end as a Markdown quotation, in a paragraph of its own.
    pub fn quote(
        &mut self,
        text: &str,
        label: impl Fn(usize) -> String,
    ) -> Result<(), PasteTooLarge> {
        let quoted = |line| format!("> {line}").trim_end().to_owned() + "\n";
        let lines: String = text.trim_matches('\n').lines().map(quoted).collect();
        let end = self.text().len();
        let gap = if end == 0 || self.text().ends_with('\n') { "" } else { "\n\n" };
        self.paste(end..end, &format!("{gap}{lines}\n"), label)
    }

    /// Puts a paste's text in the place of its token, unless it is too long for the field.
    pub fn expand(&mut self, index: usize) {
        let Some(chip @ Chip::Paste { text, .. }) = self.content.chips.get(index) else { return };
        if text.len() <= MAX_EXPANDED_BYTES {
            let chips = vec![chip.clone()];
            let alone = Content { text: self.content.text.clone(), chips, shell: false };
            self.checkpoint();
            self.content.chips.remove(index);
            self.content.text = alone.expanded_text();
            self.caret = Some(self.content.text.len());
            self.match_chips_to_text();
        }
    }

    /// Adds a chip that has no token.
    pub fn add_chip(&mut self, chip: Chip) {
        self.checkpoint();
        self.content.chips.push(chip);
    }

    /// Puts a chip that has no token in the place of another, or adds it if that is gone.
    pub fn replace_chip(&mut self, old: &Chip, new: Chip) {
        self.checkpoint();
        self.retype_chip(Some(old), Some(new));
    }

    /// Follows a chip that is being typed elsewhere, without an undo step for each key. `None`
    /// stands for no chip.
    pub fn retype_chip(&mut self, old: Option<&Chip>, new: Option<Chip>) {
        let chips = &mut self.content.chips;
        match chips.iter().position(|chip| Some(chip) == old) {
            Some(at) => drop(chips.splice(at..=at, new)),
            None => chips.extend(new),
        }
    }

    /// Removes a chip, and its token from the text.
    pub fn remove_chip(&mut self, index: usize) {
        if index >= self.content.chips.len() {
            return;
        }
        self.checkpoint();
        let chip = self.content.chips.remove(index);
        let Some(token) = chip.token() else { return };
        let starts: Vec<usize> = occurrences(&self.content.text, &token).collect();
        for start in starts.into_iter().rev() {
            let text = &mut self.content.text;
            let end = start + token.len();
            let follows_gap = text[..start].chars().next_back().is_none_or(char::is_whitespace);
            let space = usize::from(follows_gap && text[end..].starts_with(' '));
            text.replace_range(start..end + space, "");
            self.caret = Some(start);
        }
        self.match_chips_to_text();
    }

    /// Makes the text a shell command, or a prompt again.
    pub fn set_shell(&mut self, shell: bool) {
        self.content.shell = shell;
    }

    /// Swaps in other content as one undo step.
    pub fn set(&mut self, content: Content) {
        if content != self.content {
            self.checkpoint();
            self.show(content);
        }
    }

    /// Takes back the last change. Typing counts word by word.
    pub fn undo(&mut self) {
        if let Some(earlier) = self.undo.pop_back() {
            let later = self.show(earlier);
            self.redo.push(later);
        }
    }

    /// Repeats the change that was last taken back.
    pub fn redo(&mut self) {
        if let Some(later) = self.redo.pop() {
            let earlier = self.show(later);
            self.undo.push_back(earlier);
        }
    }

    /// Whether an earlier prompt has taken the place of what was being written.
    pub fn is_recalling(&self) -> bool {
        self.before_recall.is_some()
    }

    /// Makes a recalled prompt that was changed the draft, and returns what it had set aside.
    pub(super) fn keep_changed_recall(
        &mut self,
        recent: &VecDeque<Arc<Content>>,
    ) -> Option<Content> {
        let is_changed = !self.content.is_blank() && recent.iter().all(|it| **it != self.content);
        let before = self.before_recall.take_if(|_| is_changed)?;
        self.recalled = 0;
        Some(before)
    }

    /// Steps to an older or a newer one of `recent`, and from the newest back to the draft.
    pub(super) fn recall(&mut self, recent: &VecDeque<Arc<Content>>, older: bool) -> bool {
        let step = if older { self.recalled + 1 } else { self.recalled.saturating_sub(1) };
        let content = match step.checked_sub(1) {
            Some(index) => recent.get(index).map(|content| Content::clone(content)),
            None => self.before_recall.take(),
        };
        let Some(content) = content.filter(|_| self.editing.is_none()) else { return false };
        let is_untouched = self.recalled.checked_sub(1).and_then(|index| recent.get(index));
        if is_untouched.is_none_or(|shown| **shown != self.content) {
            self.checkpoint();
        }
        let left = self.show(content);
        if step > 0 && self.before_recall.is_none() {
            self.before_recall = Some(left);
        }
        self.recalled = step;
        if older {
            self.caret = Some(0);
        }
        true
    }

    /// Sets this draft aside for the content of a waiting prompt.
    pub(super) fn begin_editing(&mut self, entry: MessageId, content: Content, picks: Picks) {
        if self.editing.is_none() {
            let aside = mem::take(self);
            self.show(content);
            self.editing = Some(Box::new(Editing { entry, picks, aside }));
        }
    }

    /// Brings back what an edit had set aside. Undo then leads to the edited text.
    pub(super) fn cancel_editing(&mut self) {
        if self.editing.is_some() {
            let edited = self.take();
            self.redo.clear();
            self.undo.push_back(edited);
        }
    }

    /// Puts back what a send did not take along.
    pub(super) fn put_back(&mut self, left: Content) {
        self.content.text.insert_str(0, &left.text);
        self.caret = Some(self.content.text.len());
        left.chips.into_iter().for_each(|chip| self.keep(chip));
    }

    /// Adds a chip without an undo step.
    pub(super) fn keep(&mut self, chip: Chip) {
        if chip.token().is_none() || !self.content.chips.contains(&chip) {
            self.content.chips.push(chip);
        }
    }

    /// Holds a chip ready for when its token enters the text.
    pub(super) fn await_token(&mut self, chip: Chip) {
        self.detached.push(chip);
    }

    pub(super) fn knows_token(&self, token: &str) -> bool {
        self.chips().iter().chain(&self.detached).filter_map(Chip::token).any(|it| it == token)
    }

    /// Takes the content out. What had been set aside for it returns.
    pub(super) fn take(&mut self) -> Content {
        let content = mem::take(&mut self.content);
        *self = match self.editing.take() {
            Some(editing) => editing.aside,
            None => Self {
                content: self.before_recall.take().unwrap_or_default(),
                directory: self.directory.take(),
                left_out: mem::take(&mut self.left_out),
                ..Self::default()
            },
        };
        self.caret = Some(self.content.text.len());
        content
    }

    fn show(&mut self, content: Content) -> Content {
        self.typed_to = None;
        self.caret = Some(content.text.len());
        mem::replace(&mut self.content, content)
    }

    fn checked(&self, range: Range<usize>) -> Option<Range<usize>> {
        self.content.text.get(range.clone()).map(|_| self.content.with_whole_tokens(range))
    }

    fn checkpoint(&mut self) {
        self.typed_to = None;
        self.redo.clear();
        if self.undo.len() >= UNDO_STEPS {
            self.undo.pop_front();
        }
        self.undo.push_back(self.content.clone());
    }

    fn match_chips_to_text(&mut self) {
        let Content { text, chips, .. } = &mut self.content;
        for chip in self.detached.extract_if(.., |chip| chip.stands_in(text)) {
            if chips.iter().all(|other| other.token() != chip.token()) {
                chips.push(chip);
            }
        }
        self.detached.extend(chips.extract_if(.., |chip| !chip.stands_in(text)));
    }
}
