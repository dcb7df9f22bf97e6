//! Links to the project's files, the viewer, images in replies, and comments on lines.

use egui::{Key, Modifiers, Role, vec2};
use egui_agent::{
    Action, AgentPanel, Client, Feature, FileViewer, Host, HostEvent, View,
    backend::{MAX_READ_BYTES, Request},
    model::LineComment,
};
use egui_agent_playground::{Playground, Script};
use egui_kittest::kittest::{NodeT, Queryable};

use crate::{
    sessions::{click, press},
    support::{
        Rig, audit, click_at, converse, perform, send, showing, shows, type_text, until,
        until_shown,
    },
};

/// A host that shows the files which the user clicks on.
fn with_viewer(server: &Playground, width: f32) -> Rig {
    showing(server.second_client(), [width, 800.0], |ui, app| {
        while let Some(event) = app.client.poll_event() {
            if let HostEvent::OpenFile { path, line, .. } = event {
                app.view.open_file(&mut app.client, path, line);
            }
        }
        AgentPanel::new(&mut app.client, &mut app.view).show(ui);
    })
}

fn saying(reply: &'static str) -> Playground {
    Playground::empty().script(move |prompt| (prompt == "go").then(|| Script::new().say(reply)))
}

fn links(rig: &Rig) -> Vec<String> {
    rig.query_all_by_role(Role::Link).filter_map(|it| it.accesskit_node().label()).collect()
}

fn open(rig: &mut Rig, path: &str, line: Option<u32>) {
    let app = rig.state_mut();
    app.view.open_file(&mut app.client, path, line);
    rig.run_steps(12);
}

fn comments(rig: &Rig) -> Vec<LineComment> {
    let draft = rig.state().client.state().draft(rig.state().view.selected());
    draft.chips().iter().filter_map(|chip| chip.comment()).collect()
}

#[test]
fn only_paths_that_exist_are_links_and_they_follow_the_project() {
    let server =
        saying("See src/util.rs:2, `my notes.md`, notes.txt and/or /etc/passwd, e.g. src/none.rs.");
    server.add_file(Playground::DIRECTORY, "my notes.md", "text");
    let rig = &mut with_viewer(&server, 1300.0);
    converse(rig, "go");
    assert_eq!(links(rig), ["my notes.md", "src/util.rs:2"]);
    let listed = server.requests().into_iter().filter_map(|it| match it {
        Request::ListFolder { path, .. } => Some(path),
        _ => None,
    });
    assert!(listed.into_iter().all(|path| ["/project", "/project/src"].contains(&&*path)));
    converse(rig, "#write");
    assert!(links(rig).contains(&"notes.txt".into()), "{:?}", links(rig));

    click(rig, "src/util.rs:2");
    until_shown(rig, "pub fn add");
    audit(rig);
    click(rig, "Close the file");
    assert!(!shows(rig, "pub fn add"));
    type_text(rig, "on");
    assert_eq!(crate::support::draft(rig), "on");
}

#[test]
fn a_tools_header_and_output_lead_to_their_files() {
    let rig = &mut with_viewer(&Playground::empty(), 390.0);
    converse(rig, "#read");
    rig.get_by_role(Role::Link).click();
    until_shown(rig, "Close the file");
    rig.run_steps(4);
    press(rig, Modifiers::NONE, Key::Escape);
    assert!(!shows(rig, "Close the file"));
    send(rig, "!echo src/main.rs:3:5: error");
    until(rig, "a link in the output", |rig| links(rig).contains(&"src/main.rs:3:5".into()));
}

#[test]
fn only_images_of_the_project_show_in_a_reply() {
    let reply = "![a](logo.png) ![b](../project-feature/logo.png) ![c](https://example.org/c.png) [d](logo.png)";
    for (is_on, count) in [(true, 1), (false, 0)] {
        let server = saying(reply);
        let rig = &mut with_viewer(&server, 1100.0);
        rig.state_mut().client.set_enabled(Feature::Files, is_on);
        converse(rig, "go");
        assert_eq!(rig.query_all_by_label_contains("Enlarge").count(), count);
        let is_other = |it: &Request| matches!(it, Request::ReadFile { directory, path, .. } if (&**directory, &**path) != ("/project", "logo.png"));
        assert!(!server.requests().iter().any(is_other));
    }
}

#[test]
fn the_viewer_alone_goes_to_the_line_and_names_what_it_cannot_show() {
    struct Editor;
    impl Host for Editor {
        fn can_edit_file(&self, _: &str) -> bool {
            true
        }
        fn edit_file(&mut self, path: &str, line: Option<u32>) -> Result<(), String> {
            Err(format!("{path} {line:?}"))
        }
    }
    let server = Playground::empty();
    let long: String = (1..=20_000).map(|line| format!("line {line};\r\n")).collect();
    for (path, text) in [
        ("long.rs", &*long),
        ("a.bin", "\0\0"),
        ("empty", ""),
        ("huge", &"x".repeat(MAX_READ_BYTES + 1)),
    ] {
        server.add_file(Playground::DIRECTORY, path, text);
    }
    let rig = &mut showing(server.second_client(), [390.0, 500.0], |ui, app| {
        FileViewer::new(&mut app.client, &mut app.view).host(&mut Editor).show(ui);
    });
    assert!(shows(rig, "No file is open"));
    open(rig, "long.rs", Some(15_000));
    assert!(shows(rig, "line 15000;\n") && !shows(rig, "line 1;"));
    press(rig, Modifiers::NONE, Key::End);
    assert!(shows(rig, "line 20000;"));
    click(rig, "Open in your editor");
    assert!(shows(rig, "could not be started (/project/long.rs Some(15000))"));
    for (path, state) in [
        ("a.bin", "not text"),
        ("empty", "is empty"),
        ("huge", "10 MiB"),
        ("gone.rs", "no such file"),
        ("../x", "no such file"),
        ("logo.png", "Enlarge"),
    ] {
        open(rig, path, None);
        assert!(shows(rig, state), "{path}");
    }
}

