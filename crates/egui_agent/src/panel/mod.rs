//! All panels together.

mod announce;
mod header;
mod notices;
mod sidebar;

use egui::{Align, Context, Layout, Rect, Response, ScrollArea, Sense, Ui, UiBuilder, vec2};
use egui_agent_state::Link;

use crate::{
    Action, Client, Composer, QueuePanel, RequestDock, Settings, Timeline, View, actions,
    look::{Tokens, controls, keyboard::focus_by_default},
    palette, requests, sessions,
};

/// Below this width the session tree is a drawer.
const DRAWER_BELOW: f32 = 760.0;
/// Requests and the queue scroll rather than leave the timeline less than this.
const LEAST_TIMELINE_HEIGHT: f32 = 96.0;
/// How much of their common room the queue's entries may take from a request.
const QUEUE_SHARE: f32 = 0.15;

#[derive(Default)]
pub(crate) struct PanelView {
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
    client: &'a mut Client,
    view: &'a mut View,
    own_settings: Option<&'a mut bool>,
}

impl<'a> AgentPanel<'a> {
    /// The panel for one view of a client.
    pub fn new(client: &'a mut Client, view: &'a mut View) -> Self {
        Self { client, view, own_settings: None }
    }

    /// Makes **Settings** set `open` instead of opening the built-in dialog.
    pub fn own_settings(mut self, open: &'a mut bool) -> Self {
        self.own_settings = Some(open);
        self
    }

    /// Fills the available space.
    pub fn show(self, ui: &mut Ui) -> Response {
        controls::bound(ui);
        let Self { client, view, own_settings } = self;
        let rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(rect, Sense::hover());
        let ui = &mut region(ui, rect, UiBuilder::new().scope_id(view.id.with("panel")));
        view.panel.is_narrow = rect.width() < DRAWER_BELOW * Tokens::of(ui).scale;
        let mut ours = Action::ALL.to_vec();
        ours.retain(|action| !crate::composer::IN_TYPING_ORDER.contains(action));
        actions::handle_keys(ui, client, view, &ours);

        let rest = sidebar::show(ui, client, view);
        show_conversation(&mut region(ui, rest, salted("conversation")), client, view);
        palette::show(ui, client, view);
        announce::show(ui, client, view);
        match own_settings {
            Some(open) => *open |= std::mem::take(&mut view.panel.settings_open),
            None => show_settings(ui, client, view),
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

fn show_conversation(ui: &mut Ui, client: &mut Client, view: &mut View) {
    let tokens = Tokens::of(ui);
    let whole = ui.max_rect();
    let (top, body) = whole.split_top_bottom_at_y(whole.top() + header::height(&tokens));
    header::show(&mut region(ui, top, salted("header")), client, view);

    let margin = if view.panel.is_narrow { 8.0 } else { 16.0 };
    let input_top = (body.bottom() - margin - view.panel.input_height).max(body.top());
    let above = body.with_max_y(input_top);
    Timeline::new(client, view).show(&mut region(ui, above, salted("timeline")));

    let width = tokens.column_width.min(body.width() - 2.0 * margin).max(0.0);
    let column = body.with_min_y(input_top).shrink2(vec2((body.width() - width) / 2.0, 0.0));
    let input = &mut region(ui, column, salted("input"));
    input.spacing_mut().item_spacing.y = 6.0;
    input.shrink_clip_rect(body);
    // For a request the timeline gives way first, and then the composer.
    let (least, roomy) = requests::needed_heights(&tokens, view).unwrap_or_default();
    let above_composer = body.height() - margin - view.panel.composer_height;
    let for_request = roomy.min(above_composer - input.spacing().item_spacing.y).max(least);
    let dock_height = (above_composer - LEAST_TIMELINE_HEIGHT).max(body.height() / 4.0);
    let dock_height = dock_height.max(for_request);
    ScrollArea::vertical().max_height(dock_height).min_scrolled_height(dock_height).show(
        input,
        |ui| {
            let room = (dock_height - view.panel.beside_request).max(for_request);
            let request = RequestDock::new(client, view).max_height(room).show(ui).rect.height();
            notices::show(ui, client);
            let share = if view.can(client, Action::FocusRequest) { QUEUE_SHARE } else { 1.0 };
            QueuePanel::new(client, view).max_list_height(share * dock_height).show(ui);
            let beside = ui.min_rect().height() - request.max(0.0);
            if (beside - std::mem::replace(&mut view.panel.beside_request, beside)).abs() > 0.5 {
                ui.ctx().request_repaint();
            }
        },
    );
    view.panel.composer_height = Composer::new(client, view).show(input).rect.height();

    let height = input.min_rect().height();
    if (height - view.panel.input_height).abs() > 0.5 {
        view.panel.input_height = height;
        ui.ctx().request_discard("the composer's height changed");
        ui.ctx().request_repaint();
    }
}

fn show_settings(ui: &Ui, client: &mut Client, view: &mut View) {
    if !view.panel.settings_open {
        return;
    }
    let title = client.texts.get("action-open-settings");
    let dialog = controls::dialog(ui.ctx(), view.id.with("settings"), &title, 520.0, |ui| {
        let height = ui.ctx().content_rect().height() * 0.7;
        ScrollArea::vertical()
            .max_height(height)
            .show(ui, |ui| Settings::new(client, view).show(ui));
        focus_by_default(controls::button(ui, &client.texts.get("common-close"))).clicked()
    });
    view.panel.settings_open = !dialog.inner && !dialog.dismissed;
}

pub(crate) fn can(client: &Client, _view: &View, action: Action) -> Option<bool> {
    match action {
        Action::ToggleSidebar | Action::OpenSettings => Some(true),
        Action::Reconnect => Some(*client.state.link() != Link::Connecting),
        _ => None,
    }
}

pub(crate) fn perform(client: &mut Client, view: &mut View, ctx: &Context, action: Action) {
    let panel = &mut view.panel;
    match action {
        Action::ToggleSidebar if panel.is_narrow => {
            panel.drawer_open ^= true;
            if panel.drawer_open && !ctx.input(|input| input.pointer.any_click()) {
                sessions::focus(view);
            }
        }
        Action::ToggleSidebar => panel.sidebar_hidden ^= true,
        Action::OpenSettings => panel.settings_open = true,
        Action::Reconnect => client.state.reconnect(),
        _ => {}
    }
}

/// Makes the session tree visible, for an action that happens in it.
pub(crate) fn reveal_sidebar(view: &mut View) {
    view.panel.sidebar_hidden = false;
    view.panel.drawer_open = view.panel.is_narrow;
}
