//! Taking a session's journal, writing to it, and giving it up once nobody needs the session.

use std::time::Duration;

use egui_agent_state::{
    backend::{Error, SessionEvent},
    model::{SessionId, Timestamp},
};
use serde_json::json;

use super::{
    Driver,
    attaching::Link,
    sessions::{Session, not_found},
};
use crate::{
    history::History,
    journal::{Entry, Repaired, TimedEntry, repair},
};

const WRITE_AGAIN_AFTER: Duration = Duration::from_secs(2);
/// A session stays open this long after its last use, since a title or a prompt may follow.
const LINGERING: Duration = Duration::from_secs(2);
/// At most this many unused sessions stay open, so that a search does not hold them all.
const MOST_LINGERING: usize = 4;

/// The last journal that was read without locking it, kept for its next page.
pub(super) struct Glimpse {
    session: SessionId,
    length: u64,
    history: History,
    /// It is not damaged, and has no turn that was cut off.
    is_sound: bool,
}

impl Driver {
    /// Takes a session's journal, and repairs what a crash or damage has left of it.
    pub(super) fn open(&mut self, id: &SessionId) -> Result<&mut Session, Error> {
        if self.session(id)?.journal.is_some() {
            return self.session(id);
        }
        let mut journal = self.folder.open(id)?;
        let (mut lines, mut is_damaged) = journal.read()?;
        let session = self.session(id)?;
        // Another client may have worked in it.
        session.is_whole &= journal.length() == session.summary.length;
        self.read_summary(id);
        let summary = &self.session(id)?.summary;
        if journal.length() < summary.length {
            lines.push((lines.last().map_or(summary.created, |(at, _)| *at), Entry::Lost));
            is_damaged = true;
        }
        let Repaired { lines, was_damaged, has_changed, assumed_sent, .. } =
            repair(lines, summary, is_damaged);
        let damaged = match is_damaged || was_damaged {
            true => Some(journal.set_aside()),
            false => summary.is_damaged.then(|| self.folder.path(id.as_str(), "json")),
        };
        let has_changed = has_changed || damaged.is_some();
        let session = self.session(id)?;
        if has_changed {
            journal.start_over(&lines)?;
            session.summary.catch_up(&lines);
            assumed_sent.iter().for_each(|line| _ = session.summary.witness(line, false));
            (session.summary.is_damaged, session.is_whole) = (false, false);
        }
        (session.journal, session.history) = (Some(journal), History::at_rest(lines));
        self.held.push(id.clone());
        if has_changed {
            _ = self.save(id);
        }
        if let Some(path) = damaged {
            log::warn!("{} was damaged", path.display());
            self.tell_for_sure(id, SessionEvent::Damaged(path.to_string_lossy().into()));
        }
        self.tell_of(id, SessionEvent::Changed);
        self.session(id)
    }

    /// A session's history. Its journal is taken only if the session is on screen.
    pub(super) fn history(&mut self, id: &SessionId) -> Result<&History, Error> {
        if self.is_shown(id) || self.session(id)?.journal.is_some() {
            return Ok(&self.open(id)?.history);
        }
        Ok(&self.glimpse(id)?.history)
    }

    /// Whether the journal has every turn, so that reading needs no replay from the agent.
    pub(super) fn can_do_with_journal(&mut self, id: &SessionId) -> Result<bool, Error> {
        if self.is_shown(id) || self.session(id)?.journal.is_some() {
            return Ok(false);
        }
        Ok(self.glimpse(id)?.is_sound && !self.session(id)?.may_have_other_turns())
    }

    pub(super) fn is_shown(&self, id: &SessionId) -> bool {
        self.shown.as_ref().is_none_or(|shown| shown.contains(id))
    }

    fn glimpse(&mut self, id: &SessionId) -> Result<&Glimpse, Error> {
        let length = self.folder.length(id);
        self.glimpse.take_if(|it| (&it.session, it.length) != (id, length));
        let glimpse = match self.glimpse.take() {
            Some(glimpse) => glimpse,
            None => {
                let session = self.session(id)?;
                session.is_whole &= length == session.summary.length;
                self.read_summary(id);
                let summary = &self.sessions[id].summary;
                let (lines, is_sound) = self.folder.peek(id, summary.length)?;
                let Repaired { lines, has_changed, .. } = repair(lines, summary, !is_sound);
                let has_gap = lines.iter().any(|(_, entry)| matches!(entry, Entry::Lost));
                let is_sound = is_sound && !has_changed && !has_gap;
                Glimpse { session: id.clone(), length, history: History::at_rest(lines), is_sound }
            }
        };
        Ok(self.glimpse.insert(glimpse))
    }

    /// Writes the summary and what the journal has left unwritten. If either fails, the user is
    /// told and both are tried again.
    pub(super) fn save(&mut self, id: &SessionId) -> Result<(), Error> {
        let Some(Session { journal: Some(journal), summary, write_at, .. }) =
            self.sessions.get_mut(id)
        else {
            return Ok(());
        };
        let flushed = journal.flush();
        summary.length = journal.length();
        let saved = self.folder.save(summary);
        match flushed.and(saved.clone()) {
            Err(error) => self.fall_behind(id, error),
            Ok(()) if write_at.take().is_some() => self.tell_for_sure(id, SessionEvent::Saved),
            Ok(()) => {}
        }
        saved
    }

