//! Which of OpenCode's routes serve each request.

use egui_agent_state::{
    backend::{Error, ErrorKind, Reply, Request},
    model::{Catalog, Cursor, Decision, MessageId, Prompt, SessionId, Worktree},
};
use futures_util::future::{join_all, try_join, try_join3};
use reqwest::Method;
use serde_json::{Map, Value, json};

use crate::{
    connect::Server,
    http::{Answer, Http, LOCATION, malformed},
    paging::PageQuery,
    wire::{self, Fields as _, encode},
};

const SESSIONS_PER_PAGE: usize = 500;

pub(crate) async fn perform(server: &Server, request: Request) -> Result<Reply, Error> {
    let http = &server.http;
    Ok(match &request {
        Request::Sessions { cursor, .. } => sessions(server, cursor.as_ref()).await?,
        Request::Session { session, .. } => {
            session_reply(http.get(&["session", session.as_str()], &[]).await?)?
        }
        Request::ActiveSessions => {
            let ids = |data: &Value| {
                Some(data.as_object()?.keys().map(|id| id.as_str().into()).collect())
            };
            Reply::ActiveSessions(http.get(&["session", "active"], &[]).await?.data(ids)?)
        }
        Request::Messages { session, start, limit, .. } => {
            let page = PageQuery::new(start, *limit)?;
            let query = [("limit", &*page.limit.to_string()), page.start()];
            let answer = http.get(&["session", session.as_str(), "message"], &query).await?;
            Reply::Messages(page.read(answer.text())?)
        }
        Request::Message { session, id, .. } => {
            let path = ["session", session.as_str(), "message", id.as_str()];
            Reply::Message(http.get(&path, &[]).await?.data(wire::known_message)?)
        }
        Request::Inbox { session, .. } => {
            let answer = http.get(&["session", session.as_str(), "inbox"], &[]).await?;
            Reply::Inbox(answer.list(wire::listed_inbox_item)?)
        }
        Request::Asks { session, .. } => {
            let get =
                |kind| async move { http.get(&["session", session.as_str(), kind], &[]).await };
            let (permissions, forms) = try_join(get("permission"), get("form")).await?;
            Reply::Asks([permissions.list(wire::permission)?, forms.list(wire::form)?].concat())
        }
        Request::Catalog { directory, .. } => Reply::Catalog(catalog(http, directory).await?),
        Request::Worktrees => Reply::Worktrees(worktrees(server).await?),
        Request::FindFiles { directory, query, limit, .. } => {
            let limit = (*limit).max(1).to_string();
            let query = [(LOCATION, &**directory), ("query", query), ("limit", &limit)];
            let answer = http.get(&["fs", "find"], &query).await?;
            let mut paths = answer.list(|entry| entry["path"].owned())?;
            // The folder itself is listed under the name of the system's root.
            paths.retain(|path| path != "/");
            Reply::Paths(paths)
        }
        Request::RunningShells { directory, .. } => {
            let answer = http.get(&["shell"], &[(LOCATION, directory)]).await?;
            Reply::RunningShells(answer.list(wire::running_shell)?)
        }
        Request::ShellOutput { directory, shell, offset, .. } => {
            let query = [(LOCATION, &**directory), ("cursor", &offset.to_string())];
            http.get(&["shell", shell.as_str(), "output"], &query).await?.data(|data| {
                Some(Reply::ShellOutput(data["output"].owned()?, data["cursor"].count()?))
            })?
        }
        Request::Diff { session, from, .. } => diff(http, session, from).await?,
        Request::SideQuestion { session, question, .. } => {
            let answer = post(http, session, "generate", json!({ "prompt": question })).await?;
            Reply::Text(answer.data(|data| data["text"].owned())?)
        }
        Request::CreateSession { session, directory, .. } => {
            let body = json!({ "id": session, "location": { "directory": directory } });
            session_reply(http.call(Method::POST, &["session"], &[], Some(body)).await?)?
        }
        Request::Fork { session, before, .. } => {
            let body = before.as_ref().map_or(json!({}), |before| json!({ "before": before }));
            session_reply(post(http, session, "fork", body).await?)?
        }
        request => {
            write(http, request).await?.accepted()?;
            Reply::Done
        }
    })
}

