//! The list of projects, and the ways to add one.

use egui::{Button, Context, Response, RichText, ScrollArea, Ui, UiBuilder, vec2};
use egui_agent::{
    Texts,
    backend::{Read, Reply},
    state::{Link, Ticket},
};

use super::{Activity, browser::Browser, folder_name};
use crate::{
    connection::Connection,
    dialog,
    settings::{ConnectionKind, LastConnection},
    style,
};

const MOST_RECENT: usize = 6;

pub struct ProjectsDialog {
    /// The projects, each with the name of its saved state.
    listed: Vec<(String, LastConnection)>,
    /// The folders that the shown project's server knows.
    recent: Result<Vec<String>, Ticket>,
    browser: Option<Browser>,
    /// The project whose removal waits for a confirmation, since it would end an agent at work.
    doubted: Option<String>,
    has_focused: bool,
}

pub enum Choice {
    Close,
    Open(LastConnection),
    Remove(String),
    Connect,
}

impl ProjectsDialog {
    pub fn new(mut listed: Vec<(String, LastConnection)>, shown: &mut Connection) -> Self {
        listed.sort_by_cached_key(|(_, it)| folder_name(it.folder()).to_lowercase());
        let recent = Err(shown.client.state_mut().fetch(Read::projects()));
        Self { listed, recent, browser: None, doubted: None, has_focused: false }
    }

    pub fn show(
        &mut self,
        ctx: &Context,
        shown: &mut Connection,
        others: &[Connection],
    ) -> Option<Choice> {
        if let Some(reply) = self.recent.as_ref().err().and_then(Ticket::take) {
            self.recent =
                Ok(if let Ok(Reply::Paths(folders)) = reply { folders } else { Vec::new() });
        }
        let title = shown.client.texts().get(if self.browser.is_some() {
            "demo-projects-add"
        } else {
            "demo-projects"
        });
        let (choice, is_dismissed) =
            dialog::show(ctx, "projects", title, 480.0, |ui| match &mut self.browser {
                Some(browser) => browser.show(ui, &mut shown.client).map(|folder| match folder {
                    Some(folder) => {
                        Choice::Open(LastConnection::of(&shown.target).in_folder(&folder))
                    }
                    None => Choice::Close,
                }),
                None => {
                    ScrollArea::vertical().show(ui, |ui| self.show_lists(ui, shown, others)).inner
                }
            });
        if let Some(Choice::Remove(name)) = &choice {
            self.listed.retain(|(other, _)| other != name);
        }
        choice.or(is_dismissed.then_some(Choice::Close))
    }

