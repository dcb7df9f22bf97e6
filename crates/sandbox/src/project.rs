//! The throw-away project, and what OpenCode is told about its surroundings.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use egui_agent_playground::scripts::{FILES, GUARDED_COMMANDS, LOGO};
use serde_json::{Value, json};

/// Makes a git repository with one commit and a second worktree.
pub fn create(project: &Path, worktree: &str, home: &Path) -> Result<()> {
    // Without it OpenCode would download a copy.
    Command::new("rg").arg("--version").output().context("could not run rg: install ripgrep")?;
    for (name, bytes) in FILES.iter().map(|(name, text)| (*name, text.as_bytes())).chain([LOGO]) {
        let path = project.join(name);
        fs::create_dir_all(path.parent().unwrap_or(project))?;
        fs::write(path, bytes)?;
    }
    let steps: [&[&str]; 4] = [
        &["init", "-b", "main"],
        &["add", "-A"],
        &["commit", "-m", "Initial commit"],
        &["worktree", "add", "-b", "feature", worktree],
    ];
    for step in steps {
        let output = isolate(&mut Command::new("git"), home)
            .args(["-c", "user.name=Sandbox", "-c", "user.email=sandbox@example.invalid"])
            .args(step)
            .current_dir(project)
            .output()
            .context("could not run git")?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}

/// Gives the command an environment that shares only the search path with ours.
pub fn isolate<'a>(command: &'a mut Command, home: &Path) -> &'a mut Command {
    let kept =
        ["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
    command
        .env_clear()
        .envs(kept)
        .env("HOME", home)
        .env("USERPROFILE", home)
        .env("XDG_CONFIG_HOME", home.join("config"))
        .env("XDG_DATA_HOME", home.join("data"))
        .env("XDG_STATE_HOME", home.join("state"))
        .env("XDG_CACHE_HOME", home.join("cache"))
        .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
        .env("OPENCODE_DISABLE_AUTOUPDATE", "1")
        .env("OPENCODE_DISABLE_FREE_MODELS", "1")
}

/// A configuration whose only provider is the scripted model.
pub fn config(model_port: u16) -> Value {
    let model = |name: &str, variants: &[&str]| {
        let variants: Vec<Value> = variants
            .iter()
            .map(|id| json!({ "id": id, "body": { "reasoning_effort": id } }))
            .collect();
        json!({
            "name": name,
            "cost": { "input": 3, "output": 15, "cache": { "read": 0.3, "write": 3.75 } },
            "limit": { "context": 200_000, "output": 16_000 },
            "capabilities": { "tools": true, "input": ["text", "image"], "output": ["text"] },
            "variants": variants,
        })
    };
    json!({
        "model": "scripted/basic",
        "update": "disable",
        "providers": {
            "scripted": {
                "name": "Scripted",
                "package": "@opencode/ai/providers/openai-compatible",
                "settings": { "baseURL": format!("http://127.0.0.1:{model_port}/v1"), "apiKey": "unused" },
                "models": {
                    "basic": model("Scripted Basic", &[]),
                    "thinker": model("Scripted Thinker", &["low", "high"]),
                },
            },
        },
        "permissions": [{ "action": "shell", "resource": GUARDED_COMMANDS, "effect": "ask" }],
    })
}
