//! The page when its program does not arrive, or a worker does not answer.

use anyhow::Result;
use serde_json::json;

use super::Browser;
use crate::screen::{Demo, eventually};

#[test]
fn a_program_that_does_not_arrive_is_named() -> Result<()> {
    let browser = Browser::start(&[])?;
    browser.devtools("Network.enable", json!({}))?;
    browser.devtools("Network.setBlockedURLs", json!({ "urls": ["*.wasm"] }))?;
    browser.visit("lang=en")?;
    browser.wait_until("/egui_agent_demo_bg.wasm: no connection/.test(document.body.innerText)")
}

#[test]
fn a_diagram_that_hangs_shows_its_source_and_the_next_is_drawn() -> Result<()> {
    let browser = Browser::playing()?;
    let prefer = |scheme: &str| {
        let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
        browser.devtools("Emulation.setEmulatedMedia", json!({ "features": features }))
    };
    prefer("light")?;
    browser.evaluate(
        "void (window.Worker = class extends Worker {
            postMessage(task) { if (window.ended || !task.includes('flowchart')) super.postMessage(task); }
            terminate() { window.ended = true; super.terminate(); }
        })",
    )?;
    browser.type_text("#rich")?;
    browser.see("#rich")?;
    browser.press("Return")?;
    browser.wait_until("window.ended === true")?;
    browser.see("flowchart LR")?;
    // In other colours it is another diagram.
    prefer("dark")?;
    eventually(|| browser.find("controls", "Enlarge the diagram")).map(drop)
}
