//! The quiet lines that open: tools, reasoning, commands, notes and runs of tool calls.

use std::time::Duration;

use egui::{Color32, CursorIcon, Rect, Sense, Ui, Vec2, WidgetInfo, accesskit::Role, pos2, vec2};
use egui_agent_state::{
    model::{Body, Message, Part, SessionId, Timestamp, ToolCall},
    timeline::{ToolKind, one_line, relative_path},
};

use super::{
    Command,
    canvas::Canvas,
    rules::{RowId, is_running, tool_at, tool_path, tool_subject},
};
use crate::look::{Icon, controls};

const SUBJECT_CHARS: usize = 200;

struct Line {
    icon: Icon,
    title: String,
    subject: String,
    /// Short results, such as an exit code or a duration.
    facts: Vec<(String, Color32)>,
    running: bool,
    failed: bool,
}

impl Line {
    fn new(icon: Icon, title: String) -> Self {
        Self {
            icon,
            title,
            subject: String::new(),
            facts: Vec::new(),
            running: false,
            failed: false,
        }
    }

    fn name(&self) -> String {
        let facts = self.facts.iter().map(|(fact, _)| fact);
        let start = format!("{} {}", self.title, self.subject).trim_end().to_owned();
        facts.fold(start, |name, fact| format!("{name}, {fact}"))
    }
}

/// The icon and the Fluent id of a kind of tool.
pub(super) fn tool_look(kind: ToolKind) -> (Icon, &'static str) {
    match kind {
        ToolKind::Shell => (Icon::Terminal, "timeline-tool-shell"),
        ToolKind::Read => (Icon::FileText, "timeline-tool-read"),
        ToolKind::Edit => (Icon::Edit, "timeline-tool-edit"),
        ToolKind::Write => (Icon::File, "timeline-tool-write"),
        ToolKind::Grep => (Icon::Search, "timeline-tool-grep"),
        ToolKind::Glob => (Icon::Folder, "timeline-tool-glob"),
        ToolKind::Web => (Icon::Globe, "timeline-tool-web"),
        ToolKind::Skill => (Icon::Skill, "timeline-tool-skill"),
        ToolKind::Subagent => (Icon::Agent, "timeline-tool-subagent"),
        ToolKind::Question => (Icon::Question, "timeline-tool-question"),
        ToolKind::Other => (Icon::Tool, "timeline-tool-other"),
    }
}

