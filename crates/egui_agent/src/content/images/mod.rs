//! Images from attachments and tool results. Only bytes that came with a message are ever shown.

#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
mod decoder;
mod ground;

use std::sync::Arc;

use egui::{
    Color32, ColorImage, Context, CursorIcon, Id, Image, Label, Rect, Response, Role, Sense,
    StrokeKind, TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, mutex::Mutex, vec2,
};
use egui_agent_state::model::Attachment;

use super::shared;
use crate::{
    Texts,
    base::{Icon, Theme, controls},
};

const MAX_PIXELS: u64 = 64_000_000;
const TEXTURE_SIDE: u32 = 2048;
const CACHE_BYTES: usize = 64 << 20;
const CACHE_ENTRIES: usize = 256;
const PREVIEW: Vec2 = vec2(480.0, 260.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Problem {
    Missing,
    Format,
    Damaged,
    TooLarge,
}

type Decoded = Result<ColorImage, Problem>;

#[derive(Clone)]
struct Entry {
    bytes: Arc<[u8]>,
    size: Result<Vec2, Problem>,
    texture: Option<TextureHandle>,
    used_in: u64,
}

/// Least recently used first.
#[derive(Default)]
struct Images {
    entries: Vec<Entry>,
    decoding: bool,
}

/// Looks an image up, and with `wanted` has it decoded. One is decoded at a time.
fn load(
    ctx: &Context,
    file: &Attachment,
    wanted: bool,
) -> Result<(Vec2, Option<TextureHandle>), Problem> {
    let bytes = file.data.clone().ok_or(Problem::Missing)?;
    let cache = shared::<Mutex<Images>>(ctx);
    let used_in = ctx.cumulative_pass_nr();
    let mut images = cache.lock();
    let entry = match images.entries.iter().position(|entry| Arc::ptr_eq(&entry.bytes, &bytes)) {
        Some(index) => Entry { used_in, ..images.entries.remove(index) },
        None => {
            Entry { size: decoder::measure(&bytes), bytes: bytes.clone(), texture: None, used_in }
        }
    };
    images.entries.push(entry.clone());
    images.evict(used_in);
    if wanted && entry.size.is_ok() && entry.texture.is_none() && !images.decoding {
        images.decoding = true;
        drop(images);
        let side = TEXTURE_SIDE.min(ctx.input(|input| input.max_texture_side) as u32);
        let (ctx, viewport) = (ctx.clone(), ctx.viewport_id());
        decoder::start(bytes.clone(), side, move |decoded| {
            let upload =
                |pixels| ctx.load_texture("egui_agent image", pixels, TextureOptions::LINEAR);
            let texture = decoded.map(ground::add_ground).map(upload);
            let mut images = cache.lock();
            images.decoding = false;
            if let Some(entry) = images.entries.iter_mut().find(|e| Arc::ptr_eq(&e.bytes, &bytes)) {
                match texture {
                    Ok(texture) => {
                        // The browser turns a photo upright, which its header did not tell.
                        let turned =
                            |size: &Vec2| (size.x - size.y) * (texture.aspect_ratio() - 1.0) < 0.0;
                        entry.size =
                            entry.size.map(|size| if turned(&size) { size.yx() } else { size });
                        entry.texture = Some(texture);
                    }
                    Err(problem) => entry.size = Err(problem),
                }
            }
            drop(images);
            ctx.request_repaint_of(viewport);
        });
    }
    Ok((entry.size?, entry.texture))
}

impl Images {
    fn evict(&mut self, pass: u64) {
        let weight = |entry: &Entry| {
            entry.bytes.len() + entry.texture.as_ref().map_or(0, TextureHandle::byte_size)
        };
        while (self.entries.len() > CACHE_ENTRIES
            || self.entries.iter().map(weight).sum::<usize>() > CACHE_BYTES)
            && self.entries.first().is_some_and(|oldest| oldest.used_in + 1 < pass)
        {
            self.entries.remove(0);
        }
    }
}

fn checked_size(width: u64, height: u64) -> Result<Vec2, Problem> {
    match width.saturating_mul(height) {
        0 => Err(Problem::Damaged),
        1..=MAX_PIXELS => Ok(vec2(width as f32, height as f32)),
        _ => Err(Problem::TooLarge),
    }
}

fn fit(size: Vec2, room: Vec2) -> Vec2 {
    (size * (room / size).min_elem().min(1.0)).round().max(Vec2::splat(24.0))
}

/// The height that [`show_image`] will take. It is known before the image is decoded.
pub(crate) fn image_height(ui: &Ui, file: &Attachment, width: f32) -> f32 {
    match load(ui.ctx(), file, false) {
        Ok((size, _)) => fit(size, PREVIEW.min(vec2(width, f32::INFINITY))).y,
        Err(_) => Theme::of(ui).line_height,
    }
}

/// Adds a preview that a click enlarges, or a line that says why there is none.
pub(crate) fn show_image(ui: &mut Ui, texts: &Texts, id: Id, file: &Attachment) -> Response {
    let theme = Theme::of(ui);
    let name = if file.name.is_empty() { texts.get("content-image") } else { file.name.clone() };
    let named = |message| texts.with(message, &[("name", name.as_str().into())]);
    let size = match load(ui.ctx(), file, false) {
        Ok((size, _)) => size,
        Err(problem) => {
            let message = named(match problem {
                Problem::Missing => "content-image-missing",
                Problem::Format => "content-image-format",
                Problem::Damaged => "content-image-damaged",
                Problem::TooLarge => "content-image-too-large",
            });
            return ui.add(Label::new(theme.label_text(message).color(theme.muted)).wrap());
        }
    };
    let room = PREVIEW.min(vec2(ui.available_width(), f32::INFINITY));
    let (_, rect) = ui.allocate_space(fit(size, room));
    let response = ui.interact(rect, id, Sense::click()).on_hover_cursor(CursorIcon::ZoomIn);
    response
        .widget_info(|| WidgetInfo::labeled(Role::Button, true, named("content-image-enlarge")));
    if ui.is_rect_visible(rect) {
        paint(ui, &theme, file, rect);
        controls::focus_ring(ui, &response);
    }

    let slot = Id::unique("egui_agent enlarged image");
    if response.clicked() {
        ui.data_mut(|data| data.insert_temp(slot, id));
    }
    if ui.data(|data| data.get_temp(slot)) == Some(id)
        && enlarged(ui.ctx(), texts, slot, &name, file, size)
    {
        ui.data_mut(|data| data.remove::<Id>(slot));
    }
    response
}

fn paint(ui: &Ui, theme: &Theme, file: &Attachment, rect: Rect) {
    ui.painter().rect_filled(rect, theme.radius, theme.subtle);
    if let Ok((size, Some(texture))) = load(ui.ctx(), file, true) {
        let shown = Rect::from_center_size(rect.center(), size * (rect.size() / size).min_elem());
        Image::new(&texture).corner_radius(theme.radius).paint_at(ui, shown);
    } else {
        let icon = Rect::from_center_size(rect.center(), Vec2::splat(theme.icon_size));
        Icon::Image.paint(ui.painter(), icon, theme.muted);
    }
    ui.painter().rect_stroke(rect, theme.radius, theme.hairline(), StrokeKind::Inside);
}

/// Returns whether it was closed.
fn enlarged(
    ctx: &Context,
    texts: &Texts,
    id: Id,
    name: &str,
    file: &Attachment,
    size: Vec2,
) -> bool {
    let theme = Theme::from_style(&ctx.global_style());
    let frame = controls::popup_frame(&theme).inner_margin(10);
    let modal = egui::Modal::new(id).frame(frame).backdrop_color(Color32::from_black_alpha(170));
    let shown = modal.show(ctx, |ui| {
        let room = ctx.content_rect().size() - vec2(56.0, 72.0 + theme.control_height);
        let size = fit(size * (PREVIEW * 1.5 / size).min_elem().max(1.0), room);
        ui.set_width(size.x.max(160.0));
        let title = |ui: &mut Ui| ui.add(Label::new(theme.label_text(name)).truncate());
        let close =
            |ui: &mut Ui| controls::icon_button(ui, Icon::Close, &texts.get("common-close"));
        let (_, close) =
            egui::Sides::new().height(theme.control_height).shrink_left().show(ui, title, close);
        let (_, rect) = ui.allocate_space(size);
        paint(ui, &theme, file, rect);
        crate::base::keyboard::focus_by_default(close).clicked()
    });
    shown.should_close() || shown.inner
}
