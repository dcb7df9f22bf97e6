//! All panels together.

mod announce;
mod header;
mod notices;
mod sidebar;

use egui::{Align, Context, Layout, Rect, Response, ScrollArea, Sense, Ui, UiBuilder, vec2};
use egui_agent_state::Link;

use super::{Client, View, dispatcher::Dispatcher, palette};
use crate::{
    Action, Host,
    base::{PanelContext, Situation, Theme, controls, keyboard::focus_by_default},
    composer,
};

/// Below this width the session tree is a drawer.
const DRAWER_BELOW: f32 = 760.0;
/// Requests and the queue scroll rather than leave the timeline less than this.
const LEAST_TIMELINE_HEIGHT: f32 = 96.0;
/// How much of their common room the queue's entries may take from a request.
const QUEUE_SHARE: f32 = 0.15;

/// The state of what `AgentPanel` draws around the features.
#[derive(Default)]
pub(super) struct FrameView {
    is_narrow: bool,
    sidebar_hidden: bool,
    drawer_open: bool,
    drawer_had_focus: bool,
    settings_open: bool,
    /// Measured on the last pass, since the timeline gets what is left above.
    input_height: f32,
    composer_height: f32,
    /// What notices and the queue took on the last pass; a request gets the rest.
    beside_request: f32,
    announcer: announce::Announcer,
}

/// Everything at once: session tree, timeline, requests, queue, composer and command palette.
///
/// ```no_run
/// # fn ui(ui: &mut egui::Ui, client: &mut egui_agent::Client, view: &mut egui_agent::View) {
/// egui_agent::AgentPanel::new(client, view).show(ui);
/// # }
/// ```
#[must_use = "call `show`"]
pub struct AgentPanel<'a> {
    dispatcher: Dispatcher<'a>,
    own_settings: Option<&'a mut bool>,
}

impl<'a> AgentPanel<'a> {
    /// The panel for one view of a client.
    pub fn new(client: &'a mut Client, view: &'a mut View) -> Self {
        Self { dispatcher: Dispatcher::new(client, view), own_settings: None }
    }

    /// Makes **Settings** set `open` instead of opening the built-in dialog.
    pub fn own_settings(mut self, open: &'a mut bool) -> Self {
        self.own_settings = Some(open);
        self
    }

    /// Lends the panel a host for this frame, in place of that from [`Client::set_host`].
    pub fn host(mut self, host: &'a mut dyn Host) -> Self {
        self.dispatcher.host = Some(host);
        self
    }

    /// Fills the available space.
    pub fn show(mut self, ui: &mut Ui) -> Response {
        controls::bound(ui);
        let panel = &mut self.dispatcher;
        let rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(rect, Sense::hover());
        let ui = &mut region(ui, rect, UiBuilder::new().scope_id(panel.view.id.with("panel")));
        panel.view.frame.is_narrow = rect.width() < DRAWER_BELOW * Theme::of(ui).scale;
        panel.view.focus_scopes.claim(ui.ctx(), ui.unique_id());
        let mut ours = Action::ALL.to_vec();
        ours.retain(|action| !composer::IN_TYPING_ORDER.contains(action));
        panel.take_shortcuts(ui, &ours);

        let rest = sidebar::show(ui, panel);
        show_conversation(&mut region(ui, rest, salted("conversation")), panel);
        palette::show(ui, panel);
        announce::show(ui, panel.client, panel.view);
        match self.own_settings {
            Some(open) => *open |= std::mem::take(&mut panel.view.frame.settings_open),
            None => show_settings(ui, panel),
        }
        response
    }
}

fn salted(salt: &str) -> UiBuilder {
    UiBuilder::new().id_salt(salt)
}

/// A top-down child at `rect` that takes no space in its parent.
fn region(ui: &mut Ui, rect: Rect, builder: UiBuilder) -> Ui {
    ui.new_child(builder.max_rect(rect).layout(Layout::top_down(Align::Min)))
}

