//! What a host holds and calls. This is the only place that knows all features.

mod agent_panel;
mod client;
mod dispatcher;
mod draft;
mod extending;
mod heights;
mod overlays;
mod palette;
mod panels;
mod placement;
mod router;
mod view;

pub use self::{
    agent_panel::AgentPanel,
    client::Client,
    panels::{
        AgentPicker, Changes, Composer, FileViewer, ModelPicker, Providers, QueuePanel,
        RequestDock, SearchResults, SessionTree, Settings, ThinkingPicker, Timeline,
        WorktreePicker,
    },
    view::View,
};
