//! The backend against servers that misbehave, on loopback.

mod mock;
mod websocket;

use std::{
    fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    sync::mpsc,
};

use egui_agent_opencode::{OpenCode, Service};
use egui_agent_state::backend::{Backend, ErrorKind, Event, Incoming, Reply, Request, RequestId};
use mock::{Mock, PATIENCE, STREAM, ask, next, respond, send};
use serde_json::json;

/// `opencode:hunter2`
const CREDENTIALS: &str = "Basic b3BlbmNvZGU6aHVudGVyMg==";

fn connect_error(mut backend: OpenCode) -> ErrorKind {
    let error = ask(&mut backend, Request::Connect).unwrap_err();
    assert!(!format!("{error:?} {backend:?}").contains("hunter2"), "{error}");
    error.kind
}

fn write() -> Request {
    Request::compact("ses_1".into())
}

fn closed_port() -> String {
    format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

fn hold_stream(_path: &str, socket: &mut TcpStream) {
    send(socket, STREAM);
    socket.read_to_end(&mut Vec::new()).ok();
}

#[test]
fn each_cause_of_a_failed_connect_has_its_own_kind() {
    assert_eq!(connect_error(OpenCode::new("ftp://u:hunter2@a", "")), ErrorKind::BadAddress);
    let with_password = closed_port().replace("//", "//opencode:hunter2@");
    assert_eq!(connect_error(OpenCode::new(with_password, "")), ErrorKind::Unreachable);

    let locked = Mock::new(|_, socket| respond(socket, 401, r#"{"message":"hunter2 is wrong"}"#));
    assert_eq!(connect_error(locked.backend()), ErrorKind::Unauthorized);

    let old = Mock::new(|path, socket| match path {
        "/global/health" => respond(socket, 200, r#"{"healthy":true,"version":"1.4.3"}"#),
        _ => respond(socket, 200, "<!doctype html>"),
    });
    assert_eq!(connect_error(old.backend()), ErrorKind::OldServer);

    let website = Mock::new(|_, socket| respond(socket, 404, "<h1>Not found</h1>"));
    assert_eq!(connect_error(website.backend()), ErrorKind::Malformed);

    let good = Mock::opencode(hold_stream);
    assert_eq!(connect_error(OpenCode::new(&good.url, "src")), ErrorKind::MissingDirectory);
    let tls_to_plain = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", tls_to_plain.local_addr().unwrap());
    std::thread::spawn(move || respond(&mut tls_to_plain.accept().unwrap().0, 400, ""));
    assert_eq!(connect_error(OpenCode::new(url, "")), ErrorKind::Unreachable);
}

#[test]
fn requests_go_below_the_prefix_with_the_password() {
    let server = Mock::opencode(hold_stream);
    let mut backend = OpenCode::new(format!(" {}/code/ ", server.url), "").password("hunter2");
    let Ok(Reply::Connected(info)) = ask(&mut backend, Request::Connect) else { panic!() };
    assert_eq!((&*info.directory, &*info.name), ("/project", "OpenCode 2.2.5"));
    for head in server.heads() {
        assert!(head.starts_with("GET /code/api/") && head.contains(CREDENTIALS), "{head}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let other = Mock::opencode(hold_stream);
    let answer = format!("HTTP/1.1 307 Moved\r\nLocation: {}/api/info\r\n\r\n", other.url);
    let server = Mock::new(move |_, socket| send(socket, &answer));
    assert_eq!(connect_error(server.backend()), ErrorKind::Malformed);
    assert_eq!(other.heads(), [""; 0]);
}

#[test]
fn a_write_is_sent_once_and_its_error_says_whether_it_may_have_run() {
    let tagged = "HTTP/1.1 404 No\r\n\r\n{\"_tag\":\"SessionNotFoundError\"}";
    let no_folder = "HTTP/1.1 404 No\r\n\r\n{\"_tag\":\"LocationNotFoundError\"}";
    for (answer, kind) in [
        ("", ErrorKind::Lost),
        ("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{\"data\"", ErrorKind::Lost),
        ("HTTP/1.1 200 OK\r\n\r\n<html>Sign in</html>", ErrorKind::Malformed),
        ("HTTP/1.1 200 OK\r\n\r\n{\"login\":true}", ErrorKind::Malformed),
        ("HTTP/1.1 200 OK\r\nContent-Length: 268435457\r\n\r\n", ErrorKind::TooLarge),
        ("HTTP/1.1 502 Bad Gateway\r\n\r\n", ErrorKind::Server),
        ("HTTP/1.1 400 Bad\r\n\r\n", ErrorKind::Refused),
        ("HTTP/1.1 401 Who\r\n\r\n", ErrorKind::Unauthorized),
        ("HTTP/1.1 404 No\r\n\r\n", ErrorKind::Refused),
        ("HTTP/1.1 409 Busy\r\n\r\n", ErrorKind::Conflict),
        (tagged, ErrorKind::NotFound),
        (no_folder, ErrorKind::MissingDirectory),
    ] {
        let server = Mock::opencode(move |_, socket| send(socket, answer));
        assert_eq!(ask(&mut server.backend(), write()).unwrap_err().kind, kind, "{answer}");
        assert_eq!(server.heads().iter().filter(|head| head.starts_with("POST")).count(), 1);
    }
    let error = ask(&mut OpenCode::new(closed_port(), ""), write()).unwrap_err();
    assert!(!error.kind.is_uncertain());
}

#[test]
fn endless_answers_and_events_end_at_the_limit() {
    let server = Mock::opencode(|_, socket| {
        // As a comment it costs the parser no memory, and counts all the same.
        send(socket, &format!("{STREAM}: "));
        while socket.write_all(&[b'x'; 1 << 16]).is_ok() {}
    });
    let mut backend = server.backend();
    assert_eq!(ask(&mut backend, write()).unwrap_err().kind, ErrorKind::TooLarge);
    ask(&mut backend, Request::Connect).unwrap();
    loop {
        match next(&mut backend) {
            Incoming::Closed(_, error) => break assert_eq!(error.kind, ErrorKind::TooLarge),
            other => assert!(matches!(other, Incoming::Event(_, Event::Heartbeat))),
        }
    }
}

#[test]
fn a_comment_is_a_heartbeat_and_a_bad_frame_leaves_the_stream_open() {
    let (hand_over, sockets) = mpsc::channel();
    let server = Mock::opencode(move |_, socket| {
        send(socket, STREAM);
        hand_over.send(socket.try_clone().unwrap()).unwrap();
    });
    let mut backend = server.backend();
    ask(&mut backend, Request::Connect).unwrap();
    let mut socket = sockets.recv_timeout(PATIENCE).unwrap();
    for (text, expected) in [
        ("", Event::Heartbeat),
        (": heartbeat\n\n", Event::Heartbeat),
        ("data: {\"type\n\n", Event::Unreadable),
        ("data: {\"type\":\"model.updated\"}\r\n\r\n", Event::CatalogChanged),
    ] {
        send(&mut socket, text);
        assert!(matches!(next(&mut backend), Incoming::Event(_, event) if event == expected));
    }
    drop(socket);
    assert!(matches!(next(&mut backend), Incoming::Closed(_, e) if e.kind == ErrorKind::Lost));
}

#[test]
fn cancelling_and_dropping_close_connections() {
    let (report, closed) = mpsc::channel();
    let server = Mock::opencode(move |path, socket| {
        hold_stream(path, socket);
        report.send(()).unwrap();
    });
    let mut backend = server.backend();
    backend.start(RequestId::new(1), Request::Connect);
    assert!(matches!(next(&mut backend), Incoming::Reply(_, Ok(_))));
    backend.cancel(RequestId::new(1));
    closed.recv_timeout(PATIENCE).unwrap();
    assert_eq!(backend.poll(Default::default()), None);

    ask(&mut backend, Request::Connect).unwrap();
    drop(backend);
    closed.recv_timeout(PATIENCE).unwrap();
}

#[test]
fn it_works_inside_and_on_a_hosts_runtime_and_outlives_it() {
    let server = Mock::opencode(|_, socket| respond(socket, 204, ""));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { assert_eq!(ask(&mut server.backend(), write()), Ok(Reply::Done)) });

    let mut backend = server.backend().runtime(runtime.handle().clone());
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let host = std::thread::spawn(move || runtime.block_on(stopped).ok());
    assert_eq!(ask(&mut backend, write()), Ok(Reply::Done));
    drop(stop);
    host.join().unwrap();
    assert_eq!(ask(&mut backend, write()).unwrap_err().kind, ErrorKind::Lost);
}

#[test]
fn a_service_is_followed_through_restarts_and_its_leftover_file_is_not_trusted() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("service.json");
    let announce = |url: &str, pid: u32| {
        let content = json!({ "url": url, "pid": pid, "password": "hunter2" });
        fs::write(&file, content.to_string()).unwrap();
    };
    assert!(Service::from_file(&file).is_none());
    fs::write(&file, "{\"url\":").unwrap();
    assert!(Service::from_file(&file).is_none());
    announce(&closed_port(), 7);
    assert!(Service::from_file(&file).is_none());

    let (stranger, restarted) = (Mock::opencode(hold_stream), Mock::opencode(hold_stream));
    announce(&stranger.url, 8);
    let service = Service::from_file(&file).unwrap();
    assert_eq!(service.url(), stranger.url);
    assert!(!format!("{service:?}").contains("hunter2"));
    let mut backend = service.open("/project");
    assert_eq!(ask(&mut backend, Request::Connect).unwrap_err().kind, ErrorKind::Unreachable);

    announce(&restarted.url, 7);
    ask(&mut backend, Request::Connect).unwrap();
    assert!(restarted.heads().iter().all(|head| head.contains(CREDENTIALS)));
}
