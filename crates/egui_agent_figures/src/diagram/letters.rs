//! Sets all text in the first font that has it, whichever the diagram asks for.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use merman::svg::TextStyle;
use resvg::usvg::{self, FontData, FontKey, FontResolver, ImageHrefResolver, Tree};

use crate::fonts::{Font, Fonts};

/// In em, for a text without ink.
const SPACE_WIDTH: f64 = 0.28;

pub struct Letters {
    fonts: Fonts,
    /// By the SVG that was measured.
    widths: Mutex<HashMap<String, f64>>,
}

impl Letters {
    pub fn new(fonts: &[Font]) -> Self {
        Self { fonts: Fonts::new(fonts), widths: Mutex::default() }
    }

    pub fn have(&self, character: char) -> bool {
        self.fonts.place_of_one_with(character).is_some()
    }

    /// It is laid out as it will be drawn, so kerning, weight and fallback fonts all count.
    pub fn width(&self, text: &str, style: &TextStyle) -> f64 {
        let escaped = |text: &str| {
            let text = text.replace(char::is_control, " ");
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
                .replace('"', "&quot;")
        };
        let [weight, slant] = [&style.font_weight, &style.font_style]
            .map(|it| escaped(it.as_deref().unwrap_or("normal")));
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"><text xml:space="preserve" font-size="{}" font-weight="{weight}" font-style="{slant}">{}</text></svg>"#,
            style.font_size,
            escaped(text),
        );
        let mut widths = self.widths.lock().unwrap_or_else(PoisonError::into_inner);
        *widths.entry(svg).or_insert_with_key(|svg| {
            match self.read(svg).as_ref().and_then(|tree| tree.root().children().first()) {
                Some(usvg::Node::Text(text)) => text.bounding_box().width().into(),
                _ => {
                    text.matches(char::is_whitespace).count() as f64 * SPACE_WIDTH * style.font_size
                }
            }
        })
    }

    pub fn read(&self, svg: &str) -> Option<Tree> {
        let resolvers = usvg::Resolvers {
            // The default would read any file that a diagram names.
            image_href: ImageHrefResolver {
                resolve_data: Box::new(|_, _, _, _| None),
                resolve_string: Box::new(|_, _, _| None),
            },
            font: self,
        };
        Tree::from_str(svg, &usvg::Options::default(), &resolvers).ok()
    }
}

impl FontResolver for Letters {
    fn select_font(&self, _: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(self.fonts.place_of_one_with('a')? as u64))
    }

    fn select_fallback(&self, character: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        Some(FontKey(self.fonts.place_of_one_with(character)? as u64))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.fonts.get(key.0 as usize).map(|(data, index)| FontData { data, index })
    }
}
