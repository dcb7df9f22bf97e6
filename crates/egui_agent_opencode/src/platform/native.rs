//! Tasks on tokio, and HTTP through hyper and rustls.

use std::{io, sync::Arc, thread, time::Duration};

use egui_agent_state::backend::{Error, ErrorKind};
use futures_util::stream;
use reqwest::{Body, RequestBuilder, header};
use rustls_platform_verifier::BuilderVerifierExt as _;
use tokio::{runtime, sync::oneshot};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
const UPLOAD_PIECE: usize = 64 << 10;

/// OpenCode closes idle connections after five seconds. A write at that moment would end
/// unconfirmed, so we close ours sooner.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Executor {
    handle: Option<runtime::Handle>,
    /// Dropping it ends our thread.
    _stop: Option<oneshot::Sender<()>>,
}

impl Executor {
    pub(crate) fn on(handle: runtime::Handle) -> Self {
        Self { handle: Some(handle), _stop: None }
    }

    pub(crate) fn spawner(&mut self) -> Result<runtime::Handle, Error> {
        match &self.handle {
            Some(handle) => Ok(handle.clone()),
            None => self.start_thread().map_err(|error| {
                Error::new(ErrorKind::Unreachable, format!("no thread for requests: {error}"))
            }),
        }
    }

    fn start_thread(&mut self) -> io::Result<runtime::Handle> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        let (stop, stopped) = oneshot::channel();
        thread::Builder::new().name("opencode".into()).spawn(move || {
            runtime.block_on(stopped).ok();
            runtime.shutdown_background();
        })?;
        *self = Self { handle: Some(handle.clone()), _stop: Some(stop) };
        Ok(handle)
    }
}

pub(crate) fn client(url: &Url) -> Result<reqwest::Client, Box<dyn std::error::Error>> {
    // The provider is passed, not installed: the process-wide default is the host's to choose.
    #[allow(deprecated, reason = "ring builds everywhere without CMake or NASM")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?;
    let tls = match url.scheme() {
        "https" => tls.with_platform_verifier()?,
        // Plain HTTP must work on a system without certificates.
        _ => tls.with_root_certificates(rustls::RootCertStore::empty()),
    };
    Ok(reqwest::Client::builder()
        .tls_backend_preconfigured(tls.with_no_client_auth())
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_TIMEOUT)
        .build()?)
}

/// Sends the body in pieces, and calls `moved` whenever the connection takes one.
pub(crate) fn upload(
    request: RequestBuilder,
    body: String,
    moved: impl Fn() + Send + 'static,
) -> RequestBuilder {
    let length = body.len();
    let pieces = (0..length).step_by(UPLOAD_PIECE).map(move |start| {
        moved();
        Ok::<_, io::Error>(body.as_bytes()[start..length.min(start + UPLOAD_PIECE)].to_vec())
    });
    request.header(header::CONTENT_LENGTH, length).body(Body::wrap_stream(stream::iter(pieces)))
}

pub(crate) fn is_unreachable(error: &reqwest::Error, _reads: bool) -> bool {
    error.is_connect()
}

/// Natively the error already names its cause.
pub(crate) async fn explain_unreachable(_url: &Url, error: Error) -> Error {
    error
}

/// Does slow work without holding up the other requests.
pub(crate) async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| Error::new(ErrorKind::Refused, error.to_string()))
}

pub(crate) async fn pause(millis: u32) {
    tokio::time::sleep(Duration::from_millis(millis.into())).await;
}

pub(crate) fn random() -> u32 {
    use std::hash::{BuildHasher as _, RandomState};
    RandomState::new().hash_one(0) as u32
}

/// An id for this program, user and machine that stays the same in every run.
pub(crate) fn installation() -> Option<String> {
    let (home, program) = (std::env::home_dir()?, std::env::current_exe().ok()?);
    let made = home.metadata().and_then(|it| it.created()).ok();
    let made =
        made.and_then(|it| it.duration_since(std::time::UNIX_EPOCH).ok()).unwrap_or_default();
    Some(format!("{} {} {}", home.display(), made.as_nanos(), program.file_stem()?.display()))
}

/// It is held until it is dropped or the program ends.
pub(crate) type Lock = std::fs::File;

/// Takes a lock that all programs of this machine share, unless another holds it.
pub(crate) async fn try_lock(name: &str) -> Option<Lock> {
    let path = std::env::temp_dir().join(format!("{name}.lock"));
    let file = Lock::create_new(&path).or_else(|_| Lock::open(&path)).ok()?;
    file.try_lock().ok().map(|()| file)
}
