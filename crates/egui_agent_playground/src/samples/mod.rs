//! The sample sessions. They are played on the server like any other, only earlier, so their files,
//! diffs and open requests are as real as those of a session that the user starts.

mod plays;

use std::time::Duration;

use egui_agent_state::model::{Attachment, Delivery, ModelRef, Prompt, Session, SessionId};

use crate::{
    history,
    project::{FEATURE, GUARDED_FILE, MAIN},
    server::{Server, Tick},
};

const MINUTE: Duration = Duration::from_secs(60);
const LONG_SESSION: usize = 1000;

pub(crate) fn add(server: &mut Server) {
    let now = server.clock;
    server.rehearsed.extend(plays::all());
    server.project.write(MAIN, GUARDED_FILE, Some(plays::MANIFEST.into()));
    let mut rehearsal = Rehearsal { server, now };

    rehearsal.add_long_session();

    let logo =
        rehearsal.begin(26 * 60, sample("logo", "Check the logo on dark backgrounds", FEATURE));
    rehearsal.mention(&logo, plays::LOGO, "docs/Grüße und mehr.md", FEATURE);

    let failure = rehearsal.begin(190, sample("failure", "Summarise the build log", FEATURE));
    rehearsal.say(&failure, plays::BUILD_LOG);

    let family = rehearsal.begin(75, sample("family", "Audit the error handling", MAIN));
    rehearsal.say(&family, plays::AUDIT);

    let welcome = rehearsal.begin(48, sample("welcome", "Welcome to the playground", MAIN));
    rehearsal.say(&welcome, plays::WELCOME);

    let question = rehearsal.begin(21, sample("question", "Add a command line", FEATURE));
    rehearsal.say(&question, plays::COMMAND_LINE);

    let permission = rehearsal.begin(12, sample("permission", "Prepare release 0.4", MAIN));
    rehearsal.say(&permission, plays::RELEASE);
    rehearsal.send(&permission, Prompt::new("Then write the release notes."), Delivery::Queue);
    rehearsal.send(&permission, Prompt::new("Check that the README still fits."), Delivery::Queue);

    let mut overflow = sample("overflow", "Fix the overflow in add", MAIN);
    let thinker = overflow.model.insert(ModelRef::new("scripted", "thinker"));
    thinker.variant = Some("high".into());
    let overflow = rehearsal.begin(4, overflow);
    rehearsal.mention(&overflow, plays::OVERFLOW, "src/util.rs", MAIN);

    for seen in [logo, family, overflow] {
        server.view_family(&seen);
    }
    server.advance(now);
}

fn sample(name: &str, title: &str, directory: &str) -> Session {
    let mut session = Session::new(format!("ses_{name}"), directory);
    session.title = title.into();
    session
}

struct Rehearsal<'a> {
    server: &'a mut Server,
    now: Tick,
}

impl Rehearsal<'_> {
    fn add_long_session(&mut self) {
        let start = self.now.before(MINUTE * 60 * 24 * 3).stamp();
        let messages = history::generate_from(start, 1, LONG_SESSION);
        let mut session = history::session("ses_long", "A long refactoring", &messages);
        session.updated = session.updated.min(self.now.stamp());
        self.server.import(session, messages);
    }

    fn begin(&mut self, minutes_ago: u32, session: Session) -> SessionId {
        self.server.clock = self.now.before(MINUTE * minutes_ago);
        self.server.create(session).id
    }

    fn say(&mut self, session: &SessionId, text: &str) {
        self.send(session, Prompt::new(text), Delivery::Steer);
    }

    /// Sends a prompt that mentions a file.
    fn mention(&mut self, session: &SessionId, text: &str, path: &str, directory: &str) {
        let mut file = Attachment::new(path);
        (file.path, file.mention) = (Some(format!("{directory}/{path}")), Some(format!("@{path}")));
        let mut prompt = Prompt::new(text);
        prompt.files.push(file);
        self.send(session, prompt, Delivery::Steer);
    }

    /// Sends a prompt and gives the agent a minute.
    fn send(&mut self, session: &SessionId, prompt: Prompt, delivery: Delivery) {
        let id = self.server.new_id("msg");
        if self.server.park(session, id, prompt, delivery).is_ok() {
            self.server.wake(session);
            self.server.advance(self.server.clock.after(MINUTE));
        }
    }
}

#[cfg(test)]
mod tests {
    use egui_agent_state::{
        State, Status,
        backend::Backend,
        model::{AskKind, Body, Decision, Part, Timestamp},
    };

    use crate::Playground;

    const TODAY: Timestamp = Timestamp::from_millis(1_800_000_000_000);

    fn settle(state: &mut State, playground: &mut Playground, now: Timestamp) {
        state.pump(playground, now);
        while let Some(next) = playground.deadline() {
            state.pump(playground, next);
        }
    }

    #[test]
    fn the_samples_lie_in_the_past_and_then_rest() {
        for now in [Timestamp::default(), TODAY] {
            let (mut state, mut playground) = (State::new(1), Playground::new());
            state.pump(&mut playground, now);
            assert_eq!((playground.deadline(), state.deadline()), (None, None));
            assert_eq!(state.sessions().iter().count(), 11);
            assert!(state.sessions().iter().all(|session| session.updated <= now));
        }
    }

    #[test]
    fn the_samples_show_every_resting_state_and_their_tools_work() {
        let (mut state, mut playground) = (State::new(1), Playground::new());
        state.pump(&mut playground, TODAY);
        let status = |name| state.status(&format!("ses_{name}").into());
        assert_eq!(
            ["permission", "question", "failure", "welcome", "overflow"].map(status),
            [
                Status::NeedsInput,
                Status::NeedsInput,
                Status::Failed,
                Status::Finished,
                Status::Idle
            ]
        );
        assert_eq!(state.sessions().descendants(&"ses_family".into()).len(), 3);

        let steps = playground.messages(&"ses_overflow".into()).into_iter();
        let parts =
            steps.flat_map(|it| if let Body::Assistant(it) = it.body { it.parts } else { vec![] });
        let exit = |part| if let Part::Tool(call) = part { call.details.exit } else { None };
        assert_eq!(parts.filter_map(exit).collect::<Vec<_>>(), [101, 0]);
    }

    #[test]
    fn allowing_the_sample_edit_runs_the_queue_behind_it() {
        let (mut state, mut playground) = (State::new(1), Playground::new());
        let session = "ses_permission".into();
        state.open(&session);
        settle(&mut state, &mut playground, TODAY);
        assert_eq!(state.queue().on_server(&session).count(), 2);
        let ask = state.asks_within(&session).next().unwrap().clone();
        assert!(
            matches!(&ask.kind, AskKind::Permission(it) if it.diffs[0].patch.contains("0.4.0"))
        );

        state.decide(&ask.id, Decision::Once);
        settle(&mut state, &mut playground, TODAY);
        assert_eq!(
            (state.queue().on_server(&session).count(), state.status(&session)),
            (0, Status::Finished)
        );
    }
}
