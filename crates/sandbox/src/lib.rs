//! Real agents with a scripted model in a throw-away project, for tests and for trying the demo
//! without an API key.
//!
//! Everything listens on loopback, and each agent gets an empty home and no reason to use the
//! network. Keywords in a prompt choose what the model does: see `egui_agent_playground::scripts`.
//! A prompt that ends in `#silent` is never answered, nor is a request to sum up `#silent-summary`.

mod agents;
mod history;
mod install;
mod model;
mod process;
mod project;
mod site;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

pub use agents::{Agent, AgentSandbox};
pub use history::listed_message;
pub use install::{OPENCODE_VERSION, cache_directory, install_from_conda, opencode};
pub use process::Process;
pub use site::Site;

const READY_TIMEOUT: Duration = Duration::from_secs(180);

/// A running OpenCode server. Dropping it ends the server and removes its files.
pub struct Sandbox {
    // Fields drop in order: the server ends before its folder goes.
    server: Option<Process>,
    model: model::Model,
    root: TempDir,
    port: u16,
    url: String,
    password: String,
    directory: String,
    worktree: String,
}

impl Sandbox {
    /// Installs OpenCode if need be, starts it, and waits until the project's catalogue is loaded.
    pub fn start() -> Result<Self> {
        let root = project::scratch()?;
        let path = |name: &str| root.path().join(name).to_string_lossy().into_owned();
        let port = free_port()?;
        let mut sandbox = Self {
            server: None,
            model: model::Model::start(Agent::OpenCode)?,
            port,
            url: format!("http://127.0.0.1:{port}"),
            password: format!("{:016x}{:016x}", random()?, random()?),
            directory: path("project"),
            worktree: path("project-feature"),
            root,
        };
        fs::create_dir(sandbox.home())?;
        project::create(sandbox.directory.as_ref(), &sandbox.worktree, &sandbox.home())?;
        sandbox.restart()?;
        Ok(sandbox)
    }

    /// The server's address, without a trailing slash. It stays the same across restarts.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The server's random password.
    pub fn password(&self) -> &str {
        &self.password
    }

    /// The project: a git repository on the branch `main`.
    pub fn directory(&self) -> &str {
        &self.directory
    }

    /// The project's second worktree, on the branch `feature`.
    pub fn worktree(&self) -> &str {
        &self.worktree
    }

    /// The bodies of all chat-completion requests so far, oldest first.
    pub fn model_requests(&self) -> Vec<Value> {
        self.model.log().requests.clone()
    }

    /// The bodies of the requests that OpenCode dropped before the model had finished.
    pub fn model_aborts(&self) -> Vec<Value> {
        self.model.log().aborts.clone()
    }

    /// Calls the API, as in `call("DELETE", "/api/session/ses_a", None)`, and returns the status
    /// with the JSON answer, or null if there is none. The location is the project.
    pub fn call(&self, method: &str, path: &str, body: Option<&Value>) -> Result<(u16, Value)> {
        let credentials = BASE64_STANDARD.encode(format!("opencode:{}", self.password));
        let directory: String = self.directory.bytes().map(|byte| format!("%{byte:02X}")).collect();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Authorization", format!("Basic {credentials}"))
            .header("x-opencode-directory", directory);
        call_json(request, body).with_context(|| format!("{method} {path}"))
    }

    /// Reads from the API. A status other than success is an error.
    pub fn get(&self, path: &str) -> Result<Value> {
        self.expect_success("GET", path, None)
    }

    /// Posts to the API. A status other than success is an error.
    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.expect_success("POST", path, Some(body))
    }

    /// Ends the server at once, as a crash would.
    pub fn kill(&mut self) {
        self.server = None;
    }

    /// Kills the server if it runs, and starts it again with the same port, password and data.
    pub fn restart(&mut self) -> Result<()> {
        self.kill();
        let log_path = self.root.path().join("opencode.log");
        let log = fs::File::create(&log_path)?;
        let mut command = Command::new(opencode()?);
        project::isolate(&mut command, &self.home())
            .args(["serve", "--hostname", "127.0.0.1", "--port", &self.port.to_string()])
            .current_dir(&self.directory)
            .env("OPENCODE_PASSWORD", &self.password)
            .env("OPENCODE_CONFIG_CONTENT", project::config(self.model.port()).to_string())
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        let mut server = Process::spawn(&mut command)?;

        let started = Instant::now();
        while let Err(error) = self.load_project() {
            if server.has_ended() || started.elapsed() > READY_TIMEOUT {
                bail!(
                    "OpenCode did not become ready ({error:#}):\n{}",
                    fs::read_to_string(log_path)?
                );
            }
            thread::sleep(Duration::from_millis(100));
        }
        self.server = Some(server);
        Ok(())
    }

    fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    fn load_project(&self) -> Result<()> {
        for kind in ["model", "agent", "command", "skill"] {
            let list = self.get(&format!("/api/{kind}"))?;
            ensure!(list["data"].get(0).is_some(), "the {kind} list is empty");
        }
        let location = self.get("/api/location")?;
        self.post("/api/worktree/refresh", &json!({ "projectID": location["project"]["id"] }))?;
        Ok(())
    }

    fn expect_success(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Value> {
        let (status, answer) = self.call(method, path, body)?;
        ensure!((200..300).contains(&status), "{method} {path} answered {status}: {answer}");
        Ok(answer)
    }
}

/// A loopback port that nobody listens on. It is below the range from which the system hands out
/// ports, so that no other socket gets it while a server starts or restarts.
pub fn free_port() -> Result<u16> {
    for _ in 0..100 {
        let port = 20_000 + u16::try_from(random()? % 12_000)?;
        if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() {
            return Ok(port);
        }
    }
    bail!("found no free port")
}

/// Sends a request to a local server, past any proxy, and returns the status with the JSON answer,
/// or null if there is none.
pub fn call_json(
    request: ureq::http::request::Builder,
    body: Option<&Value>,
) -> Result<(u16, Value)> {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    let agent = config.timeout_global(Some(READY_TIMEOUT)).build().new_agent();
    let mut response = match body {
        Some(body) => {
            agent.run(request.header("Content-Type", "application/json").body(body.to_string())?)?
        }
        None => agent.run(request.body(())?)?,
    };
    let answer = response.body_mut().with_config().limit(u64::MAX).read_to_vec()?;
    Ok((response.status().as_u16(), serde_json::from_slice(&answer).unwrap_or_default()))
}

fn random() -> std::io::Result<u64> {
    getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()))
}
