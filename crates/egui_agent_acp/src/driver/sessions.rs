//! The list of sessions, and making, renaming and deleting them.

use std::{collections::HashSet, fmt::Display};

use agent_client_protocol_schema::v1::{
    ForkSessionRequest, ListSessionsResponse, NewSessionRequest, SessionInfo,
    SetSessionTitleRequest,
};
use egui_agent_state::{
    backend::{Error, ErrorKind, Reply, SessionEvent},
    model::{self, SessionId, Timestamp},
};
use serde::Serialize;
use serde_json::json;

use super::{Driver, asking::OpenAsk, attaching::Link, requests::Later, rpc::read, turns::Run};
use crate::{
    content::without_additions,
    history::{History, Replay, run_end, time},
    journal::{Ending, Entry, Journal, Summary},
    settings::Settings,
};

#[derive(Default)]
pub(super) struct Session {
    pub summary: Summary,
    /// Once it is open, this client alone may change the session.
    pub journal: Option<Journal>,
    pub history: History,
    /// The history has the turns that ran in other programs.
    pub is_whole: bool,
    /// The history says why it may lack those.
    pub has_warned: bool,
    /// What the agent replays while it loads the session.
    pub replay: Option<Replay>,
    pub link: Link,
    pub settings: Settings,
    /// What names it at the port for the host's tools.
    pub number: u64,
    pub run: Option<Run>,
    /// Waiting prompts run, and are not paused.
    pub is_awake: bool,
    pub is_steer_under_way: bool,
    pub asks: Vec<OpenAsk>,
    pub instructions: String,
    pub given_instructions: String,
    pub has_title_from_update: bool,
    /// When what the agent says outside a turn counts as complete.
    pub quiet_at: Option<Timestamp>,
}

impl Session {
    pub fn needs_replay(&self) -> bool {
        !self.is_whole && !self.has_warned
    }

    /// Lets the journal stand alone, if it has anything.
    pub fn do_without_replay(&mut self, error: Error) -> Result<(), Error> {
        if error.ended.is_some() || self.history.conversation.transcript().is_empty() {
            return Err(error);
        }
        if !std::mem::replace(&mut self.has_warned, true) {
            self.history.note(error.reason.unwrap_or(error.detail), None);
            self.history.events.clear();
        }
        Ok(())
    }
}

pub(super) fn not_found(what: &dyn Display) -> Error {
    Error::new(ErrorKind::NotFound, format!("{what} is not known"))
}

impl Driver {
    pub(super) fn session(&mut self, id: &SessionId) -> Result<&mut Session, Error> {
        self.sessions.get_mut(id).ok_or_else(|| not_found(id))
    }

    fn add(&mut self, summary: Summary) -> &mut Session {
        let id = SessionId::from(summary.id.as_str());
        self.by_agent_id.insert(summary.agent_id.clone(), id.clone());
        let session = self.sessions.entry(id).or_default();
        if session.journal.is_none() {
            session.summary = summary;
        }
        session
    }

    pub(super) fn read_summaries(&mut self) -> Result<(), Error> {
        self.folder.summaries()?.into_iter().for_each(|summary| _ = self.add(summary));
        Ok(())
    }

    pub(super) fn info(&self, id: &SessionId) -> Result<model::Session, Error> {
        let summary = &self.sessions.get(id).ok_or_else(|| not_found(id))?.summary;
        let mut info = model::Session::new(id.clone(), &self.directory);
        (info.title, info.created, info.updated) =
            (summary.title.clone(), summary.created, summary.updated);
        (info.idle, info.outcome) =
            summary.ended.as_ref().map(|(at, how)| (*at, run_end(how).outcome)).unzip();
        (info.viewed, info.cost, info.context) = (summary.viewed, summary.cost, summary.context);
        info.archived = summary.is_archived;
        self.offer.describe(&summary.settings, &mut info);
        Ok(info)
    }

    /// Takes a session's journal, and ends what a crash has left open in it.
    pub(super) fn open(&mut self, id: &SessionId) -> Result<&mut Session, Error> {
        if self.session(id)?.journal.is_none() {
            let mut journal = self.folder.open(id)?;
            let history = History::of(journal.read()?);
            self.folder.summary(id).into_iter().for_each(|summary| _ = self.add(summary));
            let session = self.session(id)?;
            (session.journal, session.history) = (Some(journal), history);
            let stream = self.stream.take();
            self.interrupt_for_good(id);
            self.stream = stream;
            self.tell_of(id, SessionEvent::Changed);
        }
        self.session(id)
    }

    pub(super) fn save(&self, id: &SessionId) -> Result<(), Error> {
        let open = self.sessions.get(id).filter(|session| session.journal.is_some());
        let outcome = open.map_or(Ok(()), |session| self.folder.save(&session.summary));
        outcome.inspect_err(|error| log::warn!("a session's summary is not saved: {error}"))
    }

