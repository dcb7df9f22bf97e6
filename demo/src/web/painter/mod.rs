//! Has the frames painted by a worker, on a canvas below the invisible one that eframe reads input
//! from. Without a graphics card a frame takes a tenth of a second, which would otherwise hold up
//! keys and replies. Frames that come while the worker is busy are skipped.

mod frame;
mod worker;

use std::cell::RefCell;
use std::mem::take;

use eframe::egui::epaint::ClippedShape;
use eframe::egui::{Context, FullOutput, Plugin, TexturesDelta};
use frame::Frame;
use js_sys::{Array, Uint32Array};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

#[derive(Default)]
struct Outbox {
    idle_worker: Option<Worker>,
    /// Those of the newest frame, unless the worker has them.
    shapes: Option<Vec<ClippedShape>>,
    textures: TexturesDelta,
    /// Goes to and fro, since new ones would pile up until the worker collects its garbage.
    buffer: Option<Uint32Array>,
}

thread_local! {
    static OUTBOX: RefCell<Outbox> = RefCell::default();
}

/// Call it after adding the plugins that read shapes, since it takes them.
pub fn install(ctx: &Context, worker: Worker) {
    ctx.add_plugin(Handover);
    OUTBOX.with_borrow_mut(|outbox| outbox.idle_worker = Some(worker.clone()));
    let (ctx, done) = (ctx.clone(), worker.clone());
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        OUTBOX.with_borrow_mut(|outbox| {
            outbox.idle_worker = Some(done.clone());
            outbox.buffer = Some(Uint32Array::new(&message.data()));
        });
        send(&ctx);
    });
    worker.set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

struct Handover;

impl Plugin for Handover {
    fn debug_name(&self) -> &'static str {
        "painter"
    }

    fn output_hook(&mut self, ctx: &Context, output: &mut FullOutput) {
        OUTBOX.with_borrow_mut(|outbox| {
            outbox.shapes = Some(take(&mut output.shapes));
            outbox.textures.append(take(&mut output.textures_delta));
            if outbox.idle_worker.is_some() {
                // Not at once, since egui may discard this pass and run another.
                let ctx = ctx.clone();
                wasm_bindgen_futures::spawn_local(async move { send(&ctx) });
            }
        });
    }
}

fn send(ctx: &Context) {
    OUTBOX.with_borrow_mut(|outbox| {
        let Some(worker) = outbox.idle_worker.take_if(|_| outbox.shapes.is_some()) else { return };
        let pixels_per_point = ctx.pixels_per_point();
        let size = (ctx.viewport_rect().size() * pixels_per_point).round();
        let frame = Frame {
            pixels: [size.x as u32, size.y as u32],
            pixels_per_point,
            background: ctx.global_style().visuals.panel_fill,
            textures: take(&mut outbox.textures),
            primitives: ctx.tessellate(outbox.shapes.take().unwrap_or_default(), pixels_per_point),
        };
        let words = frame.into_words();
        let length = words.len() as u32;
        let fits =
            |buffer: &Uint32Array| (length..=length.saturating_mul(8)).contains(&buffer.length());
        let buffer = outbox.buffer.take().filter(fits);
        let buffer = buffer.unwrap_or_else(|| Uint32Array::new_with_length(length + length / 2));
        let message = buffer.subarray(0, length);
        message.copy_from(&words);
        _ = worker.post_message_with_transfer(&message, &Array::of1(&message.buffer()));
    });
}
