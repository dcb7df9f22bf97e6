//! One event stream for all tabs. A browser keeps only six connections to a server, and each stream
//! would hold one for good. So the tab that holds a lock reads the stream and passes it on.

use std::{cell::Cell, pin::pin};

use egui_agent_state::backend::Error;
use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::{StreamExt as _, future::select};
use js_sys::{Function, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{BroadcastChannel, MessageEvent};

use crate::{
    http::Http,
    stream::{Frame, read},
};

// A message is one of these, or `DATA` followed by a frame.
const IS_ANYBODY_READING: &str = "?";
const READING: &str = "!";
const BEGAN_READING: &str = "+";
const SIGN_OF_LIFE: &str = ".";
const DATA: &str = ">";

pub(crate) async fn read_together(http: &Http, mut pass_on: impl FnMut(Frame<'_>)) -> Error {
    // Only pages on HTTPS or loopback have locks.
    let Ok((tabs, mut heard)) = Tabs::join(&format!("egui_agent events {}", http.url())) else {
        return read(http, pass_on).await;
    };
    tabs.tell(IS_ANYBODY_READING);
    let mut is_open = false;
    while let Some(Some(message)) = heard.next().await {
        if message == BEGAN_READING || message == READING && !is_open {
            is_open = true;
            pass_on(Frame::Open);
        } else if let Some(data) = message.strip_prefix(DATA).filter(|_| is_open) {
            pass_on(Frame::Data(data));
        } else if message == SIGN_OF_LIFE {
            pass_on(Frame::SignOfLife);
        }
    }

    let is_reading = Cell::new(false);
    let reading = read(http, |frame| {
        is_reading.set(true);
        match frame {
            Frame::Open => tabs.tell(BEGAN_READING),
            Frame::Data(data) => tabs.tell(&format!("{DATA}{data}")),
            Frame::SignOfLife => tabs.tell(SIGN_OF_LIFE),
        }
        pass_on(frame);
    });
    let answering = async {
        loop {
            let message = heard.next().await.flatten();
            if message.is_some_and(|it| it == IS_ANYBODY_READING) && is_reading.get() {
                tabs.tell(READING);
            }
        }
    };
    select(pin!(reading), pin!(answering)).await.factor_first().0
}

/// A place in the line for the lock. Dropping it gives that up.
struct Tabs {
    channel: BroadcastChannel,
    _listener: Closure<dyn Fn(MessageEvent)>,
    release: Function,
}

impl Tabs {
    /// The receiver has the other tabs' messages, and `None` once this one has the lock.
    fn join(name: &str) -> Result<(Self, UnboundedReceiver<Option<String>>), JsValue> {
        let locks =
            Reflect::get(&Reflect::get(&js_sys::global(), &"navigator".into())?, &"locks".into())?;
        let request: Function = Reflect::get(&locks, &"request".into())?.dyn_into()?;
        let (channel, (sender, heard)) = (BroadcastChannel::new(name)?, unbounded());
        let (of_lock, mut release) = (sender.clone(), None);
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            _ = sender.unbounded_send(Some(event.data().as_string().unwrap_or_default()));
        });
        channel.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        let held = Promise::new(&mut |resolve, _| release = Some(resolve));
        let tabs = Self { channel, _listener: listener, release: release.ok_or(JsValue::NULL)? };
        let granted = Closure::once_into_js(move || {
            _ = of_lock.unbounded_send(None);
            held
        });
        request.call2(&locks, &name.into(), &granted)?;
        Ok((tabs, heard))
    }

    fn tell(&self, message: &str) {
        _ = self.channel.post_message(&message.into());
    }
}

impl Drop for Tabs {
    fn drop(&mut self) {
        self.channel.close();
        _ = self.release.call0(&JsValue::NULL);
    }
}
