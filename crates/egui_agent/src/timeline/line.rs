//! Paints one quiet line: an icon, a title, a subject and facts.

use egui::{CursorIcon, Rect, Sense, Ui, Vec2, WidgetInfo, accesskit::Role, pos2};

use super::{
    Click,
    canvas::Canvas,
    rules::{Heading, Mood, RowId},
};
use crate::base::{Icon, controls};

/// Between the parts of a line.
pub(super) const SPACE: f32 = 8.0;

pub(super) struct Drawn {
    pub has_focus: bool,
    pub subject: Option<Rect>,
}

fn accessible_name(line: &Heading) -> String {
    let start = format!("{} {}", line.title, line.subject).trim_end().to_owned();
    line.facts.iter().fold(start, |name, (fact, _)| format!("{name}, {fact}"))
}

impl Canvas<'_> {
    /// Draws a line, which opens and closes if `open` is given.
    pub(super) fn line(
        &mut self,
        ui: &Ui,
        rect: Rect,
        id: RowId,
        line: &Heading,
        open: Option<bool>,
        tool: bool,
    ) -> Drawn {
        let theme = self.theme;
        let sense = if open.is_some() { Sense::click() } else { Sense::hover() };
        let response = ui.interact(rect, self.widget_id(id), sense);
        let role = if open.is_some() { Role::Button } else { Role::Label };
        response.widget_info(|| WidgetInfo::labeled(role, true, accessible_name(line)));
        let lit = open.is_some() && response.hovered();
        if let Some(open) = open {
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_expanded(open));
            controls::focus_ring(ui, &response);
        }
        if lit {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        if response.clicked() {
            self.commands.push(Click::Toggle(id));
        }

        let painter = ui.painter();
        let size = theme.icon_size - 2.0;
        let square = |left: f32| {
            Rect::from_min_size(pos2(left, rect.center().y - size / 2.0), Vec2::splat(size))
        };
        let icon_colour = match (line.failed, line.running) {
            (true, _) => theme.danger,
            (_, true) => theme.accent,
            _ => theme.muted,
        };
        line.icon.paint(painter, square(rect.left()), icon_colour);

        let highlights = self.highlights(id);
        let mut left = rect.left() + size + SPACE;
        let right = rect.right() - size;
        // The subject gives way first, then the last facts.
        let title = controls::one_line(ui, &line.title, &theme.label, right - left);
        let mut room = right - left - title.size().x - SPACE;
        let facts: Vec<_> = (line.facts.iter())
            .map_while(|(fact, mood)| {
                let galley = (room > 3.0 * SPACE)
                    .then(|| controls::one_line(ui, fact, &theme.small, room - SPACE))?;
                room -= galley.size().x + SPACE;
                let colour = match mood {
                    Mood::Plain => theme.muted,
                    Mood::Good => theme.success,
                    Mood::Wary => theme.warning,
                    Mood::Bad => theme.danger,
                };
                Some((galley, colour))
            })
            .collect();
        let title_colour = match (lit, tool) {
            (true, _) => theme.strong,
            (_, true) => theme.text,
            _ => theme.muted,
        };
        let subject_colour = if lit { theme.text } else { theme.muted };
        let subject = (!line.subject.is_empty() && room > 2.0 * SPACE).then(|| {
            (controls::one_line(ui, &line.subject, &theme.label, room - SPACE), subject_colour)
        });
        let phrases =
            [Some((title, title_colour)), subject].into_iter().chain(facts.into_iter().map(Some));
        let mut subject = None;
        for (index, phrase) in phrases.enumerate() {
            let Some((galley, colour)) = phrase else { continue };
            let at = pos2(left, rect.center().y - galley.size().y / 2.0);
            if index == 1 {
                subject = Some(Rect::from_min_size(at, galley.size()));
            }
            left += galley.size().x + SPACE;
            painter.extend(highlights.behind(index, &galley, at));
            painter.galley(at, galley, colour);
        }
        if let Some(open) = open {
            let chevron = if open { Icon::ChevronDown } else { Icon::ChevronRight };
            chevron.paint(painter, square(left - SPACE / 2.0), subject_colour);
        }
        Drawn { has_focus: response.has_focus(), subject }
    }
}