#[test]
fn a_comment_on_a_diff_is_saved_edited_sent_and_shown() {
    let server = Playground::empty();
    let rig = &mut with_viewer(&server, 1100.0);
    converse(rig, "#edit");
    let lines = rig.get_by_label_contains("// edited").rect();
    click_at(rig, lines.left_top() + vec2(20.0, 30.0));
    rig.run_steps(6);
    audit(rig);
    rig.get_by_role_and_label(Role::MultilineTextInput, "Comment").focus();
    rig.run_steps(2);
    send(rig, "Why?");
    let [comment] = &comments(rig)[..] else { panic!("{:?}", comments(rig)) };
    assert_eq!((comment.place(), &*comment.lines), ("src/main.rs:1".into(), "mod util;\n"));

    let (mut later, mut view) = (Client::new(server.second_client()), View::default());
    later.restore(&rig.state().client.save(&rig.state().view), &mut view).unwrap();
    assert_eq!(later.state().draft(view.selected()).chips()[0].comment().as_ref(), Some(comment));

    click(rig, "main.rs:1 Why?");
    press(rig, Modifiers::NONE, Key::End);
    type_text(rig, " Really?");
    click_at(rig, egui::pos2(5.0, 5.0));
    click(rig, "Add to prompt");
    assert_eq!(comments(rig).iter().map(|it| &*it.text).collect::<Vec<_>>(), ["Why? Really?"]);
    converse(rig, "");
    assert!(
        comments(rig).is_empty()
            && rig.query_by_label("Why? Really?").is_some()
            && rig.query_by_label("mod util;").is_some()
    );
}

#[test]
fn the_changes_take_a_comment_by_selection_and_by_key() {
    let rig = &mut with_viewer(&Playground::empty(), 390.0);
    converse(rig, "#edit");
    perform(rig, Action::ToggleChanges);
    rig.run_steps(12);
    press(rig, Modifiers::COMMAND, Key::J);
    rig.run_steps(4);
    send(rig, "By key");
    let lines = rig.get_by_label_contains("// edited").rect();
    let [start, end] = [lines.left_top() + vec2(90.0, 10.0), lines.left_top() + vec2(90.0, 70.0)];
    rig.hover_at(start);
    rig.drag_at(start);
    rig.hover_at(end);
    rig.run_steps(2);
    rig.drop_at(end);
    click(rig, "Comment on these lines");
    rig.run_steps(4);
    send(rig, "By pointer");
    let places: Vec<_> =
        comments(rig).iter().map(|it| format!("{} {}", it.place(), it.text)).collect();
    assert_eq!(places, ["src/main.rs:4 By key", "src/main.rs:1-4 By pointer"]);
}

#[test]
fn any_path_that_exists_is_a_link_and_names_its_range() {
    let server = saying(
        "In app/[id]/page.tsx:9 (app/(shop)/cart.tsx), app/$slug.tsx and Makefile:1, run `gradlew` by \
         [plan](my notes/b.md) or my notes/b.md, not `make` or app/[id]/none.tsx, at src/util.rs:2-4.",
    );
    for path in [
        "app/[id]/page.tsx",
        "app/(shop)/cart.tsx",
        "app/$slug.tsx",
        "Makefile",
        "gradlew",
        "my notes/b.md",
    ] {
        server.add_file(Playground::DIRECTORY, path, "text");
    }
    let rig = &mut crate::support::panel(server);
    converse(rig, "go");
    #[rustfmt::skip]
    let wanted = [
        ("plan", "my notes/b.md", None, None), ("gradlew", "gradlew", None, None),
        ("app/[id]/page.tsx:9", "app/[id]/page.tsx", Some(9), None),
        ("app/(shop)/cart.tsx", "app/(shop)/cart.tsx", None, None),
        ("app/$slug.tsx", "app/$slug.tsx", None, None), ("Makefile:1", "Makefile", Some(1), None),
        ("my notes/b.md", "my notes/b.md", None, None), ("src/util.rs:2-4", "src/util.rs", Some(2), Some(4)),
    ];
    let mut shown = links(rig);
    shown.dedup();
    assert_eq!(shown, wanted.map(|it| it.0));
    for (label, path, line, last_line) in wanted {
        rig.get_all_by_label(label).next().unwrap().click();
        rig.run_steps(14);
        let event = std::iter::from_fn(|| rig.state_mut().client.poll_event()).last();
        assert_eq!(event, Some(HostEvent::open_lines(path, line, last_line)));
    }
}
