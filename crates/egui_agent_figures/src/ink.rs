//! Keeps colours readable. A model chooses them for a background that it cannot see.

use egui_agent_state::figure::Colours;
use tiny_skia::{FillRule, Paint, Path, Pixmap, Transform};

pub type Rgb = [u8; 3];

/// What WCAG asks of text.
pub const LEAST_CONTRAST: f32 = 4.5;

pub fn luminance(colour: Rgb) -> f32 {
    let [r, g, b] = colour.map(|level| match f32::from(level) / 255.0 {
        level if level <= 0.04045 => level / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * r + 0.7152 * g + 0.0722 * b
}

pub fn contrast(a: Rgb, b: Rgb) -> f32 {
    let [a, b] = [a, b].map(|colour| luminance(colour) + 0.05);
    a.max(b) / a.min(b)
}

/// A grey that is hard to read gives way to the theme's colours. Any other keeps its hue.
pub fn readable(wanted: Rgb, behind: Rgb, theme: &Colours) -> Rgb {
    let [black, white] = [[0; 3], [255; 3]];
    let extreme = if contrast(black, behind) > contrast(white, behind) { black } else { white };
    let is_grey = wanted.iter().all(|a| wanted.iter().all(|b| a.abs_diff(*b) < 32));
    let shade = |tenths: u16| {
        let mix =
            |at: usize| u16::from(wanted[at]) * (10 - tenths) + u16::from(extreme[at]) * tenths;
        [0, 1, 2].map(|at| (mix(at) / 10) as u8)
    };
    let greys = [theme.text, theme.ground, extreme].into_iter().filter(|_| is_grey);
    let mut choices = [wanted].into_iter().chain(greys).chain((1..10).map(shade));
    choices.find(|it| contrast(*it, behind) >= LEAST_CONTRAST).unwrap_or(extreme)
}

pub fn fill(pixels: &mut Pixmap, path: &Path, [r, g, b]: Rgb) {
    let mut paint = Paint::default();
    paint.set_color_rgba8(r, g, b, 255);
    pixels.fill_path(path, &paint, FillRule::Winding, Transform::identity(), None);
}

#[cfg(test)]
pub mod tests {
    use egui_agent_state::figure::Figure;

    use super::*;

    /// Light and dark.
    pub const THEMES: [fn() -> Colours; 2] = [
        || colours([[32, 35, 40], [95, 102, 112], [217, 227, 244], [246, 247, 248]]),
        || colours([[222, 225, 230], [150, 157, 168], [43, 54, 72], [30, 32, 36]]),
    ];

    fn colours(all: [Rgb; 4]) -> Colours {
        let mut colours = Colours::default();
        [colours.text, colours.line, colours.fill, colours.ground] = all;
        colours
    }

    pub fn figure(source: &str, colours: Colours) -> Figure {
        let mut figure = Figure::default();
        (figure.source, figure.colours) = (source.into(), colours);
        (figure.text_size, figure.longest_side) = (28.0, 4096);
        figure
    }
}
