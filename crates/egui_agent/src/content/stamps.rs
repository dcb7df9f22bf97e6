//! Builds galleys from glyphs that egui has laid out before. The result looks as egui's would,
//! without the shaping, which is most of what a layout costs.

use std::sync::Arc;

use egui::{
    Color32, Galley, Rect,
    emath::GuiRounding,
    epaint::{
        Mesh, Vertex,
        text::{Glyph, PlacedRow, Row, RowVisuals},
    },
    pos2,
    text::LayoutJob,
    vec2,
};

/// A glyph as it lay in its row, with its corners unless it is blank.
pub(super) struct Stamp {
    pub glyph: Glyph,
    corners: Option<[Vertex; 4]>,
}

impl Stamp {
    pub fn all_of(row: &Row) -> impl Iterator<Item = Self> {
        row.glyphs.iter().map(|&glyph| {
            let vertices = row.visuals.mesh.vertices.get(glyph.first_vertex as usize..);
            let corners = vertices.filter(|_| !glyph.uv_rect.is_nothing());
            Self { glyph, corners: corners.and_then(<[_]>::first_chunk).copied() }
        })
    }
}

/// The index of a stamp, and how far to the right it moves.
pub(super) type Placed = (usize, f32);

/// A galley in the making, whose rows are all of one height.
pub(super) struct Page {
    galley: Galley,
    blank: Row,
    limit: f32,
    /// In place of that of the stamps.
    pub colour: Option<Color32>,
}

impl Page {
    /// Only egui can make a galley and a row, so they are copied from `model`.
    pub fn new(model: &Galley, width: f32) -> Option<Self> {
        let mut blank = Row::clone(model.rows.last()?);
        (blank.glyphs, blank.visuals) = Default::default();
        let mut galley = model.clone();
        galley.rows.clear();
        (galley.rect, galley.mesh_bounds) = (Rect::ZERO, Rect::NOTHING);
        (galley.num_vertices, galley.num_indices) = (0, 0);
        // egui rounds the width, and lets a row exceed it by this much.
        Some(Self { galley, blank, limit: width.max(1.0).round() + 0.5, colour: None })
    }

    /// Adds a line of text of this `length`, in as many rows as it takes.
    pub fn add_line(&mut self, stamps: &[Stamp], line: &[Placed], length: f32) {
        if length <= self.limit {
            return self.add_row(stamps, line, 0.0..length, true);
        }
        let left_of = |&(stamp, x): &Placed| x + stamps[stamp].glyph.pos.x;
        let right_of = |&(stamp, x): &Placed| x + stamps[stamp].glyph.max_x();
        let (mut start, mut left) = (0, 0.0);
        for (at, placed) in line.iter().enumerate() {
            if at > start && right_of(placed) - left > self.limit {
                let end = start + row_length(stamps, &line[start..at]);
                self.add_row(stamps, &line[start..end], left..right_of(&line[end - 1]), false);
                (start, left) = (end, left_of(&line[end]));
            }
        }
        self.add_row(stamps, &line[start..], left..line.last().map_or(left, right_of), true);
    }

    pub fn finish(mut self, job: Arc<LayoutJob>) -> Galley {
        self.galley.rows.last_mut().into_iter().for_each(|row| row.ends_with_newline = false);
        (self.galley.rect, self.galley.job) = (self.galley.rect.round_ui(), job);
        self.galley
    }

    fn add_row(
        &mut self,
        stamps: &[Stamp],
        line: &[Placed],
        across: std::ops::Range<f32>,
        ends_with_newline: bool,
    ) {
        let (mut row, mut mesh) = (self.blank.clone(), Mesh::default());
        let mut mesh_bounds = Rect::NOTHING;
        row.glyphs.reserve(line.len());
        mesh.reserve_vertices(4 * line.len());
        mesh.reserve_triangles(2 * line.len());
        for &(stamp, x) in line {
            let (by, first) = (vec2(x - across.start, 0.0), mesh.vertices.len() as u32);
            let Stamp { mut glyph, ref corners } = stamps[stamp];
            (glyph.pos, glyph.first_vertex) = (glyph.pos + by, first);
            row.glyphs.push(glyph);
            for &Vertex { pos, uv, color } in corners.iter().flatten() {
                mesh_bounds.extend_with(pos + by);
                mesh.vertices.push(Vertex {
                    pos: pos + by,
                    uv,
                    color: self.colour.unwrap_or(color),
                });
            }
            if corners.is_some() {
                mesh.indices.extend_from_slice(&[0, 1, 2, 2, 1, 3].map(|corner| first + corner));
            }
        }
        let galley = &mut self.galley;
        let pos = pos2(0.0, galley.rect.bottom().round_to_pixels(galley.pixels_per_point));
        row.size.x = across.end - across.start;
        galley.rect |= Rect::from_min_size(pos, row.size);
        galley.mesh_bounds |= mesh_bounds.translate(pos.to_vec2());
        galley.num_vertices += mesh.vertices.len();
        galley.num_indices += mesh.indices.len();
        let glyph_vertex_range = 0..mesh.vertices.len();
        row.visuals = RowVisuals { mesh, mesh_bounds, glyph_index_start: 0, glyph_vertex_range };
        galley.rows.push(PlacedRow { pos, row: Arc::new(row), ends_with_newline });
    }
}

/// How many of those that fit stay in the row. These are egui's rules for text with spaces.
fn row_length(stamps: &[Stamp], fitting: &[Placed]) -> usize {
    let breaks: [fn(char) -> bool; 3] =
        [|it| it.is_whitespace() && it != '\u{a0}', |it| it == '-', |it| it.is_ascii_punctuation()];
    let last = |is_it: fn(char) -> bool| {
        fitting.iter().rposition(|(stamp, _)| is_it(stamps[*stamp].glyph.chr))
    };
    breaks.into_iter().find_map(last).map_or(fitting.len(), |at| at + 1)
}

/// Whether both draw the same glyphs, at most `tolerance` points apart.
pub(super) fn look_alike(one: &Galley, other: &Galley, tolerance: f32) -> bool {
    let vertices = |galley: &Galley| -> Vec<Vertex> {
        let placed = galley.rows.iter().flat_map(|row| {
            let moved = |it: &Vertex| Vertex { pos: it.pos + row.pos.to_vec2(), ..*it };
            row.visuals.mesh.vertices.iter().map(moved)
        });
        placed.collect()
    };
    let (one, other) = (vertices(one), vertices(other));
    let agree = |(a, b): (&Vertex, &Vertex)| {
        (a.uv, a.color) == (b.uv, b.color) && a.pos.distance(b.pos) <= tolerance
    };
    one.len() == other.len() && one.iter().zip(&other).all(agree)
}
