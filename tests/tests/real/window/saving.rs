//! What comes back after the program has been killed.

use anyhow::{Result, ensure};
use egui_agent_sandbox::Sandbox;

use super::{Window, saved_text};
use crate::screen::{Demo, Display, eventually, sent_prompts};

fn wait_until_saved(display: &Display, text: &str) -> Result<()> {
    eventually(|| {
        ensure!(saved_text(display)?.contains(text), "{text:?} was not saved");
        Ok(())
    })
}

#[test]
fn a_prompt_that_has_left_does_not_come_back_as_a_draft() -> Result<()> {
    let display = Display::start()?;
    let sandbox = Sandbox::start()?;
    let window = Window::connect(&display, &sandbox, "en")?;
    window.type_text("only once")?;
    wait_until_saved(&display, "only once")?;
    // A save has just happened, so no timer brings the next one in time.
    window.press("Return")?;
    eventually(|| {
        ensure!(!sent_prompts(&sandbox)?.is_empty(), "the prompt has not arrived");
        Ok(())
    })?;
    drop(window);

    let window = Window::connect(&display, &sandbox, "en")?;
    window.see("You said: only once")?;
    window.press("Return")?;
    window.type_text("next")?;
    window.press("Return")?;
    window.see("You said: next")?;
    let mut texts: Vec<_> =
        sent_prompts(&sandbox)?.iter().map(|it| it["text"].to_string()).collect();
    texts.sort();
    assert_eq!(texts, [r#""next""#, r#""only once""#]);
    Ok(())
}

#[test]
fn the_chosen_connection_comes_back_with_its_draft_and_asks_for_the_password() -> Result<()> {
    let display = Display::start()?;
    let sandbox = Sandbox::start()?;
    let window = Window::open(&display, &[], "")?;
    window.click("Connect…")?;
    window.connect_by_form(&sandbox)?;
    window.type_text("half a thought")?;
    wait_until_saved(&display, "half a thought")?;
    drop(window);
    assert!(!saved_text(&display)?.contains(sandbox.password()));

    let window = Window::open(&display, &[], "")?;
    window.give_password(&sandbox)?;
    window.see("half a thought")?;
    window.press("Return")?;
    window.see("You said: half a thought")?;
    assert_eq!(sent_prompts(&sandbox)?.len(), 1);
    Ok(())
}

#[test]
fn a_mistyped_folder_is_named_and_the_working_connection_stays() -> Result<()> {
    let display = Display::start()?;
    let sandbox = Sandbox::start()?;
    let window = Window::connect(&display, &sandbox, "en")?;
    window.type_text("still here")?;
    window.press("ctrl+comma")?;
    window.click("Change connection…")?;
    window.fill("Project folder", "/no/such/projcet")?;
    window.press("Return")?;
    window.see("has no folder /no/such/projcet")?;
    window.click("Cancel")?;
    window.click("Prompt")?;
    window.press("Return")?;
    window.see("You said: still here")?;
    drop(window);

    let flags = ["--url", sandbox.url(), "--directory", "/no/such/projcet"];
    Window::open(&display, &flags, sandbox.password())?.see("has no folder /no/such/projcet")
}
