//! Archived sessions count wherever the others do.

use egui::{Key, Modifiers, Role};
use egui_agent::{
    Action,
    backend::{ErrorKind, Request},
    model::SessionId,
};
use egui_agent_playground::{Playground, history};
use egui_kittest::kittest::Queryable;

use crate::{
    faults::{Fault, faulty},
    sessions::{click, family, press},
    support::*,
};

fn archive(server: &Playground, sessions: &[&str]) {
    sessions.iter().for_each(|id| _ = server.call(Request::archive((*id).into(), true)).unwrap());
}

fn view_archive(rig: &mut Rig) {
    click(rig, "Filter and sort");
    click(rig, "Archived sessions");
    press(rig, Modifiers::NONE, Key::Escape);
}

fn select(rig: &mut Rig, id: &str) {
    rig.state_mut().view.select(Some(id.into()));
    rig.run_steps(12);
}

fn with_prompts(server: &Playground) {
    let messages = numbered_prompts(3);
    server.import(history::session("old", "An old one", &messages), messages);
}

#[test]
fn a_search_finds_archived_messages_in_both_views_and_forgets_deleted_ones() {
    for is_in_archive in [false, true] {
        let server = family();
        with_prompts(&server);
        archive(&server, &["old"]);
        let rig = &mut panel(server.second_client());
        if is_in_archive {
            view_archive(rig);
        }
        perform(rig, Action::SearchSessions);
        rig.run_steps(3);
        type_text(rig, "prompt 2");
        until_shown(rig, "One message matches");
        server.call(Request::delete("old".into())).unwrap();
        until_shown(rig, "No message matches");
        assert!(!shows(rig, "Prompt 2."));
    }
}

#[test]
fn without_the_archives_list_no_search_says_none_and_no_deletion_is_counted() {
    let link =
        faulty(Fault::Fail(ErrorKind::Refused), |it| matches!(it, Request::ArchivedSessions));
    with_prompts(&link.0);
    let faults = link.1.clone();
    let rig = &mut panel(link);
    select(rig, "old");
    perform(rig, Action::SearchSessions);
    rig.run_steps(3);
    type_text(rig, "nowhere");
    until_shown(rig, "Retry");
    assert!(!shows(rig, "No message matches"));
    perform(rig, Action::DeleteSession);
    until_shown(rig, "could not be counted");
    click(rig, "Delete");
    assert!(rig.state().client.state().sessions().get(&"old".into()).is_some());
    faults.borrow_mut().fault = None;
    until_shown(rig, "Delete “An old one”?");
}

#[test]
fn deleting_counts_the_archived_subsessions() {
    let server = family();
    archive(&server, &["Child", "Grandchild"]);
    let rig = &mut panel(server);
    select(rig, "Root");
    perform(rig, Action::DeleteSession);
    until_shown(rig, "and its 2 subsessions");
}

#[test]
fn in_the_archive_back_works_and_a_deletion_leaves_a_working_session() {
    let server = family();
    archive(&server, &["Ärger"]);
    let rig = &mut panel(server);
    select(rig, "Root");
    view_archive(rig);
    select(rig, "Ärger");
    click(rig, "Back");
    assert_eq!(rig.state().view.selected(), Some(&SessionId::from("Root")));
    click(rig, "Forward");
    perform(rig, Action::DeleteSession);
    click(rig, "Delete");
    type_text(rig, "on");
    assert_eq!((rig.state().view.selected(), &*draft(rig)), (Some(&"Root".into()), "on"));
}

#[test]
fn a_parent_with_its_subsessions_is_restored_whole() {
    for archived in [&["Root"][..], &["Root", "Child", "Grandchild"]] {
        let server = family();
        archive(&server, archived);
        let rig = &mut panel(server);
        view_archive(rig);
        select(rig, "Child");
        rig.get_by_role_and_label(Role::TreeItem, "Root").click_modifiers(Modifiers::COMMAND);
        click(rig, "Manage session");
        rig.get_all_by_label("Restore").min_by_key(|it| it.rect().left() as i32).unwrap().click();
        until_shown(rig, "No session is archived");
    }
}

#[test]
fn the_filter_goes_with_its_worktree() {
    let server = family();
    let rig = &mut panel(server.second_client());
    click(rig, "Filter and sort");
    click(rig, "feature");
    press(rig, Modifiers::NONE, Key::Escape);
    assert!(!shows(rig, "Ärger"));
    server.call(Request::remove_worktree(Playground::WORKTREE.into(), true)).unwrap();
    until_shown(rig, "Ärger");
}
