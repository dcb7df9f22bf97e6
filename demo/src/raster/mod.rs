//! Paints egui's meshes on the CPU, as its GPU backends do: premultiplied and in gamma space.
//!
//! Nearly all of a transcript is glyphs and plain fills, which are copied a row at a time. A
//! browser's stand-in for a graphics card runs a shader on each pixel instead.

mod colour;
mod shapes;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{ClippedPrimitive, Color32, ColorImage, Mesh, TextureId, TexturesDelta};
use shapes::Brush;

#[derive(Default)]
pub struct Rasteriser {
    textures: HashMap<TextureId, Arc<ColorImage>>,
    picture: ColorImage,
}

impl Rasteriser {
    /// Takes over the new and changed textures.
    pub fn set_textures(&mut self, delta: &mut TexturesDelta) {
        for (id, changes) in delta.set.drain() {
            for change in changes {
                let ImageData::Color(image) = change.image;
                match (change.pos, self.textures.get_mut(&id)) {
                    (None, _) => _ = self.textures.insert(id, image),
                    (Some(corner), Some(texture)) => patch(Arc::make_mut(texture), corner, &image),
                    (Some(_), None) => {}
                }
            }
        }
    }

    /// Call it after painting, since the frame that frees a texture may still show it.
    pub fn free_textures(&mut self, delta: &mut TexturesDelta) {
        delta.free.drain().for_each(|id| _ = self.textures.remove(&id));
    }

    pub fn paint(
        &mut self,
        size: [usize; 2],
        pixels_per_point: f32,
        background: Color32,
        primitives: &[ClippedPrimitive],
    ) -> &ColorImage {
        self.picture.size = size;
        self.picture.pixels.clear();
        self.picture.pixels.resize(size[0] * size[1], background);
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            if let Primitive::Mesh(mesh) = primitive
                && let Some(texture) = self.textures.get(&mesh.texture_id)
                && !texture.pixels.is_empty()
            {
                let mut brush =
                    Brush::new(&mut self.picture, *clip_rect * pixels_per_point, texture);
                paint_mesh(&mut brush, mesh, pixels_per_point);
            }
        }
        &self.picture
    }
}

fn paint_mesh(brush: &mut Brush, mesh: &Mesh, pixels_per_point: f32) {
    let corner = |index: u32| {
        let vertex = mesh.vertices[index as usize];
        Vertex { pos: vertex.pos * pixels_per_point, ..vertex }
    };
    let mut indices = &mesh.indices[..];
    while let [a, b, c, ref rest @ ..] = *indices {
        indices = rest;
        // egui cuts a rectangle into these two triangles.
        if let [c2, b2, d, ref rest @ ..] = *rest
            && (b, c) == (b2, c2)
            && brush.rectangle([corner(a), corner(b), corner(c), corner(d)])
        {
            indices = rest;
        } else {
            brush.triangle([corner(a), corner(b), corner(c)]);
        }
    }
}

fn patch(texture: &mut ColorImage, [left, top]: [usize; 2], image: &ColorImage) {
    let width = texture.width().max(1);
    let rows = texture.pixels.chunks_mut(width).skip(top);
    for (row, new) in rows.zip(image.pixels.chunks(image.width().max(1))) {
        if let Some(old) = row.get_mut(left..left + new.len()) {
            old.copy_from_slice(new);
        }
    }
}