fn show_conversation(ui: &mut Ui, panel: &mut Dispatcher<'_>) {
    let theme = Theme::of(ui);
    let whole = ui.max_rect();
    let (top, body) = whole.split_top_bottom_at_y(whole.top() + header::height(&theme));
    header::show(&mut region(ui, top, salted("header")), panel);

    let margin = if panel.view.frame.is_narrow { 8.0 } else { 16.0 };
    let input_top = (body.bottom() - margin - panel.view.frame.input_height).max(body.top());
    let above = body.with_max_y(input_top);
    panel.show_timeline(&mut region(ui, above, salted("timeline")));

    let width = theme.column_width.min(body.width() - 2.0 * margin).max(0.0);
    let column = body.with_min_y(input_top).shrink2(vec2((body.width() - width) / 2.0, 0.0));
    let input = &mut region(ui, column, salted("input"));
    input.spacing_mut().item_spacing.y = 6.0;
    input.shrink_clip_rect(body);
    // For a request the timeline gives way first, and then the composer.
    let (least, roomy) = panel.view.asks.needed_heights(&theme).unwrap_or_default();
    let above_composer = body.height() - margin - panel.view.frame.composer_height;
    let for_request = roomy.min(above_composer - input.spacing().item_spacing.y).max(least);
    let dock_height = (above_composer - LEAST_TIMELINE_HEIGHT).max(body.height() / 4.0);
    let dock_height = dock_height.max(for_request);
    ScrollArea::vertical().max_height(dock_height).min_scrolled_height(dock_height).show(
        input,
        |ui| {
            let room = (dock_height - panel.view.frame.beside_request).max(for_request);
            let request = panel.show_asks(ui, room).rect.height();
            notices::show(ui, panel.client);
            let share = if panel.can(Action::FocusRequest) { QUEUE_SHARE } else { 1.0 };
            panel.show_queue(ui, share * dock_height);
            let beside = ui.min_rect().height() - request.max(0.0);
            if (beside - std::mem::replace(&mut panel.view.frame.beside_request, beside)).abs()
                > 0.5
            {
                ui.ctx().request_repaint();
            }
        },
    );
    panel.view.frame.composer_height = panel.show_composer(input).rect.height();

    let height = input.min_rect().height();
    if (height - panel.view.frame.input_height).abs() > 0.5 {
        panel.view.frame.input_height = height;
        ui.ctx().request_discard("the composer's height changed");
        ui.ctx().request_repaint();
    }
}

fn show_settings(ui: &Ui, panel: &mut Dispatcher<'_>) {
    if !panel.view.frame.settings_open {
        return;
    }
    let title = panel.client.texts.get("action-open-settings");
    let dialog = controls::dialog(ui.ctx(), panel.view.id.with("settings"), &title, 520.0, |ui| {
        let height = ui.ctx().content_rect().height() * 0.7;
        ScrollArea::vertical().max_height(height).show(ui, |ui| panel.show_settings(ui));
        focus_by_default(controls::button(ui, &panel.client.texts.get("common-close"))).clicked()
    });
    panel.view.frame.settings_open = !dialog.inner && !dialog.dismissed;
}

pub(super) const ACTIONS: &[Action] =
    &[Action::CommandPalette, Action::ToggleSidebar, Action::OpenSettings, Action::Reconnect];

pub(super) fn can(now: Situation<'_>, action: Action) -> bool {
    action != Action::Reconnect || *now.state.link() != Link::Connecting
}

pub(super) fn perform(ctx: &Context, cx: &mut PanelContext<'_>, view: &mut View, action: Action) {
    let frame = &mut view.frame;
    match action {
        Action::CommandPalette => view.palette.open(ctx),
        Action::ToggleSidebar if frame.is_narrow => {
            frame.drawer_open ^= true;
            if frame.drawer_open && !ctx.input(|input| input.pointer.any_click()) {
                view.sessions.focus();
            }
        }
        Action::ToggleSidebar => frame.sidebar_hidden ^= true,
        Action::OpenSettings => frame.settings_open = true,
        Action::Reconnect => cx.state.reconnect(),
        _ => {}
    }
}

impl FrameView {
    /// Makes the session tree visible, for an action that happens in it.
    pub fn reveal_sidebar(&mut self) {
        self.sidebar_hidden = false;
        self.drawer_open = self.is_narrow;
    }
}
