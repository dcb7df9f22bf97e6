//! The bar that searches messages.

use std::time::Duration;

use egui::{Align, Id, Key, Label, Layout, Modifiers, Ui};
use egui_agent_state::{State, model::SessionId};

use super::{
    highlights::Sought,
    rules::{Hit, Query, Search},
};
use crate::{
    Texts,
    base::{
        Icon, Theme,
        controls::{self, Button, Kind},
        keyboard::{grant_focus, select_all},
        list::take_key,
    },
};

/// Each search reads the whole history, so it waits for a pause in typing.
pub(super) const TYPING_PAUSE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct SearchBar {
    query: Query,
    search: Option<Search>,
    /// The session that was shown when the search began or last moved.
    session: Option<SessionId>,
    /// When to start, by egui's clock.
    due: Option<f64>,
    pub wants_focus: bool,
}

pub(super) enum Outcome {
    Nothing,
    /// The hits from before no longer count.
    Restarted,
    Show(Hit),
    Closed,
}

impl SearchBar {
    /// What to highlight.
    pub fn sought<'a>(&'a self, state: &'a State) -> Option<Sought<'a>> {
        let search = self.search.as_ref().filter(|search| !search.needle().is_empty())?;
        Some(Sought { needle: search.needle(), scope: search.query().scope(state) })
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        id: Id,
        state: &mut State,
        texts: &Texts,
        session: &SessionId,
        takes_escape: bool,
    ) -> Outcome {
        let theme = Theme::of(ui);
        let now = ui.input(|input| input.time);
        let before = self.query.clone();
        let mut step = None;
        let typing = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id));
        if typing {
            ui.input_mut(|input| {
                if input.consume_key(Modifiers::SHIFT, Key::Enter) {
                    step = Some(false);
                } else if input.consume_key(Modifiers::NONE, Key::Enter) {
                    step = Some(true);
                }
            });
        }
        let mut close = (takes_escape || ui.memory(|memory| memory.has_focus(id)))
            && take_key(ui.ctx(), Modifiers::NONE, Key::Escape);
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 4.0);
        let size = egui::vec2(ui.available_width(), theme.row_height);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            let field = egui::vec2((size.x - 3.0 * (theme.control_height + 4.0)).max(0.0), size.y);
            ui.allocate_ui(field, |ui| {
                let hint = texts.get("timeline-search");
                if grant_focus(ui, &mut self.wants_focus, id) {
                    select_all(ui.ctx(), id, &self.query.text);
                }
                controls::search_field(ui, id, &mut self.query.text, &hint);
            });
            if controls::icon_button(ui, Icon::ChevronUp, &texts.get("timeline-search-older"))
                .clicked()
            {
                step = Some(true);
            }
            if controls::icon_button(ui, Icon::ChevronDown, &texts.get("timeline-search-newer"))
                .clicked()
            {
                step = Some(false);
            }
            close |= controls::icon_button(ui, Icon::Close, &texts.get("timeline-search-close"))
                .clicked();
        });
        ui.horizontal_wrapped(|ui| {
            let options = [
                (&mut self.query.details, "timeline-search-details"),
                (&mut self.query.whole_project, "timeline-search-project"),
            ];
            for (on, name) in options {
                let icon = if *on { Icon::CheckboxChecked } else { Icon::Checkbox };
                *on ^= ui
                    .add(Button::new(Kind::Quiet, &texts.get(name)).icon(icon).selected(*on))
                    .clicked();
            }
            if let Some(search) = self.search.as_mut().filter(|search| !search.needle().is_empty())
            {
                ui.add_space(4.0);
                ui.add(Label::new(theme.muted_text(progress(search, texts))).wrap());
                if search.is_running()
                    && controls::quiet_button(ui, &texts.get("timeline-search-cancel")).clicked()
                {
                    search.cancel();
                }
                if search.error().is_some()
                    && controls::quiet_button(ui, &texts.get("common-retry")).clicked()
                {
                    search.resume(state);
                }
            }
        });
        if close {
            return Outcome::Closed;
        }

        if self.query.text != before.text {
            self.due = Some(now + TYPING_PAUSE.as_secs_f64());
        } else if self.query != before
            || self.search.as_ref().is_some_and(|search| search.is_outdated(state))
            || !self.query.whole_project && self.session.as_ref() != Some(session)
        {
            self.due = Some(now);
        }
        if let Some(due) = self.due {
            if now < due && step.is_none() {
                super::wake_after(ui.ctx(), Duration::from_secs_f64(due - now));
                return Outcome::Nothing;
            }
            (self.due, self.session) = (None, Some(session.clone()));
            self.search = Some(Search::new(state, session, self.query.clone()));
            ui.ctx().request_repaint();
            return Outcome::Restarted;
        }
        let Some(search) = &mut self.search else { return Outcome::Nothing };
        if let Some(older) = step {
            search.resume(state);
            search.step(older);
        }
        let status = |it: &Search| (it.messages_read(), it.is_running(), it.hits().len());
        let seen = status(search);
        let hit = search.poll(state, texts, session);
        if step.is_some() || seen != status(search) {
            ui.ctx().request_repaint();
        }
        hit.map_or(Outcome::Nothing, |hit| {
            self.session = Some(hit.session.clone());
            Outcome::Show(hit)
        })
    }
}

fn progress(search: &Search, texts: &Texts) -> String {
    let read = [("count", search.messages_read().into())];
    let found = search.current().map(|(index, _)| {
        let numbers = [("index", (index + 1).into()), ("count", search.hits().len().into())];
        texts.with("timeline-search-hit", &numbers)
    });
    let state = match search.error() {
        Some(error) => Some(texts.error(error)),
        None if search.is_running() => Some(texts.with("timeline-search-running", &read)),
        None if !search.is_complete() => Some(texts.with("timeline-search-stopped", &read)),
        None => found.is_none().then(|| texts.get("timeline-search-nothing")),
    };
    found.into_iter().chain(state).collect::<Vec<_>>().join(" · ")
}
