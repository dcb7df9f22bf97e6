//! The agent, model and thinking pickers.

mod models;
mod options;
mod popup;

use egui::{Context, Id, Popup, Response, Ui};

use crate::{Action, Client, View, look::list::ChoiceList};

#[derive(Debug, Default)]
pub(crate) struct PickersView {
    /// The picker whose popup was open on the last pass.
    open: Option<Action>,
    /// The button that it belongs to. A host may draw a picker beside the composer's.
    button: Option<Id>,
    search: String,
    list: ChoiceList,
    models: models::Listed,
}

pub(crate) fn can(client: &Client, view: &View, action: Action) -> Option<bool> {
    Some(match action {
        Action::PickAgent | Action::PickModel => true,
        Action::PickThinking => {
            models::current(client, view).is_some_and(|model| !model.variants.is_empty())
        }
        _ => return None,
    })
}

pub(crate) fn perform(_: &mut Client, view: &mut View, ctx: &Context, action: Action) {
    view.pickers.button = None;
    Popup::open_id(ctx, popup::id(view, action));
}

macro_rules! pickers {
    ($($(#[$doc:meta])* $name:ident => $show:path;)*) => {$(
        $(#[$doc])*
        ///
        /// A pick applies to the next thing that is sent. The composer has one in its footer.
        ///
        /// ```no_run
        /// # fn show(ui: &mut egui::Ui, client: &mut egui_agent::Client, view: &mut egui_agent::View) {
        #[doc = concat!(" egui_agent::", stringify!($name), "::new(client, view).show(ui);")]
        /// # }
        /// ```
        #[must_use = "call `show`"]
        pub struct $name<'a> {
            client: &'a mut Client,
            view: &'a mut View,
        }

        impl<'a> $name<'a> {
            /// A picker for the session that `view` has selected.
            pub fn new(client: &'a mut Client, view: &'a mut View) -> Self {
                Self { client, view }
            }

            /// Draws its button, and its list while that is open.
            pub fn show(self, ui: &mut Ui) -> Response {
                $show(ui, self.client, self.view)
            }
        }
    )*};
}

pickers! {
    /// Chooses the agent.
    AgentPicker => options::show_agents;
    /// Chooses the model, from a searchable list with favourites.
    ModelPicker => models::show;
    /// Chooses the model's thinking variant. It draws nothing for a model without variants.
    ThinkingPicker => options::show_variants;
}
