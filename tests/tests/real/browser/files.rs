use std::fs;

use anyhow::Result;
use egui_agent_playground::scripts::LOGO;

use super::Browser;
use crate::screen::{Demo, png_size};

#[test]
fn attaches_chosen_dropped_and_pasted_files() -> Result<()> {
    let (browser, sandbox) = Browser::connected()?;
    let chosen = browser.display.folder.path().join("Größe (alt).TXT");
    let dropped = browser.display.folder.path().join("dropped.png");
    fs::write(&chosen, "eins\r\nzwei\r\n")?;
    fs::write(&dropped, LOGO.1)?;

    browser.click("More actions")?;
    browser.choose_file(&chosen, || browser.click("Attach file…"))?;
    browser.see("Größe (alt).TXT")?;

    browser.drop_files(&[dropped])?;
    browser.see("dropped.png")?;

    let _clipboard = browser.display.copy_image()?;
    browser.press("ctrl+v")?;
    browser.see("image.png")?;

    let files = browser.send_files(&sandbox)?;
    assert_eq!(files.len(), 3);
    assert_eq!(files[0], b"eins\r\nzwei\r\n");
    assert_eq!(files[1], LOGO.1);
    assert_eq!(png_size(&files[2]), png_size(LOGO.1));
    Ok(())
}

#[test]
fn the_browser_decodes_images_and_names_a_damaged_one() -> Result<()> {
    let browser = Browser::playing()?;
    let (whole, cut) = ("whole.png", "cut.png");
    let files = [(whole, LOGO.1), (cut, &LOGO.1[..40])].map(|(name, bytes)| {
        let path = browser.display.folder.path().join(name);
        fs::write(&path, bytes).map(|()| path)
    });
    browser.drop_files(&files.into_iter().collect::<Result<Vec<_>, _>>()?)?;
    browser.see(cut)?;
    browser.type_text("look")?;
    browser.press("Return")?;
    // Its header is whole, so only decoding can tell. Images are decoded one after the other.
    browser.see("cut.png cannot be shown")?;
    browser.click("Enlarge whole.png")
}
