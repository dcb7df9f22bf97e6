//! The text that a frame shows, read back from its shapes.

use std::sync::Arc;

use egui::{FontFamily, Galley, Pos2, Rect, Shape, epaint::ClippedShape};

#[derive(Default)]
pub struct Screen(pub Vec<Text>);

pub struct Text {
    pub at: Pos2,
    pub galley: Arc<Galley>,
    /// The part that is not clipped.
    pub visible: Rect,
}

impl Text {
    pub fn is_code(&self) -> bool {
        let mut fonts = self.galley.job.sections.iter().map(|section| &section.format.font_id);
        fonts.all(|font| font.family == FontFamily::Monospace)
    }

    pub fn is_coloured(&self) -> bool {
        let vertices = self.galley.rows.iter().flat_map(|row| &row.visuals.mesh.vertices);
        let mut colours = vertices.map(|vertex| vertex.color);
        colours.next().is_some_and(|first| colours.any(|colour| colour != first))
    }
}

impl Screen {
    pub fn of(shapes: &[ClippedShape]) -> Self {
        let mut screen = Self::default();
        shapes.iter().for_each(|clipped| screen.add(&clipped.shape, clipped.clip_rect));
        screen
    }

    fn add(&mut self, shape: &Shape, clip: Rect) {
        match shape {
            Shape::Vec(shapes) => shapes.iter().for_each(|shape| self.add(shape, clip)),
            Shape::Text(text) => {
                let visible = text.galley.rect.translate(text.pos.to_vec2()).intersect(clip);
                if visible.is_positive() {
                    self.0.push(Text { at: text.pos, galley: text.galley.clone(), visible });
                }
            }
            _ => {}
        }
    }

    pub fn find(&self, needle: &str) -> Option<Pos2> {
        Some(self.0.iter().find(|text| text.galley.text().contains(needle))?.visible.center())
    }

    /// Stops the run unless the frame shows what is meant to be measured.
    #[track_caller]
    pub fn expect(&self, needle: &str, at_least: usize) {
        let texts = || self.0.iter().map(|text| text.galley.text());
        let found: usize = texts().map(|text| text.matches(needle).count()).sum();
        assert!(found >= at_least, "{found} of {needle:?} in {:#?}", texts().collect::<Vec<_>>());
    }
}
