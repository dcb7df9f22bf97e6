//! Sending, and the composer's entries in the table of actions.

use egui::{Context, os::OperatingSystem};
use egui_agent_state::{
    backend::Capability,
    composer::{Content, SideQuestion, Submitted},
    model::Attachment,
};

use super::{Composer, chips::paste_label, focus, intake, notices::Remark};
use crate::{Action, Client, View};

pub(super) const ACTIONS: &[Action] = &[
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

pub(crate) fn can(client: &Client, view: &View, action: Action) -> Option<bool> {
    let (state, session) = (&client.state, view.selected());
    let draft = state.drafts.get(session);
    Some(match action {
        // Clearing an empty draft keeps its key from the text field and from the browser.
        Action::FocusComposer | Action::ClearPrompt => true,
        Action::AttachFile => state.supports(Capability::Attachments),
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
        _ => return None,
    })
}

pub(crate) fn perform(client: &mut Client, view: &mut View, ctx: &Context, action: Action) {
    let mut composer = Composer::new(client, view);
    match (action, composer.session.clone()) {
        (Action::FocusComposer, _) => focus(composer.view),
        (Action::ClearPrompt, _) => {
            composer.draft_mut().set(Content::default());
            composer.forget_remarks();
            focus(composer.view);
        }
        (Action::AttachFile, _) if composer.client.host.choose_files() => focus(composer.view),
        (Action::AttachFile, _) => intake::choose_files(composer.target(ctx)),
        (Action::SendOtherWay, _) => composer.send(ctx, true),
        (Action::ResumeQueue, Some(session)) => composer.client.state.resume_queue(&session),
        (Action::StopSession, Some(session)) => composer.client.state.stop(&session),
        (Action::SideQuestion, _) => composer.ask_aside(String::new(), Vec::new()),
        _ => return,
    }
    ctx.request_repaint();
}

impl Composer<'_> {
    pub(super) fn send(&mut self, ctx: &Context, other_way: bool) {
        ctx.request_repaint();
        self.view.composer.held_send = Some(other_way);
        self.find_mentions();
        if self.view.composer.intake.is_busy() || self.view.composer.mentions.is_searching() {
            return;
        }
        self.view.composer.held_send = None;
        let empty_token =
            self.draft().empty_token(|number| paste_label(&self.client.texts, number));
        let remark = empty_token.map(Remark::EmptyToken).filter(|it| !self.has_remarked(it));
        self.forget_remarks();
        if let Some(remark) = remark {
            return self.remark(remark);
        }
        match self.client.state.submit(self.session.as_ref(), other_way) {
            Submitted::Nothing => {}
            Submitted::Sent(session) => {
                if self.session.is_none() {
                    self.session = Some(session);
                    self.view.select(self.session.clone());
                }
                // On a phone the keyboard would close, with no key to bring it back.
                if !matches!(ctx.os(), OperatingSystem::Android | OperatingSystem::IOS) {
                    crate::timeline::focus(self.view);
                }
            }
            Submitted::SideQuestion(question, files) => self.ask_aside(question, files),
            Submitted::NeedsSession => self.remark(Remark::NeedsSession),
            Submitted::ProjectUnknown => self.remark(Remark::ProjectUnknown),
            Submitted::RevertStaged => self.remark(Remark::RevertStaged),
        }
    }

    fn ask_aside(&mut self, question: String, files: Vec<Attachment>) {
        if let Some(session) = self.session.clone() {
            let opened = SideQuestion::open(&mut self.client.state, session, question, files);
            self.view.composer.side_question = Some(opened);
            self.view.composer.focus_side_question = true;
        }
    }
}
