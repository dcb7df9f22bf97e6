//! The browser's WebSocket.

use std::error::Error;

pub(super) use reqwest_websocket::WebSocket;
use reqwest_websocket::{Message, Upgrade as _};

pub(super) async fn open(request: reqwest::RequestBuilder) -> Result<WebSocket, Box<dyn Error>> {
    Ok(request.upgrade().send().await?.into_websocket().await?)
}

pub(super) fn text(text: String) -> Message {
    Message::Text(text)
}

pub(super) fn text_of(message: &Message) -> Option<&str> {
    if let Message::Text(text) = message { Some(text) } else { None }
}

pub(super) fn is_close(message: &Message) -> bool {
    matches!(message, Message::Close { .. })
}
