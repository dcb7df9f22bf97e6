//! The output of running commands. The server has no event for it, so it is polled.

use std::{collections::BTreeMap, time::Duration};

use super::{Change, Transcript};
use crate::{
    State,
    backend::{ErrorKind, Reply, Request, RunningShell},
    link::Need,
    model::{Body, Part, SessionId, ShellId, Timestamp, ToolCall, ToolStatus},
    notices::Operation,
};

const POLL_WHILE_PRINTING: Duration = Duration::from_millis(250);
const POLL_WHILE_SILENT: Duration = Duration::from_secs(1);
/// Following stops here; the result that ends the command replaces the text anyway.
const OUTPUT_LIMIT: usize = 8 << 20;
/// How many of the newest messages may hold a running command.
const REACH: usize = 64;

#[derive(Default)]
struct Live {
    output: String,
    offset: u64,
    /// `None` while a poll is in flight, and once there is no more to read.
    next_poll: Option<Timestamp>,
    /// The server forgets what a killed command printed, so this copy is kept.
    killed: bool,
}

#[derive(Default)]
pub(crate) struct LiveShells(BTreeMap<(SessionId, ShellId), Live>);

impl LiveShells {
    pub fn deadline(&self) -> Option<Timestamp> {
        self.0.values().filter_map(|live| live.next_poll).min()
    }
}

impl Transcript {
    fn running_tools(&self) -> impl Iterator<Item = &ToolCall> {
        let steps = self.messages().rev().take(REACH).filter_map(|message| match &message.body {
            Body::Assistant(step) if step.completed.is_none() => Some(&step.parts),
            _ => None,
        });
        steps.flatten().filter_map(|part| match part {
            Part::Tool(call) if call.status == ToolStatus::Running => Some(&**call),
            _ => None,
        })
    }

    fn running_shells(&self) -> impl Iterator<Item = &ShellId> {
        let users = self.messages().rev().take(REACH).filter_map(|message| match &message.body {
            Body::Shell(run) if run.running => Some(&run.shell),
            _ => None,
        });
        users.chain(self.running_tools().filter_map(|call| call.details.shell.as_ref()))
    }
}

impl State {
    /// What a running (or killed) command has printed so far. It only ever grows.
    #[doc(hidden)]
    pub fn live_output(&self, session: &SessionId, shell: &ShellId) -> Option<&str> {
        self.live_shells.0.get(&(session.clone(), shell.clone())).map(|live| live.output.as_str())
    }

    #[doc(hidden)]
    pub fn kill_shell(&mut self, session: &SessionId, shell: &ShellId) {
        let Some(directory) = self.directory_of(Some(session)).map(str::to_owned) else { return };
        if let Some(live) = self.live_shells.0.get_mut(&(session.clone(), shell.clone())) {
            live.killed = true;
        }
        let request = Request::KillShell { directory, shell: shell.clone() };
        self.write(Operation::KillShell, session, request, |_, _| {});
    }

    pub(crate) fn poll_live_shells(&mut self) {
        let running: Vec<_> = (self.transcripts.open_ones())
            .flat_map(|(id, it)| it.running_shells().map(|shell| (id.clone(), shell.clone())))
            .collect();
        self.live_shells.0.retain(|key, live| {
            let is_running = running.contains(key);
            live.next_poll = live.next_poll.filter(|_| is_running);
            is_running || (live.killed && self.transcripts.is_open(&key.0))
        });
        if !self.is_online() {
            return;
        }
        for key in running {
            let Some(directory) = self.directory_of(Some(&key.0)).map(str::to_owned) else {
                return;
            };
            let first = || Live { next_poll: Some(self.now), ..Live::default() };
            let live = self.live_shells.0.entry(key.clone()).or_insert_with(first);
            if live.next_poll.take_if(|due| *due <= self.now).is_none() {
                continue;
            }
            let request =
                Request::ShellOutput { directory, shell: key.1.clone(), offset: live.offset };
            self.call(request, move |state, outcome| {
                let Some(live) = state.live_shells.0.get_mut(&key) else { return };
                let wait = match outcome {
                    Ok(Reply::ShellOutput(text, offset)) if !text.is_empty() => {
                        live.output.push_str(&text);
                        live.offset = offset;
                        (live.output.len() < OUTPUT_LIMIT).then_some(POLL_WHILE_PRINTING)
                    }
                    Err(it) if matches!(it.kind, ErrorKind::NotFound | ErrorKind::Unsupported) => {
                        None
                    }
                    _ => Some(POLL_WHILE_SILENT),
                };
                live.next_poll = wait.map(|wait| state.now + wait);
            });
        }
    }

    /// A snapshot does not say which process a running tool has.
    pub(super) fn look_for_running_shells(&mut self, id: &SessionId) {
        let is_unlinked = |call: &ToolCall| call.name == "shell" && call.details.shell.is_none();
        if self.transcript(id).is_some_and(|it| it.running_tools().any(is_unlinked))
            && let Some(directory) = self.directory_of(Some(id))
        {
            self.need(Need::RunningShells(directory.to_owned()));
        }
    }

    pub(crate) fn absorb_shells(&mut self, shells: &[RunningShell]) {
        for shell in shells {
            let transcript = shell.session.as_ref().and_then(|id| self.transcripts.get_mut(id));
            let Some(transcript) = transcript else { continue };
            let newest: Vec<_> = transcript.range(..).rev().take(REACH).map(|(at, _)| at).collect();
            for position in newest {
                let mut parts =
                    transcript.step_mut(position).into_iter().flat_map(|it| &mut it.parts);
                let call = parts.find_map(|part| match part {
                    Part::Tool(call)
                        if call.status == ToolStatus::Running
                            && call.details.shell.is_none()
                            && call.input["command"] == shell.command.as_str() =>
                    {
                        Some(call)
                    }
                    _ => None,
                });
                if let Some(call) = call {
                    call.details.shell = Some(shell.id.clone());
                    transcript.log(Change::Updated(position));
                    break;
                }
            }
        }
    }
}
