//! The output of running commands. The server has no event for it, so it is polled.

use std::{collections::BTreeMap, time::Duration};

use super::{Change, Transcript, streamed::lost_its_output};
use crate::{
    State,
    backend::{ErrorKind, Reply, Request, RunningShell},
    connection::{Connection, Need},
    model::{
        Body, Cut, Message, MessageId, SessionId, ShellId, Step, Timestamp, ToolCall, ToolKind,
        ToolStatus,
    },
    notices::Operation,
    parts::{HistoryRef, SessionsMut},
};

const POLL_WHILE_PRINTING: Duration = Duration::from_millis(250);
const POLL_WHILE_SILENT: Duration = Duration::from_secs(1);
/// Beyond this the older half of the output is dropped.
const OUTPUT_LIMIT: usize = 8 << 20;

type ShellKey = (SessionId, ShellId);

/// Where a command shows: its message, and its call unless the user ran it.
type Place = (MessageId, Option<String>);

struct LiveOutput {
    place: Place,
    output: String,
    /// How many bytes before `output` are left out.
    skipped: u64,
    offset: u64,
    /// `None` while a poll is in flight, and once there is no more to read.
    next_poll: Option<Timestamp>,
}

impl LiveOutput {
    /// Takes in the text that ends at `offset`.
    fn extend(&mut self, text: &str, offset: u64) {
        let start = offset.saturating_sub(text.len() as u64);
        if start > self.offset {
            (self.output, self.skipped) = (String::new(), start);
        }
        self.output.push_str(text);
        self.offset = offset;
        if self.output.len() > OUTPUT_LIMIT {
            let dropped = self.output.ceil_char_boundary(self.output.len() - OUTPUT_LIMIT / 2);
            self.output.drain(..dropped);
            self.skipped += dropped as u64;
        }
    }

    fn cut(&self) -> Option<Cut> {
        (self.skipped > 0).then(|| Cut::new(0, Some(self.skipped)))
    }
}

#[derive(Default)]
pub(crate) struct LiveShells(BTreeMap<ShellKey, LiveOutput>);

impl LiveShells {
    pub fn deadline(&self) -> Option<Timestamp> {
        self.0.values().filter_map(|live| live.next_poll).min()
    }
}

fn running_calls(message: &Message) -> impl Iterator<Item = &ToolCall> {
    message.step().into_iter().flat_map(Step::calls).filter(|it| it.status == ToolStatus::Running)
}

impl Transcript {
    /// The loaded tool calls that are running, the newest first.
    pub fn running_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.unfinished().flat_map(|(_, message)| running_calls(message))
    }

    fn running_shells(&self) -> impl Iterator<Item = (&ShellId, &MessageId, Option<&String>)> {
        self.unfinished().flat_map(|(_, message)| {
            let own = if let Body::Shell(run) = &message.body { Some(&run.shell) } else { None };
            let calls = running_calls(message).filter_map(|call| {
                Some((call.details.shell.as_ref()?, &message.id, Some(&call.id)))
            });
            own.map(|shell| (shell, &message.id, None)).into_iter().chain(calls)
        })
    }

    pub(super) fn message_with_shell(&self, shell: &ShellId) -> Option<&Message> {
        self.messages().rfind(|message| match &message.body {
            Body::Shell(run) => run.shell == *shell,
            Body::Assistant(step) => {
                step.calls().any(|it| it.details.shell.as_ref() == Some(shell))
            }
            _ => false,
        })
    }

    /// Shows a running command's cut, and keeps the output of one that the server has forgotten.
    fn reflect(&mut self, live: &LiveOutput) -> Option<()> {
        let position = self.position(&live.place.0)?;
        let (is_running, error, output, cut) = match &mut self.messages.get_mut(&position)?.body {
            Body::Shell(run) => (run.running, &run.error, &mut run.output, &mut run.cut),
            Body::Assistant(step) => {
                let call = step.calls_mut().find(|it| Some(&it.id) == live.place.1.as_ref())?;
                let is_running = call.status == ToolStatus::Running;
                (is_running, &call.error, &mut call.output, &mut call.details.cut)
            }
            _ => return None,
        };
        if lost_its_output(error.as_ref(), output) && live.offset > 0 {
            output.clone_from(&live.output);
        } else if !is_running || *cut == live.cut() {
            return None;
        }
        *cut = live.cut();
        self.log(Change::Updated(position));
        Some(())
    }
}

impl<'a> HistoryRef<'a> {
    /// What a running command has printed so far. It only grows, unless its message changes too.
    pub fn live_output(self, session: &SessionId, shell: &ShellId) -> Option<&'a str> {
        self.live_shells.0.get(&(session.clone(), shell.clone())).map(|live| live.output.as_str())
    }
}

