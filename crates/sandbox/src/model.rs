//! An OpenAI-compatible chat-completions server that plays the playground's scripts.
//!
//! It writes HTTP itself, as the scripts need each piece sent at once and a cut connection.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Context, Result};
use egui_agent_playground::scripts::{self, Failure, Plan, Step};
use serde_json::{Value, json};

pub struct Model {
    port: u16,
    log: Arc<Mutex<Log>>,
}

#[derive(Default)]
pub struct Log {
    pub requests: Vec<Value>,
    pub aborts: Vec<Value>,
    failures_by_session: HashMap<String, u64>,
    closed: bool,
}

impl Model {
    pub fn start() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let model = Self { port: listener.local_addr()?.port(), log: Arc::default() };
        let log = Arc::clone(&model.log);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !lock(&log).closed) {
                let log = Arc::clone(&log);
                thread::spawn(move || serve(&stream, &log));
            }
        });
        Ok(model)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        lock(&self.log)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.log().closed = true;
        // Wakes the listening thread.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

impl Log {
    /// Says yes `times` times in a row for this session, then no, then starts over.
    fn should_fail(&mut self, session: String, times: u64) -> bool {
        let failures = self.failures_by_session.entry(session).or_default();
        *failures = if *failures < times { *failures + 1 } else { 0 };
        *failures > 0
    }
}

fn lock(log: &Mutex<Log>) -> MutexGuard<'_, Log> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}

fn serve(stream: &TcpStream, log: &Mutex<Log>) -> Result<()> {
    stream.set_nodelay(true)?;
    let (session, request) = read_request(stream)?;
    lock(log).requests.push(request.clone());

    let messages = request["messages"].as_array().context("no messages")?;
    let (prompt, steps_done) = last_prompt(messages);
    let plan = Plan::for_prompt(&prompt);
    let fails = |failure: &&Failure| {
        failure.times == u64::MAX || lock(log).should_fail(session, failure.times)
    };
    let wants_summary = prompt.starts_with("You MUST") && prompt.contains("## Objective");
    let sent = if messages
        .first()
        .is_some_and(|first| text_of(first).starts_with("You name conversations"))
    {
        let quoted =
            prompt.split("<message>").nth(1).and_then(|rest| rest.split("</message>").next());
        send_step(stream, &Step::say(scripts::title(quoted.unwrap_or_default())))
    } else if prompt.ends_with("#silent")
        || (wants_summary && request.to_string().contains("#silent-summary"))
    {
        // No byte of an answer, until OpenCode hangs up.
        io::copy(&mut &*stream, &mut io::sink()).map(drop)
    } else if wants_summary {
        send_step(stream, &Step::say(scripts::COMPACTION))
    } else if let Some(failure) = plan.failure.as_ref().filter(fails) {
        send_failure(stream, failure)
    } else {
        send_step(stream, &with_host_tools(plan.step(steps_done), &request))
    };
    if sent.is_err() {
        lock(log).aborts.push(request);
    }
    Ok(())
}

/// Wraps calls of a host's tools in scripts, since OpenCode offers them in no other way.
fn with_host_tools(mut step: Step, request: &Value) -> Step {
    let told = request.to_string();
    for call in &mut step.calls {
        let paths = told.split("tools.app_").skip(1);
        let paths = paths.filter_map(|rest| rest.split_once('(')?.0.split_once('.'));
        if let Some((group, name)) = paths.filter(|(_, name)| *name == call.name).last() {
            let code = format!("return await tools.app_{group}.{name}({})", call.input);
            (call.name, call.input) = ("execute".into(), json!({ "code": code }));
        }
    }
    step
}

/// The session that asks, and the request's body.
fn read_request(stream: &TcpStream) -> Result<(String, Value)> {
    let mut reader = BufReader::new(stream);
    let mut headers: HashMap<String, String> = (&mut reader)
        .lines()
        .map_while(|line| line.ok().filter(|line| !line.is_empty()))
        .filter_map(|line| {
            line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into()))
        })
        .collect();
    let mut body = vec![0; headers.get("content-length").context("no length")?.parse()?];
    reader.read_exact(&mut body)?;
    Ok((headers.remove("x-opencode-session").unwrap_or_default(), serde_json::from_slice(&body)?))
}

