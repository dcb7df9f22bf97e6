//! The frames of the event stream.

use egui_agent_state::{
    backend::{Event, SessionEvent, StepEnd, StepEvent, TextKind, ToolEvent},
    model::{Body, Compaction, Message, MessageId, RunEnd, SessionId, Timestamp},
};
use serde_json::Value;

use super::{
    Fields as _, form,
    message::{body, retry, run_end, shell_run, tokens, tool_content, tool_details},
    model_ref, parse, permission,
    prompt::{delivery, inbox_item},
    session::{run_error, session_with_id},
};

/// What one frame means: at least one event, whatever it holds.
pub(crate) fn events(frame: &str) -> Vec<Event> {
    parse(frame).as_ref().and_then(read).unwrap_or_else(|| vec![Event::Unreadable])
}

fn read(json: &Value) -> Option<Vec<Event>> {
    let data = &json["data"];
    let (area, name) = json["type"].as_str()?.split_once('.').unwrap_or_default();
    // A response dates from when its model was asked, which is before this event.
    let started = data["started"].time().filter(|_| name == "step.started");
    let time = started.or(json["created"].time());
    let frame = Frame { json, data, time: time.unwrap_or_default() };
    let changes = match (area, name) {
        ("agent" | "model" | "provider" | "command" | "skill" | "config", "updated") => {
            return Some(vec![Event::CatalogChanged]);
        }
        // A folder that the server has only just opened has no branch until this event.
        ("vcs", "branch.updated") => return Some(vec![Event::WorktreesChanged]),
        ("permission", "asked") => vec![SessionEvent::Asked(permission(data)?)],
        ("permission", "replied") => vec![SessionEvent::Settled(data["requestID"].id()?)],
        ("form", "created") => vec![SessionEvent::Asked(form(&data["form"])?)],
        ("form", "replied" | "cancelled") => vec![SessionEvent::Settled(data["id"].id()?)],
        ("session", name) => frame.session_events(name)?,
        _ => Vec::new(),
    };
    if changes.is_empty() {
        return Some(vec![Event::Heartbeat]);
    }
    let session: SessionId = data["sessionID"].id().or(data["form"]["sessionID"].id())?;
    let time = time?;
    Some(changes.into_iter().map(|change| Event::Session(session.clone(), time, change)).collect())
}

struct Frame<'a> {
    json: &'a Value,
    data: &'a Value,
    time: Timestamp,
}

