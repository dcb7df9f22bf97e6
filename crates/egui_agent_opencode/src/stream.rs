//! The event stream.

use std::{
    future::poll_fn,
    io,
    pin::pin,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    task::Poll,
};

use egui_agent_state::backend::{Error, ErrorKind, Event, ServerInfo};
use futures_util::{StreamExt as _, stream::repeat};
use reqwest::{Method, header};
use sse_stream::SseByteStream;

use crate::{
    connect::Server,
    http::{SIZE_LIMIT, describe, malformed, too_large},
    outlet::Outlet,
    wire::Decoder,
    worktrees,
};

/// Passes events on until the stream ends, and returns why it did.
pub(crate) async fn follow(server: &Server, info: ServerInfo, outlet: &mut Outlet) -> Error {
    let response = match server.http.open(Method::GET, &["event"], &[], None).await {
        Ok(response) => response,
        Err(error) => return error,
    };
    let media_type = response.headers().get(header::CONTENT_TYPE);
    if !media_type.is_some_and(|value| value.as_bytes().starts_with(b"text/event-stream")) {
        return malformed("/api/event is not an event stream");
    }

    let bytes_since_event = AtomicUsize::new(0);
    let unreported_bytes = AtomicBool::new(false);
    let chunks = response.bytes_stream().map(|chunk| {
        let chunk = chunk.map_err(|error| io::Error::other(describe(&error)))?;
        unreported_bytes.store(true, Relaxed);
        if bytes_since_event.fetch_add(chunk.len(), Relaxed) + chunk.len() > SIZE_LIMIT {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok::<_, io::Error>(chunk)
    });
    let mut frames = pin!(SseByteStream::new(chunks));
    let mut decoder = Decoder::new(server.project.clone());
    let mut changes_by_git = pin!(repeat(server).then(worktrees::changed));

    // The server is subscribed once its first frame, `server.connected`, is here.
    let mut unannounced = Some(info);
    poll_fn(|context| {
        while let Poll::Ready(frame) = frames.poll_next_unpin(context) {
            let frame = match frame {
                Some(Ok(frame)) => frame,
                Some(Err(_)) if bytes_since_event.load(Relaxed) > SIZE_LIMIT => {
                    return Poll::Ready(too_large());
                }
                Some(Err(error)) => {
                    return Poll::Ready(Error::new(ErrorKind::Lost, error.to_string()));
                }
                None => return Poll::Ready(Error::new(ErrorKind::Lost, "the event stream ended")),
            };
            bytes_since_event.store(0, Relaxed);
            let Some(data) = frame.data else { continue };
            unreported_bytes.store(false, Relaxed);
            if let Some(info) = unannounced.take() {
                outlet.open_stream(info);
            }
            decoder.events(&data).into_iter().for_each(|event| outlet.event(event));
        }
        // Heartbeats are comments, which the parser drops; a huge event on its way counts too.
        if unreported_bytes.swap(false, Relaxed) && unannounced.is_none() {
            outlet.event(Event::Heartbeat);
        }
        while unannounced.is_none() && changes_by_git.poll_next_unpin(context).is_ready() {
            outlet.event(Event::WorktreesChanged);
        }
        Poll::Pending
    })
    .await
}
