//! Sets plain ASCII code from glyphs that egui has laid out once. The result is egui's own, without
//! the shaping, which is most of what a new or resized piece of code would cost.

use std::sync::Arc;

use egui::{
    Color32, FontFamily, Galley, Rect, TextFormat, Ui,
    emath::GuiRounding,
    epaint::{
        Mesh, Vertex,
        text::{Glyph, PlacedRow, Row, RowVisuals},
    },
    mutex::Mutex,
    pos2,
    text::LayoutJob,
    vec2,
};

use super::shared;
use crate::base::phrases::witness;

/// egui draws a glyph at one of four places within a pixel.
const PHASES: usize = 4;
/// A font that joins or kerns any of these is left to egui.
const SAMPLE: &str = "AVTo ffi -> => != == <= :: // ++ __ www 0x1";
const MOST_TYPEFACES: usize = 8;

#[derive(Default)]
struct Typefaces(Mutex<Vec<Typeface>>);

struct Typeface {
    format: TextFormat,
    witness: Arc<Galley>,
    /// Only egui can make a galley and a row, so this one of no text is copied.
    blank: Arc<Galley>,
    stamps: Vec<Stamp>,
    /// By character and phase.
    indices: Vec<Option<u16>>,
    is_exact: bool,
}

/// A glyph in the first pixel of a row, with its corners unless it is blank.
struct Stamp {
    glyph: Glyph,
    corners: Option<[Vertex; 4]>,
}

/// The index of a stamp, and how far to the right it goes.
type Placed = (usize, f32);

/// Takes `job` and wraps it at `width`, if it is such code in one plain format.
pub(super) fn layout(ui: &Ui, job: &mut LayoutJob, width: f32) -> Option<Arc<Galley>> {
    let [section] = &job.sections[..] else { return None };
    let TextFormat { font_id, line_height, valign, color, expand_bg, .. } = &section.format;
    let format = TextFormat {
        line_height: *line_height,
        valign: *valign,
        expand_bg: *expand_bg,
        ..TextFormat::simple(font_id.clone(), *color)
    };
    let is_plain = font_id.family == FontFamily::Monospace
        && section.format == format
        && section.leading_space == 0.0
        && job.text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n'));
    if !is_plain {
        return None;
    }
    let (format, witness) = (TextFormat { color: Color32::WHITE, ..format }, witness(ui));
    let all = shared::<Typefaces>(ui.ctx());
    let mut all = all.0.lock();
    let known = all.iter().position(|it| Arc::ptr_eq(&it.witness, &witness) && it.format == format);
    let index = known.unwrap_or_else(|| {
        all.truncate(MOST_TYPEFACES - 1);
        all.insert(0, Typeface::new(ui, format, witness));
        0
    });
    let mut galley =
        all.get_mut(index).filter(|it| it.is_exact)?.set(ui, &job.text, *color, width)?;
    galley.job = Arc::new(std::mem::take(job));
    Some(Arc::new(galley))
}

impl Typeface {
    fn new(ui: &Ui, format: TextFormat, witness: Arc<Galley>) -> Self {
        let job = |text: &str| LayoutJob::simple_format(text.to_owned(), format.clone());
        let [shaped, blank] = [SAMPLE, ""].map(|text| ui.painter().layout_job(job(text)));
        let (stamps, indices) = (Vec::new(), vec![None; 128 * PHASES]);
        let mut typeface = Self { format, witness, blank, stamps, indices, is_exact: false };
        let set = typeface.set(ui, SAMPLE, Color32::WHITE, f32::INFINITY);
        typeface.is_exact = set.is_some_and(|set| looks_the_same(&set, &shaped));
        typeface
    }

    /// The index of a stamp, which is made if it is new.
    fn find(&mut self, ui: &Ui, byte: u8, phase: usize) -> Option<usize> {
        let index = &mut self.indices[usize::from(byte) * PHASES + phase];
        if index.is_none() {
            let mut job = LayoutJob::default();
            let indent = phase as f32 / PHASES as f32 / self.blank.pixels_per_point;
            job.append(&char::from(byte).to_string(), indent, self.format.clone());
            let galley = ui.painter().layout_job(job);
            let row = galley.rows.first()?;
            let [glyph] = row.glyphs[..] else { return None };
            *index = u16::try_from(self.stamps.len()).ok();
            self.stamps
                .push(Stamp { glyph, corners: row.visuals.mesh.vertices[..].try_into().ok() });
        }
        index.map(usize::from)
    }

