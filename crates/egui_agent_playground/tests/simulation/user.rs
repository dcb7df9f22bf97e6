//! A client, and the person who uses it at random.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Wake, Waker},
};

use egui_agent_state::{
    Outgoing, Payload, SendId, SendStatus, State, Status,
    model::{AskKind, Decision, Delivery, MessageId, ModelRef, Prompt, SessionId, Timestamp},
};
use fastrand::Rng;

use crate::{link::Link, mirror::Reader, tell};

const KEYWORDS: &[&str] = &[
    "",
    "",
    "",
    "#slow:8",
    "#slow:40",
    "#think:5",
    "#work",
    "#shell:2",
    "#permission",
    "#question",
    "#subagent #slow:5",
    "#subagent #permission",
    "#429:2",
    "#cut",
    "#fatal",
];

#[derive(Clone, Copy, Debug)]
enum Habit {
    Suffer,
    Browse,
    StartSession,
    Send,
    SettleASend,
    ChangeQueue,
    Answer,
    ChangeHistory,
    Manage,
}

const HABITS: [Habit; 9] = {
    use Habit::*;
    [Suffer, Browse, StartSession, Send, SettleASend, ChangeQueue, Answer, ChangeHistory, Manage]
};

/// A text that the user sent. Its mark is in no other.
pub struct Sent {
    pub mark: String,
    pub id: SendId,
    pub session: SessionId,
    pub message: MessageId,
    pub payload: Payload,
    /// The waiting prompt that it must not run beside.
    pub replaces: Option<MessageId>,
    pub was_retried: bool,
    pub was_taken_back: bool,
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub struct User {
    pub state: State,
    pub link: Link,
    pub sent: Vec<Sent>,
    /// How often the user asked for each write, by the name that the checks give it.
    pub asked: BTreeMap<String, usize>,
    pub viewed: BTreeSet<SessionId>,
    pub shown: Option<SessionId>,
    pub reader: Reader,
    rng: Rng,
    /// How far the client's clock is ahead of the world's.
    skew: i64,
    /// A host's timer runs on whatever happens to the clock.
    timer: Option<u64>,
    woken: Arc<Woken>,
    /// What this user does, the favourites several times. Each run has its own mix.
    habits: Vec<Habit>,
}

impl User {
    pub fn new(link: Link, mut rng: Rng) -> Self {
        let mut user = Self {
            state: State::new(rng.u64(..)),
            link,
            sent: Vec::new(),
            asked: BTreeMap::new(),
            viewed: BTreeSet::new(),
            shown: None,
            reader: Reader::default(),
            skew: rng.choice([0, 1_500, -600_000, 86_400_000]).unwrap(),
            timer: None,
            woken: Arc::default(),
            habits: vec![Habit::Browse, Habit::Send],
            rng,
        };
        for habit in HABITS {
            user.habits.extend(vec![habit; user.rng.choice([0, 1, 2, 6]).unwrap()]);
        }
        user.start_program();
        user
    }

    fn start_program(&mut self) {
        self.state.set_waker(Waker::from(Arc::clone(&self.woken)));
        self.timer = Some(0);
    }

    /// When the client has asked to run again, by the world's clock.
    pub fn deadline(&self) -> Option<u64> {
        if self.woken.0.load(Ordering::Relaxed) {
            return Some(0);
        }
        self.timer
    }

    /// Runs a frame, but only if a host would: so a forgotten wake-up shows as a stale mirror.
    pub fn frame(&mut self, now: u64) {
        if self.link.has_arrivals() || self.deadline().is_some_and(|deadline| deadline <= now) {
            self.woken.0.store(false, Ordering::Relaxed);
            let time = Timestamp::from_millis(now.saturating_add_signed(self.skew));
            self.state.pump(&mut self.link, time);
            if let Some(shown) = &self.shown {
                self.state.open(shown);
                self.reader.follow(shown, self.state.transcript(shown));
            }
            self.timer = self.state.deadline().map(|due| now + due.since(time).as_millis() as u64);
        }
    }

