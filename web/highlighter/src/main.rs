//! The worker that highlights code for the browser demo. It is a download of its own, so that the
//! page neither waits for the grammars nor stalls while they compile.

/// Sends null once it listens. Then it answers each snippet's JSON with a byte for each character.
#[cfg(target_arch = "wasm32")]
fn main() {
    use wasm_bindgen::prelude::*;
    use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

    let page = || js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>();
    let mut highlighter = egui_agent_syntax::Highlighter::default();
    let answer = Closure::<dyn FnMut(MessageEvent)>::new(move |message: MessageEvent| {
        let snippet = message.data().as_string().and_then(|json| serde_json::from_str(&json).ok());
        let roles = snippet.map(|snippet| highlighter.roles(&snippet)).unwrap_or_default();
        let bytes: Vec<u8> = roles.into_iter().map(|role| role as u8).collect();
        _ = page().post_message(&js_sys::Uint8Array::from(&bytes[..]));
    });
    page().set_onmessage(Some(answer.into_js_value().unchecked_ref()));
    _ = page().post_message(&JsValue::NULL);
}

#[cfg(not(target_arch = "wasm32"))]
fn main() {}
