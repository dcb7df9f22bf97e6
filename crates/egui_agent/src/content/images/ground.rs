//! Puts a background behind a transparent image, whose colours may not show on the theme's.

use egui::{Color32, ColorImage};

const DARK_GROUND: Color32 = Color32::from_gray(32);

/// The background is white, unless the pixels beside the transparent ones are light.
pub(super) fn add_ground(mut image: ColorImage) -> ColorImage {
    if image.pixels.iter().all(Color32::is_opaque) {
        return image;
    }
    let (mut light, mut dark) = (0_usize, 0_usize);
    for pair in image.pixels.windows(2).filter(|pair| pair[0].a() != pair[1].a()) {
        let ink = if pair[0].a() > pair[1].a() { pair[0] } else { pair[1] };
        // The colour is premultiplied, so its alpha is the intensity of white.
        let is_light = ink.intensity() * 255.0 > 0.7 * f32::from(ink.a());
        *(if is_light { &mut light } else { &mut dark }) += usize::from(ink.a());
    }
    let ground = if light > 4 * dark { DARK_GROUND } else { Color32::WHITE };
    image.pixels.iter_mut().for_each(|pixel| *pixel = ground.blend(*pixel));
    image
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ink_on_a_clear_ground_stands_out_in_any_theme() {
        let navy = Color32::from_rgb(0, 0, 128);
        for (ink, ground) in [
            (Color32::BLACK, Color32::WHITE),
            (navy, Color32::WHITE),
            (Color32::WHITE, DARK_GROUND),
            (Color32::YELLOW, DARK_GROUND),
        ] {
            let pixels = vec![Color32::TRANSPARENT, ink.gamma_multiply(0.3), ink];
            let shown = add_ground(ColorImage::new([3, 1], pixels)).pixels;
            assert_eq!([shown[0], shown[2]], [ground, ink]);
        }
    }
}
