//! The event stream.

use std::{
    future::poll_fn,
    io,
    pin::pin,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    task::Poll,
};

use egui_agent_state::backend::{Error, ErrorKind, Event, ServerInfo};
use futures_util::{StreamExt as _, future::select};
use reqwest::{Method, header};
use sse_stream::SseByteStream;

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

    // The server is subscribed once its first frame, `server.connected`, is here.
    let mut is_open = false;
    poll_fn(|context| {
        while let Poll::Ready(frame) = frames.poll_next_unpin(context) {
            let frame = match frame {
                Some(Ok(frame)) => frame,
                Some(Err(_)) if bytes_since_event.load(Relaxed) > SIZE_LIMIT => {
                    return Poll::Ready(too_large(SIZE_LIMIT));
                }
                Some(Err(error)) => {
                    return Poll::Ready(Error::new(ErrorKind::Lost, error.to_string()));
                }
                None => return Poll::Ready(Error::new(ErrorKind::Lost, "the event stream ended")),
            };
            bytes_since_event.store(0, Relaxed);
            let Some(data) = frame.data else { continue };
            unreported_bytes.store(false, Relaxed);
            if !std::mem::replace(&mut is_open, true) {
                pass_on(Frame::Open);
            }
            pass_on(Frame::Data(&data));
        }
        // Heartbeats are comments, which the parser drops; a huge event on its way counts too.
        if unreported_bytes.swap(false, Relaxed) && is_open {
            pass_on(Frame::SignOfLife);
        }
        Poll::Pending
    })
    .await
}
