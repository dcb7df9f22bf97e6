//! Shell processes, of tools and of the user.

use egui_agent_state::{
    backend::{Error, ErrorKind, Reply, RunningShell, SessionEvent},
    model::{Body, Cut, Delivery, InboxContent, MessageId, RunError, SessionId, ShellId, ShellRun},
};

use super::{Hold, Server, Tick, not_found, run::BEAT, tools::Wait};
use crate::{
    project::ToolOutput,
    terminal::{self, Recording},
};

pub(super) struct Process {
    pub ends: Tick,
    started: Tick,
    session: SessionId,
    directory: String,
    command: String,
    owner: Owner,
    recording: Recording,
}

pub(super) enum Owner {
    Tool,
    User,
    /// The process runs, although its message could not be stored.
    Nobody,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Exited,
    Killed,
}

impl Server {
    /// A repeated id runs the command again, and then fails.
    pub(super) fn run_user_command(
        &mut self,
        session: &SessionId,
        id: MessageId,
        command: String,
    ) -> Result<ShellId, Error> {
        self.record(session)?;
        if self.owner(&id).is_some() {
            self.spawn(session, &command, Owner::Nobody);
            return Err(Error::new(ErrorKind::Server, format!("{id} exists already")));
        }
        let mut run = ShellRun::new(self.spawn(session, &command, Owner::User), command);
        run.running = true;
        let shell = run.shell.clone();
        self.append(session, id, Body::Shell(Box::new(run)));
        Ok(shell)
    }

    pub(super) fn spawn(&mut self, session: &SessionId, command: &str, owner: Owner) -> ShellId {
        let id: ShellId = self.new_id("sh");
        let Some(record) = self.records.get(session) else { return id };
        let directory = record.info.directory.clone();
        let recording = terminal::run(command, &mut self.project, &directory, &record.environment);
        let process = Process {
            started: self.clock,
            ends: self.clock.after(recording.length + BEAT),
            session: session.clone(),
            directory,
            command: command.into(),
            owner,
            recording,
        };
        self.processes.insert(id.clone(), process);
        id
    }

    pub(super) fn running_shells(&self, directory: &str) -> Vec<RunningShell> {
        let running = |(id, process): (&ShellId, &Process)| {
            let mut shell = RunningShell::new(id.clone(), &process.command);
            shell.session = Some(process.session.clone());
            shell
        };
        self.processes.iter().filter(|(_, it)| it.directory == directory).map(running).collect()
    }

    pub(super) fn shell_output(&self, shell: &ShellId, offset: u64) -> Result<Reply, Error> {
        let process = self.processes.get(shell).ok_or_else(|| not_found("Shell", shell))?;
        let output = process.output_by(self.clock);
        let new = usize::try_from(offset).ok().and_then(|offset| output.get(offset..));
        Ok(Reply::ShellOutput(new.unwrap_or_default().into(), output.len() as u64))
    }

    pub(super) fn kill(&mut self, shell: &ShellId) -> Result<(), Error> {
        self.processes.get(shell).ok_or_else(|| not_found("Shell", shell))?;
        self.end_process(shell, Ending::Killed);
        Ok(())
    }

    pub(super) fn end_process(&mut self, shell: &ShellId, ending: Ending) {
        let Some(process) = self.processes.remove(shell) else { return };
        let mut run = ShellRun::new(shell.clone(), &process.command);
        match ending {
            Ending::Exited => {
                (run.exit, run.output) =
                    (Some(process.recording.exit), process.output_by(process.ends));
            }
            Ending::Killed => {
                (run.error, run.cut) = (Some(RunError::stop()), Some(Cut::new(0, None)))
            }
        }
        match process.owner {
            Owner::Tool => self.report_to_tool(&process.session, run),
            Owner::User => self.report_to_user(&process.session, run),
            Owner::Nobody => {}
        }
        self.clients.release(&Hold::Exit(shell.clone()));
    }

    fn report_to_tool(&mut self, session: &SessionId, run: ShellRun) {
        let Some(call) = self.take_call(session, &Wait::Process(run.shell)) else { return };
        let mut output = ToolOutput::new(run.output);
        output.details.exit = run.exit;
        self.finish_call(session, &call.id, run.error.map_or(Ok(output), Err));
    }

    /// The result also waits in the inbox for the agent, without waking it.
    fn report_to_user(&mut self, session: &SessionId, run: ShellRun) {
        let Some(record) = self.records.get_mut(session) else { return };
        for message in &mut record.messages {
            if let Body::Shell(stored) = &mut message.body
                && stored.shell == run.shell
            {
                **stored = run.clone();
            }
        }
        let note = format!(
            "The following shell command was executed by the user:\n\
             <shell id=\"{}\" command=\"{}\">\n{}\n</shell>",
            run.shell, run.command, run.output
        );
        self.emit(session, SessionEvent::ShellEnded(Box::new(run)));
        let id = self.new_id("msg");
        self.enqueue(session, id, InboxContent::Synthetic(note), Delivery::Steer);
    }
}

impl Process {
    fn output_by(&self, time: Tick) -> String {
        let printed = self.recording.output.iter();
        let due = printed.take_while(|(delay, _)| self.started.after(*delay) <= time);
        due.map(|(_, text)| text.as_str()).collect()
    }
}
