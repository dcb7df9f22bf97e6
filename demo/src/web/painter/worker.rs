//! The worker's side, which runs in a second instance of the page's program.

use std::sync::Arc;

use eframe::egui_glow::Painter;
use eframe::glow;
use js_sys::{Array, JSON, Uint32Array};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent, OffscreenCanvas};

use super::Frame;

/// egui smooths its own edges, and covers the page.
const CONTEXT_OPTIONS: &str = r#"{"alpha": false, "antialias": false, "depth": false}"#;

/// Paints each frame that the page sends, and returns its buffer when it can take the next.
#[wasm_bindgen]
pub fn paint_on(canvas: OffscreenCanvas) -> Result<(), JsValue> {
    let gl = canvas.get_context_with_context_options("webgl2", &JSON::parse(CONTEXT_OPTIONS)?)?;
    let gl =
        glow::Context::from_webgl2_context(gl.ok_or("no WebGL 2 in workers")?.unchecked_into());
    #[expect(clippy::arc_with_non_send_sync, reason = "egui_glow takes no other pointer")]
    let gl = Arc::new(gl);
    let mut painter = Painter::new(gl, "", None, false).map_err(|error| error.to_string())?;
    let page = || js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>();
    let paint = Closure::<dyn FnMut(MessageEvent)>::new(move |message: MessageEvent| {
        let words = message.data().unchecked_into::<Uint32Array>();
        if let Some(frame) = Frame::from_words(&words.to_vec()) {
            paint(&mut painter, &canvas, frame);
        }
        let answer = Closure::once_into_js(move || {
            let buffer = words.buffer();
            _ = page().post_message_with_transfer(&buffer, &Array::of1(&buffer));
        });
        _ = page().request_animation_frame(answer.unchecked_ref());
    });
    page().set_onmessage(Some(paint.into_js_value().unchecked_ref()));
    Ok(())
}

fn paint(painter: &mut Painter, canvas: &OffscreenCanvas, frame: Frame) {
    let Frame { pixels, pixels_per_point, background, mut textures, primitives } = frame;
    if [canvas.width(), canvas.height()] != pixels {
        canvas.set_width(pixels[0]);
        canvas.set_height(pixels[1]);
    }
    painter.clear(pixels, background.to_normalized_gamma_f32());
    painter.paint_and_update_textures(pixels, pixels_per_point, &primitives, &mut textures);
}
