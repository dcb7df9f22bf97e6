//! The event stream.

use std::{mem, pin::pin};

use egui_agent_state::backend::{Error, ErrorKind, Event, ServerInfo};
use futures_util::{StreamExt as _, future::select};
use reqwest::{Method, header};

use crate::{
    connect::Server,
    http::{Http, SIZE_LIMIT, describe, malformed, too_large},
    outlet::Outlet,
    wire::Decoder,
    worktrees,
};

/// What a stream brings.
pub(crate) enum Frame<'a> {
    /// No later event will be missed, but earlier ones may have been.
    Open,
    Data(&'a str),
    SignOfLife,
}

/// Passes events on until the stream ends, and returns why it did.
pub(crate) async fn follow(server: &Server, info: ServerInfo, outlet: &Outlet) -> Error {
    let (mut decoder, mut unannounced) =
        (Decoder::new(server.project.clone(), server.results.clone()), Some(info));
    let pass_on = move |frame: Frame<'_>| match frame {
        Frame::Open => match unannounced.take() {
            Some(info) => outlet.open_stream(info),
            None => outlet.event(Event::Unreadable),
        },
        Frame::Data(data) => decoder.events(data).into_iter().for_each(|it| outlet.event(it)),
        Frame::SignOfLife => outlet.event(Event::Heartbeat),
    };
    #[cfg(target_arch = "wasm32")]
    let reading = crate::tabs::read_together(&server.http, pass_on);
    #[cfg(not(target_arch = "wasm32"))]
    let reading = read(&server.http, pass_on);
    let watching = async {
        loop {
            worktrees::changed(server).await;
            outlet.event(Event::WorktreesChanged);
        }
    };
    select(pin!(reading), pin!(watching)).await.factor_first().0
}

/// Reads the stream on a connection of its own.
pub(crate) async fn read(http: &Http, mut pass_on: impl FnMut(Frame<'_>)) -> Error {
    let response = match http.open(Method::GET, &["event"], &[], None).await {
        Ok(response) => response,
        Err(error) => return error,
    };
    let media_type = response.headers().get(header::CONTENT_TYPE);
    if !media_type.is_some_and(|value| value.as_bytes().starts_with(b"text/event-stream")) {
        return malformed("/api/event is not an event stream");
    }

    let (mut chunks, mut parser) = (pin!(response.bytes_stream()), Parser::default());
    // The server is subscribed once its first event, `server.connected`, is here.
    let mut is_open = false;
    while let Some(chunk) = chunks.next().await {
        let events = match chunk {
            Ok(chunk) if parser.line.len() + parser.data.len() + chunk.len() > SIZE_LIMIT => {
                return too_large(SIZE_LIMIT);
            }
            Ok(chunk) => parser.feed(&chunk),
            Err(error) => return Error::new(ErrorKind::Lost, describe(&error)),
        };
        // Heartbeats are comments. A piece of a huge event counts as one too.
        if events.is_empty() && is_open {
            pass_on(Frame::SignOfLife);
        }
        for data in events {
            let Ok(data) = str::from_utf8(&data) else {
                return Error::new(ErrorKind::Lost, "an event is not UTF-8");
            };
            if !mem::replace(&mut is_open, true) {
                pass_on(Frame::Open);
            }
            pass_on(Frame::Data(data));
        }
    }
    Error::new(ErrorKind::Lost, "the event stream ended")
}

/// Reads server-sent events, of which OpenCode uses only the `data` field.
#[derive(Default)]
struct Parser {
    line: Vec<u8>,
    /// The unfinished event's data, with a line feed after each of its lines.
    data: Vec<u8>,
    last_byte: u8,
}

impl Parser {
    /// Returns the data of each event that ends in `chunk`.
    fn feed(&mut self, chunk: &[u8]) -> Vec<Vec<u8>> {
        let mut events = Vec::new();
        for &byte in chunk {
            match (mem::replace(&mut self.last_byte, byte), byte) {
                (b'\r', b'\n') => {}
                (_, b'\r' | b'\n') => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
        }
        events
    }

    fn end_line(&mut self) -> Option<Vec<u8>> {
        let line = mem::take(&mut self.line);
        if line.is_empty() {
            return self.data.pop().map(|_| mem::take(&mut self.data));
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let value = line.strip_prefix(b"data:")?;
        self.data.extend(value.strip_prefix(b" ").unwrap_or(value));
        self.data.push(b'\n');
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_the_same_wherever_the_stream_is_cut() {
        let stream = "\u{feff}data: ä\n\n: heartbeat\n\nid: 1\r\ndata:a\r\ndata:  b\r\n\r\n\
            event: x\rdata: c: d\r\rdata:\n\ndata: unfinished\n";
        for size in 1..=stream.len() {
            let mut parser = Parser::default();
            let events: Vec<_> =
                stream.as_bytes().chunks(size).flat_map(|chunk| parser.feed(chunk)).collect();
            assert_eq!(events, ["ä", "a\n b", "c: d", ""].map(str::as_bytes), "{size}");
        }
    }
}
