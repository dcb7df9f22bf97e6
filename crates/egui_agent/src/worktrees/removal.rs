//! Says what removing a worktree would lose, before it happens.

use egui::{Label, Ui};
use egui_agent_state::{
    State, Ticket,
    backend::{Compared, Error, ErrorKind, Reply, Request},
    model::Worktree,
};

use crate::base::{
    PanelContext, Theme, controls,
    controls::{Button, Kind},
    keyboard::focus_by_default,
    wording::{explain, explain_error},
};

pub(super) struct Removal {
    worktree: Worktree,
    looking: Option<Ticket>,
    /// Whether it is known to have work that is not committed.
    has_work: bool,
    removing: Option<Ticket>,
    error: Option<Error>,
}

impl Removal {
    pub fn new(state: &mut State, worktree: Worktree) -> Self {
        let looking =
            state.fetch(Request::changes(Compared::WorkingCopy(worktree.directory.clone()), false));
        Self { worktree, looking: Some(looking), has_work: false, removing: None, error: None }
    }

    /// Returns whether it is over.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) -> bool {
        if self.take_replies(cx.state) {
            return true;
        }
        let (state, texts, theme) = (&mut *cx.state, cx.texts, Theme::of(ui));
        let is_in_it = |directory: &str| {
            state.worktree_of(directory).is_some_and(|it| it.directory == self.worktree.directory)
        };
        let is_in_use =
            state.sessions().iter().any(|it| state.is_busy(&it.id) && is_in_it(&it.directory));
        explain(
            ui,
            &texts.with(
                "worktrees-remove-about",
                &[("folder", self.worktree.directory.as_str().into())],
            ),
        );
        let warnings = [
            (self.has_work, "worktrees-remove-uncommitted"),
            (self.worktree.branch.is_none(), "worktrees-remove-no-branch"),
            (is_in_use, "worktrees-remove-busy"),
        ];
        for (_, warning) in warnings.into_iter().filter(|(applies, _)| *applies) {
            ui.add(Label::new(theme.label_text(texts.get(warning)).color(theme.warning)).wrap());
        }
        self.error.iter().for_each(|error| explain_error(ui, texts, error));

        let is_ready = !is_in_use && self.looking.is_none() && self.removing.is_none();
        let name = texts.get(if self.has_work {
            "worktrees-remove-anyway"
        } else {
            "worktrees-remove-confirm"
        });
        let buttons = ui.horizontal_wrapped(|ui| {
            if ui.add_enabled(is_ready, Button::new(Kind::Danger, &name)).clicked() {
                self.removing = Some(state.fetch(Request::remove_worktree(
                    self.worktree.directory.clone(),
                    self.has_work,
                )));
            }
            focus_by_default(controls::button(ui, &texts.get("common-cancel"))).clicked()
        });
        buttons.inner
    }

    /// Returns whether the worktree is gone.
    fn take_replies(&mut self, state: &mut State) -> bool {
        if let Some(outcome) = self.looking.as_ref().and_then(Ticket::take) {
            (self.looking, self.has_work) =
                (None, matches!(outcome, Ok(Reply::Diffs(files)) if !files.is_empty()));
        }
        let Some(outcome) = self.removing.as_ref().and_then(Ticket::take) else { return false };
        self.removing = None;
        state.reload_worktrees();
        match outcome {
            Ok(_) => {
                if state.directory_of(None) == Some(&self.worktree.directory) {
                    state.pick_directory(None);
                }
                return true;
            }
            // The work is newer than the look at it, so the user is asked again.
            Err(error) if error.kind == ErrorKind::Conflict && !self.has_work => {
                self.has_work = true
            }
            Err(error) => self.error = Some(error),
        }
        false
    }
}