    fn show_lists(
        &mut self,
        ui: &mut Ui,
        shown: &Connection,
        others: &[Connection],
    ) -> Option<Choice> {
        let (texts, here, mut choice) =
            (shown.client.texts(), LastConnection::of(&shown.target), None);
        let mut known = Vec::new();
        for (name, project) in &self.listed {
            let open = others.iter().chain([shown]).find(|it| it.target.state_name() == *name);
            let folder =
                open.and_then(Connection::reached).map_or(project.folder(), |it| &it.directory);
            known.extend((project.in_folder("") == here.in_folder("")).then_some(folder));
            let is_shown = open.is_some_and(|it| std::ptr::eq(it, shown));
            let status = match open.map(|it| it.client.state().link()) {
                _ if open.is_some_and(|it| it.lost_folder().is_some()) => {
                    texts.get("demo-projects-gone")
                }
                Some(Link::Offline { .. }) => texts.get("panel-link-offline"),
                Some(Link::Connecting) => texts.get("panel-link-connecting"),
                // A project that is not connected has no known activity.
                None => texts.get("demo-projects-closed"),
                _ => Activity::of(open).describe(texts),
            };
            let title = if folder.is_empty() { &project.address } else { folder_name(folder) };
            let ends_work = open.is_some_and(Connection::has_working_agent);
            // With ids of its own, the focus does not pass to the row that takes its place.
            let ids = UiBuilder::new().scope_id(ui.scope_id().with(name));
            ui.scope_builder(ids, |ui| {
                ui.horizontal(|ui| {
                    let row = row(
                        ui,
                        [title, &format!("{}  {folder}", whom(texts, project)), &status],
                        is_shown,
                        36.0,
                    );
                    if is_shown && dialog::is_first_pass(ui, &mut self.has_focused) {
                        row.request_focus();
                    }
                    if row.clicked() {
                        choice = Some(if is_shown {
                            Choice::Close
                        } else {
                            Choice::Open(project.clone())
                        });
                    }
                    if !is_shown
                        && remove_button(
                            ui,
                            texts.with("demo-projects-remove", &[("name", title.into())]),
                        )
                    {
                        self.doubted = ends_work.then(|| name.clone());
                        choice = (!ends_work).then(|| Choice::Remove(name.clone()));
                    }
                })
            });
            if ends_work && self.doubted.as_ref() == Some(name) {
                let warning = texts.get("demo-projects-remove-working");
                ui.colored_label(ui.visuals().warn_fg_color, warning);
                ui.horizontal_wrapped(|ui| {
                    if ui.button(texts.get("common-cancel")).clicked() {
                        self.doubted = None;
                    }
                    if ui.button(texts.get("demo-projects-remove-anyway")).clicked() {
                        choice = Some(Choice::Remove(name.clone()));
                    }
                });
            }
        }
        if self.listed.is_empty() {
            ui.weak(texts.get("demo-projects-none"));
        }

        let recent = self
            .recent
            .iter()
            .flatten()
            .filter(|folder| !known.contains(&folder.as_str()))
            .take(MOST_RECENT);
        for (index, folder) in recent.enumerate() {
            if index == 0 {
                ui.add_space(6.0);
                ui.label(style::strong(texts.get("demo-projects-recent")));
            }
            if row(ui, [folder_name(folder), folder, ""], false, 0.0).clicked() {
                choice = Some(Choice::Open(here.in_folder(folder)));
            }
        }
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            let server = shown.reached().filter(|_| here.kind != Some(ConnectionKind::Playground));
            let browse =
                server.map(|server| (server, ui.button(texts.get("demo-projects-browse"))));
            let connect = ui.button(texts.get("demo-projects-connect"));
            if dialog::is_first_pass(ui, &mut self.has_focused) {
                browse.as_ref().map_or(&connect, |(_, button)| button).request_focus();
            }
            self.browser = browse
                .filter(|(_, button)| button.clicked())
                .map(|(server, _)| Browser::near(&server.directory, shown.is_project()));
            if connect.clicked() {
                choice = Some(Choice::Connect);
            }
            if ui.button(texts.get("common-close")).clicked() {
                choice = Some(Choice::Close);
            }
        });
        choice
    }
}

fn whom(texts: &Texts, project: &LastConnection) -> String {
    match project.kind {
        Some(ConnectionKind::Server) => project.address.clone(),
        Some(ConnectionKind::Service) => texts.get("demo-projects-service"),
        _ => project.agent.clone(),
    }
}

/// A name, a detail that is cut first, and a status at the right. It leaves `reserved` points free.
pub(super) fn row(
    ui: &mut Ui,
    [name, detail, status]: [&str; 3],
    is_selected: bool,
    reserved: f32,
) -> Response {
    let detail = egui::AtomExt::atom_shrink(RichText::new(detail).small().weak(), true);
    let button = Button::selectable(is_selected, (shorten(name), detail))
        .right_text(RichText::new(status).small());
    let size = vec2((ui.available_width() - reserved).max(0.0), 30.0);
    let row = ui.allocate_ui(size, |ui| ui.add(button.truncate().min_size(size))).inner;
    if row.gained_focus() {
        row.scroll_to_me(None);
    }
    row
}

fn shorten(name: &str) -> String {
    name.char_indices().nth(32).map_or(name.into(), |(end, _)| format!("{}…", &name[..end]))
}

fn remove_button(ui: &mut Ui, name: String) -> bool {
    let button = ui.add(Button::new("×").frame_when_inactive(false));
    button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
    button.on_hover_text(&name).clicked()
}
