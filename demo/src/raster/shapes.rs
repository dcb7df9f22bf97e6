//! Filling triangles and rectangles whose corners are in pixels.

use std::ops::Range;

use egui::epaint::Vertex;
use egui::{Color32, ColorImage, Pos2, Rect, Vec2, pos2};

use super::colour::{over, sample, tinted};

/// Corners snap to this many steps a pixel, so that two triangles agree on their shared edge.
const STEPS: i64 = 256;
/// In pixels. Within it, no product of two distances overflows.
const REACH: f32 = 2_000_000.0;

type Point = [i64; 2];

pub struct Brush<'a> {
    picture: &'a mut ColorImage,
    /// The columns and the rows that may be painted.
    clip: [Range<i64>; 2],
    texture: &'a ColorImage,
}

impl<'a> Brush<'a> {
    pub fn new(picture: &'a mut ColorImage, clip: Rect, texture: &'a ColorImage) -> Self {
        let clip = [0, 1].map(|axis| {
            let inside = |at: f32| (at.round() as i64).clamp(0, picture.size[axis] as i64);
            inside(clip.min[axis])..inside(clip.max[axis])
        });
        Self { picture, clip, texture }
    }

    /// Paints an upright rectangle of one colour, either plain or with a texel for each pixel.
    /// Returns false, and paints nothing, if the corners make anything else.
    pub fn rectangle(&mut self, [first, right, below, last]: [Vertex; 4]) -> bool {
        let spans = |of: fn(&Vertex) -> Pos2| {
            let (min, max) = (of(&first), of(&last));
            is_same(of(&right), pos2(max.x, min.y)) && is_same(of(&below), pos2(min.x, max.y))
        };
        let is_upright = spans(|corner| corner.pos)
            && spans(|corner| corner.uv)
            && (last.pos - first.pos).min_elem() >= 0.0;
        if !is_upright || [right.color, below.color, last.color] != [first.color; 3] {
            return false;
        }
        let (min, max) = (snap(first.pos), snap(last.pos));
        let (columns, rows) = (self.centres(0, min[0], max[0]), self.centres(1, min[1], max[1]));
        if columns.is_empty() {
            return true;
        }
        if is_same(first.uv, last.uv) {
            let colour = tinted(sample(self.texture, first.uv), first.color);
            rows.for_each(|y| fill(self.span(y, &columns), colour));
            return true;
        }
        let Some([right_by, down_by]) = self.shift_to_texels(first, last) else { return false };
        let texture = self.texture;
        for y in rows {
            let start = (y + down_by) * texture.width() as i64 + columns.start + right_by;
            let texels = texture.pixels.get(start as usize..).unwrap_or_default();
            for (pixel, texel) in self.span(y, &columns).iter_mut().zip(texels) {
                if *texel != Color32::TRANSPARENT {
                    *pixel = over(tinted(*texel, first.color), *pixel);
                }
            }
        }
        true
    }

