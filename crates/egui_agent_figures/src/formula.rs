//! Typesets a formula with RaTeX, and fills its outlines.

use egui_agent_state::figure::{Drawing, Figure, FigureKind};
use ratex_font::{FontId, katex_ttf_glyph_char};
use ratex_layout::{LayoutOptions, layout, to_display_list, validate_layout};
use ratex_types::{
    color::Color, display_item::DisplayItem, math_style::MathStyle, path_command::PathCommand,
};
use skrifa::{
    FontRef, MetadataProvider,
    instance::{LocationRef, Size},
    outline::OutlinePen,
};
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

use crate::fonts::{Font, Fonts};

/// TeX's letters are smaller than those of a screen font of the same size.
const ENLARGED: f32 = 1.15;
/// In em, for the ink that reaches beyond a letter's box.
const MARGIN: f32 = 0.1;

pub fn draw(figure: &Figure, fonts: &[Font]) -> Option<Drawing> {
    let [r, g, b] = figure.colours.text.map(|level| f32::from(level) / 255.0);
    let style =
        if figure.kind == FigureKind::InlineFormula { MathStyle::Text } else { MathStyle::Display };
    let options = LayoutOptions::default().with_style(style).with_color(Color::rgb(r, g, b));
    let laid_out = layout(&ratex_parser::parse(&figure.source).ok()?, &options);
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
    let fonts = Fonts::new(fonts);
    for item in &list.items {
        paint(&mut pixels, item, placed, &fonts)?;
    }
    Some(Drawing::new([pixels.width(), pixels.height()], baseline, 1.0, pixels.take()))
}

fn paint(pixels: &mut Pixmap, item: &DisplayItem, placed: Transform, fonts: &Fonts) -> Option<()> {
    let bar = |x: f64, y: f64, width: f64, height: f64| {
        Rect::from_xywh(x as f32, y as f32, width as f32, height as f32)?
            .transform(placed)
            .and_then(|it| {
                // A rule between two rows of pixels would be a grey smear.
                let rect = Rect::from_xywh(
                    it.x(),
                    it.y().round(),
                    it.width(),
                    it.height().round().max(1.0),
                );
                rect.map(PathBuilder::from_rect)
            })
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
    let mut ink = Paint::default();
    ink.set_color(tiny_skia::Color::from_rgba(colour.r, colour.g, colour.b, colour.a)?);
    path.inspect(|path| {
        pixels.fill_path(path, &ink, FillRule::Winding, Transform::identity(), None)
    });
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
