//! Typesets a formula with RaTeX, and fills its outlines.

use egui_agent_state::figure::{Colours, Drawing, Figure, FigureKind};
use ratex_font::{FontId, katex_ttf_glyph_char};
use ratex_layout::{LayoutOptions, layout, to_display_list, validate_layout};
use ratex_parser::ParseNode;
use ratex_types::{
    color::Color, display_item::DisplayItem, math_style::MathStyle, path_command::PathCommand,
};
use skrifa::{
    FontRef, MetadataProvider,
    instance::{LocationRef, Size},
    outline::OutlinePen,
};
use tiny_skia::{Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

use crate::{
    fonts::{Font, Fonts},
    ink::{self, Rgb},
};

/// TeX's letters are smaller than those of a screen font of the same size.
const ENLARGED: f32 = 1.15;
/// In em, for the ink that reaches beyond a letter's box.
const MARGIN: f32 = 0.1;

pub fn draw(figure: &Figure, fonts: &[Font]) -> Option<Drawing> {
    let [r, g, b] = figure.colours.text.map(|level| f32::from(level) / 255.0);
    let style =
        if figure.kind == FigureKind::InlineFormula { MathStyle::Text } else { MathStyle::Display };
    let options = LayoutOptions::default().with_style(style).with_color(Color::rgb(r, g, b));
    // A label shows nowhere, and RaTeX does not know it.
    let mut nodes = ratex_parser::parse(&format!(r"\def\label#1{{}}{}", figure.source)).ok()?;
    for tag in take_tags(&mut nodes) {
        nodes.extend(ratex_parser::parse(r"\qquad").ok()?.into_iter().chain([tag]));
    }
    let laid_out = layout(&nodes, &options);
    validate_layout(&laid_out).ok()?;
    let list = to_display_list(&laid_out);

    let em = figure.text_size * ENLARGED;
    let margin = (MARGIN * em).ceil();
    let baseline = (list.height as f32 * em).ceil() + margin;
    let size = [list.width as f32 * em + 2.0 * margin, baseline + list.depth as f32 * em + margin];
    if list.items.is_empty() || figure.share_that_fits(size) < 1.0 {
        return None;
    }
    let mut pixels = Pixmap::new(size[0].ceil() as u32, size[1].ceil() as u32)?;
    let placed = Transform::from_row(em, 0.0, 0.0, em, margin, baseline - list.height as f32 * em);
    let (fonts, mut boxes) = (Fonts::new(fonts), Vec::new());
    for item in &list.items {
        paint(&mut pixels, item, placed, &fonts, &figure.colours, &mut boxes)?;
    }
    Some(Drawing::new([pixels.width(), pixels.height()], baseline, 1.0, pixels.take()))
}

/// RaTeX leaves a tag where it was written, as if it were a factor.
fn take_tags(nodes: &mut Vec<ParseNode>) -> Vec<ParseNode> {
    use ParseNode::{Color, Sizing, Styling, Tag};

    let mut tags: Vec<_> = nodes.extract_if(.., |it| matches!(it, Tag { .. })).collect();
    // A switch like `\color` takes in all that follows it.
    if let Some(Color { body, .. } | Sizing { body, .. } | Styling { body, .. }) = nodes.last_mut()
    {
        tags.extend(take_tags(body));
    }
    tags
}

/// `boxes` are the coloured backgrounds so far.
fn paint(
    pixels: &mut Pixmap,
    item: &DisplayItem,
    placed: Transform,
    fonts: &Fonts,
    colours: &Colours,
    boxes: &mut Vec<(Rect, Rgb)>,
) -> Option<()> {
    let bar = |x: f64, y: f64, width: f64, height: f64| {
        let it =
            Rect::from_xywh(x as f32, y as f32, width as f32, height as f32)?.transform(placed)?;
        // A rule between two rows of pixels would be a grey smear.
        let rect =
            Rect::from_xywh(it.x(), it.y().round(), it.width(), it.height().round().max(1.0));
        rect.map(PathBuilder::from_rect)
    };
    let (path, colour) = match item {
        DisplayItem::GlyphPath { x, y, scale, font, char_code, color } => {
            let (scale, pen) = (*scale as f32, glyph(font, *char_code, fonts)?);
            let at = placed.pre_translate(*x as f32, *y as f32).pre_scale(scale, -scale);
            (pen.0.finish().and_then(|path| path.transform(at)), color)
        }
        DisplayItem::Line { x, y, width, thickness, color, .. } => {
            (bar(*x, y - thickness / 2.0, *width, *thickness), color)
        }
        DisplayItem::Rect { x, y, width, height, color } => (bar(*x, *y, *width, *height), color),
        DisplayItem::Path { x, y, commands, fill, color } => {
            let path = outline(commands)
                .and_then(|it| it.transform(placed.pre_translate(*x as f32, *y as f32)));
            let stroke = Stroke { width: (placed.sx * 0.05).max(1.0), ..Stroke::default() };
            (if *fill { path } else { path.and_then(|it| it.stroke(&stroke, 1.0)) }, color)
        }
    };
    let Some(path) = path else { return Some(()) };
    let wanted = tiny_skia::Color::from_rgba(colour.r, colour.g, colour.b, colour.a)?.to_color_u8();
    let mut colour = [wanted.red(), wanted.green(), wanted.blue()];
    // A box with room for a letter is a background.
    let bounds = path.bounds();
    let is_box = matches!(item, DisplayItem::Rect { .. })
        && bounds.width().min(bounds.height()) > placed.sx / 3.0;
    if wanted.alpha() == 0 {
        return Some(());
    } else if is_box {
        boxes.push((bounds, colour));
    } else {
        let behind = boxes.iter().rfind(|(it, _)| {
            it.join(&bounds).is_some_and(|both| {
                both.width() <= it.width() + 2.0 && both.height() <= it.height() + 2.0
            })
        });
        colour = ink::readable(colour, behind.map_or(colours.ground, |it| it.1), colours);
    }
    ink::fill(pixels, &path, colour);
    Some(())
}

/// In em, with y upwards. `None` if no font has it.
fn glyph(font: &str, code: u32, fonts: &Fonts) -> Option<Pen> {
    let trace = |file: &[u8], face, character: char| {
        let (font, mut pen) = (FontRef::from_index(file, face).ok()?, Pen(PathBuilder::new(), 1.0));
        pen.1 /= f32::from(font.metrics(Size::unscaled(), LocationRef::default()).units_per_em);
        let glyph = font.outline_glyphs().get(font.charmap().map(character)?)?;
        glyph.draw(Size::unscaled(), &mut pen).ok().map(|_| pen)
    };
    let character = katex_ttf_glyph_char(FontId::parse(font)?, code);
    let own =
        |name| trace(&ratex_katex_fonts::ttf_bytes(&format!("KaTeX_{name}.ttf"))?, 0, character);
    own(font).or_else(|| own("Main-Regular")).or_else(|| {
        let (file, face) = fonts.get(fonts.place_of_one_with(character)?)?;
        trace((*file).as_ref(), face, character)
    })
}

fn outline(commands: &[PathCommand]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for command in commands {
        match *command {
            PathCommand::MoveTo { x, y } => path.move_to(x as f32, y as f32),
            PathCommand::LineTo { x, y } => path.line_to(x as f32, y as f32),
            PathCommand::QuadTo { x1, y1, x, y } => {
                path.quad_to(x1 as f32, y1 as f32, x as f32, y as f32)
            }
            PathCommand::CubicTo { x1, y1, x2, y2, x, y } => {
                path.cubic_to(x1 as f32, y1 as f32, x2 as f32, y2 as f32, x as f32, y as f32);
            }
            PathCommand::Close => path.close(),
        }
    }
    path.finish()
}

/// With the size of a font's unit.
struct Pen(PathBuilder, f32);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x * self.1, y * self.1);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x * self.1, y * self.1);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let [x1, y1, x, y] = [x1, y1, x, y].map(|units| units * self.1);
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [x1, y1, x2, y2, x, y] = [x1, y1, x2, y2, x, y].map(|units| units * self.1);
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ink::tests::{THEMES, figure};

    fn drawn(source: &str, colours: Colours) -> Drawing {
        let mut figure = figure(source, colours);
        figure.kind = FigureKind::Formula;
        draw(&figure, &[]).unwrap()
    }

    #[test]
    fn a_tag_stands_apart_at_the_end() {
        let drawn = |source| drawn(source, THEMES[0]());
        let apart = drawn(r"a + b = c \qquad \text{(2)}");
        for source in [
            r"a + b = c \tag{2}",
            r"\tag{2} a + b = c \label{sum}",
            r"\displaystyle a + b = c \tag{2}",
        ] {
            assert!(drawn(source) == apart, "{source}");
        }
    }

    #[test]
    fn any_colour_contrasts_with_what_is_behind_it() {
        for colours in THEMES.map(|it| it()) {
            for (source, behind) in [
                (r"\color{black} \frac{H}{H}", colours.ground),
                (r"\textcolor{white}{H}", colours.ground),
                (r"\color{blue} \boxed{\sqrt{H}}", colours.ground),
                (r"\color{yellow} \overrightarrow{H}", colours.ground),
                (r"\colorbox{yellow}{H}", [255, 255, 0]),
                (r"\colorbox{black}{H}", [0; 3]),
            ] {
                let pixels = drawn(source, colours).pixels;
                let solid = pixels.as_chunks::<4>().0.iter().filter(|[.., alpha]| *alpha == 255);
                let ratios = solid.map(|&[r, g, b, _]| ink::contrast([r, g, b], behind));
                let best = match behind == colours.ground {
                    true => ratios.reduce(f32::min),
                    false => ratios.reduce(f32::max),
                };
                assert!(best.unwrap() >= 4.5, "{source}: {best:?}");
            }
        }
    }
}
