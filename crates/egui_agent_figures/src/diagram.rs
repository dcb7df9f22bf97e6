//! Lays out a Mermaid diagram with merman, and draws its SVG with resvg.

use std::sync::atomic::{AtomicBool, Ordering};

use egui_agent_state::figure::{Drawing, Figure};
use merman::{
    Engine, OperationControl, ParseOptions, RenderOutput, RenderRequest, Renderer, SvgEnvironment,
    SvgRequest,
    svg::{
        HostTheme, HostThemeAppearance, Presentation, RenderResourcePolicy, SvgOutputPolicy,
        SvgPipelinePreset, ThemeRole,
    },
};
use resvg::usvg::{self, FontData, FontKey, FontResolver, ImageHrefResolver};
use tiny_skia::{Pixmap, Transform};

use crate::fonts::{Font, Fonts};

/// In pixels.
const MERMAID_TEXT_SIZE: f32 = 16.0;

pub fn draw(figure: &Figure, fonts: &[Font]) -> Option<Drawing> {
    let letters = Letters { fonts: Fonts::new(fonts), lacks_one: AtomicBool::new(false) };
    let resolvers = usvg::Resolvers {
        // The default would read any file that a diagram names.
        image_href: ImageHrefResolver {
            resolve_data: Box::new(|_, _, _, _| None),
            resolve_string: Box::new(|_, _, _| None),
        },
        font: &letters,
    };
    let tree = usvg::Tree::from_str(&svg(figure)?, &usvg::Options::default(), &resolvers).ok()?;
    if letters.lacks_one.load(Ordering::Relaxed) || !tree.root().has_children() {
        return None;
    }
    let zoom = figure.text_size / MERMAID_TEXT_SIZE;
    let size = [tree.size().width(), tree.size().height()].map(|side| side * zoom);
    let share = figure.share_that_fits(size);
    let [width, height] = size.map(|side| (side * share) as u32);
    let mut pixels = Pixmap::new(width, height)?;
    resvg::render(&tree, Transform::from_scale(zoom * share, zoom * share), &mut pixels.as_mut());
    Some(Drawing::new([width, height], 0.0, share, pixels.take()))
}

fn svg(figure: &Figure) -> Option<String> {
    use ThemeRole::*;

    let colours = &figure.colours;
    let is_dark = colours.ground[1] < colours.text[1];
    let mut theme = HostTheme::new().with_appearance(if is_dark {
        HostThemeAppearance::Dark
    } else {
        HostThemeAppearance::Light
    });
    for ([r, g, b], roles) in [
        (colours.text, &[Text, NoteText, ActorText][..]),
        (
            colours.line,
            &[SubtleText, Line, Border, ClusterBorder, NoteBorder, ActorBorder, ActivationBorder],
        ),
        (
            colours.fill,
            &[
                Surface,
                SurfaceAlt,
                SurfaceMuted,
                NoteBackground,
                ActorBackground,
                ActivationBackground,
            ],
        ),
        (colours.ground, &[Canvas, EdgeLabelBackground, ClusterBackground]),
    ] {
        for role in roles {
            theme = theme.try_with_role(*role, format!("#{r:02x}{g:02x}{b:02x}")).ok()?;
        }
    }
    let series = match is_dark {
        true => ["#2f5d9e", "#26735a", "#8a6116", "#6f4aa6", "#9c3f55", "#237080"],
        false => ["#9cc3fa", "#94dcbf", "#f7d283", "#cdb4f5", "#f7aab9", "#93dbe6"],
    };
    let look =
        Presentation::new().with_theme(theme.try_with_series_palette(series).ok()?).resolve();
    let output = SvgOutputPolicy {
        preset: SvgPipelinePreset::ResvgSafe,
        root_background_color: Some("transparent".into()),
        ..SvgOutputPolicy::default()
    };
    let request = SvgRequest {
        environment: SvgEnvironment::deterministic()
            .with_resource_policy(RenderResourcePolicy::interactive()),
        pipeline: Some(output.pipeline()),
        presentation: look.render_policy(),
        ..SvgRequest::default()
    };
    let control = OperationControl::new();
    // A browser has no clock for this, and ends the worker instead.
    #[cfg(not(target_arch = "wasm32"))]
    let control = control.with_deadline(egui_agent_state::figure::PATIENCE);
    let renderer = Renderer::new()
        .with_engine(look.materialize_engine(Engine::new()))
        .with_parse_options(ParseOptions::strict());
    match renderer.render(RenderRequest::svg(&figure.source, control, request)) {
        Ok(RenderOutput::Svg(Some(output))) => Some(output.into_parts().0),
        _ => None,
    }
}

/// Sets all text in the first font that has it, whichever the diagram asks for.
struct Letters {
    fonts: Fonts,
    lacks_one: AtomicBool,
}

impl FontResolver for Letters {
    fn select_font(&self, _: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(self.fonts.place_of_one_with('a')? as u64))
    }

    fn select_fallback(
        &self,
        character: char,
        _: &usvg::Font,
        used: &[FontKey],
    ) -> Option<FontKey> {
        let key = self.fonts.place_of_one_with(character).map(|place| FontKey(place as u64));
        self.lacks_one.fetch_or(key.is_none() && character.is_alphanumeric(), Ordering::Relaxed);
        key.filter(|key| !used.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.fonts.get(key.0 as usize).map(|(data, index)| FontData { data, index })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(source: &str) -> Option<Drawing> {
        let mut figure = Figure::default();
        (figure.source, figure.text_size, figure.longest_side) = (source.into(), 14.0, 2048);
        let font =
            std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../demo/fonts/Inter.ttf"));
        draw(&figure, &[(std::sync::Arc::new(font.unwrap()), 0)])
    }

    #[test]
    fn draws_each_kind() {
        for source in [
            "graph TD\na --> b",
            "sequenceDiagram\na->>b: c",
            "classDiagram\nA <|-- B",
            "stateDiagram-v2\n[*] --> A",
            "erDiagram\nA ||--o{ B : has",
            "pie\n\"a\": 1",
            "gantt\ndateFormat YYYY-MM-DD\nTask :2026-01-01, 3d",
            "gitGraph\ncommit\nbranch b\ncommit",
        ] {
            assert!(
                drawn(source).is_some_and(|it| it.pixels.iter().any(|level| *level > 0)),
                "{source}"
            );
        }
    }

    #[test]
    fn a_named_file_is_not_read() {
        let file = std::env::temp_dir().join(format!("egui-agent-{}.svg", std::process::id()));
        let red = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1" fill="red"/></svg>"#;
        std::fs::write(&file, red).unwrap();
        let drawing = drawn(&format!(
            "flowchart TD\na@{{ img: \"{}\", w: 60, h: 60 }} --> b",
            file.display()
        ));
        std::fs::remove_file(file).unwrap();
        assert!(!drawing.unwrap().pixels.as_chunks().0.contains(&[255, 0, 0, 255]));
    }
}
