//! Agents that speak the Agent Client Protocol. The client starts them, as often as it likes.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use tempfile::TempDir;

use crate::{install, model::Model, project};

const KEY: &str = "unused";

/// The agents that the sandbox can install.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    #[value(name = "opencode")]
    OpenCode,
    Gemini,
    Codex,
    Vibe,
    Claude,
}

impl Agent {
    /// Installs the pinned release if need be, and returns the command line that starts it.
    pub fn command(self) -> Result<String> {
        let npm = |name, package, version| install::npm("node".as_ref(), name, package, version);
        let (program, argument) = match self {
            Self::OpenCode => (install::opencode()?, Some("acp".into())),
            Self::Gemini => {
                let modules = npm("gemini", "@google/gemini-cli", "0.72.0")?;
                (modules.join(".bin/gemini"), Some("--acp".into()))
            }
            Self::Codex => {
                let modules = npm("codex", "@agentclientprotocol/codex-acp", "2.13.0")?;
                (modules.join(".bin/codex-acp"), None)
            }
            Self::Vibe => (install::pip("vibe", "mistral-vibe", "3.0.1")?.join("vibe-acp"), None),
            Self::Claude => {
                let (node, package) = (install::node(22)?, "@agentclientprotocol/claude-agent-acp");
                let modules = install::npm(&node, "claude", package, "0.117.1")?;
                (node, Some(modules.join(package).join("dist/index.js")))
            }
        };
        Ok(shell_words::join([program].iter().chain(&argument).map(|it| it.to_string_lossy())))
    }

    /// Points it at the model, switches off all that would use the network, and returns the
    /// variables for that.
    fn configure(self, home: &Path, url: &str) -> Result<Vec<(&'static str, String)>> {
        let (file, configuration, variables): (_, _, &[_]) = match self {
            Self::OpenCode => {
                return Ok(vec![("OPENCODE_CONFIG_CONTENT", project::config(url).to_string())]);
            }
            Self::Gemini => (
                ".gemini/settings.json",
                include_str!("../agents/gemini.json"),
                &[
                    ("GEMINI_API_KEY", KEY),
                    ("GOOGLE_GEMINI_BASE_URL", url),
                    ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
                ],
            ),
            Self::Codex => (
                ".codex/config.toml",
                include_str!("../agents/codex.toml"),
                &[("SCRIPTED_KEY", KEY), ("NO_BROWSER", "1"), ("INITIAL_AGENT_MODE", "read-only")],
            ),
            Self::Vibe => (
                ".vibe/config.toml",
                include_str!("../agents/vibe.toml"),
                &[
                    ("SCRIPTED_KEY", KEY),
                    ("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring"),
                ],
            ),
            Self::Claude => (
                ".claude/settings.json",
                // It would start in its Auto mode, which seldom asks.
                r#"{ "permissions": { "defaultMode": "default" } }"#,
                &[
                    ("ANTHROPIC_API_KEY", KEY),
                    ("ANTHROPIC_BASE_URL", url),
                    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                    // This pair offers the to-do tool that takes a whole list.
                    ("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1"),
                    ("CLAUDE_CODE_ENABLE_TASKS", "0"),
                    ("NO_BROWSER", "1"),
                ],
            ),
        };
        let file = home.join(file);
        fs::create_dir_all(file.parent().unwrap_or(home))?;
        fs::write(file, configuration.replace("MODEL_URL", url))?;
        Ok(variables.iter().map(|(name, value)| (*name, (*value).to_owned())).collect())
    }
}

/// A project, a home and a model for one agent. Dropping it removes the files.
pub struct AgentSandbox {
    /// The command line that starts the agent.
    pub command: String,
    /// All of its environment.
    pub environment: Vec<(&'static str, OsString)>,
    /// The project.
    pub directory: PathBuf,
    model: Model,
    root: TempDir,
}

impl AgentSandbox {
    /// Installs the agent if need be, and starts the model.
    pub fn start(agent: Agent) -> Result<Self> {
        let (command, root, model) = (agent.command()?, project::scratch()?, Model::start(agent)?);
        let [home, directory, worktree] =
            ["home", "project", "project-feature"].map(|it| root.path().join(it));
        fs::create_dir_all(home.join("tmp"))?;
        project::create(&directory, &worktree.to_string_lossy(), &home)?;
        let mut environment = project::environment(&home);
        let url = model.url();
        let mut variables = agent.configure(&home, &url)?;
        let proxies = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
        variables.extend(proxies.map(|it| (it, url.clone())));
        variables.extend(["no_proxy", "NO_PROXY"].map(|it| (it, "127.0.0.1,localhost".into())));
        environment.extend(variables.into_iter().map(|(name, value)| (name, value.into())));
        environment.extend([("TMPDIR", home.join("tmp").into()), ("LANG", "C.UTF-8".into())]);
        Ok(Self { command, environment, directory, model, root })
    }

    /// The agent's home, which every process that it starts has in its environment.
    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// The bodies of all requests to the model so far, oldest first.
    pub fn model_requests(&self) -> Vec<Value> {
        self.model.log().requests.clone()
    }
}
