//! What lies behind a sheet's text, as one mesh. Cutting it off with a clip rectangle would cost
//! two more calls to the graphics card for each row.

use egui::{Mesh, Pos2, Rect, Shape, StrokeKind, Ui, Vec2, emath::GuiRounding};

use super::sheet::{Frame, Sheet};
use crate::base::meshes;

/// How far a frame reaches past an open end, so that its line there is cut off.
const OVERHANG: f32 = 4.0;

impl Sheet {
    /// Paints the frame with its fills, and the shapes that [`Self::is_in_backdrop`].
    pub(super) fn paint_backdrop(&mut self, ui: &Ui, offset: Vec2) {
        if self.backdrop.is_none() {
            self.backdrop = Some(self.make_backdrop(ui).into());
        }
        if let Some(mesh) = self.backdrop.as_ref().filter(|mesh| !mesh.is_empty()) {
            meshes::paint(
                ui.painter(),
                mesh.clone(),
                offset.round_to_pixels(ui.pixels_per_point()),
            );
        }
    }

    pub(super) fn is_in_backdrop(&self, shape: &Shape) -> bool {
        self.sideways.is_none() && matches!(shape, Shape::Rect(_))
    }

    fn make_backdrop(&self, ui: &Ui) -> Mesh {
        let mut mesh = self.frame.as_ref().map(|it| self.frame_mesh(ui, it)).unwrap_or_default();
        let shapes = self.shapes.iter().filter(|shape| self.is_in_backdrop(shape));
        if shapes.clone().next().is_some() {
            mesh.append(meshes::tessellate(ui.ctx(), shapes.cloned()));
        }
        mesh
    }

    fn frame_mesh(&self, ui: &Ui, &Frame { corner, edges, fill }: &Frame) -> Mesh {
        let (theme, scale) = (&self.theme, ui.pixels_per_point());
        let inside = Rect { min: corner, ..self.rect(Pos2::ZERO) }.round_to_pixels(scale);
        let mut whole = inside;
        whole.min.y -= if edges.top { 0.0 } else { OVERHANG };
        whole.max.y += if edges.bottom { 0.0 } else { OVERHANG };
        let corners = edges.corners(theme.radius);
        let mut fills = Mesh::default();
        for (rect, colour) in &self.fills {
            fills.add_colored_rect(rect.intersect(inside).round_to_pixels(scale), *colour);
        }
        let ground = Shape::rect_filled(whole, corners, fill);
        let line = Shape::rect_stroke(whole, corners, theme.hairline(), StrokeKind::Inside);
        let mut mesh = meshes::tessellate(ui.ctx(), [ground, fills.into(), line]);
        for Pos2 { y, .. } in mesh.vertices.iter_mut().map(|vertex| &mut vertex.pos) {
            *y = if edges.top { *y } else { y.max(inside.top()) };
            *y = if edges.bottom { *y } else { y.min(inside.bottom()) };
        }
        mesh
    }
}
