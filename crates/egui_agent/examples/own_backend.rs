//! A backend of your own: an agent that shouts every prompt back.

use std::collections::{HashMap, VecDeque};

use egui_agent::{
    AgentPanel, Client, View,
    backend::{
        Backend, Error, ErrorKind, Event, Incoming, MessagePage, Reply, Request, RequestId,
        ServerInfo, SessionEvent,
    },
    model::{Body, Message, MessageId, Part, Session, SessionId, Step, TextPart, Timestamp},
};

#[derive(Default)]
struct Shouter {
    sessions: HashMap<SessionId, (Session, Vec<Message>)>,
    stream: Option<RequestId>,
    outbox: VecDeque<Incoming>,
    now: Timestamp,
}

impl Shouter {
    fn answer(&mut self, id: RequestId, request: Request) -> Result<Reply, Error> {
        let missing = || Error::new(ErrorKind::NotFound, "no such session");
        Ok(match request {
            Request::Connect => {
                self.stream = Some(id);
                Reply::Connected(ServerInfo::new("/"))
            }
            Request::Sessions { .. } => {
                Reply::Sessions(self.sessions.values().map(|(it, _)| it.clone()).collect(), None)
            }
            Request::CreateSession { session: id, directory, .. } => {
                let mut session = Session::new(id.clone(), directory);
                session.updated = self.now;
                self.sessions.insert(id, (session.clone(), Vec::new()));
                Reply::Session(session.into())
            }
            Request::Messages { session, .. } => {
                let (_, history) = self.sessions.get(&session).ok_or_else(missing)?;
                Reply::Messages(MessagePage::new(history.clone()))
            }
            Request::Prompt { session, id, .. } if self.has(&session, &id) => Reply::Done,
            Request::Prompt { session, id, prompt, .. } => {
                let mut step = Step::default();
                step.parts.push(Part::Text(TextPart::new(prompt.text.to_uppercase())));
                step.completed = Some(self.now);
                let reply = format!("{id}-reply").into();
                self.append(&session, id, Body::User(prompt)).ok_or_else(missing)?;
                self.append(&session, reply, Body::Assistant(step.into()));
                Reply::Done
            }
            _ => return Err(Error::new(ErrorKind::Unsupported, "this backend only shouts")),
        })
    }

    fn has(&self, session: &SessionId, id: &MessageId) -> bool {
        self.sessions.get(session).is_some_and(|(_, history)| history.iter().any(|it| it.id == *id))
    }

    fn append(&mut self, session: &SessionId, id: MessageId, body: Body) -> Option<()> {
        let message = Message::new(id, self.now, body);
        self.sessions.get_mut(session)?.1.push(message.clone());
        let event = Event::Session(session.clone(), self.now, SessionEvent::Appended(message));
        self.outbox.push_back(Incoming::Event(self.stream?, event));
        Some(())
    }
}

impl Backend for Shouter {
    fn start(&mut self, id: RequestId, request: Request) {
        let outcome = self.answer(id, request);
        self.outbox.push_back(Incoming::Reply(id, outcome));
    }

    fn poll(&mut self, now: Timestamp) -> Option<Incoming> {
        self.now = now;
        self.outbox.pop_front()
    }
}

struct App(Client, View);

impl eframe::App for App {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.0.update(ctx);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default()
            .show(ui, |ui| AgentPanel::new(&mut self.0, &mut self.1).show(ui));
    }
}

fn main() -> eframe::Result {
    let app = App(Client::new(Shouter::default()), View::default());
    eframe::run_native("Own backend", Default::default(), Box::new(|_| Ok(Box::new(app))))
}
