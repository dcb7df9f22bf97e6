//! Puts frames on the page's canvas, with the graphics card if there is one.

use std::sync::Arc;

use egui::{ClippedPrimitive, Color32, TexturesDelta};
use egui_glow::glow;
use js_sys::JSON;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{
    ImageData, OffscreenCanvas, OffscreenCanvasRenderingContext2d, WebGl2RenderingContext,
};

use crate::raster::Rasteriser;

/// egui smooths its own edges, and covers the page.
const OPTIONS: &str = r#"{"alpha": false, "antialias": false, "depth": false}"#;
/// In the names of drivers that only imitate a graphics card.
const IMITATIONS: [&str; 4] = ["SwiftShader", "llvmpipe", "Basic Render", "Software"];
const UNMASKED_RENDERER: u32 = 0x9246;

pub struct Painter {
    canvas: OffscreenCanvas,
    means: Means,
}

enum Means {
    WebGl(egui_glow::Painter),
    Cpu(Rasteriser, OffscreenCanvasRenderingContext2d),
}

impl Painter {
    /// `choice` is the page's `painter` parameter.
    pub fn new(canvas: OffscreenCanvas, choice: Option<&str>) -> Result<Self, JsValue> {
        let wants_webgl = match choice.map(str::to_lowercase).as_deref() {
            Some("webgl") => true,
            Some("cpu") => false,
            Some(other) => return Err(format!("painter={other}: webgl | cpu").into()),
            None => has_graphics_card(),
        };
        let means = if wants_webgl {
            #[expect(clippy::arc_with_non_send_sync, reason = "egui_glow takes no other pointer")]
            let gl = Arc::new(glow::Context::from_webgl2_context(context(&canvas, "webgl2")?));
            let painter = egui_glow::Painter::new(gl, "", None, false);
            Means::WebGl(painter.map_err(|error| error.to_string())?)
        } else {
            Means::Cpu(Rasteriser::default(), context(&canvas, "2d")?)
        };
        Ok(Self { canvas, means })
    }

    pub fn max_texture_side(&self) -> Option<usize> {
        match &self.means {
            Means::WebGl(painter) => Some(painter.max_texture_side()),
            Means::Cpu(..) => None,
        }
    }

    pub fn paint(
        &mut self,
        size: [u32; 2],
        pixels_per_point: f32,
        background: Color32,
        primitives: &[ClippedPrimitive],
        textures: &mut TexturesDelta,
    ) {
        if [self.canvas.width(), self.canvas.height()] != size {
            self.canvas.set_width(size[0]);
            self.canvas.set_height(size[1]);
        }
        match &mut self.means {
            Means::WebGl(painter) => {
                painter.clear(size, background.to_normalized_gamma_f32());
                painter.paint_and_update_textures(size, pixels_per_point, primitives, textures);
            }
            Means::Cpu(rasteriser, context) => {
                rasteriser.set_textures(textures);
                let pixels = size.map(|length| length as usize);
                let picture = rasteriser.paint(pixels, pixels_per_point, background, primitives);
                // It fails only for a canvas without pixels.
                _ = ImageData::new_with_u8_clamped_array(Clamped(picture.as_raw()), size[0])
                    .and_then(|image| context.put_image_data(&image, 0.0, 0.0));
                rasteriser.free_textures(textures);
            }
        }
    }
}

fn context<T: JsCast>(canvas: &OffscreenCanvas, kind: &str) -> Result<T, JsValue> {
    let context = canvas.get_context_with_context_options(kind, &JSON::parse(OPTIONS)?)?;
    Ok(context.ok_or(kind)?.unchecked_into())
}

/// Asks a canvas of its own, since a canvas keeps its first kind of context.
fn has_graphics_card() -> bool {
    let driver = OffscreenCanvas::new(1, 1).and_then(|canvas| {
        let gl: WebGl2RenderingContext = context(&canvas, "webgl2")?;
        gl.get_extension("WEBGL_debug_renderer_info")?;
        Ok(gl.get_parameter(UNMASKED_RENDERER)?.as_string().unwrap_or_default())
    });
    driver.is_ok_and(|driver| !IMITATIONS.iter().any(|name| driver.contains(name)))
}
