//! The whole app without a window, on the playground and a folder of saved state.

mod glyphs;
#[cfg(feature = "snapshots")]
mod snapshots;

use std::fs;
use std::path::Path;
use std::rc::Rc;

use egui::{Event, Key, Modifiers, Theme, Ui};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::app::Demo;
use crate::launch::{Launch, Target};
use crate::platform::Folder;

type Window = Harness<'static, Option<Demo>>;

const SETTINGS: &str = "settings.egui_agent.json";
const PLAYGROUND: &str = "playground.egui_agent.json";

fn start(folder: &Path, language: Option<&str>) -> Window {
    let (store, language) = (Rc::new(Folder(folder.into())), language.map(String::from));
    let frame = move |ui: &mut Ui, demo: &mut Option<Demo>| {
        let demo = demo.get_or_insert_with(|| {
            let launch =
                Launch { target: Target::Playground, session: None, language: language.clone() };
            Demo::new(ui.ctx(), launch, store.clone())
        });
        demo.update(ui.ctx());
        demo.show(ui);
    };
    let mut harness = Harness::builder().with_size([1100.0, 800.0]).build_ui_state(frame, None);
    harness.run_steps(4);
    harness
}

fn click(harness: &mut Window, label: &str) {
    harness.get_by_label(label).click();
    harness.run_steps(4);
}

fn type_and_quit(mut harness: Window, text: &str) {
    harness.event(Event::Text(text.into()));
    harness.run_steps(2);
    harness.state_mut().as_mut().unwrap().save_now();
}

fn file_names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn settings_last_until_the_saved_state_is_cleared() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes.json"), "mine").unwrap();
    let mut harness = start(folder.path(), Some("en"));
    for label in ["Settings", "Light", "Deutsch", "Schließen"] {
        click(&mut harness, label);
    }
    harness.state_mut().as_mut().unwrap().save_now();

    let mut harness = start(folder.path(), None);
    assert_eq!(harness.ctx.theme(), Theme::Light);
    for label in ["Einstellungen", "Gespeicherten Zustand löschen", "Jetzt löschen"] {
        click(&mut harness, label);
    }
    harness.state_mut().as_mut().unwrap().save_now();
    assert_eq!(file_names(folder.path()), ["notes.json"]);
}

#[test]
fn the_settings_take_the_focus_keep_it_in_view_and_hand_it_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = start(folder.path(), Some("en"));
    let mut press = |modifiers, key, focused: &str| {
        harness.key_press_modifiers(modifiers, key);
        harness.run_steps(4);
        let control = harness.get_by_label(focused);
        assert!(control.is_focused(), "{focused}");
        assert!(harness.ctx.content_rect().contains_rect(control.rect()), "{focused}");
    };
    press(Modifiers::COMMAND, Key::Comma, "System language");
    press(Modifiers::SHIFT, Key::Tab, "Close");
    press(Modifiers::SHIFT, Key::Tab, "Shortcut for Reconnect: None");
    press(Modifiers::NONE, Key::Tab, "Close");
    press(Modifiers::NONE, Key::Tab, "System language");
    press(Modifiers::NONE, Key::Escape, "Prompt");
}

#[test]
fn a_draft_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    type_and_quit(start(folder.path(), Some("en")), "Grüße");
    assert!(start(folder.path(), Some("en")).query_all_by_value("Grüße").next().is_some());
}

#[test]
fn words_typed_within_one_frame_after_sending_keep_their_spaces() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = start(folder.path(), Some("en"));
    harness.event(Event::Text("hello".into()));
    harness.key_press(Key::Enter);
    harness.run_steps(8);
    harness.input_mut().events.extend(["a", " ", "b"].map(|text| Event::Text(text.into())));
    harness.run_steps(4);
    assert!(harness.query_all_by_value("a b").next().is_some());
}

#[test]
fn damaged_and_newer_state_is_kept_aside() {
    let folder = tempfile::tempdir().unwrap();
    let contents: [&[u8]; 3] = [b"{\"version\":1,\"dra", b"{\"version\":999}", b"\xff\xfe"];
    for (number, content) in (1..).zip(contents) {
        for name in [SETTINGS, PLAYGROUND] {
            fs::write(folder.path().join(name), content).unwrap();
        }
        let harness = start(folder.path(), Some("en"));
        harness.get_by_label_contains(&format!("kept-{number}.json"));
        type_and_quit(harness, "new");
    }
    for (number, content) in (1..).zip(contents) {
        for name in [SETTINGS, PLAYGROUND] {
            let kept = folder.path().join(name).with_extension(format!("kept-{number}.json"));
            assert_eq!(fs::read(kept).unwrap(), content);
        }
    }
}

#[test]
fn a_state_folder_that_cannot_be_used_is_reported() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let harness = start(file.path(), Some("en"));
    harness.get_by_label_contains("changes will not be saved");
    type_and_quit(harness, "new");
    assert_eq!(fs::read(file.path()).unwrap(), b"");
}

#[test]
fn a_bad_address_shows_its_cause_and_not_the_playground() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = start(folder.path(), Some("en"));
    click(&mut harness, "Connect…");
    harness.event(Event::Text("ftp://localhost".into()));
    harness.run_steps(2);
    click(&mut harness, "Connect");
    while harness.query_by_label("Not connected to ftp://localhost.").is_none() {
        assert!(harness.ctx.cumulative_frame_nr() < 1000, "the failure never showed");
        harness.step();
    }
    assert!(harness.query_all_by_label_contains("That is not a server address").next().is_some());
    assert!(harness.query_by_label_contains("replies are scripted").is_none());
}

#[test]
fn the_caret_rests_when_the_user_does() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = start(folder.path(), None);
    let blinks = |harness: &Window| harness.ctx.global_style().visuals.text_cursor.blink;
    // A step is a quarter of a second.
    harness.run_steps(24);
    assert!(!blinks(&harness));
    harness.event(Event::Text("a".into()));
    harness.step();
    assert!(blinks(&harness));
}
