//! The port on loopback at which an agent calls the host's tools.

use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    sync::mpsc::Sender,
    thread,
};

use axum::{
    Router,
    extract::{Path, Request},
    http::{StatusCode, header},
    response::{IntoResponse as _, Response},
    routing::post,
};
use tokio::sync::oneshot;

use crate::driver::Input;

const LARGEST_BODY: usize = 64 << 20;

pub(super) struct ToolServer {
    /// The server's address, to which a session's number is appended.
    pub url: String,
    /// The secret header that each request must have.
    pub authorization: String,
    _stop: oneshot::Sender<()>,
}

impl ToolServer {
    pub fn start(inputs: Sender<Input>) -> io::Result<Self> {
        let random = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
        let authorization = format!("Bearer {:016x}{:016x}", random()?, random()?);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}/mcp/", listener.local_addr()?);

        let secret = authorization.clone();
        let handle = move |Path(session), request| answer(session, request, secret, inputs);
        let app = Router::new().route("/mcp/{session}", post(handle));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        runtime.spawn(axum::serve(listener, app).into_future());
        let (_stop, stopped) = oneshot::channel();
        thread::Builder::new()
            .name("egui_agent_acp_tools".into())
            .spawn(move || runtime.block_on(stopped))?;
        Ok(Self { url, authorization, _stop })
    }
}

/// Has the driver look at its calls when a request is dropped, as it is if the agent hangs up.
struct HangUp(Sender<Input>);

impl Drop for HangUp {
    fn drop(&mut self) {
        _ = self.0.send(Input::Tick);
    }
}

async fn answer(session: u64, request: Request, secret: String, inputs: Sender<Input>) -> Response {
    // Browsers name the page's origin in every POST.
    if request.headers().contains_key(header::ORIGIN) {
        log::warn!("a web page's request for the host's tools is refused");
        return StatusCode::FORBIDDEN.into_response();
    }
    let given = request.headers().get(header::AUTHORIZATION).map_or(&[][..], |it| it.as_bytes());
    // Comparing digests takes the same time however much of the secret is right.
    if sha1_smol::Sha1::from(given).digest() != sha1_smol::Sha1::from(secret).digest() {
        log::warn!("a request for the host's tools lacks the token, and is refused");
        return StatusCode::UNAUTHORIZED.into_response();
    }
    let Ok(body) = axum::body::to_bytes(request.into_body(), LARGEST_BODY).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    let Ok(message) = serde_json::from_slice(&body) else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    // Declared before the channel and so dropped after it, so that the driver finds it closed.
    let driver = HangUp(inputs);
    let (reply, replied) = oneshot::channel();
    _ = driver.0.send(Input::Tool { session, message, reply });
    match replied.await {
        Ok(json) => {
            ([(header::CONTENT_TYPE, "application/json")], json.to_string()).into_response()
        }
        Err(_) => StatusCode::ACCEPTED.into_response(),
    }
}
