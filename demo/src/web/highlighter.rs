//! Has code highlighted by the worker in `web/highlighter`, one snippet at a time.

use std::cell::RefCell;
use std::sync::Arc;

use egui::Context;
use egui_agent::Highlighting;
use egui_agent::state::code::{Role, Snippet};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

enum Turn {
    NotStarted,
    /// Also for good, if the worker cannot be loaded: code then stays plain.
    Loading,
    Idle(Worker),
    Reading(Arc<Snippet>),
}

thread_local! {
    static TURN: RefCell<Turn> = const { RefCell::new(Turn::NotStarted) };
}

/// The worker is fetched when the first code shows.
pub fn install(ctx: &Context) {
    Highlighting::of(ctx).set_engine(|ctx| {
        TURN.set(match TURN.replace(Turn::Loading) {
            Turn::NotStarted => {
                _ = start();
                Turn::Loading
            }
            Turn::Idle(worker) => send_next(ctx, worker),
            busy => busy,
        });
    });
}

fn start() -> Result<(), JsValue> {
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    let worker = Worker::new_with_options("highlighter.js", &options)?;
    let sender = worker.clone();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        let ctx = super::context();
        if let Turn::Reading(snippet) = TURN.replace(Turn::Loading) {
            let bytes = Uint8Array::new(&message.data()).to_vec();
            Highlighting::of(&ctx)
                .finish(snippet, bytes.into_iter().map(Role::from_byte).collect());
            ctx.request_repaint();
        }
        TURN.set(send_next(&ctx, sender.clone()));
    });
    worker.set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    Ok(())
}

fn send_next(ctx: &Context, worker: Worker) -> Turn {
    let send = |snippet: &Arc<Snippet>| {
        serde_json::to_string(snippet).is_ok_and(|json| worker.post_message(&json.into()).is_ok())
    };
    Highlighting::of(ctx).next().filter(send).map_or(Turn::Idle(worker), Turn::Reading)
}
