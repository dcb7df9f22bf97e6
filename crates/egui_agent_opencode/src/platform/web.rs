//! Tasks on the browser's event loop, and HTTP through `fetch`.

use egui_agent_state::backend::{Error, ErrorKind};
use futures_channel::oneshot;
use futures_util::{
    FutureExt as _,
    future::{Either, select},
};
use js_sys::{Function, Reflect};
use reqwest::RequestBuilder;
use url::Url;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};
use web_sys::{RequestInit, RequestMode, Window};

#[derive(Default)]
pub(crate) struct Executor {}

impl Executor {
    pub(crate) fn spawner(&mut self) -> Result<&Self, Error> {
        Ok(self)
    }

    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        spawn_local(task);
    }
}

pub(crate) fn client(_url: &Url) -> Result<reqwest::Client, Box<dyn std::error::Error>> {
    Ok(reqwest::Client::builder().build()?)
}

/// `fetch` takes the body whole, and reports no progress.
pub(crate) fn upload(request: RequestBuilder, body: String, moved: impl Fn()) -> RequestBuilder {
    moved();
    request.body(body)
}

/// A browser does not tell whether a failed request left, so a write may have taken effect.
pub(crate) fn is_unreachable(_error: &reqwest::Error, reads: bool) -> bool {
    reads
}

/// Tells a CORS refusal from a dead server: only the first lets a `no-cors` request through.
pub(crate) async fn explain_unreachable(url: &Url, _error: Error) -> Error {
    // A worker has `fetch` and `origin` as a window does.
    let scope: Window = js_sys::global().unchecked_into();
    let options = RequestInit::new();
    options.set_mode(RequestMode::NoCors);
    match JsFuture::from(scope.fetch_with_str_and_init(url.as_str(), &options)).await {
        Ok(_) => Error::new(ErrorKind::Cors, format!("opencode serve --cors {}", scope.origin())),
        Err(_) => Error::new(ErrorKind::Unreachable, format!("no answer from {url}")),
    }
}

/// A page has no other thread for slow work.
pub(crate) async fn aside<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    Ok(work())
}

pub(crate) async fn pause(millis: u32) {
    let scope: Window = js_sys::global().unchecked_into();
    let timer = js_sys::Promise::new(&mut |done, _| {
        scope
            .set_timeout_with_callback_and_timeout_and_arguments_0(&done, millis.cast_signed())
            .ok();
    });
    JsFuture::from(timer).await.ok();
}

pub(crate) fn random() -> u32 {
    (js_sys::Math::random() * f64::from(u32::MAX)) as u32
}

/// An id for this site and browser that stays the same in every visit.
pub(crate) fn installation() -> Option<String> {
    const KEY: &str = "egui_agent installation";
    let storage = web_sys::window()?.local_storage().ok()??;
    storage.get_item(KEY).ok()?.or_else(|| {
        let made = format!("{:x}{:x}", random(), random());
        storage.set_item(KEY, &made).ok().map(|()| made)
    })
}

/// It is held until it is dropped or the page is left.
pub(crate) type Lock = oneshot::Sender<()>;

/// Takes a lock that all tabs share, unless one has it. Only pages on HTTPS or loopback have locks.
pub(crate) async fn try_lock(name: &str) -> Option<Lock> {
    let get = |object: &JsValue, key: &str| Reflect::get(object, &key.into()).ok();
    let locks = get(&get(&js_sys::global(), "navigator")?, "locks")?;
    let request: Function = get(&locks, "request")?.dyn_into().ok()?;
    let options = js_sys::JSON::parse(r#"{"ifAvailable": true}"#).ok()?;
    let ((lock, released), (tell, told)) = (oneshot::channel::<()>(), oneshot::channel());
    let granted = Closure::once_into_js(move |granted: JsValue| {
        _ = tell.send(!granted.is_null());
        future_to_promise(released.map(|_| Ok(JsValue::UNDEFINED)))
    });
    let asked = request.call3(&locks, &name.into(), &options, &granted).ok()?;
    // A page that may not have locks gets a rejection, and no call.
    match select(told, JsFuture::from(js_sys::Promise::from(asked))).await {
        Either::Left((Ok(true), _)) => Some(lock),
        _ => None,
    }
}
