//! The panels that a host can place one by one.

use egui::{Response, Ui};

use super::{Client, View, dispatcher::Dispatcher};
use crate::{
    Action, Host, asks, base::controls, composer, pickers, queue, sessions, settings, timeline,
};

macro_rules! panels {
    ($($(#[$doc:meta])* $name:ident => $show:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// ```no_run
        /// # fn show(ui: &mut egui::Ui, client: &mut egui_agent::Client, view: &mut egui_agent::View) {
        #[doc = concat!(" egui_agent::", stringify!($name), "::new(client, view).show(ui);")]
        /// # }
        /// ```
        #[must_use = "call `show`"]
        pub struct $name<'a>(Dispatcher<'a>);

        impl<'a> $name<'a> {
            /// The panel for one view of a client.
            pub fn new(client: &'a mut Client, view: &'a mut View) -> Self {
                Self(Dispatcher::new(client, view))
            }

            /// Lends the panel a host for this frame, in place of that from [`Client::set_host`].
            pub fn host(self, host: &'a mut dyn Host) -> Self {
                Self(Dispatcher { host: Some(host), ..self.0 })
            }

            /// Draws it.
            pub fn show(mut self, ui: &mut Ui) -> Response {
                let show: fn(&mut Dispatcher<'a>, &mut Ui) -> Response = $show;
                controls::bound(ui);
                show(&mut self.0, ui)
            }
        }
    )*};
}

panels! {
    /// The project's sessions, with delegated work under its parent. It fills the space it is given.
    SessionTree => Dispatcher::show_sessions;
    /// The messages of the selected session, with search. It fills the space that it is given.
    Timeline => Dispatcher::show_timeline;
    /// Where the user writes prompts and commands to the selected session, and attaches files.
    ///
    /// It takes the width that it is given, and the height that it needs.
    Composer => Dispatcher::show_composer;
    /// The selected session's waiting prompts in the order in which they will run, to steer, edit
    /// or remove.
    ///
    /// It takes no space while none is waiting. Editing happens in the [`Composer`].
    QueuePanel => |panel, ui| panel.show_queue(ui, f32::INFINITY);
    /// The open permission requests and questions of the selected session and its subsessions.
    ///
    /// It takes no space while there are none, and never takes the keyboard focus unasked. A long
    /// request scrolls from half of the window's height on.
    RequestDock => |panel, ui| panel.show_asks(ui, ui.ctx().content_rect().height() / 2.0);
    /// Chooses the agent for the next send. The composer has one in its footer.
    AgentPicker => |panel, ui| panel.show_picker(ui, Action::PickAgent);
    /// Chooses the model for the next send, from a searchable list with favourites. The composer
    /// has one in its footer.
    ModelPicker => |panel, ui| panel.show_picker(ui, Action::PickModel);
    /// Chooses the model's thinking variant, and draws nothing for a model that has none. The
    /// composer has one in its footer.
    ThinkingPicker => |panel, ui| panel.show_picker(ui, Action::PickThinking);
    /// The user's preferences, which all views share: sending, message content, environment and
    /// shortcuts. Changes apply at once and are saved with the client.
    ///
    /// It is as tall as its content, so put it in a `ScrollArea`.
    Settings => Dispatcher::show_settings;
}

impl Dispatcher<'_> {
    pub fn show_sessions(&mut self, ui: &mut Ui) -> Response {
        self.run(ui.ctx(), |cx, view| view.sessions.follow(cx));
        self.take_shortcuts(ui, sessions::ACTIONS);
        self.run(&ui.ctx().clone(), |cx, view| view.sessions.show(ui, cx))
    }

    pub fn show_timeline(&mut self, ui: &mut Ui) -> Response {
        self.take_shortcuts(ui, timeline::ACTIONS);
        self.run(&ui.ctx().clone(), |cx, view| view.timeline.show(ui, cx))
    }

    pub fn show_composer(&mut self, ui: &mut Ui) -> Response {
        let ctx = &ui.ctx().clone();
        self.run(ctx, |cx, view| view.sessions.follow(cx));
        // First, since some of its keys act on the text that was typed just before them.
        self.run(ctx, |cx, view| view.composer.take_input(ui, cx));
        self.take_shortcuts(ui, composer::ACTIONS);
        self.take_shortcuts(ui, pickers::ACTIONS);
        // Some platforms do not say where a file is dropped, so the focus decides too.
        let has_drop = ui.input(|input| !input.raw.dropped_files.is_empty());
        let takes_any_drop = has_drop && self.view.owns_focus(ctx);
        self.run(ctx, |cx, View { composer, pickers, .. }| {
            composer.show(ui, cx, takes_any_drop, &mut |ui, cx| {
                pickers::ACTIONS.iter().for_each(|picker| _ = pickers.show(ui, cx, *picker));
            })
        })
    }

    pub fn show_queue(&mut self, ui: &mut Ui, max_list_height: f32) -> Response {
        self.run(&ui.ctx().clone(), |cx, _| queue::show(ui, cx, max_list_height))
    }

    pub fn show_asks(&mut self, ui: &mut Ui, max_height: f32) -> Response {
        self.take_shortcuts(ui, asks::ACTIONS);
        self.run(&ui.ctx().clone(), |cx, view| view.asks.show(ui, cx, max_height))
    }

    fn show_picker(&mut self, ui: &mut Ui, picker: Action) -> Response {
        self.take_shortcuts(ui, &[picker]);
        self.run(&ui.ctx().clone(), |cx, view| view.pickers.show(ui, cx, picker))
    }

    pub fn show_settings(&mut self, ui: &mut Ui) -> Response {
        self.run(&ui.ctx().clone(), |cx, _| settings::show(ui, cx))
    }
}