/// The requests whose reply is `Done`.
async fn write(http: &Http, request: &Request) -> Result<Answer, Error> {
    let (method, session, path, body): (_, _, &[&str], _) = match request {
        Request::Rename { session, title, .. } => {
            (Method::PATCH, session, &[], json!({ "title": title }))
        }
        Request::Delete { session, .. } => (Method::DELETE, session, &[], Value::Null),
        Request::MarkViewed { session, idle, .. } => {
            (Method::POST, session, &["view"], json!({ "idle": idle }))
        }
        Request::SetAgent { session, agent, .. } => {
            (Method::POST, session, &["agent"], json!({ "agent": agent }))
        }
        Request::SetModel { session, model, .. } => {
            (Method::POST, session, &["model"], json!({ "model": encode::model(model) }))
        }
        Request::SetEnvironment { session, variables, .. } => {
            let variables: Map<_, _> =
                variables.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
            (Method::PUT, session, &["environment"], json!({ "variables": variables }))
        }
        Request::Prompt { session, id, prompt, delivery, .. } => (
            Method::POST,
            session,
            &["prompt"],
            encode::prompt(("id", id.as_str()), prompt, *delivery)?,
        ),
        Request::Command { session, name, arguments, files, agents, skills, delivery, .. } => {
            let mut input = Prompt::new(arguments);
            (input.files, input.agents, input.skills) =
                (files.clone(), agents.clone(), skills.clone());
            let body = encode::prompt(("name", name), &input, *delivery)?;
            (Method::POST, session, &["command"], body)
        }
        Request::Shell { session, id, command, .. } => {
            (Method::POST, session, &["shell"], json!({ "id": id, "command": command }))
        }
        Request::KillShell { directory, shell, .. } => {
            let path = ["shell", shell.as_str()];
            return http.call(Method::DELETE, &path, &[(LOCATION, directory)], None).await;
        }
        Request::SetDelivery { session, id, delivery, .. } => {
            let body = json!({ "delivery": encode::delivery(*delivery) });
            (Method::PATCH, session, &["inbox", id.as_str()], body)
        }
        Request::CancelInbox { session, id, .. } => {
            (Method::DELETE, session, &["inbox", id.as_str()], Value::Null)
        }
        Request::Interrupt { session, .. } => (Method::POST, session, &["interrupt"], Value::Null),
        Request::Compact { session, .. } => (Method::POST, session, &["compact"], json!({})),
        Request::StageRevert { session, from, files, .. } => {
            let body = json!({ "messageID": from, "files": files });
            (Method::POST, session, &["revert", "stage"], body)
        }
        Request::ClearRevert { session, .. } => (Method::DELETE, session, &["revert"], Value::Null),
        Request::Decide { session, id, decision, .. } => {
            let body = match decision {
                Decision::Once => json!({ "decision": "once" }),
                Decision::Always => json!({ "decision": "always" }),
                Decision::Deny(Some(text)) => json!({ "decision": "reject", "message": text }),
                _ => json!({ "decision": "reject" }),
            };
            (Method::POST, session, &["permission", id.as_str(), "reply"], body)
        }
        Request::AnswerForm { session, id, answers, .. } => {
            (Method::POST, session, &["form", id.as_str(), "reply"], json!({ "answer": answers }))
        }
        Request::DismissForm { session, id, .. } => {
            (Method::DELETE, session, &["form", id.as_str()], Value::Null)
        }
        _ => return Err(Error::new(ErrorKind::Unsupported, "unknown request")),
    };
    let path = [&["session", session.as_str()], path].concat();
    http.call(method, &path, &[], Some(body).filter(|body| !body.is_null())).await
}

