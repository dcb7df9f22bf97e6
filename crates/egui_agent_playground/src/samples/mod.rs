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
    let mut stage = Stage { server, now };

    stage.add_long_session();

    let logo = stage.begin(26 * 60, sample("logo", "Check the logo on dark backgrounds", FEATURE));
    stage.mention(&logo, plays::LOGO, "docs/Grüße und mehr.md", FEATURE);

    let failure = stage.begin(190, sample("failure", "Summarise the build log", FEATURE));
    stage.say(&failure, plays::BUILD_LOG);

    let family = stage.begin(75, sample("family", "Audit the error handling", MAIN));
    stage.say(&family, plays::AUDIT);

    let welcome = stage.begin(48, sample("welcome", "Welcome to the playground", MAIN));
    stage.say(&welcome, plays::WELCOME);

    let question = stage.begin(21, sample("question", "Add a command line", FEATURE));
    stage.say(&question, plays::COMMAND_LINE);

    let permission = stage.begin(12, sample("permission", "Prepare release 0.4", MAIN));
    stage.say(&permission, plays::RELEASE);
    stage.send(&permission, Prompt::new("Then write the release notes."), Delivery::Queue);
    stage.send(&permission, Prompt::new("Check that the README still fits."), Delivery::Queue);

    let mut overflow = sample("overflow", "Fix the overflow in add", MAIN);
    let thinker = overflow.model.insert(ModelRef::new("scripted", "thinker"));
    thinker.variant = Some("high".into());
    let overflow = stage.begin(4, overflow);
    stage.mention(&overflow, plays::OVERFLOW, "src/util.rs", MAIN);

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

struct Stage<'a> {
    server: &'a mut Server,
    now: Tick,
}

impl Stage<'_> {
    fn add_long_session(&mut self) {
        let start = self.now.before(MINUTE * 60 * 24 * 3).stamp();
        let messages = history::generate_from(start, 1, LONG_SESSION);
        let session =
            history::session("ses_long", "A long refactoring (1,000 messages)", &messages);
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
        if self.server.prompt(session, id, prompt, delivery).is_ok() {
            self.server.advance(self.server.clock.after(MINUTE));
        }
    }
}
