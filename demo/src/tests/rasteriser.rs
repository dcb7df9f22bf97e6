//! Draws egui's meshes on the CPU, as its GPU backends do: premultiplied and in gamma space.

use std::collections::HashMap;

use eframe::egui::epaint::{ImageData, Primitive, Vertex};
use eframe::egui::{ColorImage, Context, FullOutput, Pos2, Rect, TextureId, TexturesDelta, pos2};
use egui_kittest::TestRenderer;
use image::RgbaImage;

/// Corners snap to this many steps a pixel, so that two triangles agree on their shared edge.
const SUBPIXELS: i64 = 256;

#[derive(Default)]
pub struct Rasteriser {
    textures: HashMap<TextureId, ColorImage>,
}

impl TestRenderer for Rasteriser {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        for (id, changes) in &delta.set {
            for change in changes {
                let ImageData::Color(image) = &change.image;
                let Some([left, top]) = change.pos else {
                    self.textures.insert(*id, ColorImage::clone(image));
                    continue;
                };
                let texture = self.textures.get_mut(id).expect("a patch follows its texture");
                for (y, row) in image.pixels.chunks(image.width().max(1)).enumerate() {
                    let start = (top + y) * texture.width() + left;
                    texture.pixels[start..start + row.len()].copy_from_slice(row);
                }
            }
        }
        delta.clear();
    }

    fn render(&mut self, ctx: &Context, output: &FullOutput) -> Result<RgbaImage, String> {
        let scale = output.pixels_per_point;
        let screen = ctx.content_rect() * scale;
        let black = image::Rgba([0, 0, 0, 255]);
        let mut image = RgbaImage::from_pixel(screen.width() as u32, screen.height() as u32, black);
        for clipped in ctx.tessellate(output.shapes.clone(), scale) {
            let Primitive::Mesh(mesh) = clipped.primitive else {
                return Err("a paint callback needs a GPU".into());
            };
            let texture = self.textures.get(&mesh.texture_id).ok_or("an unknown texture")?;
            let clip = (clipped.clip_rect * scale).intersect(screen);
            for indices in mesh.triangles() {
                let corners = indices.map(|index| mesh.vertices[index as usize]);
                let corners = corners.map(|corner| Vertex { pos: corner.pos * scale, ..corner });
                fill(&mut image, clip, texture, corners);
            }
        }
        Ok(image)
    }
}

type Point = [i64; 2];

fn snap(at: Pos2) -> Point {
    [at.x, at.y].map(|value| (value * SUBPIXELS as f32).round() as i64)
}

/// Twice the signed area of a triangle.
fn area(a: Point, b: Point, c: Point) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn fill(image: &mut RgbaImage, clip: Rect, texture: &ColorImage, mut corners: [Vertex; 3]) {
    let mut points = corners.map(|corner| snap(corner.pos));
    let whole = area(points[0], points[1], points[2]);
    if whole < 0 {
        corners.swap(0, 1);
        points.swap(0, 1);
    } else if whole == 0 {
        return;
    }
    let edges = [[1, 2], [2, 0], [0, 1]].map(|ends| ends.map(|end| points[end]));
    // A pixel on an edge belongs to the triangle for which that is a top or a left one.
    let least = edges.map(|[from, to]| i64::from((to[1], from[0]) > (from[1], to[0])));
    let colours = corners.map(|corner| corner.color.to_array().map(f32::from));
    let is_plain = corners.iter().all(|corner| corner.uv == corners[0].uv);
    let plain_texel = is_plain.then(|| sample(texture, corners[0].uv));

    let bounds = Rect::from_points(&corners.map(|corner| corner.pos)).expand(1.0).intersect(clip);
    for y in bounds.top().round() as i64..bounds.bottom().round() as i64 {
        for x in bounds.left().round() as i64..bounds.right().round() as i64 {
            let centre = [x * SUBPIXELS + SUBPIXELS / 2, y * SUBPIXELS + SUBPIXELS / 2];
            let part = |edge: usize| area(edges[edge][0], edges[edge][1], centre);
            let parts = [part(0), part(1), part(2)];
            if parts[0] < least[0] || parts[1] < least[1] || parts[2] < least[2] {
                continue;
            }
            let mix = |a: f32, b: f32, c: f32| {
                (a * parts[0] as f32 + b * parts[1] as f32 + c * parts[2] as f32)
                    / whole.abs() as f32
            };
            let texel = plain_texel.unwrap_or_else(|| {
                let [a, b, c] = corners.map(|corner| corner.uv);
                sample(texture, pos2(mix(a.x, b.x, c.x), mix(a.y, b.y, c.y)))
            });
            let source =
                |at: usize| mix(colours[0][at], colours[1][at], colours[2][at]) * texel[at];
            let kept = 1.0 - source(3) / 255.0;
            let pixel = &mut image.get_pixel_mut(x as u32, y as u32).0;
            for channel in [0, 1, 2] {
                pixel[channel] = (source(channel) + f32::from(pixel[channel]) * kept + 0.5) as u8;
            }
        }
    }
}

/// The four nearest texels, weighted, from 0 to 1.
fn sample(texture: &ColorImage, uv: Pos2) -> [f32; 4] {
    let neighbours = |at: f32, size: usize| {
        let at = (at * size as f32 - 0.5).max(0.0);
        let index = |offset: usize| (at as usize + offset).min(size - 1);
        [(index(0), 1.0 - at.fract()), (index(1), at.fract())]
    };
    let mut sum = [0.0; 4];
    for (y, down) in neighbours(uv.y, texture.height()) {
        for (x, across) in neighbours(uv.x, texture.width()) {
            for (sum, value) in sum.iter_mut().zip(texture[(x, y)].to_array()) {
                *sum += f32::from(value) / 255.0 * down * across;
            }
        }
    }
    sum
}
