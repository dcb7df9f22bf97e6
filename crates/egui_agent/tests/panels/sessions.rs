use egui::{Key, Modifiers, accesskit::Role};
use egui_agent::{
    SessionTree,
    backend::Request,
    model::{AskKind, Session, Timestamp},
};
use egui_agent_playground::Playground;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::support::{Rig, panel, showing, shows, type_text, until, until_shown};

/// Sessions as (title, parent), newest first. Each id is its title.
pub fn project(sessions: &[(&str, &str)]) -> Playground {
    let server = Playground::empty();
    for (&(title, parent), age) in sessions.iter().zip(0..) {
        let in_worktree = title == "Grandchild";
        let directory = if in_worktree { Playground::WORKTREE } else { Playground::DIRECTORY };
        let mut session = Session::new(title, directory);
        session.title = title.into();
        session.parent = (!parent.is_empty()).then(|| parent.into());
        session.updated = Timestamp::from_millis(1_797_000_000_000 - age);
        server.import(session, Vec::new());
    }
    server
}

pub fn family() -> Playground {
    project(&[("Root", ""), ("Child", "Root"), ("Grandchild", "Child"), ("Ärger", "")])
}

fn tree(server: &Playground) -> Rig {
    showing(server.second_client(), [300.0, 600.0], |ui, app| {
        SessionTree::new(&mut app.client, &mut app.view).show(ui);
    })
}

fn rows(rig: &Rig) -> Vec<String> {
    rig.query_all_by_role(Role::TreeItem).filter_map(|row| row.accesskit_node().label()).collect()
}

fn selected(rig: &Rig) -> &str {
    rig.state().view.selected().map_or("", |id| id.as_str())
}

/// Clicks, and waits long enough that the next click is no double click.
pub fn click(rig: &mut Rig, label: &str) {
    rig.run_steps(12);
    rig.get_by_label(label).click();
    rig.run_steps(14);
}

pub fn press(rig: &mut Rig, modifiers: Modifiers, key: Key) {
    rig.key_press_modifiers(modifiers, key);
    rig.run_steps(4);
}

#[test]
fn arrows_move_through_and_fold_the_tree() {
    let mut rig = tree(&family());
    assert_eq!(rows(&rig), ["Root", "Ärger"]);
    click(&mut rig, "Ärger");
    for key in [Key::ArrowUp, Key::ArrowRight, Key::ArrowDown, Key::ArrowRight] {
        press(&mut rig, Modifiers::NONE, key);
    }
    assert_eq!(selected(&rig), "Child");
    assert_eq!(rows(&rig), ["Root", "Child", "Grandchild", "Ärger"]);
    click(&mut rig, "Collapse Root");
    assert_eq!(rows(&rig), ["Root", "Ärger"]);
    click(&mut rig, "Back");
    assert_eq!(selected(&rig), "Root");
    click(&mut rig, "New session");
    assert_eq!(selected(&rig), "");
}

#[test]
fn search_and_filters_give_flat_results() {
    let mut rig = tree(&family());
    press(&mut rig, Modifiers::COMMAND | Modifiers::SHIFT, Key::F);
    type_text(&mut rig, "CHILD ");
    assert_eq!(rows(&rig), ["Child", "Grandchild"]);
    type_text(&mut rig, "x");
    assert!(shows(&rig, "No session matches"));
    press(&mut rig, Modifiers::NONE, Key::Escape);
    click(&mut rig, "Filter and sort");
    click(&mut rig, "Name");
    assert_eq!(rows(&rig), ["Ärger", "Root"]);
    click(&mut rig, "Subsessions");
    assert_eq!(rows(&rig), ["Child", "Grandchild"]);
}

#[test]
fn a_request_deep_in_a_folded_branch_marks_it_and_can_be_jumped_to() {
    let server = family();
    let mut rig = tree(&server);
    server.ask(&"Grandchild".into(), AskKind::Permission(crate::support::shell_permission()));
    until(&mut rig, "the mark", |rig| {
        let arrow = rig.get_by_label("Expand Root");
        arrow.accesskit_node().description().as_deref() == Some("needs input: 1")
    });
    press(&mut rig, Modifiers::COMMAND | Modifiers::SHIFT, Key::Y);
    assert_eq!(selected(&rig), "Grandchild");
    assert_eq!(rows(&rig), ["Root", "Child", "Grandchild", "Ärger"]);
}

#[test]
fn renaming_replaces_the_title_and_refuses_a_blank_one() {
    let server = family();
    let mut rig = panel(server.second_client());
    click(&mut rig, "Root");
    press(&mut rig, Modifiers::NONE, Key::F2);
    type_text(&mut rig, "  ");
    press(&mut rig, Modifiers::NONE, Key::Enter);
    type_text(&mut rig, "Größe ");
    press(&mut rig, Modifiers::NONE, Key::Enter);
    let renames = server.requests().into_iter().filter(|r| matches!(r, Request::Rename { .. }));
    let expected = Request::rename("Root".into(), "Größe".into());
    assert_eq!(renames.collect::<Vec<_>>(), [expected]);
    assert_eq!(rows(&rig), ["Größe", "Ärger"]);
}

#[test]
fn deleting_asks_first_counts_descendants_and_goes_back() {
    let server = family();
    let mut rig = tree(&server);
    click(&mut rig, "Ärger");
    click(&mut rig, "Root");
    press(&mut rig, Modifiers::NONE, Key::Delete);
    until_shown(&mut rig, "Delete “Root” and its 2 subsessions?");
    click(&mut rig, "Cancel");
    assert!(!server.requests().iter().any(|request| matches!(request, Request::Delete { .. })));

    rig.get_by_label("Root").hover();
    rig.run_steps(2);
    click(&mut rig, "Manage session");
    click(&mut rig, "Delete session");
    click(&mut rig, "Delete");
    assert_eq!((rows(&rig), selected(&rig)), (vec!["Ärger".to_owned()], "Ärger"));
}

#[test]
fn a_long_list_draws_one_screen_and_searches_everything() {
    let titles: Vec<String> = (0..1500).map(|number| format!("Task {number}")).collect();
    let sessions: Vec<_> = titles.iter().map(|title| (title.as_str(), "")).collect();
    let mut rig = tree(&project(&sessions));
    until(&mut rig, "all pages", |rig| {
        rig.state().client.state().sessions().iter().count() == 1500
    });
    assert!(rows(&rig).len() < 25);
    click(&mut rig, "Task 0");
    press(&mut rig, Modifiers::NONE, Key::End);
    assert_eq!(rows(&rig).last().unwrap(), "Task 1499");
    click(&mut rig, "Search sessions…");
    type_text(&mut rig, "1234");
    rig.run_steps(2);
    assert_eq!(rows(&rig), ["Task 1234"]);
}
