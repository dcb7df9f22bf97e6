//! A running command's output. The server pages it by bytes and decodes each page by itself.

use egui_agent_state::{
    backend::{Error, Reply},
    model::ShellId,
};

use crate::{
    http::{Http, LOCATION},
    wire::Fields as _,
};

const PAGE: u64 = 1 << 20;
/// A reader that is further behind than this skips to the end.
const LONGEST_BACKLOG: u64 = 4 * PAGE;
const BROKEN: char = char::REPLACEMENT_CHARACTER;

pub(crate) async fn read(
    http: &Http,
    directory: &str,
    shell: &ShellId,
    offset: u64,
) -> Result<Reply, Error> {
    let page = async |start: u64, limit: u64| {
        let (start, limit) = (start.to_string(), limit.to_string());
        let query = [(LOCATION, directory), ("cursor", &start), ("limit", &limit)];
        let answer = http.get(&["shell", shell.as_str(), "output"], &query).await?;
        answer.data(|it| Some((it["output"].owned()?, it["cursor"].count()?, it["size"].count())))
    };
    let (mut text, mut end, size) = page(offset, PAGE).await?;
    if let Some(size) = size.filter(|size| size.saturating_sub(end) > LONGEST_BACKLOG) {
        (text, end, _) = page(size - PAGE, PAGE).await?;
        text = text.trim_start_matches(BROKEN).to_owned();
    }
    // A character that the page cuts shows as one replacement sign. Leave its one to three bytes
    // for the next page. Only reading them alone tells how many they are.
    if text.ends_with(BROKEN) {
        text.pop();
        let mut length = end.saturating_sub(offset).min(3);
        while length > 1 && !page(end - length, length).await?.0.chars().eq([BROKEN]) {
            length -= 1;
        }
        end -= length;
    }
    Ok(Reply::ShellOutput(text, end))
}
