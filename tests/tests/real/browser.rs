//! The browser demo in Chromium. It has a real window: a headless one hides what the browser
//! does with shortcuts.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use egui_agent_playground::scripts::LOGO;
use egui_agent_sandbox::{Process, Sandbox, Site, call_json, free_port};
use serde_json::{Value, json};

use crate::screen::{Demo, Display, built, eventually, png_size};

const FLAGS: &[&str] = &[
    "--window-position=0,0",
    "--window-size=1280,900",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

struct Browser {
    _driver: Process,
    session: String,
    site: Site,
    display: Display,
}

impl Browser {
    fn start(extra_flags: &[&str]) -> Result<Self> {
        let display = Display::start()?;
        let site = Site::serve(built("web/dist")?, 0)?;
        let port = free_port()?;
        let driver = Process::spawn(
            display
                .command("chromedriver")
                .arg(format!("--port={port}"))
                .env("TMPDIR", display.folder.path())
                .stdout(Stdio::null()),
        )?;
        let mut browser =
            Self { _driver: driver, session: format!("http://127.0.0.1:{port}"), site, display };
        eventually(|| browser.call("GET", "status", None))?;

        let mut flags = [FLAGS, extra_flags].concat();
        // Chromium refuses to start as root with its sandbox on.
        if browser.display.folder.path().metadata()?.uid() == 0 {
            flags.push("--no-sandbox");
        }
        let options = json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": flags } } } });
        let session = browser.post("session", options)?;
        browser.session +=
            &format!("/session/{}", session["sessionId"].as_str().context("no session")?);
        Ok(browser)
    }

    fn call(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Value> {
        let request =
            ureq::http::Request::builder().method(method).uri(format!("{}/{path}", self.session));
        let (status, mut answer) = call_json(request, body)?;
        ensure!(status == 200, "chromedriver, {path}: {}", answer["value"]["message"]);
        Ok(answer["value"].take())
    }

    fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.call("POST", path, Some(&body))
    }

    fn evaluate(&self, expression: &str) -> Result<Value> {
        self.post("execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    fn devtools(&self, method: &str, parameters: Value) -> Result<Value> {
        self.post("goog/cdp/execute", json!({ "cmd": method, "params": parameters }))
    }

    fn visit(&self, parameters: &str) -> Result<()> {
        self.post("url", json!({ "url": "about:blank" }))?;
        self.post("url", json!({ "url": format!("{}?probe&{parameters}", self.site.url()) }))?;
        self.display.focus_demo()?;
        self.devtools("Page.bringToFront", json!({})).map(drop)
    }

    fn drop_files(&self, files: &[PathBuf]) -> Result<()> {
        for phase in ["dragEnter", "dragOver", "drop"] {
            let data = json!({ "items": [], "files": files, "dragOperationsMask": 1 });
            let event = json!({ "type": phase, "x": 750, "y": 300, "data": data });
            self.devtools("Input.dispatchDragEvent", event)?;
        }
        Ok(())
    }

    fn connect(&self, sandbox: &Sandbox, language: &str) -> Result<()> {
        let (url, directory, password) = (sandbox.url(), sandbox.directory(), sandbox.password());
        self.visit(&format!(
            "url={url}&directory={directory}&lang={language}#password={password}"
        ))?;
        self.see("Scripted Basic")
    }
}

impl Demo for Browser {
    fn display(&self) -> &Display {
        &self.display
    }

    fn probe(&self) -> Result<Value> {
        self.evaluate("JSON.parse(window.eguiAgentScreen ?? '{}')")
    }

    fn origin(&self) -> Result<[f64; 2]> {
        let origin = "[screenX + (outerWidth - innerWidth) / 2, screenY + outerHeight - innerHeight - (outerWidth - innerWidth) / 2]";
        Ok(serde_json::from_value(self.evaluate(origin)?)?)
    }
}

#[test]
fn streams_a_reply_and_keeps_the_draft_over_a_reload() -> Result<()> {
    let browser = Browser::start(&[])?;
    let sandbox = Sandbox::start()?;
    browser.connect(&sandbox, "en")?;
    assert_eq!(browser.evaluate("location.hash")?, "");
    browser.converse(&sandbox)?;

    // The browser would take this shortcut, and the keys after it, for its address bar.
    browser.type_text("never mind")?;
    browser.see("never mind")?;
    browser.press("ctrl+k")?;
    browser.see_no("never mind")?;
    browser.type_text("half a thought")?;
    browser.see("half a thought")?;

    browser.connect(&sandbox, "en")?;
    browser.see("half a thought")?;
    browser.see("word80")?;
    assert!(
        !browser.evaluate("JSON.stringify(localStorage)")?.to_string().contains(sandbox.password())
    );
    Ok(())
}

#[test]
fn streams_a_reply_and_highlights_code_in_german() -> Result<()> {
    let browser = Browser::start(&[])?;
    let sandbox = Sandbox::start()?;
    browser.connect(&sandbox, "de-AT")?;
    browser.see("Neue Sitzung")?;
    browser.converse(&sandbox)?;
    browser.see_highlighted_code()
}

#[test]
fn attaches_chosen_dropped_and_pasted_files() -> Result<()> {
    let browser = Browser::start(&[])?;
    let sandbox = Sandbox::start()?;
    browser.connect(&sandbox, "en")?;
    let chosen = browser.display.folder.path().join("Größe (alt).TXT");
    let dropped = browser.display.folder.path().join("dropped.png");
    fs::write(&chosen, "eins\r\nzwei\r\n")?;
    fs::write(&dropped, LOGO.1)?;

    // WebDriver stands in for the system's dialog.
    browser.devtools("Page.setInterceptFileChooserDialog", json!({ "enabled": true }))?;
    browser.click("More actions")?;
    browser.click("Attach file…")?;
    let input = eventually(|| {
        browser.post("element", json!({ "using": "css selector", "value": "input[type=file]" }))
    })?;
    let input =
        input.as_object().and_then(|input| input.values().next()?.as_str()).context("no input")?;
    browser.post(&format!("element/{input}/value"), json!({ "text": chosen }))?;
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
    let browser = Browser::start(&[])?;
    browser.visit("lang=en")?;
    browser.see("replies are scripted")?;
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

#[test]
fn opens_the_playground_and_reports_a_full_store() -> Result<()> {
    let browser = Browser::start(&[])?;
    browser.visit("lang=en")?;
    browser.see("replies are scripted")?;
    browser.evaluate(
        "[1e6, 1e4, 100, 1].forEach(size => { try { for (let n = 0; ; n++) localStorage[`${size}-${n}`] = 'x'.repeat(size) } catch {} })",
    )?;
    browser.type_text("more than the store can take")?;
    browser.see("could not be saved")?;
    browser.see("more than the store can take")
}

#[test]
fn says_when_webgl_is_missing() -> Result<()> {
    let browser = Browser::start(&["--disable-3d-apis"])?;
    browser.visit("lang=de#password=secret")?;
    eventually(|| {
        let text = browser.evaluate("document.body.innerText")?.to_string();
        ensure!(text.contains("Diese Seite braucht WebGL"), "the page says {text}");
        Ok(())
    })?;
    assert_eq!(browser.evaluate("location.hash")?, "");
    Ok(())
}

#[test]
fn names_a_cors_refusal() -> Result<()> {
    // Our own site under another name, which makes an origin that OpenCode does not allow.
    let rules = "--host-resolver-rules=MAP page.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
    let browser = Browser::start(&[rules])?;
    let sandbox = Sandbox::start()?;
    let page = browser.site.url().replace("127.0.0.1", "page.test");
    let (url, password) = (sandbox.url(), sandbox.password());
    let address = format!("{page}?probe&lang=en&url={url}#password={password}");
    browser.post("url", json!({ "url": address }))?;
    browser.see("(CORS)")
}