    /// Adds an entry to the journal and the history. A vital one takes effect only if it is saved.
    pub(super) fn record(&mut self, id: &SessionId, entry: Entry) -> Result<(), Error> {
        let line = (self.now, entry);
        let session = self.session(id)?;
        match session.journal.as_mut().ok_or_else(|| not_found(id))?.append(&line) {
            Err(error) if line.1.is_vital() => return Err(error),
            Err(error) => log::warn!("an entry is not saved: {error}"),
            Ok(()) => {}
        }
        session.history.apply(line);
        self.report(id);
        Ok(())
    }

    /// Records an entry that is not vital.
    pub(super) fn note(&mut self, id: &SessionId, entry: Entry) {
        _ = self.record(id, entry);
    }

    pub(super) fn report(&mut self, id: &SessionId) {
        let events = self.sessions.get_mut(id).map(|it| std::mem::take(&mut it.history.events));
        events.into_iter().flatten().for_each(|event| self.tell_of(id, event));
    }

    pub(super) fn list(&mut self, later: Later) {
        self.refresh_list(None, HashSet::new(), |driver, listed| {
            let outcome = listed.and_then(|()| driver.read_all());
            later.reply(driver, outcome.map(|sessions| Reply::Sessions(sessions, None)));
        });
    }

    pub(super) fn read_all(&self) -> Result<Vec<model::Session>, Error> {
        self.sessions.keys().map(|id| self.info(id)).collect()
    }

    /// Takes in the agent's own list, if it has one.
    pub(super) fn refresh_list(
        &mut self,
        cursor: Option<String>,
        mut cursors: HashSet<String>,
        then: impl FnOnce(&mut Self, Result<(), Error>) + 'static,
    ) {
        if self.agent.agent_capabilities.session_capabilities.list.is_none() {
            return then(self, Ok(()));
        }
        let mut parameters = json!({ "cwd": self.directory });
        cursor.into_iter().for_each(|cursor| parameters["cursor"] = cursor.into());
        self.call("session/list", parameters, move |driver, answer| {
            let page = match answer.and_then(|answer| read::<ListSessionsResponse>(&answer)) {
                Ok(page) => page,
                Err(error) => return then(driver, Err(error)),
            };
            // OpenCode gives a cursor on its last page too.
            let next = page
                .next_cursor
                .filter(|it| !page.sessions.is_empty() && cursors.insert(it.clone()));
            page.sessions.into_iter().for_each(|listed| driver.take_listed(listed));
            match next {
                Some(next) => driver.refresh_list(Some(next), cursors, then),
                None => then(driver, Ok(())),
            }
        });
    }

    fn take_listed(&mut self, listed: SessionInfo) {
        let agent_id = &*listed.session_id.0;
        if self.probe.as_ref().is_some_and(|(probe, _)| probe == agent_id) {
            return;
        }
        let updated = listed.updated_at.as_deref().and_then(time);
        let id = match self.by_agent_id.get(agent_id) {
            Some(id) => id.clone(),
            None => {
                self.add(Summary::new(agent_id, updated.unwrap_or(self.now)));
                agent_id.into()
            }
        };
        if let Ok(Session { summary, .. }) = self.session(&id) {
            summary.updated = summary.updated.max(updated.unwrap_or_default());
        }
        listed.title.iter().for_each(|title| self.take_title(&id, title));
    }

    /// Takes the agent's title, unless the user has chosen one.
    pub(super) fn take_title(&mut self, id: &SessionId, title: &str) {
        let title = without_additions(title);
        if let Ok(Session { summary, .. }) = self.session(id)
            && !summary.is_renamed
            && !title.is_empty()
            && summary.title != title
        {
            summary.title = title.into();
            _ = self.save(id);
            self.tell_of(id, SessionEvent::Renamed(title.into()));
        }
    }

    pub(super) fn rename(&mut self, id: &SessionId, title: String) -> Result<(), Error> {
        let summary =
            Summary { title: title.clone(), is_renamed: true, ..self.open(id)?.summary.clone() };
        self.folder.save(&summary)?;
        if self.agent.agent_capabilities.session_capabilities.title.is_some() {
            let request = SetSessionTitleRequest::new(summary.agent_id.clone(), &title);
            self.call("session/set_title", request, |_, _| {});
        }
        self.session(id)?.summary = summary;
        self.tell_of(id, SessionEvent::Renamed(title));
        Ok(())
    }

    /// The protocol has no archive, so this is known only here.
    pub(super) fn archive(&mut self, id: &SessionId, is_archived: bool) -> Result<(), Error> {
        let summary = Summary { is_archived, ..self.open(id)?.summary.clone() };
        self.folder.save(&summary)?;
        self.session(id)?.summary = summary;
        self.tell_of(id, SessionEvent::Changed);
        Ok(())
    }