impl SessionsMut<'_> {
    /// Stops a command. What it has printed stays.
    pub fn kill_shell(&mut self, session: &SessionId, shell: &ShellId) {
        let Some(directory) = self.directory(session) else { return };
        let request = Request::kill_shell(directory.clone(), shell.clone());
        let (key, session) = ((session.clone(), shell.clone()), session.clone());
        // The output goes with the process, so the last of it is read first.
        match self.live_shells.0.get(&key).filter(|_| self.connection.is_online()) {
            Some(live) => live.read(self.connection, directory, key, move |state, _| {
                state.sessions_mut().write(Operation::KillShell, &session, request);
            }),
            None => self.write(Operation::KillShell, &session, request),
        }
    }

    fn directory(&self, session: &SessionId) -> Option<String> {
        let own = self.sessions.get(session).map(|it| &it.directory);
        own.or(self.connection.server().map(|it| &it.directory)).cloned()
    }
}

impl LiveOutput {
    /// `then` is told how long to wait before the next read, if another can bring anything.
    fn read(
        &self,
        connection: &mut Connection,
        directory: String,
        key: ShellKey,
        then: impl FnOnce(&mut State, Option<Duration>) + Send + 'static,
    ) {
        let (offset, message) = (self.offset, self.place.0.clone());
        let request = Request::shell_output(directory, key.1.clone(), offset);
        connection.call(request, move |state, outcome| {
            let live = state.live_shells.0.get_mut(&key).filter(|live| live.offset == offset);
            let wait = match (outcome, live) {
                (Ok(Reply::ShellOutput(text, end)), Some(live)) if !text.is_empty() => {
                    live.extend(&text, end);
                    Some(POLL_WHILE_PRINTING)
                }
                (Err(error), Some(_)) if error.kind == ErrorKind::NotFound => {
                    state.connection.need(Need::Message(key.0, message));
                    None
                }
                (Err(error), _) if error.kind == ErrorKind::Unsupported => None,
                _ => Some(POLL_WHILE_SILENT),
            };
            then(state, wait);
        });
    }
}

impl State {
    pub(crate) fn poll_live_shells(&mut self) {
        let mut running = Vec::new();
        for (session, transcript) in self.transcripts.open_ones() {
            for (shell, message, call) in transcript.running_shells() {
                let key = (session.clone(), shell.clone());
                self.live_shells.0.entry(key.clone()).or_insert_with(|| LiveOutput {
                    place: (message.clone(), call.cloned()),
                    output: String::new(),
                    skipped: 0,
                    offset: 0,
                    next_poll: Some(self.connection.now()),
                });
                running.push(key);
            }
        }
        self.live_shells.0.retain(|key, live| {
            self.transcripts.get_mut(&key.0).and_then(|transcript| transcript.reflect(live));
            running.contains(key)
        });
        if !self.connection.is_online() {
            return;
        }
        for key in running {
            let directory = self.directory_of(Some(&key.0)).unwrap_or_default().to_owned();
            if let Some(live) = self.live_shells.0.get_mut(&key)
                && live.next_poll.take_if(|due| *due <= self.connection.now()).is_some()
            {
                live.read(&mut self.connection, directory, key.clone(), move |state, wait| {
                    if let Some(live) = state.live_shells.0.get_mut(&key) {
                        live.next_poll = wait.map(|wait| state.connection.now() + wait);
                    }
                });
            }
        }
    }

    /// A snapshot does not say which process a running tool has.
    pub(super) fn look_for_running_shells(&mut self, id: &SessionId) {
        let is_unlinked =
            |call: &ToolCall| call.purpose.kind == ToolKind::Shell && call.details.shell.is_none();
        let has_unlinked = |(_, message)| running_calls(message).any(is_unlinked);
        if self.transcript(id).is_some_and(|it| it.unfinished().any(has_unlinked))
            && let Some(directory) = self.directory_of(Some(id))
        {
            self.connection.need(Need::RunningShells(directory.to_owned()));
        }
    }

    pub(crate) fn absorb_shells(&mut self, shells: &[RunningShell]) {
        for shell in shells {
            let transcript = shell.session.as_ref().and_then(|id| self.transcripts.get_mut(id));
            let Some(transcript) = transcript else { continue };
            // A command in the background may have the same command line.
            if transcript.running_shells().any(|(known, ..)| *known == shell.id) {
                continue;
            }
            for position in transcript.unfinished().map(|(at, _)| at).collect::<Vec<_>>() {
                let mut calls = transcript.step_mut(position).into_iter().flat_map(Step::calls_mut);
                let call = calls.find(|call| {
                    call.status == ToolStatus::Running
                        && call.details.shell.is_none()
                        && call.purpose.subject == shell.command
                });
                if let Some(call) = call {
                    call.details.shell = Some(shell.id.clone());
                    drop(calls);
                    transcript.log(Change::Updated(position));
                    break;
                }
            }
        }
    }
}
