//! Has the browser draw what our fonts lack, such as CJK and emoji.

use egui::{
    ColorImage, FontFamily, GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest, MAX_GLYPH_SIZE,
    RasterizedGlyph, vec2,
};
use wasm_bindgen::prelude::*;
use web_sys::{OffscreenCanvas, OffscreenCanvasRenderingContext2d as Pen};

/// Pixels around the ink, for its smoothed edge.
const MARGIN: f64 = 2.0;

pub fn rasteriser() -> GlyphRasterizer {
    GlyphRasterizer::new("browser", |request| draw(request).ok().flatten())
}

fn draw(request: &GlyphRasterizerRequest<'_>) -> Result<Option<RasterizedGlyph>, JsValue> {
    let text = request.cluster;
    let side = (f64::from(request.font_size_px) * 4.0).min(MAX_GLYPH_SIZE as f64);
    let options = js_sys::JSON::parse(r#"{"willReadFrequently": true}"#)?;
    let canvas = OffscreenCanvas::new(side as u32, side as u32)?;
    let pen: Pen =
        canvas.get_context_with_context_options("2d", &options)?.ok_or("2d")?.unchecked_into();
    let family = if *request.family == FontFamily::Monospace { "monospace" } else { "system-ui" };
    pen.set_font(&format!("{}px {family}", request.font_size_px));

    let ink = pen.measure_text(text)?;
    let left = (ink.actual_bounding_box_left() + MARGIN).ceil();
    let top = (ink.actual_bounding_box_ascent() + MARGIN).ceil();
    let width = (left + ink.actual_bounding_box_right() + MARGIN).ceil().clamp(1.0, side.max(1.0));
    let height =
        (top + ink.actual_bounding_box_descent() + MARGIN).ceil().clamp(1.0, side.max(1.0));
    let pixels_in = |colour: &str| {
        pen.clear_rect(0.0, 0.0, side, side);
        pen.set_fill_style_str(colour);
        pen.fill_text(text, left + f64::from(request.subpixel_offset_px), top)?;
        Ok::<_, JsValue>(pen.get_image_data(0.0, 0.0, width, height)?.data().0)
    };
    let (white, black) = (pixels_in("white")?, pixels_in("black")?);
    // An emoji keeps its own colours, while a letter takes the pen's.
    let is_color =
        black.chunks(4).any(|pixel| pixel[3] > 127 && pixel[..3].iter().any(|it| *it > 15));
    let image = ColorImage::from_rgba_unmultiplied([width as usize, height as usize], &white);
    let bitmap = GlyphBitmap { image, offset_px: -vec2(left as f32, top as f32), is_color };
    Ok((!text.trim().is_empty())
        .then(|| RasterizedGlyph { bitmap, advance_px: ink.width() as f32 }))
}
