//! The handshake and the frames of the socket for a host's tools.

use std::{
    io::{Read, Write},
    net::TcpStream,
    sync::mpsc,
};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use egui_agent_state::backend::{Backend, ErrorKind, Incoming, Request, RequestId};
use serde_json::{Value, json};

use crate::{
    hold_stream,
    mock::{Mock, PATIENCE, ask, next, respond, send},
};

const SWITCHING: &str = "HTTP/1.1 101 Mock\r\nConnection: upgrade\r\nUpgrade: websocket\r\n";

fn server(on_socket: impl Fn(&mut TcpStream) + Send + Sync + 'static) -> Mock {
    Mock::opencode(move |path, socket| match path {
        _ if path.contains("/client-mcp/token") => {
            respond(socket, 200, r#"{"data":{"ticket":"secret"}}"#);
        }
        _ if path.contains("/client-mcp") => on_socket(socket),
        _ => hold_stream(path, socket),
    })
}

fn offer() -> Request {
    Request::offer_tools("/project".into(), Vec::new())
}

#[test]
fn a_refused_or_wrong_handshake_fails_the_offer() {
    let wrong_key = format!("{SWITCHING}Sec-WebSocket-Accept: d3Jvbmc=\r\n\r\n");
    let refusal = "HTTP/1.1 403 Mock\r\nContent-Length: 0\r\n\r\n".to_owned();
    for (answer, reason) in [(wrong_key, "key"), (refusal, "403")] {
        let mut backend = server(move |socket| send(socket, &answer)).backend();
        ask(&mut backend, Request::Connect).unwrap();
        let error = ask(&mut backend, offer()).unwrap_err();
        assert!(error.kind == ErrorKind::Lost && error.detail.contains(reason), "{error:?}");
    }
}

#[test]
fn a_request_on_the_socket_is_answered_and_its_closing_is_noticed() {
    let (hand_over, sockets) = mpsc::channel();
    let server = server(move |socket| hand_over.send(socket.try_clone().unwrap()).unwrap());
    let mut backend = server.backend();
    ask(&mut backend, Request::Connect).unwrap();
    backend.start(RequestId::new(1), offer());
    let mut socket = sockets.recv_timeout(PATIENCE).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();

    let heads = server.heads().join("\n");
    let key = heads.lines().find_map(|it| it.strip_prefix("sec-websocket-key: ")).unwrap();
    let hash = sha1_smol::Sha1::from(format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11"));
    let accept = BASE64_STANDARD.encode(hash.digest().bytes());
    send(&mut socket, &format!("{SWITCHING}Sec-WebSocket-Accept: {accept}\r\n\r\n"));
    let ping = br#"{"jsonrpc":"2.0","id":7,"method":"ping"}"#;
    socket.write_all(&[&[0x81, ping.len() as u8][..], ping].concat()).unwrap();

    // A short text frame from a client: its kind, its length, a mask, and the masked text.
    let mut head = [0; 6];
    socket.read_exact(&mut head).unwrap();
    let mut text = vec![0; usize::from(head[1] & 0x7f)];
    socket.read_exact(&mut text).unwrap();
    text.iter_mut().zip(head[2..].iter().cycle()).for_each(|(byte, mask)| *byte ^= mask);
    let answer: Value = serde_json::from_slice(&text).unwrap();
    assert_eq!((head[0], answer), (0x81, json!({ "jsonrpc": "2.0", "id": 7, "result": {} })));

    socket.write_all(&[0x88, 0]).unwrap();
    loop {
        if let Incoming::Reply(_, reply) = next(&mut backend) {
            return assert_eq!(reply.unwrap_err().detail, "the WebSocket closed");
        }
    }
}