async fn post(http: &Http, session: &SessionId, route: &str, body: Value) -> Result<Answer, Error> {
    http.call(Method::POST, &["session", session.as_str(), route], &[], Some(body)).await
}

fn session_reply(answer: Answer) -> Result<Reply, Error> {
    Ok(Reply::Session(Box::new(answer.data(wire::session)?)))
}

async fn sessions(server: &Server, cursor: Option<&Cursor>) -> Result<Reply, Error> {
    let limit = SESSIONS_PER_PAGE.to_string();
    let query: &[(&str, &str)] = match cursor {
        // A cursor carries the filters.
        Some(cursor) => &[("limit", &limit), ("cursor", cursor.as_str())],
        None => &[("limit", &limit), ("project", &server.project), ("archived", "false")],
    };
    let answer = server.http.get(&["session"], query).await?;
    let list = wire::List::parse(answer.text())?;
    let sessions = list.entries().filter_map(|entry| wire::session(&wire::parse(entry)?));
    let next = list.cursor("next").filter(|_| list.entries().len() >= SESSIONS_PER_PAGE);
    Ok(Reply::Sessions(sessions.collect(), next.map(Cursor::from)))
}

async fn catalog(http: &Http, directory: &str) -> Result<Catalog, Error> {
    let query = [(LOCATION, directory)];
    let get = |path: &'static [&'static str]| http.get(path, &query);
    let ((agents, commands, skills), (models, default, providers)) = try_join(
        try_join3(get(&["agent"]), get(&["command"]), get(&["skill"])),
        try_join3(get(&["model"]), get(&["model", "default"]), get(&["provider"])),
    )
    .await?;
    let providers = providers.list(|entry| entry["id"].owned().zip(entry["name"].owned()))?;
    let providers = providers.into_iter().collect();
    let mut catalog = Catalog::default();
    catalog.agents = agents.list(wire::agent)?;
    catalog.commands = commands.list(wire::command)?;
    catalog.skills = skills.list(wire::skill)?;
    catalog.models = models.list(|entry| wire::model(entry, &providers))?;
    catalog.default_model = wire::model_ref(&default.json()?["data"]);
    Ok(catalog)
}

async fn worktrees(server: &Server) -> Result<Vec<Worktree>, Error> {
    let http = &server.http;
    let listed = http.get(&["worktree"], &[("projectID", &server.project)]).await?.json()?;
    let listed = listed.as_array().ok_or_else(|| malformed("the worktrees are not a list"))?;
    let directories: Vec<_> =
        listed.iter().filter_map(|entry| entry["directory"].owned()).collect();
    Ok(join_all(directories.into_iter().map(|directory| worktree(http, directory))).await)
}

/// A checkout whose branch cannot be read, as when its folder is gone, is still listed.
async fn worktree(http: &Http, directory: String) -> Worktree {
    let vcs = http.get(&["vcs"], &[(LOCATION, &directory)]).await;
    let mut worktree = Worktree::new(directory);
    worktree.branch = vcs.and_then(|vcs| vcs.data(|data| data["branch"]["current"].owned())).ok();
    worktree
}

async fn diff(http: &Http, session: &SessionId, from: &MessageId) -> Result<Reply, Error> {
    // Without `to` the server covers one turn, and without `context` whole files.
    let newest_prompt = [("type", "user"), ("limit", "1")];
    let newest = http.get(&["session", session.as_str(), "message"], &newest_prompt).await?;
    let newest = newest.list(|message| message["id"].owned())?;
    let to = newest.first().map_or(from.as_str(), String::as_str);
    let query = [("from", from.as_str()), ("to", to), ("context", "3")];
    let answer = http.get(&["session", session.as_str(), "diff"], &query).await?;
    Ok(Reply::Diffs(answer.list(wire::file_diff)?))
}