    fn fall_behind(&mut self, id: &SessionId, error: Error) {
        let write_at = self.now + WRITE_AGAIN_AFTER;
        if self.session(id).is_ok_and(|session| session.write_at.replace(write_at).is_none()) {
            log::warn!("a session is not saved: {error}");
            self.tell_for_sure(id, SessionEvent::Unsaved(error));
        }
    }

    /// Adds an entry without which a prompt could be lost or repeated. It takes effect only if it
    /// is on the disk.
    pub(super) fn record(&mut self, id: &SessionId, entry: Entry) -> Result<(), Error> {
        let Session { summary, history, .. } = self.session(id)?;
        if history.agent_id != summary.agent_id {
            let named = Entry::Named {
                id: summary.id.clone(),
                agent_id: summary.agent_id.clone(),
                is_blank: summary.is_blank,
            };
            self.note(id, named);
        }
        let line = (self.now, entry);
        self.session(id)?.journal.as_mut().ok_or_else(|| not_found(id))?.commit(&line)?;
        self.apply(id, line);
        Ok(())
    }

    /// Adds an entry that takes effect at once, and is written as soon as it can be.
    pub(super) fn note(&mut self, id: &SessionId, entry: Entry) {
        let line = (self.now, entry);
        let Some(journal) = self.sessions.get_mut(id).and_then(|it| it.journal.as_mut()) else {
            return log::debug!("an entry for a session that is closed is dropped");
        };
        if let Err(error) = journal.append(&line) {
            self.fall_behind(id, error);
        }
        self.apply(id, line);
    }

    fn apply(&mut self, id: &SessionId, line: TimedEntry) {
        let Some(Session { summary, history, .. }) = self.sessions.get_mut(id) else { return };
        let is_witnessed = summary.witness(&line, history.is_running);
        history.apply(line);
        if is_witnessed {
            _ = self.save(id);
        }
        self.report(id);
    }

    pub(super) fn report(&mut self, id: &SessionId) {
        let events = self.sessions.get_mut(id).map(|it| std::mem::take(&mut it.history.events));
        events.into_iter().flatten().for_each(|event| self.tell_of(id, event));
    }

    fn is_needed(&self, id: &SessionId, session: &Session) -> bool {
        self.is_shown(id)
            || session.run.is_some()
            || session.is_steer_under_way
            || session.write_at.is_some()
            || !session.asks.is_empty()
            || session.may_work_until > self.now
            || matches!(session.link, Link::Attaching(_))
            || self.calls.concern(&session.summary.agent_id)
            || session.history.has_work_in_background()
    }

    pub(super) fn close_what_is_not_needed(&mut self) {
        let mut lingering: Vec<(Timestamp, SessionId)> = Vec::new();
        for id in &self.held {
            let is_needed = self.sessions.get(id).is_some_and(|it| self.is_needed(id, it));
            let Some(session) = self.sessions.get_mut(id) else { continue };
            session.close_at = match is_needed {
                true => Some(session.may_work_until).filter(|until| *until > self.now),
                false => session.close_at.or(Some(self.now + LINGERING)),
            };
            lingering.extend(session.close_at.filter(|_| !is_needed).map(|at| (at, id.clone())));
        }
        lingering.sort();
        let surplus = lingering.len().saturating_sub(MOST_LINGERING);
        for (place, (at, id)) in lingering.into_iter().enumerate() {
            if place < surplus || at <= self.now {
                self.close(id);
            }
        }
    }

    /// Closes the session at the agent first, since some refuse one that another process has open.
    fn close(&mut self, id: SessionId) {
        let can = &self.agent.agent_capabilities;
        let can_open = can.load_session || can.session_capabilities.resume.is_some();
        let can_close = can_open && can.session_capabilities.close.is_some();
        let Ok(session) = self.session(&id) else { return };
        session.close_at = None;
        if !can_close || !matches!(session.link, Link::Attached(_)) {
            return self.give_up(&id);
        }
        session.link = Link::Attaching(Vec::new());
        let parameters = json!({ "sessionId": session.summary.agent_id });
        self.call("session/close", parameters, move |driver, _| {
            let Ok(session) = driver.session(&id) else { return };
            if matches!(&session.link, Link::Attaching(waiters) if !waiters.is_empty()) {
                return driver.load(id);
            }
            session.link = Link::Detached;
            if !driver.is_needed(&id, &driver.sessions[&id]) {
                driver.give_up(&id);
            }
        });
    }

    /// Lets go of the journal, unless something of it has yet to be written.
    pub(super) fn give_up(&mut self, id: &SessionId) {
        let now = self.now;
        let Ok(session) = self.session(id) else { return };
        // Closing a session can move the time that the agent lists for it.
        if session.is_whole {
            session.summary.compared = Some(now);
        }
        _ = self.save(id);
        let Some(session) = self.sessions.get_mut(id).filter(|it| it.write_at.is_none()) else {
            return;
        };
        session.is_whole &=
            matches!(session.link, Link::Attached(_)) && session.summary.other_turns == 0;
        (session.journal, session.history, session.has_warned) = Default::default();
        self.held.retain(|other| other != id);
        self.glimpse = None;
    }
}
