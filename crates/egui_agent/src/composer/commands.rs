//! Sending, and the composer's entries in the table of actions.

use egui::{Context, os::OperatingSystem};
use egui_agent_state::{
    HostEvent,
    backend::Capability,
    drafts::{Content, SideQuestion, Submitted},
    model::Attachment,
};

use super::{ComposerView, Editor, chips::paste_label, intake, notices::Remark};
use crate::{
    Action,
    base::{ActionPlace, Command, PanelContext, Situation},
};

pub(crate) const ACTIONS: &[Action] = &[
    Action::FocusComposer,
    Action::ClearPrompt,
    Action::AttachFile,
    Action::SendOtherWay,
    Action::ResumeQueue,
    Action::SideQuestion,
    Action::StopSession,
];

/// These act on the text typed up to their key, so only the composer may take that key.
pub(crate) const IN_TYPING_ORDER: &[Action] = &[Action::SendOtherWay, Action::ClearPrompt];

pub(crate) fn can(now: Situation<'_>, action: Action) -> bool {
    let (state, session) = (now.state, now.selected);
    let draft = state.draft(session);
    match action {
        // Clearing an empty draft keeps its key from the text field and from the browser.
        Action::FocusComposer | Action::ClearPrompt => true,
        Action::AttachFile => super::files::takes_files(state),
        Action::SendOtherWay => {
            state.other_delivery(session).is_some() && !draft.content().is_blank()
        }
        Action::ResumeQueue => {
            session.is_some_and(|id| state.queue_paused(id) && !state.queue_locked(id))
        }
        Action::SideQuestion => session.is_some() && state.supports(Capability::SideQuestion),
        Action::StopSession => {
            session.is_some_and(|id| state.is_busy(id)) && state.supports(Capability::Stop)
        }
        _ => false,
    }
}

impl ComposerView {
    pub fn perform(&mut self, ctx: &Context, cx: &mut PanelContext<'_>, action: Action) {
        Editor::new(cx, self).perform(ctx, action);
    }

    pub fn refuse_command(&mut self, cx: &mut PanelContext<'_>, action: Action) {
        Editor::new(cx, self).remark(Remark::NotNow(action));
    }
}

impl Editor<'_, '_> {
    pub(super) fn perform(&mut self, ctx: &Context, action: Action) {
        match (action, self.session.clone()) {
            (Action::FocusComposer, _) => self.view.focus(),
            (Action::ClearPrompt, _) => {
                self.draft_mut().set(Content::default());
                self.forget_remarks();
                self.view.focus();
            }
            (Action::AttachFile, _) if self.cx.host.choose_files() => {
                self.cx.push(Command::AwaitFiles);
                self.view.focus();
            }
            (Action::AttachFile, _) => intake::choose_files(self.target(ctx)),
            (Action::SendOtherWay, _) => self.send(ctx, true),
            (Action::ResumeQueue, Some(session)) => self.cx.state.resume_queue(&session),
            (Action::StopSession, Some(session)) => self.cx.state.stop(&session),
            (Action::SideQuestion, _) => self.ask_aside(String::new(), Vec::new()),
            _ => return,
        }
        ctx.request_repaint();
    }

    pub(super) fn send(&mut self, ctx: &Context, other_way: bool) {
        ctx.request_repaint();
        self.view.held_send = Some(other_way);
        self.find_mentions();
        if self.view.intake.is_busy() || self.view.mentions.is_searching() {
            return;
        }
        self.view.held_send = None;
        let empty_token = self.draft().empty_token(|number| paste_label(self.cx.texts, number));
        let remark = empty_token.map(Remark::EmptyToken).filter(|it| !self.has_remarked(it));
        self.forget_remarks();
        if let Some(remark) = remark {
            return self.remark(remark);
        }
        if let Some(name) = self.host_command() {
            let typed = self.cx.state.take_command(self.session.as_ref());
            let text = typed.trim_start().get(1 + name.len()..).unwrap_or_default().trim();
            return self.cx.state.emit(HostEvent::action(name, self.session.clone(), None, text));
        }
        if let Some(action) = self.built_in_command() {
            return self.cx.push(Command::PerformTyped(action));
        }
        match self.cx.state.submit(self.session.as_ref(), other_way) {
            Submitted::Sent(session) => {
                if self.session.is_none() {
                    self.select(Some(session));
                }
                // On a phone the keyboard would close, with no key to bring it back.
                if !matches!(ctx.os(), OperatingSystem::Android | OperatingSystem::IOS) {
                    self.cx.push(Command::FocusTimeline);
                }
            }
            Submitted::SideQuestion(question, files) => self.ask_aside(question, files),
            Submitted::NeedsSession => self.remark(Remark::NeedsSession),
            Submitted::ProjectUnknown => self.remark(Remark::ProjectUnknown),
            Submitted::RevertStaged => self.remark(Remark::RevertStaged),
            _ => {}
        }
    }

    /// What follows the slash of a draft that could be a command.
    fn after_slash(&self) -> Option<&str> {
        let draft = Some(self.draft()).filter(|it| !it.is_shell() && it.editing().is_none())?;
        draft.text().trim().strip_prefix('/')
    }

    /// The name of the host's command that the draft begins with.
    fn host_command(&self) -> Option<String> {
        let name = self.after_slash()?.split(char::is_whitespace).next()?;
        self.cx.setup.actions_in(ActionPlace::Command).any(|it| it.id == name).then(|| name.into())
    }

    /// With more text after its name, it is a prompt.
    fn built_in_command(&self) -> Option<Action> {
        let typed = self.after_slash()?;
        let all = super::built_in::commands(self.cx, self.cx.state.catalog(self.session.as_ref())?);
        all.into_iter()
            .find_map(|(name, action)| name.eq_ignore_ascii_case(typed).then_some(action))
    }

    fn ask_aside(&mut self, question: String, files: Vec<Attachment>) {
        if let Some(session) = self.session.clone() {
            let opened = SideQuestion::open(&mut *self.cx.state, session, question, files);
            self.view.side_question = Some(opened);
            self.view.focus_side_question = true;
        }
    }
}
