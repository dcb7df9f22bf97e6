//! Lays out a Mermaid diagram with merman, and draws its SVG with resvg.

mod labels;
mod letters;
mod literal;
mod mermaid;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use egui_agent_state::figure::{Drawing, Figure, Flaw};
use resvg::usvg::Tree;
use tiny_skia::{Pixmap, Rect, Transform};

use self::{labels::Label, letters::Letters};
use crate::fonts::Font;

/// In pixels.
const MERMAID_TEXT_SIZE: f32 = 16.0;

pub fn draw(figure: &Figure, fonts: &[Font]) -> Option<Drawing> {
    let letters = Arc::new(Letters::new(fonts));
    let svg = match mermaid::svg(figure, &letters)? {
        Ok(svg) => svg,
        Err(flaw) => return Some(flaw.into()),
    };
    let [whole, shapes] = read(&svg, &letters)?;
    let labels = labels::of(whole.root());
    if let Some(character) = labels.iter().find_map(Label::missing_character) {
        return (!letters.have(character)).then(|| Flaw::Character(character).into());
    }
    paint(figure, &shapes, &labels, area(&whole, &labels)?)
}

fn paint(figure: &Figure, shapes: &Tree, labels: &[Label<'_>], area: Rect) -> Option<Drawing> {
    let zoom = figure.text_size / MERMAID_TEXT_SIZE;
    let size = [area.width(), area.height()].map(|side| side * zoom);
    let share = figure.share_that_fits(size);
    let [width, height] = size.map(|side| (side * share) as u32);
    let mut pixels = Pixmap::new(width, height)?;
    let view =
        Transform::from_scale(zoom * share, zoom * share).pre_translate(-area.x(), -area.y());
    resvg::render(shapes, view, &mut pixels.as_mut());
    labels::paint(labels, view, &figure.colours, &mut pixels);
    Some(Drawing::new([width, height], 0.0, share, pixels.take()))
}

/// The diagram with its texts, and without them.
fn read(svg: &str, letters: &Letters) -> Option<[Tree; 2]> {
    let svg = labels::mark(svg);
    let whole = letters.read(&svg).filter(|tree| tree.root().has_children())?;
    Some([whole, letters.read(&svg.replace("<text", "<desc").replace("</text", "</desc"))?])
}

/// Mermaid's own size may end in the middle of a title.
fn area(tree: &Tree, labels: &[Label<'_>]) -> Option<Rect> {
    let own = tree.size().to_rect(0.0, 0.0)?;
    labels.iter().try_fold(own, |area, label| area.join(&label.bounds.outset(2.0, 2.0)?))
}
