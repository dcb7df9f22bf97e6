//! Sets plain ASCII code from one stamp for each character.

use std::sync::Arc;

use egui::{Color32, FontFamily, Galley, TextFormat, Ui, mutex::Mutex, text::LayoutJob};

use super::{
    shared,
    stamps::{Page, Stamp, look_alike},
};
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
    /// Of no text.
    blank: Arc<Galley>,
    stamps: Vec<Stamp>,
    /// By character and phase.
    indices: Vec<Option<u16>>,
    is_exact: bool,
}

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
    let page = all.get_mut(index).filter(|it| it.is_exact)?.set(ui, &job.text, *color, width)?;
    Some(page.finish(std::mem::take(job).into()).into())
}

impl Typeface {
    fn new(ui: &Ui, format: TextFormat, witness: Arc<Galley>) -> Self {
        let job = |text: &str| LayoutJob::simple_format(text.to_owned(), format.clone());
        let [shaped, blank] = [SAMPLE, ""].map(|text| ui.painter().layout_job(job(text)));
        let (stamps, indices) = (Vec::new(), vec![None; 128 * PHASES]);
        let mut typeface = Self { format, witness, blank, stamps, indices, is_exact: false };
        let set = typeface.set(ui, SAMPLE, Color32::WHITE, f32::INFINITY);
        typeface.is_exact =
            set.is_some_and(|set| look_alike(&set.finish(shaped.job.clone()), &shaped, 0.01));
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
            let stamp = Stamp::all_of(galley.rows.first()?).next()?;
            *index = u16::try_from(self.stamps.len()).ok();
            self.stamps.push(stamp);
        }
        index.map(usize::from)
    }

    fn set(&mut self, ui: &Ui, text: &str, colour: Color32, width: f32) -> Option<Page> {
        let (mut page, scale) = (Page::new(&self.blank, width)?, self.blank.pixels_per_point);
        page.colour = Some(colour);
        let mut placed = Vec::new();
        for line in text.split('\n') {
            placed.clear();
            placed.reserve(line.len());
            let mut pixels = 0.0;
            for byte in line.bytes() {
                let step = (pixels * PHASES as f32 + 0.5) as usize;
                let stamp = self.find(ui, byte, step % PHASES)?;
                placed.push((stamp, (step / PHASES) as f32 / scale));
                pixels += self.stamps[stamp].glyph.advance_width * scale;
            }
            page.add_line(&self.stamps, &placed, pixels / scale);
        }
        Some(page)
    }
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
                    assert!(look_alike(&set, &shaped, 0.01), "{text:?} at {width} and {scale}");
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
