//! What the drawing example must do on real OpenCode, in a window and in a browser alike.

use anyhow::{Result, ensure};
use egui_agent_sandbox::Sandbox;
use egui_agent_state::tools::Tool;
use serde_json::{Value, json};

use crate::screen::{Demo, eventually};
use crate::server::client::{Client, text};

pub const SUN: &str = r#"#tool add_shapes {"shapes":[{"name":"sun","form":"ellipse","x":300,"y":300,"width":500,"height":500,"colour":[255,0,0]}]}"#;

/// Waits until the last thing that the model was told of a call holds `wanted`.
fn model_gets(sandbox: &Sandbox, wanted: &str) -> Result<()> {
    eventually(|| {
        let requests = sandbox.model_requests();
        let messages = requests.iter().rev().filter_map(|it| it["messages"].as_array());
        let after_call = messages
            .filter_map(|all| Some(&all[all.iter().rposition(|it| it["role"] == "tool")?..]))
            .next();
        let told = json!(after_call).to_string();
        ensure!(told.contains(wanted), "{wanted:?} is not in {told:.600}");
        Ok(())
    })
}

fn say(app: &impl Demo, prompt: &str) -> Result<()> {
    wait_until!(app.find("controls", "Stop session").is_err(), "the last run goes on")?;
    app.fill("Prompt", prompt)?;
    app.press("Return")
}

/// A session in the second worktree.
pub fn session_in_worktree(sandbox: &Sandbox) -> Result<String> {
    let made = sandbox
        .post("/api/session", &json!({ "location": { "directory": sandbox.worktree() } }))?;
    Ok(made["data"]["id"].as_str().unwrap_or_default().into())
}

/// `app` shows a session in the second worktree.
pub fn draw(app: &impl Demo, sandbox: &mut Sandbox) -> Result<()> {
    app.see("What shall we draw?")?;
    app.see("Scripted Basic")?;
    say(app, SUN)?;
    app.see("in this app?")?;
    app.click("Deny")?;
    model_gets(sandbox, "The user denied this call.")?;

    say(app, SUN)?;
    app.see("in this app?")?;
    app.click("Stop session")?;
    app.see_no("in this app?")?;

    say(app, SUN)?;
    app.see("in this app?")?;
    std::thread::sleep(std::time::Duration::from_secs(12));
    app.click("Allow once")?;
    model_gets(sandbox, "The canvas now has 1 shapes.")?;
    let [x, y] = app.origin()?.map(|side| side as usize + 330);
    wait_until!(
        app.display().pixels([x, y, x + 1, y + 1])? == [[0, 0, 255]],
        "the sun is missing"
    )?;

    app.display().xdotool(&["mousemove", &x.to_string(), &y.to_string(), "click", "1"])?;
    app.see("Selected: sun")?;
    say(app, "#tool look_at_canvas")?;
    model_gets(sandbox, "data:image/png;base64,")?;
    let told = json!(sandbox.model_requests()).to_string();
    ensure!(told.contains("Selected: sun") && told.contains("You work in a drawing app."));

    say(app, r#"#tool change_shape {"number":"x"}"#)?;
    model_gets(sandbox, "number")?;

    // A second host, whose session may not call the drawing's tools.
    let mut other = Client::connect_to(sandbox, sandbox.url(), sandbox.worktree());
    other
        .host_mut()
        .add_tool(Tool::with_schema::<Value>("count", "Counts.", json!({})).read_only());
    let theirs = other.begin(text("#tool list_shapes"));
    other.wait_for_runs(&theirs, 1);
    model_gets(sandbox, "has not prompted this session")?;
    say(app, "#tool list_shapes")?;
    model_gets(sandbox, "ellipse")?;
    drop(other);

    sandbox.post("/api/location/reload", &json!({}))?;
    say(app, "#tool look_at_canvas")?;
    model_gets(sandbox, "data:image/png;base64,")?;

    sandbox.kill();
    eventually(|| app.find("controls", "Reconnect"))?;
    sandbox.restart()?;
    app.see_no("Reconnect")?;
    say(app, "#tool list_shapes")?;
    model_gets(sandbox, "ellipse")?;

    // This call comes once the window has left the screen.
    say(app, "#slow:50")?;
    app.see("word2 ")?;
    app.fill("Prompt", "#tool look_at_canvas")?;
    app.press("Return")?;
    app.see("waiting")?;
    app.display().xdotool(&["getwindowfocus", "-f", "windowunmap"])?;
    model_gets(sandbox, "data:image/png;base64,")
}

/// `app` is on the playground, in German.
pub fn rehearse(app: &impl Demo) -> Result<()> {
    app.click("Male einen Sonnenuntergang")?;
    eventually(|| app.find("focus", "Prompt"))?;
    app.press("Return")?;
    app.see("in dieser App erlauben?")?;
    app.click("Einmal erlauben")?;
    app.see("Segelboot")
}
