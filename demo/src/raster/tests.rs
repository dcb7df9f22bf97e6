use egui::epaint::{ImageDelta, WHITE_UV};
use egui::{Pos2, Rect, TextureOptions, pos2, vec2};
use fastrand::Rng;

use super::*;

const SIDE: usize = 24;
const VEIL: Color32 = Color32::from_rgba_premultiplied(100, 0, 0, 100);

fn paint(texture: ColorImage, mesh: Mesh) -> Vec<Color32> {
    let (mut rasteriser, mut delta) = (Rasteriser::default(), TexturesDelta::default());
    delta.push(mesh.texture_id, ImageDelta::full(texture, TextureOptions::LINEAR));
    rasteriser.set_textures(&mut delta);
    let whole = ClippedPrimitive { clip_rect: Rect::EVERYTHING, primitive: Primitive::Mesh(mesh) };
    rasteriser.paint([SIDE; 2], 1.0, Color32::BLACK, &[whole]).pixels.clone()
}

fn white() -> ColorImage {
    ColorImage::filled([1, 1], Color32::WHITE)
}

#[test]
fn triangles_that_share_edges_paint_each_pixel_once() {
    let mut random = Rng::with_seed(1);
    for _ in 0..200 {
        let mut mesh = Mesh::default();
        // On half pixels, so that edges run through centres.
        let mut half_pixels = || f32::from(random.u8(..=2 * SIDE as u8)) / 2.0;
        let hub = pos2(half_pixels(), half_pixels());
        for at in [hub, pos2(-4.0, -4.0), pos2(40.0, -4.0), pos2(40.0, 40.0), pos2(-4.0, 40.0)] {
            mesh.colored_vertex(at, VEIL);
        }
        (1..=4).for_each(|corner| mesh.add_triangle(0, corner, corner % 4 + 1));
        assert_eq!(paint(white(), mesh), [Color32::from_rgb(100, 0, 0); SIDE * SIDE], "{hub:?}");
    }
}

#[test]
fn a_copied_rectangle_looks_like_its_two_triangles() {
    let mut random = Rng::with_seed(2);
    let texels = (0..256).map(|at| match at % 3 {
        0 => Color32::from_rgb(random.u8(..), random.u8(..), random.u8(..)),
        _ => Color32::from_white_alpha(random.u8(..)),
    });
    let texture = ColorImage::new([16, 16], texels.collect());
    for round in 0..300 {
        let corner = pos2(random.i8(-8..28).into(), random.i8(-8..28).into());
        let size = vec2(random.u8(1..9).into(), random.u8(1..9).into());
        let glyph = Rect::from_min_size(pos2(3.0, 5.0), size) / 16.0;
        let (corner, uv) = match round % 3 {
            0 => (corner, glyph),
            1 => (corner + vec2(0.5, 0.25), glyph),
            _ => (corner + vec2(0.5, 0.25), Rect::from_pos(WHITE_UV)),
        };
        let mut mesh = Mesh::default();
        mesh.add_rect_with_uv(Rect::from_min_size(corner, size), uv, Color32::GOLD);
        let copied = paint(texture.clone(), mesh.clone());
        mesh.indices.rotate_left(3);
        assert_eq!(copied, paint(texture.clone(), mesh), "{corner:?} {size:?} {uv:?}");
    }
}

#[test]
fn corners_far_away_or_undefined_leave_the_rest_whole() {
    let mut mesh = Mesh::default();
    for far in [f32::NAN, f32::INFINITY, f32::MAX] {
        let rect = Rect::from_min_max(Pos2::new(-far, -far), Pos2::new(far, 1.0));
        mesh.add_rect_with_uv(rect, Rect::from_min_max(Pos2::ZERO, pos2(far, far)), Color32::RED);
    }
    let pixels = paint(white(), mesh);
    assert_eq!(pixels[..SIDE], [Color32::RED; SIDE]);
    assert!(pixels[SIDE..].iter().all(|pixel| *pixel == Color32::BLACK));
}
