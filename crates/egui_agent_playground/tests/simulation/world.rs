//! One run: a server, two users and a clock.

use egui_agent_playground::{Playground, history};
use egui_agent_state::{
    backend::{Backend, Event, Incoming, Request, RequestId, SessionEvent},
    model::{Body, InboxContent, Message, Prompt, Timestamp},
};
use fastrand::Rng;

use crate::{
    checks::{self, Violation},
    link::{LONGEST_DELAY, Link, PlantedBug},
    mirror, tell,
    user::User,
};

const START: u64 = 1_000_000_000;
const MOST_ACTIONS: u32 = 100;
/// Enough for the slowest request to arrive, time out, and have its run end.
const HEALING_TIME: u64 = 4 * LONGEST_DELAY;
/// More steps than this within one millisecond means that a client asks for frames without end.
const MOST_STEPS_AT_ONCE: u32 = 1000;

pub struct World {
    pub users: [User; 2],
    /// A client with a perfect link, which only reads.
    pub server: Playground,
    /// Every prompt and command line that the server ever accepted.
    pub accepted: Vec<String>,
    now: u64,
}

pub fn simulate(seed: u64, bug: Option<PlantedBug>) -> Result<(), Violation> {
    let mut rng = Rng::with_seed(seed);
    let mut world = World::new(&mut rng, bug);
    let longest_pause = rng.choice([300, 3_000, 30_000]).unwrap();
    for _ in 0..rng.u32(5..=MOST_ACTIONS) {
        let pause = rng.choice([20, 300, longest_pause]).unwrap();
        world.run_for(rng.u64(..pause))?;
        world.users[rng.usize(..2)].act(world.now);
    }
    tell!("{} the links heal", world.now);
    world.users.iter_mut().for_each(|user| user.link.fault_rate = 0.0);
    world.run_for(HEALING_TIME)?;

    checks::nothing_ran_twice(&world).map_err(Violation::Repeated)?;
    checks::no_text_is_lost(&world).map_err(Violation::Lost)?;
    world.check_mirrors()?;
    while world.load_more_history() {
        world.run_for(5_000)?;
    }
    world.check_mirrors()
}

impl World {
    fn new(rng: &mut Rng, bug: Option<PlantedBug>) -> Self {
        let mut server = Playground::empty();
        for (id, length) in [("ses_short", 4), ("ses_long", rng.choice([12, 30, 60]).unwrap())] {
            let message = |number| {
                let prompt = Body::User(Prompt::new(""));
                Message::new(format!("{id}_{number}"), Timestamp::from_millis(number), prompt)
            };
            let messages: Vec<_> = (0..length).map(message).collect();
            server.import(history::session(id, id, &messages), messages);
        }
        server.start(RequestId::new(0), Request::Connect);
        let users = ["A", "B"].map(|name| {
            let mut link = Link::new(name, server.second_client(), rng.fork());
            link.bug = bug;
            User::new(link, rng.fork())
        });
        Self { users, server, accepted: Vec::new(), now: START }
    }

    fn run_for(&mut self, millis: u64) -> Result<(), Violation> {
        let (end, mut steps_at_once) = (self.now + millis, 0);
        loop {
            self.step()?;
            let due = self.users.iter().flat_map(|it| [it.deadline(), it.link.next_event()]);
            match due.flatten().min() {
                Some(due) if due <= self.now => steps_at_once += 1,
                _ if self.now == end => return Ok(()),
                due => (self.now, steps_at_once) = (due.map_or(end, |due| due.min(end)), 0),
            }
            assert!(steps_at_once < MOST_STEPS_AT_ONCE, "a client never comes to rest");
        }
    }

    fn step(&mut self) -> Result<(), Violation> {
        for user in &mut self.users {
            user.link.advance(self.now);
            user.frame(self.now);
            user.reader.take_fault().map_err(Violation::Stale)?;
        }
        while let Some(incoming) = self.server.poll(Timestamp::from_millis(self.now)) {
            let Incoming::Event(_, Event::Session(session, _, event)) = incoming else { continue };
            tell!("{} server {session} {event:?}", self.now);
            match event {
                SessionEvent::Enqueued(item) => {
                    if let InboxContent::User(prompt) = item.content {
                        self.accepted.push(prompt.text);
                    }
                }
                SessionEvent::Appended(Message { body: Body::Shell(run), .. }) => {
                    self.accepted.push(run.command);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_mirrors(&self) -> Result<(), Violation> {
        self.users.iter().try_for_each(|user| {
            let stale = |what| Violation::Stale(format!("{}: {what}", user.link.name));
            mirror::equals_server(user, &self.server).map_err(stale)
        })
    }

    /// Asks for another page wherever there is a gap, and says whether there was one.
    fn load_more_history(&mut self) -> bool {
        let mut any = false;
        for User { state, .. } in &mut self.users {
            let mut ids: Vec<_> = state.sessions().iter().map(|it| it.id.clone()).collect();
            ids.retain(|id| state.transcript(id).is_some_and(|it| it.gaps().next().is_some()));
            ids.sort();
            ids.iter().for_each(|id| state.load_older(id));
            any |= !ids.is_empty();
        }
        any
    }
}
