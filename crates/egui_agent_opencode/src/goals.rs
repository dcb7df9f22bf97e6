//! Goals are a plugin of OpenCode's, which has a command and a method of its own.

use egui_agent_state::{
    backend::Error,
    model::{Goal, GoalStatus, SessionId},
};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    http::{Http, LOCATION},
    routes::directory_of,
    wire,
};

pub(crate) async fn read(http: &Http, session: &SessionId) -> Result<Option<Goal>, Error> {
    let directory = directory_of(http, session).await?;
    let body = Some(json!({ "input": { "sessionID": session } }));
    let answer = http
        .call(Method::POST, &["rpc", "opencode.goal", "get"], &[(LOCATION, &directory)], body)
        .await?;
    Ok(wire::goal(&answer.json()?["output"]))
}

pub(crate) fn command(status: Option<GoalStatus>) -> Value {
    let text = match status {
        Some(GoalStatus::Active) => "resume",
        Some(_) => "pause",
        None => "clear",
    };
    json!({ "name": "goal", "text": text })
}
