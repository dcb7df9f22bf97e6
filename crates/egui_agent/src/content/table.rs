//! Lays out a part of a table. Cells wrap, so a table is never wider than its row.

use egui::{Pos2, Rect, Shape, Ui, pos2, vec2};

use super::{
    markdown::Voice,
    parse::markdown::{Align, Column, Table},
    sheet::{Edges, Sheet, Tone},
};

impl Sheet {
    pub(super) fn add_table(&mut self, ui: &Ui, at: Pos2, table: &Table, tone: Tone) {
        let tokens = self.basis.tokens.clone();
        let right = self.basis.width;
        let share = (right - at.x) / table.columns.len() as f32;
        let padding = vec2((10.0 * tokens.scale).min(share / 8.0), 6.0 * tokens.scale).round();
        let widths = widths(&table.columns, right - at.x, tokens.label.size * 0.62, padding.x);
        let mut y = at.y;
        for (index, row) in table.rows.iter().enumerate() {
            let head = table.first && index == 0;
            let voice = Voice { tone, size: tokens.label.size / tokens.body.size, strong: head };
            let (mut x, mut tallest) = (at.x, tokens.code_line_height);
            for (place, (cell, (column, width))) in
                row.iter().zip(table.columns.iter().zip(&widths)).enumerate()
            {
                let room = width - 2.0 * padding.x;
                let galley = voice.layout(ui, &tokens, cell, room);
                let spare = (room - galley.size().x).max(0.0);
                let shift = match column.align {
                    Align::Left => 0.0,
                    Align::Center => spare / 2.0,
                    Align::Right => spare,
                };
                tallest = tallest.max(galley.size().y);
                let end = if place + 1 == row.len() { "\n" } else { "\t" };
                self.add_inline((pos2(x + shift, y) + padding).round(), galley, cell, end);
                x += width;
            }
            let bottom = y + tallest + 2.0 * padding.y;
            if head {
                let edges = Edges { top: true, bottom: table.rows.len() == 1 && table.last };
                let rect = Rect::from_min_max(at, pos2(right, bottom));
                self.shapes.push(Shape::rect_filled(
                    rect,
                    edges.corners(tokens.radius),
                    tokens.hover,
                ));
            } else {
                self.add_rule(at.x, y);
            }
            y = bottom;
        }
        self.height = y;
        self.keep_width();
        let edges = Edges { top: table.first, bottom: table.last };
        self.add_frame(at, edges, egui::Color32::TRANSPARENT);
    }
}

/// Narrow columns get what they need, and the wide ones share the rest.
fn widths(columns: &[Column], total: f32, char_width: f32, padding: f32) -> Vec<f32> {
    let wanted = |column: &Column| (column.chars + 1) as f32 * char_width + 2.0 * padding;
    let mut widths: Vec<f32> = columns.iter().map(wanted).collect();
    let mut order: Vec<usize> = (0..columns.len()).collect();
    order.sort_by_key(|index| columns[*index].chars);
    let mut left = total;
    for (done, index) in order.into_iter().enumerate() {
        widths[index] = widths[index].min(left / (columns.len() - done) as f32);
        left -= widths[index];
    }
    let stretch = total / (total - left).max(1.0);
    widths.into_iter().map(|width| width * stretch).collect()
}
