//! Which request does what.

use egui_agent_state::{
    backend::{Error, ErrorKind, Incoming, Reply, Request, RequestId, SessionEvent},
    model::{Prompt, SessionId},
};

use super::{Driver, PATIENCE, life::Phase, rpc::not_running, sessions::not_found};
use crate::{history::History, settings::Role, system::folders};

/// A request that is answered later.
pub(super) struct Later(RequestId);

impl Later {
    pub fn reply(self, driver: &mut Driver, outcome: Result<Reply, Error>) {
        driver.reply(self.0, outcome);
    }

    /// What answers a write, once it has its outcome.
    pub fn done(self) -> impl FnOnce(&mut Driver, Result<(), Error>) {
        move |driver, outcome| self.reply(driver, outcome.map(|()| Reply::Done))
    }
}

impl Driver {
    pub(super) fn start(&mut self, id: RequestId, request: Request) {
        match request {
            Request::Connect => self.connect(id),
            Request::SignIn { method, .. } => {
                self.sign_in = Some(method);
                self.reply(id, Ok(Reply::Done));
            }
            Request::Showing { sessions, .. } => {
                self.shown = Some(sessions);
                self.reply(id, Ok(Reply::Done));
            }
            _ if self.phase != Phase::Up => self.reply(id, Err(not_running())),
            request => match self.serve(Later(id), request).transpose() {
                Some(outcome) => self.reply(id, outcome),
                None => self.out.push(Incoming::Progress(id, PATIENCE)),
            },
        }
    }

    /// Returns the reply, or `None` if it will be given through `later`.
    fn serve(&mut self, later: Later, request: Request) -> Result<Option<Reply>, Error> {
        match request {
            Request::Sessions { .. } => self.list(later),
            Request::Messages { session, start, limit, .. } => {
                self.read(later, session, move |it| {
                    it.conversation.page(&start, limit).map(Reply::Messages)
                })?;
            }
            Request::FindFiles { query, limit, .. } => {
                self.system.find_files(later.0, query, limit)
            }
            Request::CreateSession { session, .. } => match self.made_as(&session) {
                Some(made) => return Ok(Some(Reply::Session(Box::new(self.info(made)?)))),
                None => self.create(later, Some(session), None)?,
            },
            Request::Fork { session, before: None, .. } => {
                self.create(later, None, Some(session))?
            }
            Request::Delete { session, .. } => self.delete(later, session)?,
            Request::SetAgent { session, agent, .. } => {
                self.set(session, |it| it.role == Role::Mode, agent, later.done())
            }
            Request::SetOption { session, option, value, .. } => {
                self.set(session, move |it| it.option.id == option, value, later.done());
            }
            Request::SetModel { session, model, .. } => self.set_model(later, session, model),
            request => return self.serve_at_once(request).map(Some),
        }
        Ok(None)
    }

    fn serve_at_once(&mut self, request: Request) -> Result<Reply, Error> {
        Ok(match request {
            Request::Session { session, .. } => {
                self.session(&session)?;
                Reply::Session(Box::new(self.info(&session)?))
            }
            Request::ActiveSessions => {
                let busy = self.sessions.iter().filter(|(_, session)| session.run.is_some());
                Reply::ActiveSessions(busy.map(|(id, _)| id.clone()).collect())
            }
            Request::Message { session, id, .. } => {
                let message = self.history(&session)?.conversation.message(&id);
                Reply::Message(message.ok_or_else(|| not_found(&id))?)
            }
            Request::Inbox { session, .. } => {
                Reply::Inbox(self.history(&session)?.conversation.inbox().to_vec())
            }
            Request::Asks { session, .. } => {
                Reply::Asks(self.session(&session)?.asks.iter().map(|it| it.ask.clone()).collect())
            }
            Request::Catalog { .. } => Reply::Catalog(self.known_settings.catalog()),
            Request::ArchivedSessions => {
                let archived = self.read_all()?.into_iter().filter(|it| it.archived);
                Reply::Sessions(archived.collect(), None)
            }
            Request::ListFolder { path, .. } => Reply::Paths(folders::list(&path)?),
            Request::ReadFile { path, .. } => {
                Reply::File(folders::read(self.directory.as_ref(), &path)?)
            }
            request => self.write(request).map(|()| Reply::Done)?,
        })
    }

    fn write(&mut self, request: Request) -> Result<(), Error> {
        match request {
            Request::Archive { session, is_archived, .. } => self.archive(&session, is_archived),
            Request::Rename { session, title, .. } => self.rename(&session, title),
            Request::MarkViewed { session, idle, .. } => {
                self.open(&session)?.summary.viewed = Some(idle);
                self.save(&session).map(|()| self.tell_of(&session, SessionEvent::Viewed(idle)))
            }
            Request::SetInstructions { session, text, .. } => {
                self.session(&session).map(|session| session.instructions = text)
            }
            Request::OfferTools { tools, .. } => self.offer_tools(tools),
            Request::AnswerTool { call, result, .. } => {
                self.answer_host_call(&call, result);
                Ok(())
            }
            Request::Prompt { session, id, prompt, delivery, is_parked, .. } => {
                self.enqueue(&session, id, prompt, delivery, is_parked)
            }
            Request::Command { session, name, arguments, files, delivery, .. } => {
                let mut prompt = Prompt::new(format!("/{name} {arguments}").trim_end());
                prompt.files = files;
                let id = format!("command_{}", self.new_number()).into();
                self.enqueue(&session, id, prompt, delivery, false)
            }
            Request::SetDelivery { session, id, delivery, .. } => {
                self.move_waiting(&session, id, delivery)
            }
            Request::CancelInbox { session, id, .. } => self.cancel_waiting(&session, id),
            Request::Interrupt { session, .. } => {
                self.stop(&session);
                Ok(())
            }
            Request::Decide { session, id, decision, .. } => self.decide(&session, &id, &decision),
            Request::AnswerForm { session, id, answers, .. } => {
                self.answer_form(&session, &id, Some(answers))
            }
            Request::DismissForm { session, id, .. } => self.answer_form(&session, &id, None),
            _ => Err(Error::new(ErrorKind::Unsupported, "the protocol has nothing for this")),
        }
    }

    /// Reads a session's history once the agent has added what the journal lacks.
    fn read(
        &mut self,
        later: Later,
        id: SessionId,
        read: impl FnOnce(&History) -> Option<Reply> + 'static,
    ) -> Result<(), Error> {
        let stands_alone = self.can_do_with_journal(&id)?;
        let opened = (!stands_alone).then(|| self.open(&id).map(|session| session.needs_replay()));
        let needs_replay = match opened.transpose() {
            // A search reads the journal as it is, and does not wait for the window that has the
            // session.
            Err(error)
                if error.kind == ErrorKind::InUse
                    && !self.is_shown(&id)
                    && self.folder.length(&id) > 0 =>
            {
                false
            }
            other => other?.unwrap_or(false),
        };
        let session = id.clone();
        let finish = move |driver: &mut Self, attached: Result<(), Error>| {
            let outcome = attached
                .or_else(|error| driver.session(&session)?.do_without_replay(error))
                .and_then(|()| {
                    read(driver.history(&session)?).ok_or_else(|| not_found(&"the cursor"))
                });
            later.reply(driver, outcome);
        };
        if needs_replay {
            self.attach(&id, finish)
        } else {
            finish(self, Ok(()))
        }
        Ok(())
    }
}
