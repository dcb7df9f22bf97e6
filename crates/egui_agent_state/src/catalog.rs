//! Which agent, model and options the next input goes to.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    State,
    backend::Error,
    connection::Need,
    model::{Agent, AgentOption, Catalog, Model, ModelRef, SessionId},
};

#[derive(Default)]
pub(crate) struct CatalogSlot {
    catalog: Option<Arc<Catalog>>,
    error: Option<Error>,
}

/// Some or all of what input runs with.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Picks {
    /// The agent's id.
    pub agent: Option<String>,
    /// The model and its variant.
    pub model: Option<ModelRef>,
    /// The values of the agent's [options](Catalog::options), by their ids.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, String>,
}

impl Picks {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Takes over those that `other` has.
    pub(crate) fn overlay(&mut self, other: Self) {
        self.agent = other.agent.or(self.agent.take());
        self.model = other.model.or(self.model.take());
        self.options.extend(other.options);
    }

    /// Those that differ from `other`'s.
    pub(crate) fn beyond(mut self, other: &Self) -> Self {
        self.agent.take_if(|it| Some(&*it) == other.agent.as_ref());
        self.model.take_if(|it| Some(&*it) == other.model.as_ref());
        self.options.retain(|option, value| other.options.get(option) != Some(value));
        self
    }
}

impl State {
    /// The agents, models, commands and skills of a session; `None` stands for a new one.
    pub fn catalog(&self, session: Option<&SessionId>) -> Option<&Arc<Catalog>> {
        self.catalogs.get(self.directory_of(session)?)?.catalog.as_ref()
    }

    /// Why the last reading of the [`catalog`](Self::catalog) failed, if it did.
    pub fn catalog_error(&self, session: Option<&SessionId>) -> Option<&Error> {
        self.catalogs.get(self.directory_of(session)?)?.error.as_ref()
    }

    /// The agent that the next input goes to: the pick, else the session's, else the default.
    pub fn agent(&self, session: Option<&SessionId>) -> Option<String> {
        let picked = self.picked(session).and_then(|picks| picks.agent.clone());
        picked.or_else(|| self.agent_on_server(session))
    }

    /// The model that the next input goes to: the pick, else the session's, else the agent's,
    /// else for a new session the one that was picked last, else the default.
    pub fn model(&self, session: Option<&SessionId>) -> Option<ModelRef> {
        let picked = self.picked(session).and_then(|picks| picks.model.clone());
        let remembered = || self.remembered_model().filter(|_| session.is_none());
        picked.or_else(remembered).or_else(|| self.model_on_server(session, self.agent(session)))
    }

    /// The value that an option has for the next input: the pick, else the session's, else its
    /// default.
    pub fn option<'a>(&'a self, session: Option<&SessionId>, option: &'a AgentOption) -> &'a str {
        let picked = self.picked(session).and_then(|it| it.options.get(&option.id));
        picked.map_or_else(|| self.option_on_server(session, option), String::as_str)
    }

    /// While a waiting prompt is being edited, the pickers are that prompt's.
    fn picked(&self, session: Option<&SessionId>) -> Option<&Picks> {
        let of_edit = self.drafts.get(session).editing().map(|edit| &edit.picks);
        of_edit.or_else(|| self.picks.get(&session.cloned()))
    }

    pub(crate) fn pick(&mut self, session: Option<&SessionId>, picks: Picks) {
        match self.drafts.get_mut(session).editing_mut() {
            Some(edit) => edit.picks.overlay(picks),
            None => self.picks.entry(session.cloned()).or_default().overlay(picks),
        }
        self.touch_saved();
    }

    fn option_on_server<'a>(&'a self, session: Option<&SessionId>, of: &'a AgentOption) -> &'a str {
        session.and_then(|id| self.sessions.get(id)?.options.get(&of.id)).unwrap_or(&of.default)
    }

    fn each_option(
        &self,
        session: Option<&SessionId>,
        value: impl Fn(&AgentOption) -> String,
    ) -> BTreeMap<String, String> {
        let options = self.catalog(session).into_iter().flat_map(|catalog| &catalog.options);
        options.map(|option| (option.id.clone(), value(option))).collect()
    }

    pub(crate) fn remembered_model(&self) -> Option<ModelRef> {
        let (catalog, last) = (self.catalog(None)?, self.preferences.last_model.last()?);
        let agent = self.agent(None);
        let has_own = |it: &Agent| Some(&it.id) == agent.as_ref() && it.model.is_some();
        let is_on_offer = |it: &Model| {
            (&it.reference.provider, &it.reference.id) == (&last.provider, &last.id)
                && last.variant.iter().all(|variant| it.variants.contains(variant))
        };
        let applies = catalog.models.iter().any(is_on_offer) && !catalog.agents.iter().any(has_own);
        applies.then(|| last.clone())
    }

