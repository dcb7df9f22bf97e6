//! A WebSocket on a connection of the HTTP client, and so with its TLS and its timeouts.

use std::error::Error;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use reqwest::{RequestBuilder, StatusCode, header};
use tokio_websockets::{ClientBuilder, Message, WebSocketStream};

pub(super) type WebSocket = WebSocketStream<reqwest::Upgraded>;

/// Makes the opening handshake of RFC 6455, section 4.1.
pub(super) async fn open(request: RequestBuilder) -> Result<WebSocket, Box<dyn Error>> {
    let mut nonce = [0; 16];
    getrandom::fill(&mut nonce).map_err(|error| error.to_string())?;
    let key = BASE64_STANDARD.encode(nonce);
    let request = request
        .header(header::CONNECTION, "upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, &key);
    let response = request.send().await?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(format!("unexpected status code: {}", response.status()).into());
    }
    let hash = sha1_smol::Sha1::from(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest();
    let accepted = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
    if accepted.is_none_or(|it| *it != BASE64_STANDARD.encode(hash.bytes())) {
        return Err("the server did not accept the WebSocket's key".into());
    }
    Ok(ClientBuilder::new().take_over(response.upgrade().await?))
}

pub(super) fn text(text: String) -> Message {
    Message::text(text)
}

pub(super) fn text_of(message: &Message) -> Option<&str> {
    message.as_text()
}

pub(super) fn is_close(message: &Message) -> bool {
    message.is_close()
}
