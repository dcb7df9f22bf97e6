//! Arithmetic on premultiplied colours, two channels to a multiplication.

use egui::{Color32, ColorImage, Pos2};

/// Red and blue, or after a shift green and alpha.
const PAIR: u32 = 0x00ff_00ff;

fn word(colour: Color32) -> u32 {
    u32::from_le_bytes(colour.to_array())
}

fn colour(word: u32) -> Color32 {
    let [red, green, blue, alpha] = word.to_le_bytes();
    Color32::from_rgba_premultiplied(red, green, blue, alpha)
}

/// Each channel times `share` / 255, rounded.
fn scaled(word: u32, share: u8) -> u32 {
    let scale = |pair: u32| {
        let product = (pair & PAIR) * u32::from(share) + 0x0080_0080;
        ((product + ((product >> 8) & PAIR)) >> 8) & PAIR
    };
    scale(word) | scale(word >> 8) << 8
}

/// `top` over `below`. A channel may exceed its alpha, so the sum is capped.
pub fn over(top: Color32, below: Color32) -> Color32 {
    let (top, below) = (word(top), scaled(word(below), !top.a()));
    let add = |top: u32, below: u32| {
        let sum = (top & PAIR) + (below & PAIR);
        (sum | (((sum >> 8) & 0x0001_0001) * 0xff)) & PAIR
    };
    colour(add(top, below) | add(top >> 8, below >> 8) << 8)
}

pub fn tinted(texel: Color32, tint: Color32) -> Color32 {
    let is_coverage = word(texel) == u32::from(texel.a()) * 0x0101_0101;
    if is_coverage { colour(scaled(word(tint), texel.a())) } else { texel * tint }
}

/// The four nearest texels, weighted.
pub fn sample(texture: &ColorImage, uv: Pos2) -> Color32 {
    let neighbours = |at: f32, size: usize| {
        let steps = (at * size as f32 * 256.0 - 127.5) as u32;
        let index = (steps as usize >> 8).min(size - 1);
        (index, (index + 1).min(size - 1), steps & 0xff)
    };
    let mix = |from: u32, to: u32, share: u32| {
        let mix = |from: u32, to: u32| {
            (((from & PAIR) * (256 - share) + (to & PAIR) * share + 0x0080_0080) >> 8) & PAIR
        };
        mix(from, to) | mix(from >> 8, to >> 8) << 8
    };
    let (left, right, across) = neighbours(uv.x, texture.width());
    let (top, bottom, down) = neighbours(uv.y, texture.height());
    let row = |y: usize| mix(word(texture[(left, y)]), word(texture[(right, y)]), across);
    colour(mix(row(top), row(bottom), down))
}