    pub fn act(&mut self, now: u64) {
        // Input starts a frame, and a frame pumps before it draws.
        self.woken.0.store(true, Ordering::Relaxed);
        self.frame(now);
        let habit = *self.rng.choice(&self.habits).unwrap();
        tell!("{now} {} acts: {habit:?} in {:?}", self.link.name, self.shown);
        match (habit, self.shown.clone()) {
            (Habit::Suffer, _) => self.suffer(),
            (Habit::SettleASend, _) => self.settle_a_send(),
            (Habit::StartSession, _) => self.send(None, None),
            (Habit::Browse, _) | (_, None) => self.browse(),
            (Habit::Send, Some(session)) => self.send(Some(&session), None),
            (Habit::ChangeQueue, Some(session)) => _ = self.change_queue(&session),
            (Habit::Answer, Some(session)) => _ = self.answer(&session),
            (Habit::ChangeHistory, Some(session)) => _ = self.change_history(&session),
            (Habit::Manage, Some(session)) => self.manage(&session),
        }
    }

    fn pick<T>(rng: &mut Rng, choices: impl Iterator<Item = T>) -> Option<T> {
        rng.choice(choices.collect::<Vec<_>>())
    }

    fn ask_for(&mut self, write: &str, subject: impl std::fmt::Display) {
        *self.asked.entry(format!("{write} {subject}")).or_default() += 1;
    }

    fn suffer(&mut self) {
        match self.rng.u8(..8) {
            ..3 => self.link.cut(self.rng.choice([0, 0, 3_000, 20_000]).unwrap()),
            3..5 => self.link.silence(),
            5 => self.skew += self.rng.choice([-3_600_000, -5_000, 40_000, 3_600_000]).unwrap(),
            6 => self.state.reconnect(),
            _ => {
                let saved = self.state.save(self.shown.as_ref());
                self.link.forget_client();
                self.state = State::new(self.rng.u64(..));
                self.start_program();
                self.shown = self.state.restore(&saved).unwrap();
                self.reader = Reader::default();
            }
        }
    }

    fn browse(&mut self) {
        let known: BTreeSet<_> = self.state.sessions().iter().map(|it| it.id.clone()).collect();
        let busy = known.iter().filter(|id| self.state.status(id) <= Status::Retrying);
        let busy = Self::pick(&mut self.rng, busy).filter(|_| self.rng.bool());
        self.shown = busy.or(self.rng.choice(&known)).cloned();
        if let Some(shown) = self.shown.clone() {
            self.state.open(&shown);
            self.state.mark_viewed(&shown);
            self.ask_for("MarkViewed", &shown);
            self.viewed.insert(shown);
        }
    }

    fn send(&mut self, session: Option<&SessionId>, replaces: Option<MessageId>) {
        let mark = format!("[{}{}]", self.link.name, self.sent.len());
        let text = format!("{mark} {}", self.rng.choice(KEYWORDS).unwrap());
        let payload = match self.rng.u8(..8) {
            0 if replaces.is_none() => Payload::command("greet", text),
            1 if replaces.is_none() => Payload::Shell(format!("echo {mark}; sleep 2")),
            _ => Payload::Prompt(Prompt::new(text)),
        };
        // Only a new session has no prompts whose picks could differ.
        match self.rng.u8(..12) {
            _ if session.is_some() => {}
            0 => self.state.pick_agent(session, self.rng.choice(["plan", "build"]).unwrap().into()),
            1 => {
                let model = self.rng.choice(["basic", "thinker"]).unwrap();
                self.state.pick_model(session, ModelRef::new("scripted", model));
            }
            _ => {}
        }
        let delivery = self.rng.choice([Delivery::Steer, Delivery::Queue]).unwrap();
        let outgoing = Outgoing::new(payload.clone(), delivery);
        let outgoing = replaces.iter().cloned().fold(outgoing, Outgoing::replacing);
        let (session, id) = self.state.send(session, outgoing);
        let message = self.state.sending(id).unwrap().message().clone();
        self.shown = Some(session.clone());
        let (was_retried, was_taken_back) = (false, false);
        self.sent.push(Sent {
            mark,
            id,
            session,
            message,
            payload,
            replaces,
            was_retried,
            was_taken_back,
        });
        self.ask_for_send(self.sent.len() - 1);
    }

