//! Has code highlighted and figures drawn by the programs in `web/workers`, one task at a time.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use egui::Context;
use egui_agent::{
    Figures, Highlighting,
    state::{
        code::Role,
        figure::{Drawing, FigureKind, PATIENCE},
    },
};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WorkerOptions, WorkerType};

/// Takes a worker's answer, which is empty if it failed.
type Finish = Box<dyn FnOnce(&Context, Vec<u8>)>;
/// A task's JSON, and what to do with the answer.
type Task = (serde_json::Result<String>, Finish);

enum WorkerState {
    NotStarted,
    /// The worker is loading. If it never does, code and figures keep showing as their source.
    Loading,
    Idle(web_sys::Worker),
    Working(Finish),
}

struct Worker {
    name: &'static str,
    next: fn(&Context) -> Option<Task>,
    state: RefCell<WorkerState>,
    timer: Cell<i32>,
    give_up: RefCell<Option<Closure<dyn Fn()>>>,
}

thread_local! {
    static CODE: Rc<Worker> = Worker::new("highlighter", next_snippet);
    static FORMULAS: Rc<Worker> = Worker::new("formulas", |ctx| next_figure(ctx, false));
    static DIAGRAMS: Rc<Worker> = Worker::new("diagrams", |ctx| next_figure(ctx, true));
}

/// Each worker is fetched when its first task shows.
pub fn install(ctx: &Context) {
    Highlighting::of(ctx).set_engine(|ctx| CODE.with(|it| it.wake(ctx)));
    Figures::of(ctx).set_engine(|ctx, kind| {
        let worker = if kind == FigureKind::Diagram { &DIAGRAMS } else { &FORMULAS };
        worker.with(|it| it.wake(ctx));
    });
}

fn next_snippet(ctx: &Context) -> Option<Task> {
    let snippet = Highlighting::of(ctx).next()?;
    let json = serde_json::to_string(&snippet);
    let finish = |ctx: &Context, bytes: Vec<u8>| {
        Highlighting::of(ctx).finish(snippet, bytes.into_iter().map(Role::from_byte).collect());
    };
    Some((json, Box::new(finish)))
}

fn next_figure(ctx: &Context, is_diagram: bool) -> Option<Task> {
    let figure = Figures::of(ctx).next(|kind| (kind == FigureKind::Diagram) == is_diagram)?;
    let json = serde_json::to_string(&figure);
    let finish = move |ctx: &Context, bytes| {
        Figures::of(ctx).finish(ctx, &figure, Drawing::from_bytes(bytes))
    };
    Some((json, Box::new(finish)))
}

impl Worker {
    fn new(name: &'static str, next: fn(&Context) -> Option<Task>) -> Rc<Self> {
        Rc::new(Self {
            name,
            next,
            state: WorkerState::NotStarted.into(),
            timer: 0.into(),
            give_up: None.into(),
        })
    }

    fn wake(self: &Rc<Self>, ctx: &Context) {
        match self.state.replace(WorkerState::Loading) {
            WorkerState::NotStarted => _ = self.start(),
            WorkerState::Idle(program) => self.send_next(ctx, program),
            busy => _ = self.state.replace(busy),
        }
    }

    fn start(self: &Rc<Self>) -> Result<(), JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        options.set_name(self.name);
        let program = web_sys::Worker::new_with_options("worker.js", &options)?;
        let (worker, sender) = (self.clone(), program.clone());
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
            worker.finish(|| Uint8Array::new(&message.data()).to_vec());
            worker.send_next(&super::context(), sender.clone());
        });
        program.set_onmessage(Some(listener.into_js_value().unchecked_ref()));

        // One that hangs or has crashed is replaced.
        let (worker, ended) = (self.clone(), program.clone());
        let give_up = Closure::<dyn Fn()>::new(move || {
            if worker.finish(Vec::new) {
                ended.terminate();
                _ = worker.start();
            }
        });
        program.set_onerror(Some(give_up.as_ref().unchecked_ref()));
        // Leak the old handler, since it may be the closure that is running now.
        std::mem::forget(self.give_up.replace(Some(give_up)));
        Ok(())
    }

    /// Ends the running task with this answer, and returns whether there was one.
    fn finish(&self, answer: impl FnOnce() -> Vec<u8>) -> bool {
        super::window().clear_timeout_with_handle(self.timer.get());
        let WorkerState::Working(finish) = self.state.replace(WorkerState::Loading) else {
            return false;
        };
        finish(&super::context(), answer());
        super::context().request_repaint();
        true
    }

    fn send_next(&self, ctx: &Context, program: web_sys::Worker) {
        let state = match ((self.next)(ctx), &*self.give_up.borrow()) {
            (Some((Ok(json), finish)), Some(give_up))
                if program.post_message(&json.as_str().into()).is_ok() =>
            {
                let timer = super::window().set_timeout_with_callback_and_timeout_and_arguments_0(
                    give_up.as_ref().unchecked_ref(),
                    PATIENCE.as_millis() as i32,
                );
                self.timer.set(timer.unwrap_or(0));
                WorkerState::Working(finish)
            }
            _ => WorkerState::Idle(program),
        };
        self.state.replace(state);
    }
}
