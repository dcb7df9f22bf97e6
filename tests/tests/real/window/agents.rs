//! The demo and the drawing example on an agent that they start themselves.

use anyhow::{Result, ensure};
use egui_agent_sandbox::{Agent, AgentSandbox};

use super::Window;
use crate::drawing::SUN;
use crate::screen::{Demo, Display, eventually};

#[test]
fn an_agent_is_started_from_the_dialog_and_its_session_outlasts_a_killed_window() -> Result<()> {
    let (display, sandbox) = (Display::start()?, AgentSandbox::start(Agent::Gemini)?);
    let open =
        |flags| Window::run_with("debug/egui_agent_demo", &display, flags, &sandbox.environment);
    let window = open(&[])?;
    window.click("Connect…")?;
    window.click("Agent on this machine")?;
    window.fill("Agent or command", &sandbox.command)?;
    // In a slow frame, the last key would go to the field that is clicked next.
    window.see(&sandbox.command)?;
    window.fill("Project folder", &sandbox.directory.to_string_lossy())?;
    window.see(&sandbox.directory.to_string_lossy())?;
    window.click("Start agent")?;
    window.see("gemini-2.5-pro")?;
    window.fill("Prompt", "#slow:3000")?;
    window.press("Return")?;
    window.see("word3 ")?;
    window.type_text("afterwards")?;
    window.press("Return")?;
    window.see("waiting")?;
    window.press("ctrl+q")?;
    window.see("Closing now ends its task")?;
    window.click("Cancel")?;
    window.see_no("Close the window?")?;
    drop(window);

    let window = open(&["--lang=de"])?;
    window.click("Fortsetzen")?;
    window.see("You said: afterwards")
}

#[test]
fn another_agent_draws_in_the_drawing_example() -> Result<()> {
    let (display, sandbox) = (Display::start()?, AgentSandbox::start(Agent::Gemini)?);
    let flags = ["--agent", &sandbox.command, "--directory", &sandbox.directory.to_string_lossy()];
    let window =
        Window::run_with("debug/examples/drawing", &display, &flags, &sandbox.environment)?;
    window.see("gemini-2.5-pro")?;
    window.fill("Prompt", SUN)?;
    window.press("Return")?;
    window.see("in this app?")?;
    window.click("Allow once")?;
    eventually(|| {
        let told = format!("{:?}", sandbox.model_requests());
        ensure!(
            told.contains("The canvas now has 1 shapes.")
                && told.contains("You work in a drawing app.")
        );
        Ok(())
    })
}
