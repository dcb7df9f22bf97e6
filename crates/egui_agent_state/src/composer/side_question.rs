use crate::{
    State, Ticket,
    backend::{Error, Reply, Request},
    model::SessionId,
};

/// A question to the model that leaves the conversation alone. Dropping it cancels the request.
pub struct SideQuestion {
    session: SessionId,
    /// What is being asked, or written.
    pub question: String,
    answer: Answer,
}

/// How far a side question is.
pub enum Answer {
    NotAsked,
    Waiting(Ticket),
    Text(String),
    /// The model said nothing, or only wanted to use a tool.
    Empty,
    Failed(Error),
}

impl SideQuestion {
    /// Asks at once, unless `question` is blank.
    pub fn open(state: &mut State, session: SessionId, question: String) -> Self {
        let mut opened = Self { session, question, answer: Answer::NotAsked };
        opened.ask(state);
        opened
    }

    pub fn session(&self) -> &SessionId {
        &self.session
    }

    pub fn answer(&self) -> &Answer {
        &self.answer
    }

    pub fn ask(&mut self, state: &mut State) {
        let question = self.question.trim().to_owned();
        if !question.is_empty() {
            let request = Request::side_question(self.session.clone(), question);
            self.answer = Answer::Waiting(state.fetch(request));
        }
    }

    pub fn cancel(&mut self) {
        self.answer = Answer::NotAsked;
    }

    /// Takes the reply in, if it has come.
    pub fn update(&mut self) {
        if let Answer::Waiting(ticket) = &self.answer
            && let Some(reply) = ticket.take()
        {
            self.answer = match reply {
                Ok(Reply::Text(text)) if !text.trim().is_empty() => Answer::Text(text),
                Ok(_) => Answer::Empty,
                Err(error) => Answer::Failed(error),
            };
        }
    }
}
