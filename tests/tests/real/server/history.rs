//! Forking, reverting, compacting, and long lists.

use std::{ops::RangeInclusive, path::Path, thread};

use egui_agent_state::{
    Position,
    backend::{Compared, PageStart, Reply, Request},
    model::{Body, Delivery, SessionId},
};
use serde_json::json;

use super::{
    client::{Client, text},
    own_project,
    proxy::Proxy,
    sandbox, stored_prompts,
};

#[test]
fn a_fork_ends_with_the_chosen_message_and_leaves_the_original() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("one");
    client.turn(&session, text("two"));
    let original = client.messages(&session);
    for (index, prompts) in [(1, &["one"][..]), (original.len() - 1, &["one", "two"])] {
        client.fork_after(&session, &original[index].id);
        let fork = client.wait_for(|it| it.sessions_mut().take_fork_of(&session));
        client.show(&fork);
        assert_eq!(stored_prompts(&sandbox, &fork), prompts);
        assert_eq!(client.messages(&fork).len(), index + 1);
        assert_eq!(client.sessions().get(&fork).unwrap().parent, None);
    }
    client.assert_mirrors(&session);
    assert_eq!(client.messages(&session), original);
}

#[test]
fn a_revert_restores_or_keeps_files_and_is_redone_or_made_final() {
    let sandbox = sandbox();
    let project = own_project(&sandbox, "revert");
    let notes = Path::new(&project).join("notes.txt");
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &project);
    let session = client.converse("one");
    client.turn(&session, text("two"));
    let from = client.history().last_prompt(&session).unwrap().0.clone();
    client.turn(&session, text("#write"));
    let staged = |it: &Client| it.sessions().get(&session).unwrap().revert.clone();

    let written = client.history().last_prompt(&session).unwrap().0.clone();
    let preview = client.request(Request::changes(Compared::Turn(session.clone(), written), false));
    let Ok(Reply::Diffs(diffs)) = preview else { panic!("{preview:?}") };
    assert_eq!((diffs.len(), &*diffs[0].file, diffs[0].additions), (1, "notes.txt", 2));

    client.sessions_mut().stage_revert(&session, &from, true);
    client.until(|it| staged(it) == Some(from.clone()));
    assert!(!notes.exists());
    assert_eq!(client.history().last_prompt(&session).unwrap().1.text, "one");
    client.sessions_mut().clear_revert(&session);
    client.finish(&session, 4);
    assert!(notes.exists() && staged(&client).is_none());

    client.sessions_mut().stage_revert(&session, &from, false);
    client.until(|it| staged(it).is_some());
    client.post(&session, text("instead"), Delivery::Steer);
    client.until(|it| it.answers(&session) == "You said: oneYou said: instead");
    client.finish(&session, 2);
    assert!(notes.exists() && staged(&client).is_none());
    assert_eq!(stored_prompts(&sandbox, &session), ["one", "instead"]);
}

#[test]
fn compacting_adds_a_summary() {
    let (_sandbox, mut client) = Client::on_new_server();
    let session = client.converse("one");
    client.turn(&session, text("two"));
    client.sessions_mut().compact(&session);
    client.finish(&session, 3);
    assert!(client.messages(&session).iter().any(|message| {
        matches!(&message.body, Body::Compaction(it) if it.summary.starts_with("## Objective"))
    }));
}

#[test]
fn ten_thousand_messages_are_paged_from_either_end() {
    const COUNT: usize = 10_000;
    let sandbox = sandbox();
    let project = own_project(&sandbox, "long");
    let ids: Vec<_> = (0..COUNT).map(|index| format!("msg_long{index}")).collect();
    let message = |id| json!({ "id": id, "type": "user", "text": id, "time": { "created": 1 } });
    sandbox.import(&project, "ses_long", ids.iter().map(message).collect()).unwrap();

    let proxy = Proxy::to(&sandbox);
    let mut client = Client::connect_to(&sandbox, proxy.url(), &project);
    let session = SessionId::from("ses_long");
    let loaded = |it: &Client| -> Vec<_> {
        it.messages(&session).iter().map(|message| message.id.to_string()).collect()
    };
    let pages = || proxy.count("GET", "/message?");
    client.show(&session);
    assert!(ids.ends_with(&loaded(&client)) && loaded(&client).len() <= 200);
    assert_eq!(pages(), 1);

    client.history_mut().load_oldest(&session);
    client.until(|it| loaded(it)[0] == ids[0]);
    assert_eq!(pages(), 2);

    // The gap is closed from both of its edges in turn.
    for from_above in [true, false].into_iter().cycle() {
        let Some(gap) = client.transcript(&session).unwrap().gaps().next() else { break };
        match gap.after.filter(|_| from_above) {
            Some(edge) => client.history_mut().load_after(&session, edge),
            None => client.history_mut().load_before(&session, gap.before),
        }
        client.until(|it| !it.transcript(&session).unwrap().is_loading());
        assert!(pages() < COUNT / 50);
    }
    assert!(loaded(&client) == ids);

    // A cursor also leads back against the direction of its walk, as from a search hit.
    let mut page = |start| {
        let request = Request::messages(session.clone(), start, 7);
        let Ok(Reply::Messages(page)) = client.request(request) else { panic!() };
        page
    };
    let (oldest, newest) = (page(PageStart::Oldest), page(PageStart::Newest));
    assert_eq!((oldest.older, newest.newer), (None, None));
    let second = page(PageStart::After(oldest.newer.unwrap()));
    assert_eq!(page(PageStart::Before(second.older.unwrap())).messages, oldest.messages);
    let last_but_one = page(PageStart::Before(newest.older.unwrap()));
    assert_eq!(page(PageStart::After(last_but_one.newer.unwrap())).messages, newest.messages);
}