    fn set(&mut self, ui: &Ui, text: &str, colour: Color32, width: f32) -> Option<Galley> {
        let (scale, blank) = (self.blank.pixels_per_point, self.blank.rows.first()?.row.clone());
        let width = width.max(1.0).round();
        let mut galley = Galley::clone(&self.blank);
        galley.rows.clear();
        let (mut top, mut line_of_stamps) = (0.0, Vec::new());
        for line in text.split('\n') {
            line_of_stamps.clear();
            line_of_stamps.reserve(line.len());
            let mut pixels = 0.0;
            for byte in line.bytes() {
                let step = (pixels * PHASES as f32 + 0.5) as usize;
                let stamp = self.find(ui, byte, step % PHASES)?;
                line_of_stamps.push((stamp, (step / PHASES) as f32 / scale));
                pixels += self.stamps[stamp].glyph.advance_width * scale;
            }
            let (mut rest, fits) = (&line_of_stamps[..], pixels / scale <= width + 0.5);
            let mut kept = 1;
            loop {
                let end =
                    if fits { rest.len() } else { row_end(&self.stamps, rest, width, &mut kept) };
                let (now, later) = rest.split_at(end);
                let mut row = row_of(&blank, &self.stamps, now, colour);
                row.size.x = if fits { pixels / scale } else { row.size.x };
                let (pos, ends_with_newline) = (pos2(0.0, top), later.is_empty());
                top = (top + row.size.y).round_to_pixels(scale);
                galley.rect |= Rect::from_min_size(pos, row.size);
                galley.mesh_bounds |= row.visuals.mesh_bounds.translate(pos.to_vec2());
                galley.num_vertices += row.visuals.mesh.vertices.len();
                galley.num_indices += row.visuals.mesh.indices.len();
                galley.rows.push(PlacedRow { pos, row: Arc::new(row), ends_with_newline });
                rest = later;
                if ends_with_newline {
                    break;
                }
            }
        }
        galley.rows.last_mut()?.ends_with_newline = false;
        galley.rect = galley.rect.round_ui();
        Some(galley)
    }
}

/// How many go into the first row. It ends where egui would end it, which does not measure
/// the `kept` stamps again that it has carried over from the row above.
fn row_end(stamps: &[Stamp], line: &[Placed], width: f32, kept: &mut usize) -> usize {
    let left = line.first().map_or(0.0, |(_, x)| *x);
    let overflows = |&(stamp, x): &Placed| x + stamps[stamp].glyph.max_x() - left > width + 0.5;
    let Some(room) = line.iter().skip(*kept).position(overflows).map(|at| at + *kept) else {
        return line.len();
    };
    let breaks: [fn(&char) -> bool; 3] =
        [char::is_ascii_whitespace, |it| *it == '-', char::is_ascii_punctuation];
    let last = |is_it: fn(&char) -> bool| {
        line[..room].iter().rposition(|(stamp, _)| is_it(&stamps[*stamp].glyph.chr))
    };
    let end = breaks.into_iter().find_map(last).map_or(room, |at| at + 1);
    *kept = room - end + 1;
    end
}

