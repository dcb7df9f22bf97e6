//! Highlights each piece of code once: on a thread natively, and in slices on the web.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use egui::{Context, Id, mutex::Mutex};
use web_time::{Duration, Instant};

use super::{
    shared,
    syntax::{Reader, Role},
    worker::Worker,
};

/// What one frame may spend where there are no threads.
const SLICE: Option<Duration> =
    if cfg!(target_arch = "wasm32") { Some(Duration::from_millis(3)) } else { None };
/// How many earlier chunks are read first after a jump into the middle of a fence.
const RUN_UP: usize = 2;
const GENERATION: usize = 256;
const RECENT: usize = 4;

pub(super) struct Snippet {
    key: Id,
    /// The key of the chunk above.
    follows: Option<Id>,
    language: String,
    run_up: String,
    text: String,
}

impl Snippet {
    /// `before` gives the chunks above, nearest first. There is none for code without a language.
    pub(super) fn new<'a>(
        language: &str,
        before: impl Iterator<Item = &'a str>,
        text: &str,
    ) -> Option<Arc<Self>> {
        if language.is_empty() || text.is_empty() {
            return None;
        }
        let before: Vec<&str> = before.take(RUN_UP).collect();
        Some(Arc::new(Self {
            key: Id::unique((language, before.first(), text)),
            follows: before.first().map(|above| Id::unique((language, before.get(1), above))),
            language: language.to_owned(),
            run_up: before.into_iter().rev().collect(),
            text: text.to_owned(),
        }))
    }
}

pub(super) enum Colours {
    /// A role for each character; none if the language is unknown.
    Ready(Arc<[Role]>),
    /// Those of the start of streaming code, which keep it from flickering.
    Partial(Arc<[Role]>),
    Pending,
}

#[derive(Default)]
pub(super) struct Highlighter(Mutex<Desk>);

#[derive(Default)]
struct Desk {
    /// The newer and the older half of the cache.
    done: [HashMap<Id, Done>; 2],
    recent: VecDeque<(Arc<Snippet>, Arc<[Role]>)>,
    /// With the pass in which each was last wanted.
    waiting: VecDeque<(Arc<Snippet>, u64)>,
    pass: u64,
    working: bool,
    worker: Option<Worker>,
    /// The pass that has had its slice, and the work that the slice cut short.
    sliced: Option<u64>,
    paused: Option<Job>,
}

#[derive(Clone)]
struct Done {
    roles: Arc<[Role]>,
    end: Option<Reader>,
}

struct Job {
    snippet: Arc<Snippet>,
    reader: Option<Reader>,
    /// The run-up, if it is needed, and then the text.
    input: String,
    read: usize,
    roles: Vec<Role>,
}

impl Highlighter {
    /// Call it in each frame in which `snippet` is visible, until it is ready.
    pub(super) fn colours(ctx: &Context, snippet: &Arc<Snippet>) -> Colours {
        let this = shared::<Self>(ctx);
        let pass = ctx.cumulative_pass_nr();
        let mut desk = this.0.lock();
        if let Some(done) = desk.find(snippet.key) {
            return Colours::Ready(done.roles);
        }
        desk.pass = pass;
        match desk.waiting.iter_mut().find(|(waiting, _)| waiting.key == snippet.key) {
            Some((_, wanted)) => *wanted = pass,
            None => desk.waiting.push_back((snippet.clone(), pass)),
        }
        let start = desk.recent.iter().find(|(earlier, _)| {
            earlier.language == snippet.language && snippet.text.starts_with(&earlier.text)
        });
        let colours = start.map_or(Colours::Pending, |(_, roles)| Colours::Partial(roles.clone()));
        if !desk.working && (SLICE.is_none() || desk.sliced.replace(pass) != Some(pass)) {
            desk.working = true;
            let worker = desk.worker.get_or_insert_with(Worker::start).clone();
            drop(desk);
            let (ctx, viewport) = (ctx.clone(), ctx.viewport_id());
            worker.run(move || {
                this.work(SLICE.map(|slice| Instant::now() + slice));
                ctx.request_repaint_of(viewport);
            });
        }
        colours
    }

    fn work(&self, deadline: Option<Instant>) {
        while let Some(mut job) = self.next_job() {
            while let Some(reader) = &mut job.reader
                && let Some(line) = job.input[job.read..].split_inclusive('\n').next()
            {
                reader.read(line, &mut job.roles);
                job.read += line.len();
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    let mut desk = self.0.lock();
                    (desk.paused, desk.working) = (Some(job), false);
                    return;
                }
            }
            self.0.lock().finish(job);
        }
    }

    fn next_job(&self) -> Option<Job> {
        let mut desk = self.0.lock();
        if let Some(job) = desk.paused.take() {
            return Some(job);
        }
        let pass = desk.pass;
        desk.waiting.retain(|(_, wanted)| wanted + 1 >= pass);
        let Some((snippet, _)) = desk.waiting.front().cloned() else {
            desk.working = false;
            return None;
        };
        let above = snippet.follows.and_then(|key| desk.find(key)?.end);
        // Loading a grammar is slow, and the next frame needs the lock.
        drop(desk);
        let input = [if above.is_some() { "" } else { &snippet.run_up }, &snippet.text].concat();
        let reader = above.or_else(|| Reader::new(&snippet.language));
        Some(Job { snippet, reader, input, read: 0, roles: Vec::new() })
    }
}

impl Desk {
    fn find(&self, key: Id) -> Option<Done> {
        self.done.iter().find_map(|half| half.get(&key)).cloned()
    }

    fn finish(&mut self, job: Job) {
        let run_up = job.roles.len().saturating_sub(job.snippet.text.chars().count());
        let roles: Arc<[Role]> = job.roles[run_up..].into();
        if self.done[0].len() >= GENERATION {
            self.done[1] = std::mem::take(&mut self.done[0]);
        }
        self.done[0].insert(job.snippet.key, Done { roles: roles.clone(), end: job.reader });
        self.waiting.retain(|(waiting, _)| waiting.key != job.snippet.key);
        self.recent.push_front((job.snippet, roles));
        self.recent.truncate(RECENT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roles(highlighter: &Highlighter, before: &[&str], text: &str, sliced: bool) -> Arc<[Role]> {
        let snippet = Snippet::new("c", before.iter().rev().copied(), text).unwrap();
        highlighter.0.lock().waiting.push_back((snippet.clone(), 0));
        loop {
            highlighter.work(sliced.then(Instant::now));
            if let Some(done) = highlighter.0.lock().find(snippet.key) {
                return done.roles;
            }
        }
    }

    #[test]
    fn a_comment_carries_on_over_the_chunks_of_a_fence() {
        let chunks = ["/* a\n", "b\n", "c\n", "d\n", "int\n*/ int\n"];
        for sliced in [false, true] {
            let highlighter = Highlighter::default();
            let all: Vec<_> =
                (0..5).map(|at| roles(&highlighter, &chunks[..at], chunks[at], sliced)).collect();
            assert_eq!((all[4][0], all[4][7]), (Role::Comment, Role::Keyword));
        }
    }

    #[test]
    fn a_jump_into_a_fence_reads_the_chunks_just_above() {
        let found = roles(&Highlighter::default(), &["/* ä\n", "b\n"], "int\n", false);
        assert_eq!(*found, [Role::Comment; 4]);
    }
}
