//! The project stays the same while git and other clients change it.

use egui_agent_opencode::OpenCode;
use egui_agent_sandbox::Sandbox;
use egui_agent_state::{
    backend::ErrorKind,
    model::{Decision, SessionId},
};
use serde_json::json;

use super::{
    client::{Client, text},
    commit, git, own_folder, own_project, sandbox,
};

fn listed(client: &Client) -> Vec<SessionId> {
    let mut ids: Vec<_> = client.sessions().iter().map(|session| session.id.clone()).collect();
    ids.sort();
    ids
}

fn create(sandbox: &Sandbox, folder: &str) -> SessionId {
    let created = sandbox.post("/api/session", &json!({ "location": { "directory": folder } }));
    created.unwrap()["data"]["id"].as_str().unwrap().into()
}

#[test]
fn sessions_and_requests_stay_when_the_projects_id_changes() {
    let mut sandbox = Sandbox::start().unwrap();
    let folder = own_folder(&sandbox, "growing", &[("sub/file", "")]);
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &folder);
    let mut all = vec![client.converse("hi")];
    let changes: [&dyn Fn(); 3] = [&|| git(&folder, &["init"]), &|| commit(&folder), &|| {
        git(&folder, &["remote", "add", "origin", "https://example.invalid/growing"]);
    }];
    for change in changes {
        change();
        all.push(create(&sandbox, &format!("{folder}/sub")));
        let session = client.begin(text("#subagent #permission"));
        let ask = client.next_ask(&session);
        client.decide(&ask.id, Decision::Once);
        client.finish(&session, 1);
        all.extend([session, ask.session]);
        all.sort();
        client.until(|it| listed(it) == all);
        assert_eq!(listed(&Client::connect_to(&sandbox, sandbox.url(), &folder)), all);
    }
    sandbox.restart().unwrap();
    assert_eq!(listed(&Client::connect_to(&sandbox, sandbox.url(), &folder)), all);
}

#[test]
fn repositories_without_a_commit_each_have_their_own_sessions() {
    let sandbox = sandbox();
    let folders = ["unborn", "unborn/nested", "unborn-too"].map(|name| {
        let folder = own_folder(&sandbox, name, &[("sub/file", "")]);
        git(&folder, &["init"]);
        folder
    });
    let connect = |folder: &String| Client::connect_to(&sandbox, sandbox.url(), folder);
    let clients = folders.each_ref().map(connect);
    let sessions = folders.each_ref().map(|folder| {
        let mut own = [create(&sandbox, folder), create(&sandbox, &format!("{folder}/sub"))];
        own.sort();
        own
    });
    for ((folder, mut client), own) in folders.iter().zip(clients).zip(sessions) {
        client.until(|it| listed(it) == own);
        assert_eq!(listed(&connect(folder)), own);
    }
}

#[test]
fn what_another_client_archives_or_moves_leaves_the_list_at_once() {
    let sandbox = sandbox();
    let folder = own_project(&sandbox, "archive");
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &folder);
    let session = client.converse("#subagent hi");
    let family = listed(&client);
    assert_eq!(family.len(), 2);
    let archive = |archived: bool| {
        let body = json!({ "archived": archived });
        sandbox.call("PATCH", &format!("/api/session/{session}"), Some(&body)).unwrap();
    };
    archive(true);
    client.until(|it| listed(it).is_empty());
    let mut fresh = Client::connect_to(&sandbox, sandbox.url(), &folder);
    fresh.until(|it| listed(it).is_empty());
    archive(false);
    client.until(|it| listed(it) == family);
    fresh.until(|it| listed(it) == family);

    let guest = create(&sandbox, sandbox.directory());
    for (target, count) in [(&*folder, 3), (sandbox.directory(), 2)] {
        sandbox
            .post(&format!("/api/session/{guest}/move"), &json!({ "directory": target }))
            .unwrap();
        client.until(|it| listed(it).len() == count);
    }
}

#[test]
fn a_worktree_shows_and_goes_whoever_adds_or_removes_it() {
    let sandbox = sandbox();
    let folder = own_project(&sandbox, "checkouts");
    let linked = format!("{folder}-by-git");
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &folder);
    client.until(|it| it.worktrees().len() == 1);
    git(&folder, &["worktree", "add", "-b", "by-git", &linked]);
    client.until(|it| {
        it.sessions().worktree_of(&linked).is_some_and(|it| it.branch.as_deref() == Some("by-git"))
    });
    git(&folder, &["worktree", "remove", &linked]);
    client.until(|it| it.worktrees().len() == 1);

    let session = create(&sandbox, &folder);
    let project =
        sandbox.get(&format!("/api/session/{session}")).unwrap()["data"]["projectID"].take();
    let made = sandbox.post("/api/worktree", &json!({ "projectID": project })).unwrap();
    client.until(|it| it.sessions().worktree_of(made["directory"].as_str().unwrap()).is_some());
    let body = json!({ "projectID": project, "directory": made["directory"], "force": true });
    sandbox.call("DELETE", "/api/worktree", Some(&body)).unwrap();
    client.until(|it| it.worktrees().len() == 1);

    drop(client);
    git(&folder, &["worktree", "add", "--detach", &linked]);
    Client::connect_to(&sandbox, sandbox.url(), &folder).until(|it| it.worktrees().len() == 2);
}

#[test]
fn a_mistyped_or_removed_folder_is_named_as_the_cause() {
    let sandbox = sandbox();
    let project = sandbox.directory();
    // The server still knows a folder that it has opened before.
    let gone = own_project(&sandbox, "gone");
    drop(Client::connect_to(&sandbox, sandbox.url(), &gone));
    std::fs::remove_dir_all(&gone).unwrap();
    for folder in [gone, format!("{project}t"), format!("{project}/README.md"), "~/project".into()]
    {
        let backend = OpenCode::new(sandbox.url(), &folder).password(sandbox.password());
        let error = Client::new(backend).offline_error();
        assert!(
            error.kind == ErrorKind::MissingDirectory && error.detail.contains(&folder),
            "{error}"
        );
    }
}

#[test]
fn the_branches_are_known_without_loading_their_worktrees() {
    let sandbox = sandbox();
    let folder = own_project(&sandbox, "unloaded");
    let [used, idle] = ["used", "idle"].map(|name| format!("{folder}-{name}"));
    git(&folder, &["worktree", "add", "-b", "used", &used]);
    git(&folder, &["worktree", "add", "-b", "idle", &idle]);
    let server = json!({ "type": "local", "command": ["touch", "started"] });
    let config = json!({ "mcp": { "servers": { "demo": server } } }).to_string();
    for checkout in [&folder, &used, &idle] {
        std::fs::write(format!("{checkout}/opencode.json"), &config).unwrap();
    }
    let has_started = |checkout: &str| std::fs::exists(format!("{checkout}/started")).unwrap();
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &used);
    let branch = |it: &Client, folder: &str| it.sessions().worktree_of(folder)?.branch.clone();
    client.until(|it| it.worktrees().len() == 3 && branch(it, &used).as_deref() == Some("used"));
    client.converse("hi");
    client.until(|_| has_started(&used));
    assert!(!has_started(&idle));

    let mut client = Client::connect_to(&sandbox, sandbox.url(), &folder);
    client.until(|it| branch(it, &idle).as_deref() == Some("idle") && has_started(&folder));
    assert!(!has_started(&idle));
}
