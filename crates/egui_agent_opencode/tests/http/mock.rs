//! A loopback server whose answers a test writes, and a way to wait for the backend.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    task::{Wake, Waker},
    thread::{self, Thread},
    time::{Duration, Instant},
};

use egui_agent_opencode::OpenCode;
use egui_agent_state::{
    backend::{Backend, Error, Incoming, Reply, Request, RequestId},
    model::Timestamp,
};

pub const PATIENCE: Duration = Duration::from_secs(120);
pub const STREAM: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n\
    data: {\"type\":\"server.connected\"}\n\n";

pub struct Mock {
    pub url: String,
    heads: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    /// `answer` gets the request's path, and writes to the socket, which is closed afterwards.
    pub fn new(answer: impl Fn(&str, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let heads = Arc::<Mutex<Vec<String>>>::default();
        let shared = Arc::new((answer, heads.clone()));
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || {
                    let head = read_request(&socket);
                    let Some(path) = head.split(' ').nth(1) else { return };
                    shared.1.lock().unwrap().push(head.clone());
                    shared.0(path, &mut socket);
                });
            }
        });
        Self { url, heads }
    }

    /// Answers as OpenCode 2 does when connecting, and leaves other routes to `answer`.
    pub fn opencode(answer: impl Fn(&str, &mut TcpStream) + Send + Sync + 'static) -> Self {
        Self::new(move |path, socket| {
            if path.ends_with("/api/info") {
                respond(socket, 200, r#"{"version":"2.2.5","pid":7}"#);
            } else if path.contains("/api/location") {
                respond(socket, 200, r#"{"directory":"/project","project":{"id":"p"}}"#);
            } else if path.contains("/api/fs/list") {
                respond(socket, 200, r#"{"data":[]}"#);
            } else {
                answer(path, socket);
            }
        })
    }

    pub fn backend(&self) -> OpenCode {
        OpenCode::new(&self.url, "/project").password("hunter2")
    }

    /// The request line and headers of each request so far.
    pub fn heads(&self) -> Vec<String> {
        self.heads.lock().unwrap().clone()
    }
}

fn read_request(socket: &TcpStream) -> String {
    let mut reader = BufReader::new(socket);
    let lines: Vec<_> =
        (&mut reader).lines().map_while(|line| line.ok().filter(|line| !line.is_empty())).collect();
    let length = lines.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.read_exact(&mut vec![0; length.unwrap_or(0)]).ok();
    lines.join("\n")
}

pub fn send(socket: &mut TcpStream, text: &str) {
    socket.write_all(text.as_bytes()).ok();
}

pub fn respond(socket: &mut TcpStream, status: u16, body: &str) {
    let head = format!("Connection: close\r\nContent-Length: {}", body.len());
    send(socket, &format!("HTTP/1.1 {status} Mock\r\n{head}\r\n\r\n{body}"));
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Sleeps until the backend's waker is called, so a missed wake-up fails the test.
pub fn next(backend: &mut OpenCode) -> Incoming {
    backend.set_waker(Waker::from(Arc::new(Unpark(thread::current()))));
    let started = Instant::now();
    loop {
        assert!(started.elapsed() < PATIENCE, "the backend did not wake us");
        if let Some(incoming) = backend.poll(Timestamp::default()) {
            return incoming;
        }
        thread::park_timeout(PATIENCE);
    }
}

pub fn ask(backend: &mut OpenCode, request: Request) -> Result<Reply, Error> {
    static NEXT_ID: AtomicU64 = AtomicU64::new(100);
    let id = RequestId::new(NEXT_ID.fetch_add(1, Ordering::Relaxed));
    backend.start(id, request);
    loop {
        if let Incoming::Reply(answered, reply) = next(backend) {
            assert_eq!(answered, id);
            return reply;
        }
    }
}
