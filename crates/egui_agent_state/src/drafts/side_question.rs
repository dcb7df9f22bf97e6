use crate::{
    State, Ticket,
    backend::{Error, Reply, Request},
    model::{Attachment, ModelRef, SessionId},
};

/// A question to the model that leaves the conversation alone. Dropping it cancels the request.
pub struct SideQuestion {
    session: SessionId,
    /// What is being asked, or written.
    pub question: String,
    files: Vec<Attachment>,
    answer: Answer,
    /// The request under way only sets the picked model.
    is_switching: bool,
}

/// How far a side question is.
#[non_exhaustive]
pub enum Answer {
    /// It is still being written, or was cancelled.
    NotAsked,
    /// Only this model can answer, since switching would also change work that is under way.
    /// Asking again accepts that.
    OtherModel(ModelRef),
    /// The server has not answered yet.
    Waiting(Ticket),
    /// The model's answer, in Markdown.
    Text(String),
    /// The model said nothing, or only wanted to use a tool.
    Empty,
    /// The request failed.
    Failed(Error),
}

impl SideQuestion {
    /// Asks at once, unless `question` is blank.
    pub fn open(
        state: &mut State,
        session: SessionId,
        question: String,
        files: Vec<Attachment>,
    ) -> Self {
        let mut opened =
            Self { session, question, files, answer: Answer::NotAsked, is_switching: false };
        opened.ask(state);
        opened
    }

    /// The session that gives the context.
    pub fn session(&self) -> &SessionId {
        &self.session
    }

    /// How far it is.
    pub fn answer(&self) -> &Answer {
        &self.answer
    }

    /// Asks the question as it now stands, of the picked model if the session is free.
    pub fn ask(&mut self, state: &mut State) {
        if self.question.trim().is_empty() {
            return;
        }
        let session = self.session.clone();
        let present = state.picks_on_server(&session).model;
        let picked = state.model(Some(&session)).filter(|it| Some(it) != present.as_ref());
        let is_in_use = state.is_busy(&session) || state.queue(&session).next().is_some();
        self.is_switching = picked.is_some() && !is_in_use;
        self.answer = match (picked, present) {
            (Some(model), _) if !is_in_use => {
                Answer::Waiting(state.fetch(Request::SetModel { session, model }))
            }
            (Some(_), Some(present)) if !matches!(self.answer, Answer::OtherModel(_)) => {
                Answer::OtherModel(present)
            }
            _ => self.request_answer(state),
        };
    }

    fn request_answer(&self, state: &mut State) -> Answer {
        let question = self.question.trim().to_owned();
        let is_named = |file: &&Attachment| file.mention.iter().all(|it| question.contains(it));
        let files = self.files.iter().filter(is_named).cloned().collect();
        let session = self.session.clone();
        Answer::Waiting(state.fetch(Request::SideQuestion { session, question, files }))
    }

    /// Cancels the request, and keeps the question.
    pub fn cancel(&mut self) {
        self.answer = Answer::NotAsked;
    }

    /// Takes the reply in, if it has come.
    pub fn update(&mut self, state: &mut State) {
        if let Answer::Waiting(ticket) = &self.answer
            && let Some(reply) = ticket.take()
        {
            self.answer = match reply {
                Ok(_) if std::mem::take(&mut self.is_switching) => self.request_answer(state),
                Ok(Reply::Text(text)) if !text.trim().is_empty() => Answer::Text(text),
                Ok(_) => Answer::Empty,
                Err(error) => Answer::Failed(error),
            };
        }
    }
}