    /// From a pixel to its texel, if that is the same whole number throughout the rectangle.
    fn shift_to_texels(&self, first: Vertex, last: Vertex) -> Option<Point> {
        let size = Vec2::new(self.texture.width() as f32, self.texture.height() as f32);
        let shift = |corner: Vertex| corner.uv.to_vec2() * size - corner.pos.to_vec2();
        let whole = shift(first).round();
        let fits = |corner: Vertex| {
            (shift(corner) - whole).abs().max_elem() < 0.01
                && Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)).contains(corner.uv)
        };
        (fits(first) && fits(last)).then_some([whole.x as i64, whole.y as i64])
    }

    pub fn triangle(&mut self, mut corners: [Vertex; 3]) {
        let mut points = corners.map(|corner| snap(corner.pos));
        let whole = area(points[0], points[1], points[2]);
        if whole < 0 {
            corners.swap(0, 1);
            points.swap(0, 1);
        } else if whole == 0 {
            return;
        }
        let [columns, rows] = [0, 1].map(|axis| {
            let [a, b, c] = points.map(|point| point[axis]);
            self.centres(axis, a.min(b).min(c), a.max(b).max(c))
        });
        if columns.is_empty() {
            return;
        }
        // Each lies opposite a corner, whose weight grows with the distance from it.
        let edges = [[1, 2], [2, 0], [0, 1]].map(|[from, to]| Edge(points[from], points[to]));
        let texture = self.texture;
        let [a, b, c] = corners;
        let texel = (is_same(a.uv, b.uv) && is_same(a.uv, c.uv)).then(|| sample(texture, a.uv));
        let tint = (a.color == b.color && a.color == c.color).then_some(a.color);
        let channels = corners.map(|corner| corner.color.to_array().map(f32::from));
        let per_area = 1.0 / whole.abs() as f32;
        let [_, b_step, c_step] = edges.map(|edge| edge.growth() as f32 * per_area);

        for y in rows {
            let inside = edges.iter().fold(columns.clone(), |columns, edge| edge.cut(y, columns));
            if inside.is_empty() {
                continue;
            }
            let pixels = self.span(y, &inside);
            if let Some((texel, tint)) = texel.zip(tint) {
                fill(pixels, tinted(texel, tint));
                continue;
            }
            let weight = |edge: usize| edges[edge].distance(inside.start, y) as f32 * per_area;
            let (b_start, c_start) = (weight(1), weight(2));
            for (pixel, x) in pixels.iter_mut().zip(0_u32..) {
                let (of_b, of_c) = (b_start + b_step * x as f32, c_start + c_step * x as f32);
                let mix = |a: f32, b: f32, c: f32| a + (b - a) * of_b + (c - a) * of_c;
                let texel = texel.unwrap_or_else(|| {
                    sample(texture, pos2(mix(a.uv.x, b.uv.x, c.uv.x), mix(a.uv.y, b.uv.y, c.uv.y)))
                });
                let tint = tint.unwrap_or_else(|| {
                    let [a, b, c] = &channels;
                    let channel = |at: usize| (mix(a[at], b[at], c[at]) + 0.5) as u8;
                    Color32::from_rgba_premultiplied(channel(0), channel(1), channel(2), channel(3))
                });
                *pixel = over(tinted(texel, tint), *pixel);
            }
        }
    }

    /// The unclipped pixels along this axis whose centres lie from `min` up to `max`.
    fn centres(&self, axis: usize, min: i64, max: i64) -> Range<i64> {
        let first_from = |at: i64| (at + STEPS / 2 - 1).div_euclid(STEPS);
        first_from(min).max(self.clip[axis].start)..first_from(max).min(self.clip[axis].end)
    }

    fn span(&mut self, y: i64, columns: &Range<i64>) -> &mut [Color32] {
        let row = y as usize * self.picture.width();
        &mut self.picture.pixels[row + columns.start as usize..row + columns.end as usize]
    }
}

/// From one corner to the next, with the triangle on its right.
#[derive(Clone, Copy)]
struct Edge(Point, Point);

impl Edge {
    /// How far inside a pixel's centre is, as an area.
    fn distance(&self, x: i64, y: i64) -> i64 {
        area(self.0, self.1, [x * STEPS + STEPS / 2, y * STEPS + STEPS / 2])
    }

    /// What the distance gains from one pixel to its right neighbour.
    fn growth(&self) -> i64 {
        (self.0[1] - self.1[1]) * STEPS
    }

    /// Those of a row's columns that are inside.
    fn cut(&self, y: i64, Range { start, end }: Range<i64>) -> Range<i64> {
        // A pixel on an edge belongs to the triangle for which that is a top or a left one.
        let least = i64::from((self.1[1], self.0[0]) > (self.0[1], self.1[0]));
        let (spare, growth) = (self.distance(0, y) - least, self.growth());
        match growth {
            0 if spare < 0 => start..start,
            0 => start..end,
            1.. => start.max(-spare.div_euclid(growth))..end,
            _ => start..end.min(spare.div_euclid(-growth) + 1),
        }
    }
}

/// egui's own `==` panics on NaN in a debug build.
fn is_same(a: Pos2, b: Pos2) -> bool {
    a.x == b.x && a.y == b.y
}

fn snap(at: Pos2) -> Point {
    let snap = |value: f32| (value.clamp(-REACH, REACH) * STEPS as f32 + 0.5).floor() as i64;
    [snap(at.x), snap(at.y)]
}

/// Twice the signed area of a triangle.
fn area(a: Point, b: Point, c: Point) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn fill(pixels: &mut [Color32], colour: Color32) {
    if colour.is_opaque() {
        pixels.fill(colour);
    } else if colour != Color32::TRANSPARENT {
        pixels.iter_mut().for_each(|pixel| *pixel = over(colour, *pixel));
    }
}
