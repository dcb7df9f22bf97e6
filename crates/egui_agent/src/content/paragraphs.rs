//! Wraps a paragraph at a new width from the glyphs that it had at the old one.

use std::{collections::VecDeque, sync::Arc};

use egui::{Color32, Galley, Ui, emath::GuiRounding, mutex::Mutex, text::LayoutJob};

use super::{
    shared,
    stamps::{Page, Stamp},
};
use crate::base::phrases::witness;

/// More than a screen shows.
const KEPT: usize = 32;
/// From here on come the scripts whose lines break between any two characters.
const FIRST_WITHOUT_SPACES: char = '\u{2e80}';

/// What egui has wrapped last, each with the witness of its font atlas.
#[derive(Default)]
struct Wrapped(Mutex<VecDeque<[Arc<Galley>; 2]>>);

/// For text that runs from left to right.
pub(super) fn wrap(ui: &Ui, mut job: LayoutJob, width: f32) -> Arc<Galley> {
    job.wrap.max_width = width.max(1.0);
    if !is_regular(&job) {
        return ui.painter().layout_job(job);
    }
    let (all, witness) = (shared::<Wrapped>(ui.ctx()), witness(ui));
    let mut all = all.0.lock();
    let known = all.iter().find(|[its_witness, galley]| {
        Arc::ptr_eq(its_witness, &witness)
            && (&galley.job.text, &galley.job.sections) == (&job.text, &job.sections)
    });
    if let Some(page) = known.and_then(|[_, galley]| wrap_again(galley, width)) {
        return page.finish(job.into()).into();
    }
    let galley = ui.painter().layout_job(job);
    all.truncate(KEPT - 1);
    all.push_front([witness, galley.clone()]);
    galley
}

/// Whether its rows are of one height, and draw nothing but glyphs.
fn is_regular(job: &LayoutJob) -> bool {
    let Some(first) = job.sections.first() else { return false };
    let is_plain = job.sections.iter().map(|section| &section.format).all(|format| {
        format.line_height.is_some()
            && format.line_height == first.format.line_height
            && format.background == Color32::TRANSPARENT
            && format.extra_letter_spacing == 0.0
            && format.underline.is_empty()
            && format.strikethrough.is_empty()
    });
    is_plain && job.text.chars().all(|it| it < FIRST_WITHOUT_SPACES)
}

fn wrap_again(galley: &Galley, width: f32) -> Option<Page> {
    let mut page = Page::new(galley, width)?;
    for rows in galley.rows.split_inclusive(|row| row.ends_with_newline) {
        let count = rows.iter().map(|row| row.glyphs.len()).sum();
        let (mut stamps, mut line) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut length = 0.0_f32;
        for row in rows {
            let left = length.round_to_pixels(galley.pixels_per_point);
            for stamp in Stamp::all_of(row) {
                line.push((stamps.len(), left));
                stamps.push(stamp);
            }
            length = left + row.size.x;
        }
        page.add_line(&stamps, &line, length);
    }
    Some(page)
}

#[cfg(test)]
mod tests {
    use egui::{FontId, TextFormat};
    use egui_kittest::Harness;

    use super::{super::stamps::look_alike, *};

    #[test]
    fn a_paragraph_wraps_again_as_egui_would_wrap_it() {
        let words = ["a ", "Größe ", "well-known ", "office, ", "\n", "x\u{a0}y ", "a.b/long_name"];
        _ = Harness::new_ui(|ui| {
            let (mut random, mut same_breaks) = (fastrand::Rng::with_seed(1), 0);
            for _ in 0..100 {
                let mut job = LayoutJob::default();
                for _ in 0..random.usize(1..40) {
                    let colour = random.choice([Color32::RED, Color32::BLUE]).unwrap();
                    let mut format = TextFormat::simple(FontId::proportional(14.0), colour);
                    (format.line_height, format.italics) = (Some(22.0), random.bool());
                    job.append(random.choice(words).unwrap(), 0.0, format);
                }
                let [before, width] = [(); 2].map(|()| f32::from(random.u16(60..500)));
                wrap(ui, job.clone(), before);
                let again = wrap(ui, job.clone(), width);
                job.wrap.max_width = width;
                let shaped = ui.painter().layout_job(job);
                assert!(!Arc::ptr_eq(&again, &shaped));

                let rows = |it: &Galley| -> Vec<_> {
                    let end = |newline| if newline { "\n" } else { "" };
                    it.rows.iter().map(|row| row.text() + end(row.ends_with_newline)).collect()
                };
                assert_eq!(rows(&again).concat(), shaped.text());
                assert!(again.size().x <= width + 0.5, "{:?} at {width}", rows(&again));
                // Where two rows are joined, a pixel can be gained or lost, and move a word.
                if rows(&again) == rows(&shaped) {
                    same_breaks += 1;
                    assert!(look_alike(&again, &shaped, 3.0), "{:?}", rows(&again));
                }
            }
            assert!(same_breaks >= 90, "{same_breaks}");
        });
    }
}
