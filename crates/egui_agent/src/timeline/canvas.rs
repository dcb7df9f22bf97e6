//! Draws the rows in view.

use egui::{Align, CornerRadius, Id, Layout, Rect, Ui, UiBuilder, vec2};
use egui_agent_state::model::{Body, MessageId};

use super::{
    Command,
    rules::{Kind, Parsed, Place, RowId, Rows, Section, Source, tool_at},
    sheets::{BUBBLE_PADDING, Column, IMAGE_GAP, SIDE_BY_SIDE_WIDTH, Sheets, file_at},
};
use crate::{
    Host, Texts,
    content::{self, Marks, Selection, SheetEvent},
    look::{Icon, Tokens, controls},
};

pub(super) struct Canvas<'a> {
    pub id: Id,
    pub column: &'a Column<'a>,
    pub source: Source<'a>,
    pub texts: &'a Texts,
    pub tokens: &'a Tokens,
    pub host: &'a mut dyn Host,
    pub sheets: &'a mut Sheets,
    pub selection: &'a mut Selection<RowId>,
    pub query: &'a str,
    /// The row of the current search hit, and which of its matches that is.
    pub current_hit: Option<(RowId, usize)>,
    pub speaking: Option<&'a MessageId>,
    pub can_speak: bool,
    pub busy: bool,
    /// The message under the pointer.
    pub hovered: Option<Place>,
    pub commands: &'a mut Vec<Command>,
}

impl Canvas<'_> {
    pub fn widget_id(&self, row: RowId) -> Id {
        self.id.with(row)
    }

    pub fn row(&mut self, ui: &mut Ui, rect: Rect, rows: &Rows, id: RowId) {
        let Some(section) = rows.section(id) else { return };
        match (&section.kind, self.source.message(id)) {
            (Kind::Text(_) | Kind::Echo(_) | Kind::DiffTitle { .. }, _) => {
                self.text(ui, rect, id, section)
            }
            (&Kind::Header { open }, Some(message)) => {
                if let Some(call) = tool_at(message, id.key.part).filter(|_| open)
                    && self.host.draws_tool(call) != rows.is_left_to_host(&message.id, id.key.part)
                {
                    self.commands.push(Command::ToggleHostBody(id));
                }
                self.header(ui, rect, id, message, open);
            }
            (&Kind::Run { calls, open }, _) => self.run(ui, rect, id, calls, open),
            (Kind::Footer, Some(message)) => {
                self.footer(ui, rect, id, message, rows.is_hidden(&message.id))
            }
            (Kind::Switch, Some(message)) => self.switch(ui, rect, id, message),
            (Kind::Stopped, _) => self.status(ui, rect, id, Icon::Pause, "timeline-stopped"),
            (Kind::Working, _) => self.status(ui, rect, id, Icon::CircleDot, "timeline-working"),
            _ => self.widgets(ui, rect, id, &section.kind),
        }
    }

    /// Draws a row of ordinary widgets and notes how high it turned out.
    fn widgets(&mut self, ui: &mut Ui, rect: Rect, id: RowId, kind: &Kind) {
        let builder = UiBuilder::new().scope_id(self.widget_id(id)).max_rect(rect);
        let ui = &mut ui.new_child(builder.layout(Layout::top_down(Align::Min)));
        ui.spacing_mut().item_spacing.y = 0.0;
        match (kind, self.source.message(id)) {
            (Kind::Gap(_), _) => self.gap(ui),
            (Kind::Error(source, error), _) => self.error(ui, *source, error),
            (Kind::Retrying, _) => self.retrying(ui),
            (Kind::Reverted, _) => self.reverted(ui),
            (&Kind::Tokens { usage, open }, _) => self.token_line(ui, id, usage, open),
            (Kind::Labels, Some(message)) => self.labels(ui, id, message),
            (Kind::HostBody, Some(message)) => {
                if let Some(call) = tool_at(message, id.key.part) {
                    ui.reset_style();
                    self.host.tool_body(ui, call);
                }
            }
            (&Kind::Image(index), Some(message)) => {
                let side =
                    if matches!(message.body, Body::User(_)) { Align::Max } else { Align::Min };
                if let Some(file) = file_at(message, id, index) {
                    ui.add_space(IMAGE_GAP);
                    let image = self.widget_id(id).with("image");
                    ui.with_layout(Layout::top_down(side), |ui| {
                        content::show_image(ui, self.texts, image, file)
                    });
                }
            }
            _ => {}
        }
        let height = (ui.min_rect().bottom() - rect.top()).round().max(1.0);
        self.sheets.set_drawn_height(id, height);
        if (height - rect.height()).abs() > 0.5 {
            ui.ctx().request_repaint();
        }
    }

    fn text(&mut self, ui: &mut Ui, rect: Rect, id: RowId, section: &Section) {
        let (whole, widget) = (self.id.with((id.place, id.key)), self.widget_id(id));
        let Some(laid) = self.sheets.get(ui, self.column, id, section) else {
            return self.show_all(ui, rect, id);
        };
        let origin = rect.min + vec2(laid.indent, laid.above);
        if laid.in_bubble {
            let radius = self.tokens.card_radius;
            let [top, bottom] =
                [laid.edges.top, laid.edges.bottom].map(|edge| radius * u8::from(edge));
            let corner = origin - vec2(BUBBLE_PADDING.x, laid.above.min(BUBBLE_PADDING.y));
            let corners = CornerRadius { nw: top, ne: top, sw: bottom, se: bottom };
            let strength = if id.place == Place::Tail { 0.55 } else { 1.0 };
            let fill = self.tokens.bubble.gamma_multiply(strength);
            ui.painter().rect_filled(Rect::from_min_max(corner, rect.max), corners, fill);
        }
        let marks = Marks {
            selected: self.selection.track(ui, widget, &id, &laid.sheet, origin),
            query: self.query,
            current: self.current_hit.filter(|(row, _)| *row == id).map(|(_, nth)| nth),
        };
        match laid.sheet.show(ui, origin, [whole, widget], self.texts, &marks) {
            Some(SheetEvent::CopyCode) => {
                if let Some(Parsed::Markdown(blocks)) =
                    section.text.as_ref().map(|text| &text.parsed)
                {
                    ui.ctx().copy_text(blocks.code_around(id.index));
                }
            }
            Some(SheetEvent::OpenFile { path, line }) => {
                self.commands.push(Command::OpenFile(path, line))
            }
            None => {}
        }
        if matches!(section.kind, Kind::DiffTitle { .. }) && rect.width() >= SIDE_BY_SIDE_WIDTH {
            let (icon, name) = match self.column.side_by_side() {
                true => (Icon::Rows, "timeline-unified"),
                false => (Icon::Columns, "timeline-side-by-side"),
            };
            let size = self.tokens.control_height;
            let centre = rect.right_center() + vec2(-size / 2.0 - 3.0, 1.0);
            let button = Rect::from_center_size(centre, vec2(size, size));
            if controls::icon_button_at(
                ui,
                button,
                widget.with("layout"),
                icon,
                &self.texts.get(name),
            )
            .clicked()
            {
                self.commands.push(Command::ToggleSideBySide);
            }
        }
    }
}