impl Frame<'_> {
    /// Empty for a kind that is unknown or of no interest; `None` if a known kind is unreadable.
    fn session_events(&self, name: &str) -> Option<Vec<SessionEvent>> {
        let data = self.data;
        Some(vec![match name {
            "created" => {
                let mut session = session_with_id(data["sessionID"].as_str()?, data)?;
                (session.created, session.updated) = (self.time, self.time);
                SessionEvent::Created(Box::new(session))
            }
            "forked" | "updated" | "unarchived" => SessionEvent::Changed,
            "renamed" => SessionEvent::Renamed(data["title"].owned()?),
            "deleted" => SessionEvent::Deleted,
            "viewed" => SessionEvent::Viewed(data["idle"].time()?),
            "usage.updated" => SessionEvent::Cost(data["cost"].as_f64()?),
            "execution.started" => SessionEvent::RunStarted,
            "execution.succeeded" => self.run_ended(run_end("succeeded", data)?)?,
            "execution.failed" => self.run_ended(run_end("failed", data)?)?,
            "execution.interrupted" => self.run_ended(run_end("interrupted", data)?)?,
            "inbox.enqueued" => {
                let id = data["inboxID"].as_str()?;
                SessionEvent::Enqueued(inbox_item(id, self.time, &data["item"])?)
            }
            "inbox.delivery.changed" => {
                SessionEvent::DeliveryChanged(data["inboxID"].id()?, delivery(&data["delivery"]))
            }
            "inbox.delivered" => SessionEvent::Delivered(data["inboxID"].id()?),
            "inbox.cancelled" => SessionEvent::Cancelled(data["inboxID"].id()?),
            "agent.selected" => self.appended(body("agent-switched", data)?)?,
            "model.selected" => self.appended(body("model-switched", data)?)?,
            "moved" => self.appended(body("location-switched", data)?)?,
            "instructions.updated" if data["text"].is_null() => return Some(Vec::new()),
            "synthetic" | "instructions.updated" | "skill.activated" => {
                self.appended(body("system", data)?)?
            }
            "shell.started" | "shell.ended" => {
                let shell = &data["shell"];
                let run = Box::new(shell_run(&shell["id"], shell, &data["output"])?);
                match name {
                    "shell.started" => self.appended(Body::Shell(run))?,
                    _ => SessionEvent::ShellEnded(run),
                }
            }
            "compaction.started" => self.compaction_started()?,
            "compaction.delta" => SessionEvent::CompactionDelta(data["text"].owned()?),
            "compaction.ended" | "compaction.failed" => {
                let mut compaction = Compaction::default();
                compaction.summary = data["text"].text();
                compaction.error = run_error(&data["error"]);
                let ended = SessionEvent::CompactionEnded(compaction);
                // A compaction that the user asked for can fail without having started.
                if name == "compaction.failed" && data["inputID"].is_string() {
                    return Some(vec![self.compaction_started()?, ended]);
                }
                ended
            }
            "revert.staged" => SessionEvent::RevertStaged(data["revert"]["messageID"].id()?),
            "revert.cleared" => SessionEvent::RevertCleared,
            "revert.committed" => SessionEvent::RevertCommitted(data["to"].id()?),
            // A message was rewritten, which takes reading it again.
            "message.content.updated" => return None,
            _ => {
                let in_step =
                    |event| Some(SessionEvent::Step(data["assistantMessageID"].id()?, event));
                return step_events(name, data)?.into_iter().map(in_step).collect();
            }
        }])
    }

    /// The id that the server gives a message which this event appends.
    fn message_id(&self) -> Option<MessageId> {
        Some(self.json["id"].as_str()?.replacen("evt_", "msg_", 1).into())
    }

    fn appended(&self, body: Body) -> Option<SessionEvent> {
        Some(SessionEvent::Appended(Message::new(self.message_id()?, self.time, body)))
    }

    fn run_ended(&self, end: RunEnd) -> Option<SessionEvent> {
        // Refusing a request without feedback ends the run this way, and stores no message.
        let stored = self.data["reason"] != "shutdown";
        Some(SessionEvent::RunEnded(end, Some(self.message_id()?).filter(|_| stored)))
    }

    fn compaction_started(&self) -> Option<SessionEvent> {
        let mut compaction = Compaction::default();
        compaction.running = true;
        let id = self.data["inputID"].id().or(self.message_id())?;
        Some(SessionEvent::Appended(Message::new(id, self.time, Body::Compaction(compaction))))
    }
}

fn step_events(name: &str, data: &Value) -> Option<Vec<StepEvent>> {
    let ordinal = || usize::try_from(data["ordinal"].as_u64()?).ok();
    let kind = if name.starts_with("reasoning") { TextKind::Reasoning } else { TextKind::Text };
    let tool = |event| Some(StepEvent::Tool(data["id"].owned()?, event));
    let details = || tool_details(&data["metadata"]);
    Some(vec![match name {
        "step.started" => StepEvent::Started(data["agent"].text(), model_ref(&data["model"])),
        "step.ended" | "step.failed" => {
            let mut end = StepEnd::default();
            end.error = run_error(&data["error"]);
            end.cost = data["cost"].as_f64().unwrap_or_default();
            end.tokens = tokens(&data["tokens"]);
            end.changed_files = data["files"].each(Value::owned);
            StepEvent::Ended(end)
        }
        "retry.scheduled" => StepEvent::Retrying(retry(data)?),
        "text.started" | "reasoning.started" => StepEvent::TextStarted(kind, ordinal()?),
        "text.delta" | "reasoning.delta" => {
            StepEvent::TextDelta(kind, ordinal()?, data["delta"].owned()?)
        }
        "text.ended" | "reasoning.ended" => {
            StepEvent::TextEnded(kind, ordinal()?, data["text"].owned()?)
        }
        "tool.input.started" => tool(ToolEvent::Started(data["name"].owned()?))?,
        "tool.called" => tool(ToolEvent::Called(data["input"].clone()))?,
        "tool.progress" => tool(ToolEvent::Progress(details()))?,
        "tool.success" => {
            let (text, files) = tool_content(data);
            tool(ToolEvent::Succeeded(text, files, details()))?
        }
        "tool.failed" => {
            let failed = tool(ToolEvent::Failed(run_error(&data["error"])?))?;
            if data["metadata"].is_object() {
                return Some(vec![tool(ToolEvent::Progress(details()))?, failed]);
            }
            failed
        }
        _ => return Some(Vec::new()),
    }])
}
