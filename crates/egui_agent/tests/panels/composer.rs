//! The composer and the queue panel, judged by what reaches the server.

mod carrying_on;
mod doubts;
mod failures;
mod files;
mod keeping;
mod keyboard;
mod queue;
mod routes;
mod sessions;
mod tokens;

use std::{cell::RefCell, rc::Rc};

use egui::{Event, Key, Modifiers, accesskit::Role};
use egui_agent::{
    backend::{Error, ErrorKind, Incoming, Request, RequestId},
    model::{Delivery, Prompt, Session, SessionId},
};
use egui_agent_playground::Playground;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::faults::*;
use crate::support::{self, Rig, button_event, stroke};

/// The whole panel, with the empty sessions `a` and, in a second worktree, `b`.
struct User {
    rig: Rig,
    server: Playground,
    link: Rc<RefCell<Link>>,
}

impl User {
    fn new(selected: Option<&str>) -> Self {
        let server = Playground::empty();
        server.import(Session::new("a", Playground::DIRECTORY), Vec::new());
        server.import(Session::new("b", Playground::WORKTREE), Vec::new());
        let link = Rc::default();
        let rig = support::panel(Faulty(server.second_client(), Rc::clone(&link)));
        let mut user = Self { rig, server, link };
        user.select(selected);
        user
    }

    /// With a long run going in `a`.
    fn busy() -> Self {
        let mut user = Self::new(Some("a"));
        user.send("#slow:5000");
        user.until_shown("Stop session");
        user
    }

    fn select(&mut self, session: Option<&str>) {
        self.rig.state_mut().view.select(session.map(SessionId::from));
        self.settle();
    }

    fn settle(&mut self) {
        self.rig.run_steps(6);
    }

    /// Puts all the events in one frame.
    fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.rig.input_mut().events.extend(events);
        self.settle();
    }

    fn write(&mut self, text: &str) {
        self.frame([Event::Text(text.into())]);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.frame(stroke(modifiers, key));
    }

    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    fn send(&mut self, text: &str) {
        self.write(text);
        self.key(Key::Enter);
    }

    fn enqueue(&mut self, text: &str) {
        self.write(text);
        self.press(Modifiers::ALT, Key::Enter);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.click_nth(label, 0);
    }

    #[track_caller]
    fn click_nth(&mut self, label: &str, index: usize) {
        self.rig.get_all_by_role_and_label(Role::Button, label).nth(index).unwrap().click();
        self.settle();
    }

    fn shows(&self, text: &str) -> bool {
        support::shows(&self.rig, text)
    }

    #[track_caller]
    fn until_shown(&mut self, text: &str) {
        support::until_shown(&mut self.rig, text);
        self.settle();
    }

    fn draft(&self) -> String {
        support::draft(&self.rig)
    }

    fn has_focus(&self) -> bool {
        let field = self.rig.get_by_role_and_label(Role::MultilineTextInput, "Prompt");
        field.accesskit_node().is_focused_in_tree()
    }

    fn attach(&mut self, name: &str) {
        let app = self.rig.state_mut();
        app.view.attach_to_draft(&mut app.client, name, &b"content"[..]).unwrap();
        self.settle();
    }

    fn plant(&mut self, fault: Fault, picks: Picks) {
        self.link.borrow_mut().fault = Some((picks, fault));
    }

    /// Lifts the fault and returns the requests that it kept from the server.
    fn heal(&mut self) -> Vec<(RequestId, Request)> {
        let mut link = self.link.borrow_mut();
        link.fault = None;
        std::mem::take(&mut link.held)
    }

    fn answer(&mut self, reply: Incoming) {
        self.link.borrow_mut().replies.push_back(reply);
        self.settle();
    }

    fn prompts(&self) -> Vec<(SessionId, Prompt, Delivery)> {
        let prompts = self.server.requests().into_iter().filter_map(|request| match request {
            Request::Prompt { session, prompt, delivery, .. } => Some((session, prompt, delivery)),
            _ => None,
        });
        prompts.collect()
    }

    fn last_prompt(&self) -> Prompt {
        self.prompts().pop().expect("a prompt was sent").1
    }

    fn sent(&self) -> Vec<String> {
        self.prompts().into_iter().map(|(_, prompt, _)| prompt.text).collect()
    }

    fn waiting(&self) -> Vec<(String, Delivery)> {
        let queue = self.rig.state().client.state().queue().on_server(&"a".into());
        queue.map(|(item, prompt)| (prompt.text.clone(), item.delivery)).collect()
    }
}

fn is_prompt(request: &Request) -> bool {
    matches!(request, Request::Prompt { .. })
}
