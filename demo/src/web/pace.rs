//! When the next frame runs. Nothing runs while nobody asks.

use std::cell::{Cell, OnceCell};
use std::time::Duration;

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::page::scope;

/// Between two updates of a hidden page, which gets no animation frames.
const HIDDEN_PAUSE: Duration = Duration::from_millis(100);
/// Timers take 32 bits of milliseconds.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

thread_local! {
    static CALLBACKS: OnceCell<[Function; 2]> = const { OnceCell::new() };
    static HIDDEN: Cell<bool> = const { Cell::new(false) };
    static WAITS_FOR_FRAME: Cell<bool> = const { Cell::new(false) };
    static TIMER: Cell<Option<(Instant, i32)>> = const { Cell::new(None) };
}

pub fn start(frame: fn()) {
    let on_frame = Closure::<dyn Fn()>::new(move || {
        WAITS_FOR_FRAME.set(false);
        frame();
    });
    let on_timer = Closure::<dyn Fn()>::new(move || {
        TIMER.set(None);
        if HIDDEN.get() { frame() } else { wake_after(Duration::ZERO) }
    });
    let callbacks = [on_frame, on_timer].map(|callback| callback.into_js_value().unchecked_into());
    CALLBACKS.with(|cell| _ = cell.set(callbacks));
}

pub fn set_hidden(hidden: bool) {
    HIDDEN.set(hidden);
}

pub fn wake_after(delay: Duration) {
    let shortest = if HIDDEN.get() { HIDDEN_PAUSE } else { Duration::ZERO };
    let delay = delay.clamp(shortest, LONGEST_WAIT);
    CALLBACKS.with(|callbacks| {
        let Some([on_frame, on_timer]) = callbacks.get() else { return };
        if !delay.is_zero() {
            set_timer(on_timer, delay);
        } else if !WAITS_FOR_FRAME.get() {
            WAITS_FOR_FRAME.set(scope().request_animation_frame(on_frame).is_ok());
        }
    });
}

/// Keeps the earlier of two.
fn set_timer(callback: &Function, delay: Duration) {
    let due = Instant::now() + delay;
    if let Some((earlier, handle)) = TIMER.get() {
        if earlier <= due {
            return;
        }
        scope().clear_timeout_with_handle(handle);
    }
    let milliseconds = delay.as_millis() as i32 + 1;
    let handle =
        scope().set_timeout_with_callback_and_timeout_and_arguments_0(callback, milliseconds);
    TIMER.set(handle.ok().map(|handle| (due, handle)));
}
