//! Shapes that are tessellated once and then only copied into each frame.

use std::sync::Arc;

use egui::{
    Color32, Context, FontId, Galley, Mesh, Painter, Pos2, Shape, Vec2, emath::TSTransform,
    epaint::Tessellator, text::LayoutJob,
};

/// About a third of the area is text, with four vertices for a character.
const POINTS_PER_VERTEX: f32 = 48.0;
const MOST_RESERVED: usize = 1 << 16;

/// For shapes without text.
pub(crate) fn tessellate(ctx: &Context, shapes: impl IntoIterator<Item = Shape>) -> Mesh {
    let options = ctx.tessellation_options(|options| *options);
    let mut tessellator = Tessellator::new(ctx.pixels_per_point(), options, [1, 1], Vec::new());
    let mut mesh = Mesh::default();
    shapes.into_iter().for_each(|shape| tessellator.tessellate_shape(shape, &mut mesh));
    mesh
}

pub(crate) fn paint(painter: &Painter, mesh: Arc<Mesh>, offset: Vec2) {
    let index = painter.add(mesh);
    painter.ctx().graphics_mut(|layers| {
        layers.entry(painter.layer_id()).mutate_shape(index, |shape| {
            shape.transform_after_tessellation = TSTransform::from_translation(offset);
        });
    });
}

/// Has egui make room for a page of text of this size, through a galley that claims the vertices
/// and draws nothing. Growing the page's mesh step by step takes an eighth of a frame.
pub(crate) fn reserve(painter: &Painter, size: Vec2) {
    let job = LayoutJob::simple_singleline(" ".into(), FontId::default(), Color32::TRANSPARENT);
    let mut galley = Galley::clone(&painter.layout_job(job));
    galley.rows.clear();
    galley.rect = egui::Rect::ZERO;
    galley.num_vertices = ((size.x * size.y / POINTS_PER_VERTEX) as usize).min(MOST_RESERVED);
    galley.num_indices = 2 * galley.num_vertices;
    painter.galley(Pos2::ZERO, Arc::new(galley), Color32::TRANSPARENT);
}
