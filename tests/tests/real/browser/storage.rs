use anyhow::Result;

use super::Browser;
use crate::screen::Demo;

const FILL: &str = "[1e6, 1e4, 100, 1].forEach(size => { try { for (let n = 0; ; n++) localStorage[`${size}-${n}`] = 'x'.repeat(size) } catch {} })";
const ENTRY: &str = "localStorage['egui_agent/playground']";
const MAY_LEAVE: &str = "dispatchEvent(new Event('beforeunload', {cancelable: true}))";

#[test]
fn a_full_store_is_reported_until_there_is_room() -> Result<()> {
    let browser = Browser::start(&[])?;
    browser.play()?;
    browser.evaluate(FILL)?;
    browser.type_text("more than the store can take")?;
    browser.see("could not be saved")?;
    browser.see("more than the store can take")?;
    assert_eq!(browser.evaluate(MAY_LEAVE)?, false);

    browser.evaluate("localStorage.clear()")?;
    browser.type_text(" now")?;
    browser.see_no("could not be saved")?;
    browser.see("can take now")?;
    browser.wait_until(MAY_LEAVE)?;
    browser.play()?;
    browser.see("can take now")
}

#[test]
fn a_damaged_entry_is_kept_aside_or_else_where_it_is() -> Result<()> {
    let browser = Browser::start(&[])?;
    // A page that does not run the demo, which would save over the entry.
    browser.post("url", serde_json::json!({ "url": format!("{}main.js", browser.site.url()) }))?;
    browser.evaluate(&format!("{ENTRY} = 'damaged'.repeat(9000)"))?;
    browser.evaluate(FILL)?;
    browser.play()?;
    browser.see("QuotaExceededError")?;
    browser.type_text("shorter than the entry")?;
    browser.see("shorter than the entry")?;
    browser.post("url", serde_json::json!({ "url": format!("{}main.js", browser.site.url()) }))?;
    assert_eq!(browser.evaluate(&format!("{ENTRY}.length"))?, 63_000);

    browser.evaluate("localStorage.removeItem('1000000-0')")?;
    browser.play()?;
    browser.see("egui_agent-kept/")?;
    let kept = "Object.keys(localStorage).find(key => key.startsWith('egui_agent-kept/'))";
    assert_eq!(browser.evaluate(&format!("localStorage[{kept}].length"))?, 63_000);
    Ok(())
}
