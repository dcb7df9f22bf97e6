//! Has the browser decode images, which it does off the page's thread and at no download.

use std::sync::Arc;

use egui::{ColorImage, Vec2};
use imagesize::ImageError;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, ImageBitmap, OffscreenCanvas, OffscreenCanvasRenderingContext2d, Window};

use super::{Decoded, Problem, checked_size};

/// Reads only the header.
pub(super) fn measure(bytes: &[u8]) -> Result<Vec2, Problem> {
    match imagesize::blob_size(bytes) {
        Ok(size) => checked_size(size.width as u64, size.height as u64),
        Err(ImageError::NotSupported) => Err(Problem::Format),
        Err(_) => Err(Problem::Damaged),
    }
}

/// Calls `done`, later, with the image scaled to at most `side` pixels.
pub(super) fn start(bytes: Arc<[u8]>, side: u32, done: impl FnOnce(Decoded) + 'static) {
    spawn_local(async move { done(decode(&bytes, side).await.map_err(|_| Problem::Damaged)) });
}

async fn decode(bytes: &[u8], side: u32) -> Result<ColorImage, JsValue> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)))?;
    // A worker has this method as a window does.
    let decoding =
        js_sys::global().unchecked_into::<Window>().create_image_bitmap_with_blob(&blob)?;
    let bitmap: ImageBitmap = JsFuture::from(decoding).await?.dyn_into()?;
    let size = [bitmap.width(), bitmap.height()].map(f64::from);
    let scale = (f64::from(side) / size[0].max(size[1])).min(1.0);
    let [width, height] = size.map(|length| (length * scale).round().max(1.0));
    let canvas = OffscreenCanvas::new(width as u32, height as u32)?.get_context("2d")?;
    let canvas: OffscreenCanvasRenderingContext2d = canvas.ok_or(JsValue::NULL)?.dyn_into()?;
    js_sys::Reflect::set(&canvas, &"imageSmoothingQuality".into(), &"high".into())?;
    canvas.draw_image_with_image_bitmap_and_dw_and_dh(&bitmap, 0.0, 0.0, width, height)?;
    bitmap.close();
    // With `web_sys_unstable_apis` these are integers.
    let [left, top, right, bottom] = [0, 0, width as u16, height as u16].map(Into::into);
    let pixels = canvas.get_image_data(left, top, right, bottom)?.data();
    Ok(ColorImage::from_rgba_unmultiplied([width as usize, height as usize], &pixels))
}
