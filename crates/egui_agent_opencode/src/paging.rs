//! Pages of messages. OpenCode's cursors keep the order of the request that began the walk and
//! point to "next" and "previous"; ours point to older and newer, and carry that order as a prefix.

use egui_agent_state::{
    backend::{Error, ErrorKind, MessagePage, PageStart},
    model::Cursor,
};

use crate::wire;

const MOST_MESSAGES: usize = 200;

pub(crate) struct PageQuery<'a> {
    /// `asc` or `desc`.
    order: &'a str,
    cursor: Option<&'a str>,
    towards_older: bool,
    pub(crate) limit: usize,
}

impl<'a> PageQuery<'a> {
    pub(crate) fn new(start: &'a PageStart, limit: usize) -> Result<Self, Error> {
        let split = |cursor: &'a Cursor| {
            let parts = cursor.as_str().split_once(':').map(|(order, rest)| (order, Some(rest)));
            parts.ok_or_else(|| Error::new(ErrorKind::Refused, "not a cursor of this backend"))
        };
        let ((order, cursor), towards_older) = match start {
            PageStart::Newest => (("desc", None), true),
            PageStart::Oldest => (("asc", None), false),
            PageStart::Before(cursor) => (split(cursor)?, true),
            PageStart::After(cursor) => (split(cursor)?, false),
            _ => return Err(Error::new(ErrorKind::Unsupported, "unknown start of a page")),
        };
        Ok(Self { order, cursor, towards_older, limit: limit.clamp(1, MOST_MESSAGES) })
    }

    /// The server refuses an order together with a cursor.
    pub(crate) fn start(&self) -> (&'static str, &'a str) {
        self.cursor.map_or(("order", self.order), |cursor| ("cursor", cursor))
    }

    pub(crate) fn read(&self, body: &str) -> Result<MessagePage, Error> {
        let list = wire::List::parse(body)?;
        let cursor = |name| list.cursor(name).map(|text| format!("{}:{text}", self.order).into());
        let mut page = MessagePage::new(list.entries().map(wire::message).collect());
        (page.older, page.newer) = (cursor("previous"), cursor("next"));
        if self.order == "desc" {
            page.messages.reverse();
            std::mem::swap(&mut page.older, &mut page.newer);
        }
        // The server gives both cursors even at the ends of the history.
        let (ahead, behind) = match self.towards_older {
            true => (&mut page.older, &mut page.newer),
            false => (&mut page.newer, &mut page.older),
        };
        if page.messages.len() < self.limit {
            *ahead = None;
        }
        if self.cursor.is_none() {
            *behind = None;
        }
        Ok(page)
    }
}