#[test]
fn dropped_pages_are_read_again_from_whichever_side_they_came() {
    let sandbox = sandbox();
    let project = own_project(&sandbox, "dropping");
    let ids: Vec<_> = (0..2_030).map(|index| format!("msg_dropping{index}")).collect();
    let message = |id| json!({ "id": id, "type": "user", "text": id, "time": { "created": 1 } });
    sandbox.import(&project, "ses_dropping", ids.iter().map(message).collect()).unwrap();
    let proxy = Proxy::to(&sandbox);
    let mut client = Client::connect_to(&sandbox, proxy.url(), &project);
    let session = SessionId::from("ses_dropping");
    let has_read = |it: &mut Client| !it.transcript(&session).unwrap().is_loading();
    client.show(&session);
    let _view = client.transcript(&session).unwrap().hold([]);

    // Half is read from the beginning and half from the end, until the two meet.
    client.history_mut().load_oldest(&session);
    for from_above in [true, false].into_iter().cycle() {
        client.until(has_read);
        let stretches: Vec<_> = client.transcript(&session).unwrap().stretches().collect();
        let [upper, lower] = &stretches[..] else { panic!("{stretches:?}") };
        let read = |it: &RangeInclusive<Position>| it.end().0 - it.start().0 + 1;
        if read(upper) + read(lower) == ids.len() as i64 {
            break;
        } else if from_above {
            client.history_mut().load_after(&session, *upper.end());
        } else {
            client.history_mut().load_before(&session, *lower.start());
        }
    }

    let (pages, stretches) = (|| proxy.count("GET", "/message?"), client.transcript(&session));
    let stretches: Vec<_> = stretches.unwrap().stretches().collect();
    let (before, mut seen) = (pages(), Vec::new());
    for position in stretches.into_iter().flat_map(|it| it.start().0..=it.end().0).map(Position) {
        if client.transcript(&session).unwrap().is_dropped(position) {
            client.history_mut().load_dropped(&session, position);
            client.until(has_read);
        }
        let transcript = client.transcript(&session).unwrap();
        assert!(transcript.len() < 1_200);
        seen.push(transcript.get(position).unwrap().id.to_string());
    }
    assert!(seen == ids);
    assert!((10..20).contains(&(pages() - before)), "{}", pages() - before);
}

#[test]
fn all_sessions_of_the_project_are_listed_past_the_first_page_and_no_others() {
    const COUNT: usize = 510;
    let sandbox = sandbox();
    let create = |directory: &str| {
        sandbox.post("/api/session", &json!({ "location": { "directory": directory } })).unwrap()
    };
    let project = own_project(&sandbox, "many");
    create(sandbox.directory());
    thread::scope(|scope| {
        for _ in 0..10 {
            scope.spawn(|| (0..COUNT / 10).for_each(|_| drop(create(&project))));
        }
    });
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &project);
    client.until(|it| it.sessions().iter().count() >= COUNT);

    create(sandbox.directory());
    let newest = SessionId::from(create(&project)["data"]["id"].as_str().unwrap());
    client.until(|it| it.sessions().get(&newest).is_some());
    assert_eq!(client.sessions().iter().count(), COUNT + 1);
}

#[test]
fn archiving_restoring_and_renaming_leave_a_sessions_age_alone() {
    let (_sandbox, mut client) = Client::on_new_server();
    let session = client.converse("an old one");
    let age = |client: &mut Client| match client.request(Request::session(session.clone())) {
        Ok(Reply::Session(session)) => session.updated,
        other => panic!("{other:?}"),
    };
    let before = age(&mut client);
    assert!(before >= client.messages(&session)[0].created);
    let archive = |is_archived| Request::archive(session.clone(), is_archived);
    for request in [archive(true), archive(false), Request::rename(session.clone(), "New".into())] {
        client.request(request).unwrap();
        assert_eq!(age(&mut client), before);
    }
}