    /// Has the agent make a session, and hands on its id and its settings.
    pub(super) fn make_session(
        &mut self,
        method: &str,
        request: impl Serialize,
        then: impl FnOnce(&mut Self, Result<(String, Settings), Error>) + 'static,
    ) {
        self.sessions_coming += 1;
        self.call(method, request, |driver, answer| {
            driver.sessions_coming = driver.sessions_coming.saturating_sub(1);
            let made =
                answer.and_then(|it| Ok((read::<String>(&it["sessionId"])?, Settings::of(&it))));
            then(driver, made);
            std::mem::take(&mut driver.early).into_iter().for_each(|it| driver.on_update(it));
        });
    }

    pub(super) fn made_as(&self, proposed: &SessionId) -> Option<&SessionId> {
        let is_it = |session: &Session| session.summary.proposed_id.as_ref() == Some(proposed);
        self.sessions.iter().find_map(|(id, session)| is_it(session).then_some(id))
    }

    /// Makes a new session, or a fork of `original`.
    pub(super) fn create(
        &mut self,
        later: Later,
        proposed_id: Option<SessionId>,
        original: Option<SessionId>,
    ) -> Result<(), Error> {
        let number = self.new_number();
        let (servers, revision) = self.tool_servers(number)?;
        let from = original.clone();
        let finish = move |driver: &mut Self, made: Result<(String, Settings), Error>| {
            let outcome = made.and_then(|(id, settings)| {
                let id = driver.adopt(&id, from.as_ref())?;
                let session = driver.session(&id)?;
                (session.number, session.link) = (number, Link::Attached(revision));
                session.summary.proposed_id = proposed_id;
                driver.take_settings(&id, |own| *own = settings);
                driver.save(&id)?;
                driver.info(&id)
            });
            if let Ok(info) = &outcome {
                driver.tell_of(&info.id, SessionEvent::Created(Box::new(info.clone())));
            }
            later.reply(driver, outcome.map(|info| Reply::Session(Box::new(info))));
        };
        let Some(original) = original else {
            let request = NewSessionRequest::new(&self.directory).mcp_servers(servers);
            self.make_session("session/new", request, finish);
            return Ok(());
        };
        if self.open(&original)?.run.is_some() {
            return Err(Error::new(ErrorKind::Conflict, "a running session cannot be forked"));
        }
        self.attach(&original.clone(), move |driver, attached| {
            match attached.and_then(|()| Ok(driver.session(&original)?.summary.agent_id.clone())) {
                Ok(id) => {
                    let request =
                        ForkSessionRequest::new(id, &driver.directory).mcp_servers(servers);
                    driver.make_session("session/fork", request, finish);
                }
                Err(error) => finish(driver, Err(error)),
            }
        });
        Ok(())
    }

    /// Starts the journal of a session that the agent has just made.
    fn adopt(&mut self, agent_id: &str, original: Option<&SessionId>) -> Result<SessionId, Error> {
        let id = SessionId::from(agent_id);
        let mut summary =
            Summary { is_blank: original.is_none(), ..Summary::new(agent_id, self.now) };
        let mut journal = self.folder.open(&id)?;
        let mut lines = Vec::new();
        if let Some(original) = original {
            let original = self.session(original)?;
            summary.title.clone_from(&original.summary.title);
            lines = original.journal.as_mut().map_or(Ok(Vec::new()), Journal::read)?;
            lines.retain(|(_, it)| !matches!(it, Entry::Enqueued { id, .. } if original.history.waiting(id).is_some()));
            lines.iter().try_for_each(|line| journal.append(line))?;
            // Some agents replay a fork before they name it.
            self.early.retain(|early| *early.session_id.0 != *agent_id);
        }
        let is_whole = original.is_none_or(|it| {
            self.sessions.get(it).is_some_and(|it| {
                it.history
                    .conversation
                    .transcript()
                    .messages()
                    .all(|it| !it.id.as_str().starts_with("replayed_"))
            })
        });
        let session = self.add(summary);
        (session.journal, session.history, session.is_whole) =
            (Some(journal), History::of(lines), is_whole);
        Ok(id)
    }

    pub(super) fn delete(&mut self, later: Later, id: SessionId) -> Result<(), Error> {
        let summary = self.open(&id)?.summary.clone();
        self.stop(&id);
        self.call(
            "session/delete",
            json!({ "sessionId": summary.agent_id }),
            move |driver, answer| {
                let is_gone = |error: &Error| {
                    error.kind == ErrorKind::NotFound
                        || error.kind == ErrorKind::Refused && summary.is_blank
                };
                let outcome = answer
                    .map(drop)
                    .or_else(|error| if is_gone(&error) { Ok(()) } else { Err(error) });
                let outcome = outcome.and_then(|()| {
                    driver.end_turn(&id, Ending::Stopped.into());
                    driver.sessions.remove(&id);
                    driver.by_agent_id.retain(|_, other| *other != id);
                    driver.tell_of(&id, SessionEvent::Deleted);
                    driver.folder.remove(&id)
                });
                later.done(driver, outcome);
            },
        );
        Ok(())
    }
}
