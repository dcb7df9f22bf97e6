//! A client on the OpenCode backend, in hosts with and without tokio.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
    thread::{self, ThreadId},
    time::{Duration, Instant},
};

use egui::{Context, RawInput};
use egui_agent::{Client, HostEvent, model::Timestamp, opencode::OpenCode};
use tokio::runtime::{Builder, Handle, Runtime};

use super::server::Server;

const PATIENCE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(2);

thread_local! {
    /// Dropped when its thread ends.
    static LIFE: Arc<()> = Arc::new(());
}

#[derive(Default)]
struct Wakes {
    is_pending: bool,
    threads: HashMap<ThreadId, Weak<()>>,
}

/// A host whose window is hidden: it draws nothing, and runs its logic only when it is woken.
struct HiddenWindow {
    ctx: Context,
    wakes: Arc<Mutex<Wakes>>,
}

impl HiddenWindow {
    fn new() -> Self {
        let ctx = Context::default();
        // A new context asks for one repaint by itself.
        _ = ctx.run_logic(&RawInput::default(), |_| {});
        let wakes = Arc::new(Mutex::new(Wakes { is_pending: true, ..Wakes::default() }));
        let shared = Arc::clone(&wakes);
        ctx.set_request_repaint_callback(move |request| {
            if request.delay < PAUSE {
                let mut wakes = shared.lock().unwrap();
                wakes.is_pending = true;
                wakes.threads.insert(thread::current().id(), LIFE.with(Arc::downgrade));
            }
        });
        Self { ctx, wakes }
    }

    /// The clock stands still, so no timeout closes a connection.
    fn update_if_woken(&self, client: &mut Client) {
        if std::mem::take(&mut self.wakes.lock().unwrap().is_pending) {
            let now = Timestamp::from_millis(1);
            _ = self.ctx.run_logic(&RawInput::default(), |ctx| client.update_at(ctx, now));
        }
    }

    /// Leaves the client with an open stream and requests under way.
    fn hear_of_a_run(&self, client: &mut Client, server: &Server, pause: impl Fn()) {
        until("the client reads", &pause, || {
            self.update_if_woken(client);
            server.unanswered_requests() > 0
        });
        server.finish_a_run();
        until("the host hears of the run", &pause, || {
            self.update_if_woken(client);
            matches!(client.poll_event(), Some(HostEvent::Finished { .. }))
        });
        assert!(server.open_connections() > 1);
    }

    /// The threads that have woken the window and have not ended.
    fn living_threads(&self) -> Vec<ThreadId> {
        let threads = &self.wakes.lock().unwrap().threads;
        threads.iter().filter(|(_, life)| life.strong_count() > 0).map(|(id, _)| *id).collect()
    }
}

#[track_caller]
fn until(what: &str, pause: impl Fn(), mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        pause();
    }
}

fn sleep() {
    thread::sleep(PAUSE);
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

fn works_on_a_thread_that_ends_with_it(backend: OpenCode, server: &Server) {
    let (window, mut client) = (HiddenWindow::new(), Client::new(backend));
    window.hear_of_a_run(&mut client, server, sleep);
    assert!(matches!(window.living_threads()[..], [ours] if ours != thread::current().id()));
    drop(client);
    until("the connections close", sleep, || server.open_connections() == 0);
    until("the thread ends", sleep, || window.living_threads().is_empty());
}

#[test]
fn it_needs_no_runtime_and_leaves_nothing_behind() {
    let server = Server::start();
    assert!(Handle::try_current().is_err());
    works_on_a_thread_that_ends_with_it(server.backend(), &server);
}

#[cfg(feature = "highlighting")]
#[test]
fn the_thread_that_colours_code_ends_with_it() {
    use egui_agent_playground::{Playground, history};

    let (window, server) = (HiddenWindow::new(), Playground::empty());
    let messages = history::generate(1, 40);
    server.import(history::session("ses_code", "Code", &messages), messages);
    let (mut client, mut view) = (Client::new(server), egui_agent::View::default());
    view.select(Some("ses_code".into()));
    let others = || window.living_threads().into_iter().any(|id| id != thread::current().id());
    until("code is coloured", sleep, || {
        let mut output = window.ctx.run_ui(RawInput::default(), |ui| {
            client.update(ui.ctx());
            egui_agent::Timeline::new(&mut client, &mut view).show(ui);
        });
        output.textures_delta.clear();
        others()
    });
    drop(client);
    until("the thread ends", sleep, || !others());
}

#[test]
fn inside_a_hosts_runtime_it_keeps_to_its_own() {
    let server = Server::start();
    runtime().block_on(async {
        works_on_a_thread_that_ends_with_it(server.backend(), &server);
        assert_eq!(Handle::current().metrics().num_alive_tasks(), 0);
    });
}

#[test]
fn on_a_hosts_handle_it_works_there_and_leaves_no_task() {
    let (server, runtime) = (Server::start(), runtime());
    let handle = runtime.handle().clone();
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let worker = thread::spawn(move || runtime.block_on(stopped));

    let window = HiddenWindow::new();
    let mut client = Client::new(server.backend().runtime(handle.clone()));
    window.hear_of_a_run(&mut client, &server, sleep);
    assert_eq!(window.living_threads(), [worker.thread().id()]);
    drop(client);
    until("the connections close", sleep, || server.open_connections() == 0);
    until("the tasks end", sleep, || handle.metrics().num_alive_tasks() == 0);

    stop.send(()).expect("the host's runtime still runs");
    worker.join().unwrap().unwrap();
}

#[test]
fn it_is_made_and_dropped_inside_the_runtime_that_it_works_on() {
    let (server, runtime, window) = (Server::start(), runtime(), HiddenWindow::new());
    let drive = || runtime.block_on(async { tokio::time::sleep(PAUSE).await });
    let mut client =
        runtime.block_on(async { Client::new(server.backend().runtime(Handle::current())) });
    window.hear_of_a_run(&mut client, &server, drive);
    assert_eq!(window.living_threads(), [thread::current().id()]);
    runtime.block_on(async { drop(client) });
    until("the connections close", drive, || server.open_connections() == 0);
    until("the tasks end", drive, || runtime.metrics().num_alive_tasks() == 0);
}
