//! The texts of a message. Showing, copying, searching and speaking all start from this list.

use std::borrow::Cow;

use serde_json::Value;

use egui_agent_state::model::{Body, Message, Part, ToolCall};

use super::{
    Key, Parsed, Slot, ToolKind,
    tools::{argument, fenced, language_of, questions, tool_path, tool_subject},
};
use crate::content::parse::terminal::Terminal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Format {
    Markdown,
    Plain,
    Code,
    Diff,
    Terminal,
}

/// One text of a message. It never holds the bytes of an attachment.
pub(super) struct Piece<'a> {
    pub key: Key,
    pub format: Format,
    pub language: &'a str,
    pub text: Cow<'a, str>,
}

impl<'a> Piece<'a> {
    fn new(key: Key, format: Format, text: impl Into<Cow<'a, str>>) -> Self {
        Self { key, format, language: "", text: text.into() }
    }

    fn code(key: Key, language: &'a str, text: impl Into<Cow<'a, str>>) -> Self {
        Self { language, ..Self::new(key, Format::Code, text) }
    }

    fn markdown(&self) -> Cow<'_, str> {
        match self.format {
            Format::Markdown | Format::Plain => Cow::Borrowed(self.text.trim_end()),
            Format::Code => fenced(self.language, &self.text).into(),
            Format::Diff => fenced("diff", &self.text).into(),
            Format::Terminal => fenced("", &Terminal::new(&self.text).plain_text()).into(),
        }
    }
}

pub fn tool_at(message: &Message, part: usize) -> Option<&ToolCall> {
    let Body::Assistant(step) = &message.body else { return None };
    match step.parts.get(part)? {
        Part::Tool(call) => Some(call),
        _ => None,
    }
}

/// The text at `key`, if the message has one there.
pub(super) fn piece(message: &Message, key: Key) -> Option<Piece<'_>> {
    let new = |format, text| Some(Piece::new(key, format, text));
    match (&message.body, key.slot) {
        (Body::Assistant(step), _) => match (step.parts.get(key.part)?, key.slot) {
            (Part::Text(part) | Part::Reasoning(part), Slot::Text) => {
                new(Format::Markdown, &part.text)
            }
            (Part::Tool(call), _) => tool_piece(call, key),
            _ => None,
        },
        (Body::User(prompt), Slot::Text) => new(Format::Plain, &prompt.text),
        (Body::Shell(run), Slot::Header) => new(Format::Plain, &run.command),
        (Body::Shell(run), Slot::Command) => Some(Piece::code(key, "sh", &run.command)),
        (Body::Shell(run), Slot::Output) => new(Format::Terminal, &run.output),
        (Body::System(text), Slot::Text) => new(Format::Plain, text),
        (Body::Compaction(compaction), Slot::Text) => new(Format::Markdown, &compaction.summary),
        (Body::Unknown(unknown), Slot::Text) => new(Format::Plain, &unknown.text),
        _ => None,
    }
}

fn tool_piece(call: &ToolCall, key: Key) -> Option<Piece<'_>> {
    let language = || language_of(tool_path(call).unwrap_or_default());
    Some(match (key.slot, ToolKind::of(call)) {
        (Slot::Header, _) => Piece::new(key, Format::Plain, tool_subject(call)),
        (Slot::Command, _) => Piece::code(key, "sh", tool_subject(call)),
        (Slot::Input, _) => match &call.input {
            Value::String(partial) => Piece::code(key, "json", partial),
            input => Piece::code(key, "json", format!("{input:#}")),
        },
        (Slot::Diff(index, true), _) => {
            Piece::new(key, Format::Diff, &call.details.diffs.get(index)?.patch)
        }
        (Slot::Text, ToolKind::Write) => {
            Piece::code(key, language(), argument(call, &["content"])?)
        }
        (Slot::Text, ToolKind::Question) => {
            let lines = questions(call).enumerate().map(|(index, question)| {
                let answers = call.details.answers.get(index).into_iter().flatten();
                answers.fold(question.to_owned(), |text, answer| format!("{text}\n– {answer}"))
            });
            Piece::new(key, Format::Plain, lines.collect::<Vec<_>>().join("\n"))
        }
        (Slot::Output, ToolKind::Read) => Piece::code(key, language(), &call.output),
        (Slot::Output, ToolKind::Subagent | ToolKind::Skill) => {
            Piece::new(key, Format::Markdown, &call.output)
        }
        (Slot::Output, _) => Piece::new(key, Format::Terminal, &call.output),
        _ => return None,
    })
}

/// Whether a command is too long to be read in its header.
pub(super) fn needs_block(command: &str) -> bool {
    command.len() > 72 || command.trim().contains('\n')
}

/// The slots that make up a tool's body.
pub(super) fn tool_body(call: &ToolCall) -> Vec<Slot> {
    if !call.details.diffs.is_empty() {
        return (0..call.details.diffs.len()).map(|index| Slot::Diff(index, true)).collect();
    }
    match ToolKind::of(call) {
        ToolKind::Shell if needs_block(tool_subject(call)) => vec![Slot::Command, Slot::Output],
        ToolKind::Write if argument(call, &["content"]).is_some() => vec![Slot::Text],
        ToolKind::Question if questions(call).next().is_some() => vec![Slot::Text],
        _ => vec![Slot::Output],
    }
}

/// What user and agent said; with `details` also reasoning, tools and the server's notes.
pub(super) fn pieces(message: &Message, details: bool) -> impl Iterator<Item = Piece<'_>> {
    let mut keys = Vec::new();
    match &message.body {
        Body::Assistant(step) => {
            for (index, part) in step.parts.iter().enumerate() {
                match part {
                    Part::Text(_) => keys.push(Key::new(index, Slot::Text)),
                    Part::Reasoning(_) if details => keys.push(Key::new(index, Slot::Text)),
                    Part::Tool(call) if details => {
                        let body = tool_body(call);
                        if !body.contains(&Slot::Command) {
                            keys.push(Key::new(index, Slot::Header));
                        }
                        keys.extend(body.into_iter().map(|slot| Key::new(index, slot)));
                    }
                    _ => {}
                }
            }
        }
        Body::Shell(run) => {
            let command = if needs_block(&run.command) { Slot::Command } else { Slot::Header };
            keys.extend([Key::new(0, command), Key::new(0, Slot::Output)]);
        }
        Body::User(_) => keys.push(Key::new(0, Slot::Text)),
        _ if details => keys.push(Key::new(0, Slot::Text)),
        _ => {}
    }
    keys.into_iter().filter_map(|key| piece(message, key)).filter(|piece| !is_blank(&piece.text))
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// A message as Markdown.
pub fn message_text(message: &Message, details: bool) -> String {
    let texts = pieces(message, details).map(|piece| piece.markdown().into_owned());
    texts.collect::<Vec<_>>().join("\n\n")
}

/// A message without its markup, for a voice.
pub fn spoken_text(message: &Message) -> String {
    let rows = pieces(message, false).flat_map(|piece| {
        let parsed = Parsed::new(&piece);
        (0..parsed.rows()).map(move |index| parsed.plain_text(index))
    });
    rows.collect::<Vec<_>>().join("\n")
}
