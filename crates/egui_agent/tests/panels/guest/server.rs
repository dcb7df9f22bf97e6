//! Just enough of OpenCode on loopback. It closes no connection by itself.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use egui_agent::opencode::OpenCode;
use serde_json::{Value, json};

#[derive(Default)]
struct Connections {
    open: usize,
    unanswered: usize,
    stream: Option<TcpStream>,
}

pub struct Server {
    address: String,
    connections: Arc<Mutex<Connections>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let connections = Arc::<Mutex<Connections>>::default();
        let shared = Arc::clone(&connections);
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                shared.lock().unwrap().open += 1;
                let shared = Arc::clone(&shared);
                thread::spawn(move || {
                    serve(&socket, &shared);
                    shared.lock().unwrap().open -= 1;
                });
            }
        });
        Self { address, connections }
    }

    pub fn backend(&self) -> OpenCode {
        OpenCode::new(&self.address, "/project")
    }

    pub fn open_connections(&self) -> usize {
        self.connections.lock().unwrap().open
    }

    pub fn unanswered_requests(&self) -> usize {
        self.connections.lock().unwrap().unanswered
    }

    /// Reports a new session and the end of its run.
    pub fn finish_a_run(&self) {
        let connections = self.connections.lock().unwrap();
        for kind in ["session.created", "session.execution.succeeded"] {
            let data = json!({ "sessionID": "ses_1", "location": { "directory": "/project" } });
            let event = json!({ "id": "evt_1", "type": kind, "created": 1, "data": data });
            write!(connections.stream.as_ref().unwrap(), "data: {event}\n\n").unwrap();
        }
    }
}

/// Answers what connecting needs and leaves the rest waiting, until the client closes the socket.
fn serve(mut socket: &TcpStream, connections: &Mutex<Connections>) {
    for line in BufReader::new(socket).lines().map_while(Result::ok) {
        let Some(target) = line.strip_prefix("GET /api/") else { continue };
        let answer = match target.split([' ', '?']).next() {
            Some("info") => ok(&json!({ "version": "2.2.5" })),
            Some("location") => ok(&json!({ "directory": "/project", "project": { "id": "p" } })),
            Some("fs/list") => ok(&json!({ "data": [] })),
            Some("session/active") => ok(&json!({ "data": {} })),
            Some("event") => {
                connections.lock().unwrap().stream = socket.try_clone().ok();
                "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n\
                 data: {\"type\":\"server.connected\"}\n\n"
                    .to_owned()
            }
            _ => {
                connections.lock().unwrap().unanswered += 1;
                continue;
            }
        };
        socket.write_all(answer.as_bytes()).ok();
    }
}

fn ok(body: &Value) -> String {
    let body = body.to_string();
    format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}