fn row_of(blank: &Row, stamps: &[Stamp], line: &[Placed], color: Color32) -> Row {
    let left = line.first().map_or(0.0, |(_, x)| *x);
    let (mut row, mut mesh, mut mesh_bounds) = (blank.clone(), Mesh::default(), Rect::NOTHING);
    row.glyphs.reserve(line.len());
    mesh.reserve_vertices(4 * line.len());
    mesh.reserve_triangles(2 * line.len());
    for &(stamp, x) in line {
        let Stamp { glyph, corners } = &stamps[stamp];
        let (by, first) = (vec2(x - left, 0.0), mesh.vertices.len() as u32);
        let mut glyph = *glyph;
        (glyph.pos, glyph.first_vertex) = (glyph.pos + by, first);
        row.glyphs.push(glyph);
        if let Some(corners) = corners {
            let corners = corners.map(|it| Vertex { pos: it.pos + by, color, ..it });
            mesh_bounds |= Rect::from_min_max(corners[0].pos, corners[3].pos);
            mesh.vertices.extend_from_slice(&corners);
            mesh.indices.extend_from_slice(&[0, 1, 2, 2, 1, 3].map(|corner| first + corner));
        }
    }
    row.size.x = row.glyphs.last().map_or(0.0, Glyph::max_x);
    let glyph_vertex_range = 0..mesh.vertices.len();
    row.visuals = RowVisuals { mesh, mesh_bounds, glyph_index_start: 0, glyph_vertex_range };
    row
}

fn looks_the_same(one: &Galley, other: &Galley) -> bool {
    let vertices = |galley: &Galley| -> Vec<Vertex> {
        let placed = galley.rows.iter().flat_map(|row| {
            let moved = |it: &Vertex| Vertex { pos: it.pos + row.pos.to_vec2(), ..*it };
            row.visuals.mesh.vertices.iter().map(moved)
        });
        placed.collect()
    };
    let (one, other) = (vertices(one), vertices(other));
    let agree = |(a, b): (&Vertex, &Vertex)| {
        (a.uv, a.color) == (b.uv, b.color) && a.pos.distance(b.pos) < 0.01
    };
    one.len() == other.len() && one.iter().zip(&other).all(agree)
}

#[cfg(test)]
mod tests {
    use egui::{FontDefinitions, FontId};
    use egui_kittest::Harness;

    use super::*;

    fn job(text: &str) -> LayoutJob {
        let format = TextFormat::simple(FontId::monospace(13.0), Color32::GOLD);
        LayoutJob::simple_format(text.into(), TextFormat { line_height: Some(20.0), ..format })
    }

    #[test]
    fn code_is_set_and_wrapped_as_egui_does_it() {
        let pieces = ["let", "x_y", " ", "  ", "\t", "\n", "-", "::", "(", "Wide0123456789", "~"];
        for (seed, scale) in [(1, 1.0), (2, 1.25), (3, 2.0)] {
            let check = |ui: &mut Ui| {
                let mut random = fastrand::Rng::with_seed(seed);
                for _ in 0..150 {
                    let count = random.usize(..40);
                    let text: String = (0..count).filter_map(|_| random.choice(pieces)).collect();
                    let (mut job, width) = (job(&text), 60.0 + random.f32() * 400.0);
                    let set = layout(ui, &mut job.clone(), width).unwrap();
                    job.wrap.max_width = width;
                    let shaped = ui.painter().layout_job(job);
                    let rows = |it: &Galley| -> Vec<_> {
                        it.rows.iter().map(|row| (row.text(), row.ends_with_newline)).collect()
                    };
                    assert_eq!(rows(&set), rows(&shaped), "at {width} and {scale}");
                    assert!(looks_the_same(&set, &shaped), "{text:?} at {width} and {scale}");
                    assert!((set.size() - shaped.size()).length() < 1.0, "{text:?}");
                }
            };
            _ = Harness::builder().with_pixels_per_point(scale).build_ui(check);
        }
    }

    #[test]
    fn other_scripts_and_a_font_that_kerns_are_left_to_egui() {
        let mut harness = Harness::new_ui_state(
            |ui, taken| {
                *taken = ["size", "größe"].map(|it| layout(ui, &mut job(it), 99.0).is_some())
            },
            [false; 2],
        );
        assert_eq!(*harness.state(), [true, false]);
        let mut fonts = FontDefinitions::default();
        let proportional = fonts.families[&FontFamily::Proportional].clone();
        fonts.families.insert(FontFamily::Monospace, proportional);
        harness.ctx.set_fonts(fonts);
        harness.run_steps(2);
        assert_eq!(*harness.state(), [false; 2]);
    }
}
