//! The composer says so before a mention or a command goes to the model as plain text.

use egui_agent::{
    Feature,
    backend::{Backend, Capability, Reply},
    model::Timestamp,
};

use super::*;

fn is_search(request: &Request) -> bool {
    matches!(request, Request::FindFiles { .. })
}

#[test]
fn a_mention_that_cannot_be_looked_up_is_pointed_out_and_asked_for_again() {
    for text in ["look at @src/util.rs", "is @src/util.rs right"] {
        let mut user = User::new(Some("a"));
        user.plant(Fault::Fail(ErrorKind::Server), is_search);
        user.send(text);
        assert!(user.shows("whether @src/util.rs is a file") && user.sent().is_empty());
        user.heal();
        user.key(Key::Enter);
        assert_eq!(user.last_prompt().files.len(), 1);
    }
}

#[test]
fn a_search_that_hangs_neither_freezes_the_field_nor_bars_the_send() {
    for text in ["look at @src/util.rs", "is @src/util.rs right"] {
        let mut user = User::new(Some("a"));
        user.plant(Fault::Hold, is_search);
        user.send(text);
        assert!(user.shows("Searching…"));
        user.rig.run_steps(90);
        assert!(user.shows("whether @src/util.rs is a file") && user.sent().is_empty());
        user.write(" now");
        assert_eq!(user.draft(), format!("{text} now"));
        user.key(Key::Enter);
        user.rig.run_steps(50);
        assert_eq!(user.sent(), [format!("{text} now")]);
    }
}

#[test]
fn a_command_that_cannot_run_becomes_a_prompt_only_when_it_is_sent_twice() {
    for (text, feature, word) in [
        ("/BTW secret", Feature::SideQuestion, "/BTW is not available here"),
        ("/undo", Feature::Revert, "/undo is not available here"),
    ] {
        let mut user = User::new(Some("a"));
        user.rig.state_mut().client.set_enabled(feature, false);
        user.send(text);
        assert!(user.shows(word) && user.sent().is_empty(), "{text}");
        user.key(Key::Enter);
        assert_eq!(user.sent(), [text]);
    }
}

struct WithoutShell(Playground);

impl Backend for WithoutShell {
    fn start(&mut self, id: RequestId, request: Request) {
        self.0.start(id, request);
    }

    fn poll(&mut self, now: Timestamp) -> Option<Incoming> {
        let mut incoming = self.0.poll(now)?;
        if let Incoming::Reply(_, Ok(Reply::Connected(server))) = &mut incoming {
            server.capabilities.retain(|it| *it != Capability::Shell);
        }
        Some(incoming)
    }

    fn cancel(&mut self, id: RequestId) {
        self.0.cancel(id);
    }
}

#[test]
fn a_shell_command_is_not_sent_to_an_agent_that_runs_none() {
    let server = Playground::empty();
    let rig = &mut support::panel(WithoutShell(server.second_client()));
    support::send(rig, "!./test.sh");
    support::until_shown(rig, "Shell commands cannot run here");
    assert_eq!(support::draft(rig), "!./test.sh");
    assert!(!server.requests().iter().any(is_prompt));
}

#[test]
fn a_pasted_shell_command_is_neither_run_nor_sent() {
    let mut user = User::new(Some("a"));
    user.frame([Event::Paste("!rm -r build".into())]);
    user.key(Key::Enter);
    assert!(user.shows("Nothing was run or sent"));
    assert!(!format!("{:?}", user.server.requests()).contains("rm -r"));
}

#[test]
fn a_side_question_is_one_in_any_letter_case() {
    let mut user = User::new(Some("a"));
    user.send("/BTW secret");
    user.until_shown("You said: secret");
    assert!(user.sent().is_empty());
}
