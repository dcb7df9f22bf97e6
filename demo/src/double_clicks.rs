//! The demo's dialogs and bars change under the pointer, so a double click on them is one click.

use std::mem;

use egui::{Context, CursorIcon, Event, FullOutput, Plugin, PointerButton, Pos2, RawInput};

/// People double-click more slowly, and less steadily, than egui allows for.
const SECONDS: f64 = 0.45;
const DISTANCE: f32 = 8.0;

#[derive(Default)]
struct DoubleClicks {
    /// The time, place and frame of the last click that was let through.
    first: Option<(f64, Pos2, u64)>,
    /// The last frame in which [`guard`] was called.
    guarded: Option<u64>,
    /// The pointer is over text, where a double click selects a word and so must get through.
    is_on_text: bool,
    is_dropping: bool,
}

/// Drops the second half of a double click that begins in this frame or the next.
pub fn guard(ctx: &Context) {
    let frame = ctx.cumulative_frame_nr();
    ctx.plugin_or_default::<DoubleClicks>().lock().guarded = Some(frame);
}

/// Call it at the start, so that it sees the click that opens the first dialog.
pub fn install(ctx: &Context) {
    ctx.add_plugin(DoubleClicks::default());
}

impl Plugin for DoubleClicks {
    fn debug_name(&self) -> &'static str {
        "double clicks"
    }

    fn input_hook(&mut self, ctx: &Context, input: &mut RawInput) {
        let next = || ctx.input(|last| last.time) + f64::from(input.predicted_dt);
        let (now, frame) = (input.time.unwrap_or_else(next), ctx.cumulative_frame_nr());
        input.events.retain(|event| {
            let Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } = *event
            else {
                return true;
            };
            if pressed {
                self.is_dropping = !self.is_on_text
                    && self.first.zip(self.guarded).is_some_and(|((time, at, first), guarded)| {
                        guarded + 1 >= first && now - time < SECONDS && at.distance(pos) < DISTANCE
                    });
                return !self.is_dropping;
            }
            if !self.is_dropping {
                self.first = Some((now, pos, frame));
            }
            !mem::take(&mut self.is_dropping)
        });
    }

    fn output_hook(&mut self, ctx: &Context, output: &mut FullOutput) {
        // Keep the last value between two taps, when a touch screen has no pointer.
        if ctx.input(|input| input.pointer.has_pointer()) {
            self.is_on_text = output.platform_output.cursor_icon == CursorIcon::Text;
        }
    }
}