    fn ask_for_send(&mut self, index: usize) {
        let Sent { mark, session, replaces, .. } = &self.sent[index];
        let (mark, session, replaces) = (mark.clone(), session.clone(), replaces.clone());
        self.ask_for("Send", mark);
        for write in ["CreateSession", "SetAgent", "SetModel"] {
            self.ask_for(write, &session);
        }
        replaces.into_iter().for_each(|item| self.ask_for("CancelInbox", item));
    }

    /// Retries a send that went wrong, or takes its text back.
    fn settle_a_send(&mut self) {
        let stuck = self.state.all_sends().filter(|send| *send.status() != SendStatus::Underway);
        let Some(send) = Self::pick(&mut self.rng, stuck).cloned() else { return };
        let index = self.sent.iter().position(|sent| sent.id == send.id()).unwrap();
        let sent = &mut self.sent[index];
        if self.rng.u8(..4) == 0 {
            sent.was_taken_back = self.state.take_send(sent.id).as_ref() == Some(&sent.payload);
            return;
        }
        sent.was_retried = true;
        sent.replaces.take_if(|_| *send.status() == SendStatus::TooLate);
        self.state.retry_send(sent.id);
        self.ask_for_send(index);
    }

    fn change_queue(&mut self, session: &SessionId) -> Option<()> {
        let item = Self::pick(&mut self.rng, self.state.queue(session))?.0.id.clone();
        match self.rng.u8(..6) {
            ..2 => self.send(Some(session), Some(item)),
            2 => {
                self.state.remove_queued(session, &item);
                self.ask_for("CancelInbox", item);
            }
            3 => {
                self.state.resume_queue(session);
                self.ask_for("Queue", session);
                self.ask_for("Steer", session);
            }
            _ => {
                let delivery = self.rng.choice([Delivery::Steer, Delivery::Queue])?;
                self.state.set_delivery(session, &item, delivery);
                self.ask_for(&format!("{delivery:?}"), session);
            }
        }
        Some(())
    }

    fn answer(&mut self, session: &SessionId) -> Option<()> {
        let ask = Self::pick(&mut self.rng, self.state.asks_within(session))?.clone();
        match (ask.kind, self.rng.u8(..4)) {
            (AskKind::Form(_), 0) => self.state.dismiss_form(&ask.id),
            (AskKind::Form(_), _) => self.state.answer_form(&ask.id, Default::default()),
            (_, 0) => self.state.decide(&ask.id, Decision::Deny(None)),
            (_, 1) => self.state.decide(&ask.id, Decision::Deny(Some("no".into()))),
            _ => self.state.decide(&ask.id, Decision::Once),
        }
        self.ask_for("Answer", ask.id);
        Some(())
    }

    fn change_history(&mut self, session: &SessionId) -> Option<()> {
        let transcript = self.state.transcript(session)?;
        let reach = self.rng.choice([6, 6, usize::MAX])?;
        let message =
            Self::pick(&mut self.rng, transcript.messages().rev().take(reach))?.id.clone();
        let gap = Self::pick(&mut self.rng, transcript.gaps());
        match self.rng.u8(..9) {
            0 => {
                self.state.fork_after(session, &message);
                self.ask_for("Fork", session);
            }
            1..4 => {
                self.state.stage_revert(session, &message, self.rng.bool());
                self.ask_for("StageRevert", session);
            }
            4 => {
                self.state.clear_revert(session);
                self.ask_for("ClearRevert", session);
            }
            5 | 6 => self.state.load_oldest(session),
            7 => self.state.load_before(session, gap?.before),
            _ => self.state.load_after(session, gap?.after?),
        }
        Some(())
    }

    fn manage(&mut self, session: &SessionId) {
        let write = match self.rng.u8(..12) {
            ..5 => {
                self.state.stop(session);
                "Interrupt"
            }
            5..7 => {
                self.state.rename(session, format!("title {}", self.rng.u16(..)));
                "Rename"
            }
            7..9 => {
                self.state.compact(session);
                "Compact"
            }
            9 => {
                self.state.delete(session);
                self.shown = None;
                "Delete"
            }
            _ => return self.state.reload(session),
        };
        self.ask_for(write, session);
    }
}
