use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::Waker,
};

use egui_agent_state::{
    backend::{Backend, Error, Event, Incoming, Reply, Request, RequestId},
    model::{AskId, AskKind, Catalog, Message, Session, SessionId, Timestamp},
};

use crate::{
    Script, project,
    server::{ClientId, Server},
};

/// A [`Backend`] with a scripted agent and a small project in memory.
///
/// A prompt is echoed unless it holds a keyword such as `#markdown`, `#work`, `#slow:20`,
/// `#permission`, `#question`, `#subagent` or `#fatal`; the sample session "Welcome" lists all.
/// `#tool NAME {JSON}` calls any tool, also one of the host's.
///
/// The samples and the wording of replies may change in any release.
///
/// Time passes only through [`Backend::poll`], so the same calls always give the same results and
/// a test need not sleep: it polls at [`Backend::deadline`] until there is none.
pub struct Playground {
    server: Arc<Mutex<Server>>,
    client: ClientId,
}

impl Playground {
    /// A project with sample sessions that show every panel.
    pub fn new() -> Self {
        Self::join(Arc::new(Mutex::new(Server::with_samples())))
    }

    /// A project without sessions.
    pub fn empty() -> Self {
        Self::join(Arc::new(Mutex::new(Server::new())))
    }

    /// Lets `author` choose the reply to each prompt's text. If it returns `None`, the keywords apply.
    #[must_use]
    pub fn script(self, author: impl FnMut(&str) -> Option<Script> + Send + 'static) -> Self {
        lock(&self.server).author = Some(Box::new(author));
        self
    }

    fn join(server: Arc<Mutex<Server>>) -> Self {
        let client = lock(&server).clients.join();
        Self { server, client }
    }

    /// Wakes clients only once the lock is free, as a waker may call back.
    fn change<T>(&self, change: impl FnOnce(&mut Server) -> T) -> T {
        let mut server = lock(&self.server);
        let result = change(&mut server);
        let wakers = server.clients.take_due_wakers();
        drop(server);
        wakers.into_iter().for_each(Waker::wake);
        result
    }
}

/// For this workspace's tests and benchmarks.
#[doc(hidden)]
impl Playground {
    /// The project's folder.
    pub const DIRECTORY: &str = project::MAIN;
    /// The folder of its second worktree.
    pub const WORKTREE: &str = project::FEATURE;

    /// Another client of the same server. Keep one to reach the server after giving this away.
    pub fn second_client(&self) -> Self {
        Self::join(Arc::clone(&self.server))
    }

    /// Adds a session with its history, or replaces the one with its id.
    pub fn import(&self, session: Session, messages: Vec<Message>) {
        self.change(|server| server.import(session, messages));
    }

    /// Replaces the agents, models, commands and skills.
    pub fn set_catalog(&self, catalog: Catalog) {
        self.change(|server| {
            server.catalog = catalog;
            server.clients.broadcast(Event::CatalogChanged);
        });
    }

    /// Adds a text file to a worktree.
    pub fn add_file(&self, directory: &str, path: &str, text: &str) {
        self.change(|server| server.project.write(directory, path, Some(text.into())));
    }

    /// The text of a file in a worktree.
    pub fn file(&self, directory: &str, path: &str) -> Option<String> {
        lock(&self.server).project.read(directory, path).map(String::from)
    }

    /// Leaves the server as a kill and a restart would. Cutting the streams is up to the caller.
    pub fn crash(&self) {
        self.change(Server::crash);
    }

    /// Starts a run with a note to the agent, as a plugin or a background task does.
    pub fn nudge(&self, session: &SessionId, note: &str) {
        self.change(|server| server.nudge(session, note));
    }

    /// Gives the project this id, and makes every session a part of it.
    pub fn set_project(&self, id: &str) {
        self.change(|server| server.set_project(id));
    }

    /// Raises a request to the user that no tool waits for.
    pub fn ask(&self, session: &SessionId, kind: AskKind) -> AskId {
        self.change(|server| server.raise(session, kind))
    }

    /// Sends an event to every open stream without changing the server.
    pub fn broadcast(&self, event: Event) {
        self.change(|server| server.clients.broadcast(event));
    }

    /// Carries out a request at once, at the time of the last poll, and leaves it out of the log.
    pub fn call(&self, request: Request) -> Result<Reply, Error> {
        self.change(|server| server.handle(request).map(|(reply, _)| reply))
    }

    /// The latest 10,000 requests of all clients, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.server).clients.log().cloned().collect()
    }

    /// A session's whole stored history.
    pub fn messages(&self, session: &SessionId) -> Vec<Message> {
        lock(&self.server).messages(session).to_vec()
    }
}

impl Backend for Playground {
    fn start(&mut self, id: RequestId, request: Request) {
        self.change(|server| server.clients.submit(self.client, id, request));
    }

    fn poll(&mut self, now: Timestamp) -> Option<Incoming> {
        self.change(|server| server.poll(self.client, now))
    }

    fn cancel(&mut self, id: RequestId) {
        self.change(|server| {
            server.clients.cancel(self.client, id);
            server.drop_absent_hosts();
        });
    }

    fn set_waker(&mut self, waker: Waker) {
        self.change(|server| server.clients.set_waker(self.client, waker));
    }

    fn deadline(&self) -> Option<Timestamp> {
        lock(&self.server).deadline(self.client)
    }
}

impl Default for Playground {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Playground {
    fn drop(&mut self) {
        self.change(|server| {
            server.clients.leave(self.client);
            server.drop_absent_hosts();
        });
    }
}

impl fmt::Debug for Playground {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Playground").finish_non_exhaustive()
    }
}

fn lock(server: &Mutex<Server>) -> MutexGuard<'_, Server> {
    server.lock().unwrap_or_else(PoisonError::into_inner)
}
