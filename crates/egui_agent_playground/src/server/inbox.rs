//! Input that is accepted and waits for the agent.

use egui_agent_state::{
    backend::{Error, ErrorKind, Request, SessionEvent},
    model::{
        Body, Delivery, InboxContent, InboxItem, Message, MessageId, ModelRef, Prompt, SessionId,
    },
};

use super::{Server, not_found};
use crate::scripts;

impl Server {
    /// Puts an item in the inbox without starting a run. A repeated id adds nothing.
    pub fn park(
        &mut self,
        session: &SessionId,
        id: MessageId,
        prompt: Prompt,
        delivery: Delivery,
    ) -> Result<(), Error> {
        let directory = self.record(session)?.info.directory.clone();
        if !self.project.has_folder(&directory) {
            return Err(Error::new(ErrorKind::MissingDirectory, directory));
        }
        match self.owner(&id) {
            Some(owner) if owner != session => {
                return Err(Error::new(ErrorKind::Conflict, format!("{id} is in {owner}")));
            }
            Some(_) => {}
            None => {
                let prompt = self.admit(prompt)?;
                self.commit_revert(session);
                self.enqueue(session, id, InboxContent::User(prompt), delivery);
            }
        }
        Ok(())
    }

    pub(super) fn command(
        &mut self,
        session: &SessionId,
        name: &str,
        arguments: &str,
        delivery: Delivery,
    ) -> Result<(), Error> {
        let directory = self.record(session)?.info.directory.clone();
        if !self.catalog.commands.iter().any(|command| command.name == name) {
            return Err(not_found("Command", name));
        }
        let template = self.project.instructions(&directory, &format!("commands/{name}.md"));
        let text = template.unwrap_or("$ARGUMENTS").replace("$ARGUMENTS", arguments);
        // It switches to its own agent and model as soon as it arrives, even if it then waits.
        let file = self.project.read(&directory, &format!(".opencode/commands/{name}.md"));
        let field = |key| file?.lines().find_map(|line| line.strip_prefix(key));
        let agent = field("agent: ").map(|it| Request::set_agent(session.clone(), it.into()));
        let model = field("model: ").and_then(|it| it.split_once('/'));
        let model = model
            .map(|(provider, id)| Request::set_model(session.clone(), ModelRef::new(provider, id)));
        agent.into_iter().chain(model).try_for_each(|switch| self.handle(switch).map(drop))?;
        let id = self.new_id("msg");
        self.park(session, id, Prompt::new(text), delivery).map(|()| self.wake(session))
    }

    pub(super) fn compact(&mut self, session: &SessionId) -> Result<(), Error> {
        self.record(session)?;
        self.commit_revert(session);
        let id = self.new_id("msg");
        self.enqueue(session, id, InboxContent::Other, Delivery::Steer);
        self.wake(session);
        Ok(())
    }

    pub(super) fn set_delivery(
        &mut self,
        session: &SessionId,
        id: MessageId,
        delivery: Delivery,
    ) -> Result<(), Error> {
        let inbox = &mut self.record(session)?.inbox;
        let Some(item) = inbox.iter_mut().find(|it| it.id == id && it.delivery != delivery) else {
            return Err(Error::new(ErrorKind::Conflict, format!("{id} cannot be changed")));
        };
        item.delivery = delivery;
        self.emit(session, SessionEvent::DeliveryChanged(id, delivery));
        if delivery == Delivery::Steer {
            self.wake(session);
        }
        Ok(())
    }

    /// Succeeds even if the item has been delivered.
    pub(super) fn cancel_item(&mut self, session: &SessionId, id: MessageId) -> Result<(), Error> {
        let inbox = &mut self.record(session)?.inbox;
        if let Some(at) = inbox.iter().position(|item| item.id == id) {
            inbox.remove(at);
            self.emit(session, SessionEvent::Cancelled(id));
        }
        Ok(())
    }

    pub(super) fn enqueue(
        &mut self,
        session: &SessionId,
        id: MessageId,
        content: InboxContent,
        delivery: Delivery,
    ) {
        let mut item = InboxItem::new(id, content, delivery);
        item.created = self.now();
        if let Some(record) = self.records.get_mut(session) {
            record.info.updated = item.created;
            record.inbox.push(item.clone());
            self.emit(session, SessionEvent::Enqueued(item));
        }
    }

    /// Moves the first item with this delivery into the history.
    pub(super) fn deliver(&mut self, session: &SessionId, due: Delivery) -> Option<InboxItem> {
        let now = self.now();
        let record = self.records.get_mut(session)?;
        let item = record.inbox.remove(record.inbox.iter().position(|it| it.delivery == due)?);
        let (body, title) = match &item.content {
            InboxContent::User(prompt) => {
                let title = record.info.title.is_empty().then(|| scripts::title(&prompt.text));
                (Some(Body::User(prompt.clone())), title)
            }
            InboxContent::Synthetic(text) => (Some(Body::System(text.clone())), None),
            _ => (None, None),
        };
        record.messages.extend(body.map(|body| Message::new(item.id.clone(), now, body)));
        self.emit(session, SessionEvent::Delivered(item.id.clone()));
        if let Some(title) = title {
            self.rename(session, title).ok()?;
        }
        Some(item)
    }

    pub(super) fn owner(&self, id: &MessageId) -> Option<&SessionId> {
        let mut records = self.records.iter();
        let found = records.find(|(_, record)| {
            record.inbox.iter().any(|item| item.id == *id) || record.index(id).is_ok()
        });
        found.map(|(session, _)| session)
    }

    /// Reads the files that a prompt only names, and checks its skills.
    fn admit(&self, mut prompt: Prompt) -> Result<Prompt, Error> {
        for file in prompt.files.iter_mut().filter(|file| file.data.is_none()) {
            let path = file.path.as_deref().unwrap_or_default();
            let (mime, bytes) = (self.project.attachment(path))
                .ok_or_else(|| Error::new(ErrorKind::MissingFile, &file.name))?;
            (file.mime, file.data) = (mime.into(), Some(bytes.into()));
        }
        let is_known = |id: &String| self.catalog.skills.iter().any(|skill| skill.id == *id);
        match prompt.skills.iter().find(|id| !is_known(id)) {
            Some(id) => Err(Error::new(ErrorKind::Refused, format!("Skill not found: {id}"))),
            None => Ok(prompt),
        }
    }
}