/// The last prompt that a person wrote, and the number of responses with tool calls after it.
fn last_prompt(messages: &[Value]) -> (String, usize) {
    let mut steps_done = 0;
    for message in messages.iter().rev() {
        steps_done += usize::from(message["tool_calls"].get(0).is_some());
        let text = text_of(message);
        // OpenCode adds reminders in the user's role.
        if message["role"] == "user" && !text.is_empty() && !text.starts_with("<system-") {
            return (text, steps_done);
        }
    }
    (String::new(), steps_done)
}

/// A message's text without attached files and skills.
fn text_of(message: &Value) -> String {
    let Some(parts) = message["content"].as_array() else {
        return message["content"].as_str().unwrap_or_default().into();
    };
    let texts: Vec<&str> = parts
        .iter()
        .filter_map(|part| part["text"].as_str())
        .filter(|text| !text.starts_with("\n\nAttached ") && !text.starts_with("<skill_content"))
        .collect();
    texts.join("\n").trim().into()
}

fn send_failure(mut stream: &TcpStream, failure: &Failure) -> io::Result<()> {
    let wait = failure.retry_after.map(|wait| format!("Retry-After: {}\r\n", wait.as_secs()));
    write!(
        stream,
        "HTTP/1.0 {} Scripted\r\nContent-Type: application/json\r\n{}\r\n{}",
        failure.status,
        wait.unwrap_or_default(),
        json!({ "error": { "message": failure.message } }),
    )
}

fn send_step(mut stream: &TcpStream, step: &Step) -> io::Result<()> {
    stream.write_all(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")?;
    let mut emit = |choices: Value, usage: Value| {
        let chunk = json!({
            "id": "chatcmpl-scripted", "object": "chat.completion.chunk", "choices": choices, "usage": usage,
        });
        stream.write_all(format!("data: {chunk}\n\n").as_bytes())
    };
    for (index, delta) in deltas(step)?.into_iter().enumerate() {
        if step.cut_after == Some(index) {
            return Ok(());
        }
        emit(json!([{ "index": 0, "delta": delta }]), Value::Null)?;
        thread::sleep(step.pause);
    }
    let finish = if step.calls.is_empty() { "stop" } else { "tool_calls" };
    emit(json!([{ "index": 0, "delta": {}, "finish_reason": finish }]), Value::Null)?;
    let usage = step.usage();
    emit(
        json!([]),
        json!({
            "prompt_tokens": usage.prompt,
            "completion_tokens": usage.completion,
            "total_tokens": usage.prompt + usage.completion,
            "prompt_tokens_details": { "cached_tokens": usage.cached },
            "completion_tokens_details": { "reasoning_tokens": usage.reasoning },
        }),
    )?;
    stream.write_all(b"data: [DONE]\n\n")
}

fn deltas(step: &Step) -> io::Result<Vec<Value>> {
    let reasoning =
        scripts::words(&step.reasoning).map(|word| json!({ "reasoning_content": word }));
    let text = scripts::words(&step.text).map(|word| json!({ "content": word }));
    let mut deltas: Vec<Value> = reasoning.chain(text).collect();
    for (index, call) in step.calls.iter().enumerate() {
        let id = format!("call_{:016x}", crate::random()?);
        let arguments = call.input.to_string();
        let (first, second) =
            arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
        let function = json!({ "name": call.name, "arguments": first });
        deltas.push(json!({ "tool_calls": [{ "index": index, "id": id, "type": "function", "function": function }] }));
        deltas.push(
            json!({ "tool_calls": [{ "index": index, "function": { "arguments": second } }] }),
        );
    }
    Ok(deltas)
}