impl Canvas<'_> {
    pub(super) fn header(&mut self, ui: &Ui, rect: Rect, id: RowId, message: &Message, open: bool) {
        let line = self.describe(ui, id, message);
        let call = tool_at(message, id.key.part);
        let button = rect.with_min_x(rect.right() - rect.height());
        let mut room = rect;
        let child = call.and_then(|call| self.child_session(call));
        let path = call.and_then(tool_path);
        let process = match &message.body {
            Body::Shell(run) if run.running => Some(&run.shell),
            _ => None,
        };
        if child.is_some() || path.is_some() || process.is_some() {
            room.max.x = button.left();
        }
        let header =
            self.line(ui, room, id, &line, Some(open), call.is_some() || process.is_some());

        let button_id = self.widget_id(id).with("button");
        let clicked = |icon, name| {
            controls::icon_button_at(ui, button, button_id, icon, &self.texts.get(name)).clicked()
        };
        let near =
            header || ui.rect_contains_pointer(rect) || ui.memory(|it| it.has_focus(button_id));
        if let Some(child) = child.filter(|_| clicked(Icon::ArrowRight, "timeline-open-session")) {
            self.commands.push(Command::Select(child));
        } else if let Some(shell) = process.filter(|_| clicked(Icon::Stop, "timeline-stop-command"))
        {
            self.commands.push(Command::KillShell(shell.clone()));
        } else if let Some(path) =
            path.filter(|_| near && clicked(Icon::ExternalLink, "timeline-open-file"))
        {
            self.commands.push(Command::OpenFile(path.to_owned(), None));
        }
    }

    pub(super) fn run(&mut self, ui: &Ui, rect: Rect, id: RowId, calls: usize, open: bool) {
        let title = self.texts.with("timeline-tool-calls", &[("count", calls.into())]);
        self.line(ui, rect, id, &Line::new(Icon::Tool, title), Some(open), false);
    }

    pub(super) fn switch(&mut self, ui: &Ui, rect: Rect, id: RowId, message: &Message) {
        let (icon, title, subject) = match &message.body {
            Body::AgentSwitched(agent) => {
                (Icon::Agent, "timeline-agent-switched", self.agent_name(agent))
            }
            Body::ModelSwitched(model) => {
                (Icon::Sliders, "timeline-model-switched", self.model_name(model))
            }
            Body::Moved(folder) => (Icon::Folder, "timeline-moved", folder.clone()),
            _ => return,
        };
        let line = Line { subject, ..Line::new(icon, self.texts.get(title)) };
        self.line(ui, rect, id, &line, None, false);
    }

    /// A line that only says something.
    pub(super) fn status(&mut self, ui: &Ui, rect: Rect, id: RowId, icon: Icon, text: &str) {
        let running = icon == Icon::CircleDot;
        let line = Line { running, ..Line::new(icon, self.texts.get(text)) };
        self.line(ui, rect, id, &line, None, false);
    }

    fn child_session(&self, call: &ToolCall) -> Option<SessionId> {
        call.details.session.clone().or_else(|| {
            // A history that is read in mid-run does not name it yet.
            let state = self.source.state;
            (ToolKind::of(call) == ToolKind::Subagent && is_running(call)).then_some(())?;
            let mut busy = state
                .sessions()
                .descendants(self.source.session)
                .into_iter()
                .filter(|id| state.is_busy(id));
            busy.next().filter(|_| busy.next().is_none())
        })
    }

    fn describe(&self, ui: &Ui, id: RowId, message: &Message) -> Line {
        let text = |id| self.texts.get(id);
        match &message.body {
            Body::Assistant(step) => match step.parts.get(id.key.part) {
                Some(Part::Tool(call)) => self.describe_tool(ui, call),
                Some(Part::Reasoning(part)) => {
                    let mut line = Line::new(Icon::Thinking, text("timeline-reasoning"));
                    line.running = part.streaming && self.busy;
                    self.add_duration(ui, &mut line, part.started, part.completed);
                    line
                }
                _ => Line::new(Icon::Info, String::new()),
            },
            Body::Shell(run) => {
                let mut line = Line::new(Icon::Terminal, text("timeline-tool-shell"));
                line.subject = one_line(&run.command, SUBJECT_CHARS);
                line.running = run.running;
                self.add_exit(&mut line, run.exit);
                self.add_duration(ui, &mut line, Some(message.created), None);
                line
            }
            Body::Compaction(compaction) => {
                let running = compaction.running && self.busy;
                let title = if running { "timeline-compacting" } else { "timeline-compacted" };
                Line {
                    running,
                    failed: compaction.error.is_some(),
                    ..Line::new(Icon::Compact, text(title))
                }
            }
            Body::Unknown(unknown) => Line {
                subject: one_line(&unknown.kind, SUBJECT_CHARS),
                ..Line::new(Icon::Info, text("timeline-unknown"))
            },
            _ => Line::new(Icon::Info, text("timeline-system")),
        }
    }

    fn describe_tool(&self, ui: &Ui, call: &ToolCall) -> Line {
        let kind = ToolKind::of(call);
        let (icon, title) = tool_look(kind);
        let title = match kind {
            ToolKind::Other => one_line(&call.name, 40),
            _ => self.texts.get(title),
        };
        let mut line = Line::new(icon, title);
        let subject = tool_path(call).map(|path| relative_path(path, self.column.directory()));
        line.subject = one_line(subject.unwrap_or(tool_subject(call)), SUBJECT_CHARS);
        line.running = is_running(call) && self.busy;
        line.failed = call.failure().is_some();
        if line.failed {
            line.facts.push((self.texts.get("timeline-failed"), self.tokens.danger));
        } else if call.error.is_some() {
            line.facts.push((self.texts.get("timeline-call-stopped"), self.tokens.muted));
        }
        if let Some(count) = call.details.matches {
            let matches = self.texts.with("timeline-matches", &[("count", count.into())]);
            line.facts.push((matches, self.tokens.muted));
        }
        if !call.details.diffs.is_empty() {
            let diffs = call.details.diffs.iter();
            let added = diffs.clone().map(|diff| u64::from(diff.additions)).sum();
            let removed = diffs.map(|diff| u64::from(diff.deletions)).sum();
            line.facts.push((format!("+{}", self.texts.number(added)), self.tokens.success));
            line.facts.push((format!("-{}", self.texts.number(removed)), self.tokens.danger));
        }
        self.add_exit(&mut line, call.details.exit);
        self.add_duration(ui, &mut line, call.started, call.completed);
        line
    }

    fn add_exit(&self, line: &mut Line, exit: Option<i64>) {
        if let Some(code) = exit {
            let text = self.texts.with("timeline-exit-code", &[("code", code.to_string().into())]);
            line.facts.push((text, if code == 0 { self.tokens.muted } else { self.tokens.danger }));
        }
    }

    fn add_duration(
        &self,
        ui: &Ui,
        line: &mut Line,
        start: Option<Timestamp>,
        end: Option<Timestamp>,
    ) {
        let end = end.or_else(|| line.running.then(|| self.source.state.server_now()));
        let Some(span) = end.zip(start).map(|(end, start)| end.since(start)) else { return };
        if line.running {
            let until_next_second = Duration::from_millis(1000 - u64::from(span.subsec_millis()));
            super::wake_after(ui.ctx(), until_next_second);
        }
        if span.as_secs() > 0 {
            line.facts.push((self.texts.duration(span), self.tokens.muted));
        }
    }

    /// Draws a line, which opens and closes if `open` is given. True if it has the focus.
    fn line(
        &mut self,
        ui: &Ui,
        rect: Rect,
        id: RowId,
        line: &Line,
        open: Option<bool>,
        tool: bool,
    ) -> bool {
        let tokens = self.tokens;
        let sense = if open.is_some() { Sense::click() } else { Sense::hover() };
        let response = ui.interact(rect, self.widget_id(id), sense);
        let role = if open.is_some() { Role::Button } else { Role::Label };
        response.widget_info(|| WidgetInfo::labeled(role, true, line.name()));
        let lit = open.is_some() && response.hovered();
        if let Some(open) = open {
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_expanded(open));
            controls::focus_ring(ui, &response);
        }
        if lit {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        if response.clicked() {
            self.commands.push(Command::Toggle(id));
        }

        let painter = ui.painter();
        let size = tokens.icon_size - 2.0;
        let square = |left: f32| {
            Rect::from_min_size(pos2(left, rect.center().y - size / 2.0), Vec2::splat(size))
        };
        let icon_colour = match (line.failed, line.running) {
            (true, _) => tokens.danger,
            (_, true) => tokens.accent,
            _ => tokens.muted,
        };
        line.icon.paint(painter, square(rect.left()), icon_colour);

        const SPACE: f32 = 8.0;
        let mut left = rect.left() + size + SPACE;
        let right = rect.right() - size;
        let facts: Vec<_> = (line.facts.iter())
            .map(|(fact, colour)| {
                (controls::one_line(ui, fact, &tokens.small, rect.width()), *colour)
            })
            .collect();
        let right = right - facts.iter().map(|(fact, _)| fact.size().x + SPACE).sum::<f32>();
        let title_colour = match (lit, tool) {
            (true, _) => tokens.strong,
            (_, true) => tokens.text,
            _ => tokens.muted,
        };
        let subject_colour = if lit { tokens.text } else { tokens.muted };
        let mut matched = false;
        for (text, colour) in [(&line.title, title_colour), (&line.subject, subject_colour)] {
            if !text.is_empty() && left + SPACE < right {
                let galley = controls::one_line(ui, text, &tokens.label, right - left - SPACE);
                let at = pos2(left, rect.center().y);
                if std::mem::replace(&mut matched, true)
                    && self.current_hit.is_some_and(|(row, _)| row == id)
                {
                    let area =
                        Rect::from_min_size(at - vec2(0.0, galley.size().y / 2.0), galley.size());
                    painter.rect_filled(area.expand(1.0), 2, tokens.current_hit);
                }
                left += galley.size().x + SPACE;
                controls::paint_line(painter, at, galley, colour);
            }
        }
        for (galley, colour) in facts {
            let at = pos2(left, rect.center().y);
            left += galley.size().x + SPACE;
            controls::paint_line(painter, at, galley, colour);
        }
        if let Some(open) = open {
            let chevron = if open { Icon::ChevronDown } else { Icon::ChevronRight };
            chevron.paint(painter, square(left - SPACE / 2.0), subject_colour);
        }
        response.has_focus()
    }
}
