//! The frame loop: what eframe does for a page, for a worker.

use std::rc::Rc;
use std::time::Duration;

use egui::epaint::ClippedShape;
use egui::os::OperatingSystem;
use egui::{Context, Pos2, Rect, TexturesDelta, Theme, ViewportId, vec2};
use wasm_bindgen::JsValue;
use web_sys::{File, OffscreenCanvas};
use web_time::Instant;

use super::input::{Inbox, Input, Phase};
use super::page::{self, FromPage, Screen, Start, ToPage, Wishes};
use super::painter::Painter;
use super::store::LocalStorage;
use super::{glyphs, highlighter, host, output, pace, probe};
use crate::app::Demo;
use crate::launch::{Launch, given, parameter};
use crate::saved::Problem;

pub struct Runner {
    ctx: Context,
    demo: Demo,
    store: Rc<LocalStorage>,
    painter: Painter,
    screen: Screen,
    inbox: Inbox,
    wishes: Wishes,
    /// Not yet with the painter.
    textures: TexturesDelta,
    unconfirmed_edits: u32,
    started: Instant,
    has_painted: bool,
}

impl Runner {
    pub fn new(canvas: OffscreenCanvas, start: Start) -> Result<Self, JsValue> {
        let painter = Painter::new(canvas, given(parameter(&start.query, "painter")).as_deref())?;
        let ctx = Context::default();
        ctx.set_os(OperatingSystem::from_user_agent(&page::scope().navigator().user_agent()?));
        // The browser zooms on these keys.
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        ctx.set_request_repaint_callback(|request| pace::wake_after(request.delay));
        ctx.add_glyph_rasterizer(glyphs::rasteriser());
        probe::install(&ctx, parameter(&start.query, "probe").as_deref());
        highlighter::install(&ctx);
        let store = Rc::new(LocalStorage::new(start.entries));
        Ok(Self {
            demo: Demo::new(&ctx, Launch::from_page(&start.query, &start.fragment), store.clone()),
            ctx,
            store,
            painter,
            screen: Screen::default(),
            inbox: Inbox::default(),
            wishes: Wishes::default(),
            textures: TexturesDelta::default(),
            unconfirmed_edits: 0,
            started: Instant::now(),
            has_painted: false,
        })
    }

    pub fn receive(&mut self, message: FromPage) {
        match message {
            FromPage::Input(input) => {
                let is_press =
                    matches!(input, Input::Pointer { phase, .. } if phase != Phase::Move);
                let is_leaving = matches!(input, Input::Focus(false));
                self.inbox.add(&self.ctx, input);
                if is_leaving {
                    self.save_all();
                } else if is_press {
                    self.catch_up();
                }
            }
            FromPage::Screen(screen) => {
                self.screen = screen;
                pace::set_hidden(screen.hidden);
            }
            FromPage::Edited {} => self.unconfirmed_edits += 1,
            FromPage::Leaving {} => self.save_all(),
            FromPage::Voice { available, speaking } => host::note_voice(available, speaking),
            FromPage::Entries(entries) => return self.store.replace(entries),
            FromPage::Written { name, error } => {
                self.store.note_outcome(&name, error.clone());
                if let Some(slot) = self.demo.slot(&name) {
                    slot.note_write(error.map_or(Ok(()), Err));
                }
            }
            FromPage::NotKeptAside { name, detail } => {
                if let Some(slot) = self.demo.slot(&name) {
                    slot.problem = Some(Problem::Unreadable { detail });
                }
            }
            FromPage::NotCleared { detail } => self.demo.report(Problem::NotCleared { detail }),
            FromPage::Shows(text) => {
                return page::send(&ToPage::Shows(probe::shows(&self.ctx, &text)));
            }
        }
        pace::wake_after(Duration::ZERO);
    }

    pub fn receive_files(&mut self, files: impl Iterator<Item = File>) {
        files.for_each(|file| self.inbox.add_file(file));
        self.catch_up();
        pace::wake_after(Duration::ZERO);
    }

    pub fn frame(&mut self) {
        if self.screen.hidden || self.screen.pixels.contains(&0) {
            _ = self.ctx.run_logic(&self.inbox.raw, |ctx| self.demo.update(ctx));
            return;
        }
        let (shapes, scale) = self.pass();
        let background = self.ctx.global_style().visuals.panel_fill;
        let primitives = self.ctx.tessellate(shapes, scale);
        self.painter.paint(self.screen.pixels, scale, background, &primitives, &mut self.textures);
        if !std::mem::replace(&mut self.has_painted, true) {
            page::send(&ToPage::Started {});
        }
    }

    /// With what was typed since the last frame.
    fn save_all(&mut self) {
        self.catch_up();
        self.demo.save_now();
        self.confirm_edits();
    }

    /// Only after a pass, which has acted on them.
    fn confirm_edits(&mut self) {
        if self.unconfirmed_edits > 0 && !self.demo.waits_to_save() {
            page::send(&ToPage::Saved(std::mem::take(&mut self.unconfirmed_edits)));
        }
    }

    /// Acts on the input so far, so that the keys after a click or a file find its result.
    fn catch_up(&mut self) {
        if self.has_painted {
            self.pass();
        }
    }

    fn pass(&mut self) -> (Vec<ClippedShape>, f32) {
        let Screen { pixels: [width, height], scale, dark, .. } = self.screen;
        let size = vec2(width as f32, height as f32) / (scale * self.ctx.zoom_factor());
        let mut input = self.inbox.raw.take();
        input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, size));
        input.time = Some(self.started.elapsed().as_secs_f64());
        input.max_texture_side = self.painter.max_texture_side();
        input.system_theme = Some(if dark { Theme::Dark } else { Theme::Light });
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        let full = self.ctx.run_ui(input, |ui| {
            self.demo.update(ui.ctx());
            self.demo.show(ui);
        });
        self.confirm_edits();
        let client = &self.demo.connection.client;
        output::send(&self.ctx, &full.platform_output, client, &mut self.wishes);
        self.textures.append(full.textures_delta);
        (full.shapes, full.pixels_per_point)
    }
}
