//! Has each formula and diagram drawn once, and keeps the result.

#[cfg(any(feature = "diagrams", feature = "formulas"))]
mod built_in;
mod diagram;
mod enlarged;
mod formula;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, Weak},
};

pub(super) use diagram::Diagram;
use egui::{
    Color32, ColorImage, Context, Id, TextureHandle, TextureOptions, Ui, Vec2, mutex::Mutex,
};
use egui_agent_state::figure::{Drawing, Figure, FigureKind, Flaw};
pub(super) use enlarged::enlarge;
pub(super) use formula::Formulas;

use super::shared;
use crate::base::Theme;

/// Past either limit, figures that no layout holds are dropped.
const MOST_KEPT: usize = 4096;
const MOST_BYTES: usize = 64 << 20;

type Engine = Arc<dyn Fn(&Context, FigureKind) + Send + Sync>;

/// The formulas and diagrams of one egui context that wait to be drawn or have been.
///
/// Use it to draw them with an engine of your own, such as one in a web worker.
#[derive(Default)]
pub struct Figures(Mutex<Jobs>);

#[derive(Default)]
struct Jobs {
    slots: HashMap<Id, Arc<Slot>>,
    waiting: Vec<Weak<Slot>>,
    /// How many bytes and figures have been added since the last clear-out.
    added: (usize, usize),
    engine: Option<Engine>,
}

/// The place for one figure's picture. The figure is drawn only while a layout holds this.
pub(super) struct Slot {
    figure: Figure,
    outcome: OnceLock<Result<Picture, Option<Flaw>>>,
}

pub(super) struct Picture {
    pub texture: TextureHandle,
    /// Both in pixels of the screen.
    size: Vec2,
    baseline: f32,
}

impl Slot {
    pub fn is_settled(&self) -> bool {
        self.outcome.get().is_some()
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.outcome.get()?.as_ref().ok()
    }

    fn flaw(&self) -> Option<&Flaw> {
        self.outcome.get()?.as_ref().err()?.as_ref()
    }
}

fn key(figure: &Figure) -> Id {
    Id::NULL.with((figure.kind, &figure.source, figure.text_size.to_bits(), figure.colours))
}

impl Figures {
    /// The figures that all panels of this context share. They are made on first use.
    pub fn of(ctx: &Context) -> Arc<Self> {
        shared(ctx)
    }

    /// Has `engine` called, in place of the built-in one, whenever a figure begins to wait.
    pub fn set_engine(&self, engine: impl Fn(&Context, FigureKind) + Send + Sync + 'static) {
        self.0.lock().engine = Some(Arc::new(engine));
    }

    /// Takes the newest waiting figure of a wanted kind. Pass it to [`Self::finish`] afterwards.
    pub fn next(&self, is_wanted: impl Fn(FigureKind) -> bool) -> Option<Figure> {
        let jobs = &mut *self.0.lock();
        loop {
            let is_next =
                |slot: &Weak<Slot>| slot.upgrade().is_none_or(|it| is_wanted(it.figure.kind));
            let slot = jobs.waiting.remove(jobs.waiting.iter().rposition(is_next)?);
            match slot.upgrade() {
                // Held by more than the cache and this function.
                Some(slot) if Arc::strong_count(&slot) > 2 => return Some(slot.figure.clone()),
                Some(slot) => _ = jobs.slots.remove(&key(&slot.figure)),
                None => {}
            }
        }
    }

    /// Hands in the result for a figure. Without a drawing, its source stays in its place.
    pub fn finish(&self, ctx: &Context, figure: &Figure, drawing: Option<Drawing>) {
        let is_sound = |it: &Drawing| {
            it.size.iter().all(|side| (1..=figure.longest_side).contains(side))
                && it.pixels.len() == 4 * it.size[0] as usize * it.size[1] as usize
                && it.share > 0.0
                && it.baseline.is_finite()
        };
        let flaw = drawing.as_ref().and_then(|it| it.flaw.clone());
        let picture =
            drawing.filter(is_sound).map(|Drawing { size, baseline, share, pixels, .. }| {
                let image =
                    ColorImage::from_rgba_premultiplied(size.map(|side| side as usize), &pixels);
                let options = TextureOptions::LINEAR.with_mipmap_mode(
                    (figure.kind == FigureKind::Diagram).then_some(egui::TextureFilter::Linear),
                );
                let texture = ctx.load_texture("egui_agent figure", image, options);
                Picture { size: texture.size_vec2() / share, baseline, texture }
            });
        let jobs = &mut *self.0.lock();
        jobs.added.0 += picture.as_ref().map_or(0, |it| it.texture.byte_size());
        if let Some(slot) = jobs.slots.get(&key(figure)) {
            _ = slot.outcome.set(picture.ok_or(flaw));
        }
    }

    #[cfg_attr(not(any(feature = "diagrams", feature = "formulas")), expect(unused_variables))]
    fn engine(&self, kind: FigureKind) -> Option<Engine> {
        let engine = self.0.lock().engine.clone();
        #[cfg(any(feature = "diagrams", feature = "formulas"))]
        let engine = engine.or_else(|| built_in::engine(kind));
        engine
    }

    /// `None` if nothing can draw this kind. `size` is that of the text, in points.
    fn want(
        ui: &Ui,
        theme: &Theme,
        kind: FigureKind,
        source: &str,
        size: f32,
        ink: Color32,
    ) -> Option<Arc<Slot>> {
        let figures = Self::of(ui.ctx());
        let engine = figures.engine(kind)?;

        let mut figure = Figure::default();
        (figure.kind, figure.source) = (kind, source.to_owned());
        figure.text_size = size * ui.pixels_per_point();
        figure.longest_side = ui.input(|input| input.max_texture_side).min(4096) as u32;
        let ground = theme.background.blend(theme.subtle);
        let colours = &mut figure.colours;
        [colours.text, colours.line, colours.fill, colours.ground] =
            [ink, theme.muted, theme.accent.gamma_multiply(0.14), Color32::TRANSPARENT]
                .map(|colour| ground.blend(colour))
                .map(|it| [it.r(), it.g(), it.b()]);

        let (mut jobs, key) = (figures.0.lock(), key(&figure));
        if let Some(slot) = jobs.slots.get(&key) {
            return Some(slot.clone());
        }
        if jobs.added.0 > MOST_BYTES || jobs.added.1 > MOST_KEPT {
            jobs.slots.retain(|_, slot| Arc::strong_count(slot) > 1);
            jobs.added = (0, 0);
        }
        let slot = Arc::new(Slot { figure, outcome: OnceLock::new() });
        jobs.added.1 += 1;
        jobs.slots.insert(key, slot.clone());
        jobs.waiting.push(Arc::downgrade(&slot));
        drop(jobs);
        engine(ui.ctx(), kind);
        Some(slot)
    }
}