    /// Chooses an agent. The server learns of it just before the next send.
    pub fn pick_agent(&mut self, session: Option<&SessionId>, agent: String) {
        self.pick(session, Picks { agent: Some(agent), ..Picks::default() });
    }

    /// Chooses a model and variant. The server learns of it just before the next send.
    pub fn pick_model(&mut self, session: Option<&SessionId>, model: ModelRef) {
        self.preferences.last_model = vec![model.clone()];
        self.pick(session, Picks { model: Some(model), ..Picks::default() });
    }

    /// Chooses an option's value. The server learns of it just before the next send.
    pub fn pick_option(&mut self, session: Option<&SessionId>, option: String, value: String) {
        self.pick(session, Picks { options: [(option, value)].into(), ..Picks::default() });
    }

    /// Chooses the folder, such as a worktree, of new sessions; `None` is the project's.
    ///
    /// It is part of the new session's draft: saved with that, and gone once that is
    /// [submitted](Self::submit).
    pub fn pick_directory(&mut self, directory: Option<String>) {
        let directory = directory.filter(|it| self.server().is_none_or(|own| own.directory != *it));
        self.draft_mut(None).directory = directory;
        self.need_catalog_of_draft();
    }

    pub(crate) fn need_catalog_of_draft(&mut self) {
        if let Some(directory) = self.drafts.get(None).directory.clone() {
            self.need_catalog(directory);
        }
    }

    pub(crate) fn saved_picks(&self) -> impl Iterator<Item = (Option<SessionId>, Picks)> {
        let is_alive = |id: &Option<SessionId>| !id.iter().any(|id| self.sessions.is_deleted(id));
        let made = self.picks.iter().filter(move |(id, it)| !it.is_empty() && is_alive(id));
        made.map(|(session, picks)| (session.clone(), picks.clone()))
    }

    /// What the pickers show, picked or not, since the session may change before a send leaves.
    pub(crate) fn shown_picks(&self, session: Option<&SessionId>) -> Picks {
        match session.filter(|id| self.sessions.get(id).is_none() && !self.is_uncreated(id)) {
            Some(unread) => self.picked(Some(unread)).cloned().unwrap_or_default(),
            None => Picks {
                agent: self.agent(session),
                model: self.model(session),
                options: self.each_option(session, |it| self.option(session, it).into()),
            },
        }
    }

    /// What a session runs with now.
    pub(crate) fn picks_on_server(&self, session: &SessionId) -> Picks {
        let agent = self.agent_on_server(Some(session));
        let options =
            self.each_option(Some(session), |it| self.option_on_server(Some(session), it).into());
        Picks { model: self.model_on_server(Some(session), agent.clone()), agent, options }
    }

    pub(crate) fn agent_on_server(&self, session: Option<&SessionId>) -> Option<String> {
        session.and_then(|id| self.sessions.get(id)?.agent.clone()).or_else(|| {
            let agents = &self.catalog(session)?.agents;
            agents.iter().find(|agent| agent.selectable).map(|agent| agent.id.clone())
        })
    }

    pub(crate) fn model_on_server(
        &self,
        session: Option<&SessionId>,
        agent: Option<String>,
    ) -> Option<ModelRef> {
        session.and_then(|id| self.sessions.get(id)?.model.clone()).or_else(|| {
            let catalog = self.catalog(session)?;
            let agent = catalog.agents.iter().find(|it| Some(&it.id) == agent.as_ref());
            agent.and_then(|agent| agent.model.clone()).or_else(|| catalog.default_model.clone())
        })
    }

    pub(crate) fn need_catalog(&mut self, directory: String) {
        if !self.catalogs.contains_key(&directory) {
            self.catalogs.insert(directory.clone(), CatalogSlot::default());
            self.need(Need::Catalog(directory));
        }
    }

    pub(crate) fn reread_catalogs(&mut self) {
        let project = self.server().map(|server| server.directory.clone());
        for directory in self.catalogs.keys().cloned().chain(project).collect::<Vec<_>>() {
            self.need(Need::Catalog(directory));
        }
    }

    pub(crate) fn absorb_catalog(&mut self, directory: &str, outcome: Result<Catalog, Error>) {
        let slot = self.catalogs.entry(directory.to_owned()).or_default();
        slot.error = outcome.as_ref().err().cloned();
        // Widgets cache by the pointer, so an unchanged catalogue keeps it.
        if let Ok(catalog) = outcome
            && slot.catalog.as_deref() != Some(&catalog)
        {
            slot.catalog = Some(Arc::new(catalog));
        }
    }
}
