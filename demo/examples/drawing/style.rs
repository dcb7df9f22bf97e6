//! The app's fonts and colours. The panel derives its look from these.

use egui::{Color32, Context, FontData, FontDefinitions, FontFamily, Theme, vec2};

const FONTS: [(&str, &[u8], FontFamily); 2] = [
    ("Inter", include_bytes!("fonts/Inter.ttf"), FontFamily::Proportional),
    ("JetBrains Mono", include_bytes!("fonts/JetBrainsMono.ttf"), FontFamily::Monospace),
];

pub fn install(ctx: &Context) {
    let mut fonts = FontDefinitions::default();
    for (name, bytes, family) in FONTS {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
        fonts.families.entry(family).or_default().insert(0, name.into());
    }
    ctx.set_fonts(fonts);
    for (theme, background, text) in [(Theme::Light, 252, 39), (Theme::Dark, 22, 222)] {
        ctx.style_mut_of(theme, |style| {
            style.visuals.panel_fill = Color32::from_gray(background);
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(text);
            style.spacing.button_padding = vec2(10.0, 5.0);
        });
    }
}
