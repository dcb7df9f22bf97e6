//! Has each piece of visible code highlighted once, and keeps the result.

#[cfg(feature = "highlighting")]
#[cfg_attr(not(target_arch = "wasm32"), path = "thread.rs")]
#[cfg_attr(target_arch = "wasm32", path = "sliced.rs")]
mod built_in;

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Weak},
};

use egui::{Color32, Context, mutex::Mutex};
use egui_agent_state::code::{Role, Snippet};

use super::shared;
use crate::base::Theme;

const GENERATION: usize = 256;
const RECENT: usize = 4;

/// Called in a frame that has code waiting. It has to finish the waiting snippets.
type Engine = Arc<dyn Fn(&Context) + Send + Sync>;

pub(super) enum Colours {
    /// A role for each character; none if the language is unknown.
    Ready(Arc<[Role]>),
    /// The roles of the start of code that is streaming. They keep it from flickering.
    Partial(Arc<[Role]>),
    Pending,
}

/// The code of one egui context that waits for colours or has them.
///
/// Use it to highlight with an engine of your own, such as one in a web worker.
#[derive(Default)]
pub struct Highlighting(Mutex<Jobs>);

/// Held by the clients of a context, so that the built-in engine ends with the last of them.
#[derive(Default)]
pub(crate) struct HighlighterHandle {
    #[cfg(feature = "highlighting")]
    engine: std::sync::OnceLock<Engine>,
}

impl HighlighterHandle {
    pub(crate) fn of(ctx: &Context) -> Arc<Self> {
        let code = Highlighting::of(ctx);
        let mut jobs = code.0.lock();
        let lease = jobs.lease.upgrade().unwrap_or_default();
        jobs.lease = Arc::downgrade(&lease);
        lease
    }
}

#[derive(Default)]
struct Jobs {
    /// The newer and the older half of the cache.
    done: [HashMap<u64, Arc<[Role]>>; 2],
    recent: VecDeque<(Arc<Snippet>, Arc<[Role]>)>,
    /// Each snippet, with the pass in which it was last wanted.
    waiting: VecDeque<(Arc<Snippet>, u64)>,
    pass: u64,
    engine: Option<Engine>,
    lease: Weak<HighlighterHandle>,
    /// The pass in which the engine was last called.
    called: Option<u64>,
}

impl Highlighting {
    /// The highlighting that all panels of this context share. It is made on first use.
    pub fn of(ctx: &Context) -> Arc<Self> {
        shared(ctx)
    }

    /// Has `engine` called, in place of the built-in one, once in each frame that has code waiting.
    pub fn set_engine(&self, engine: impl Fn(&Context) + Send + Sync + 'static) {
        self.0.lock().engine = Some(Arc::new(engine));
    }

    /// The visible snippet that has waited longest. It goes on waiting until [`Self::finish`].
    pub fn next(&self) -> Option<Arc<Snippet>> {
        let mut jobs = self.0.lock();
        let pass = jobs.pass;
        jobs.waiting.retain(|(_, wanted)| wanted + 1 >= pass);
        jobs.waiting.front().map(|(snippet, _)| snippet.clone())
    }

    /// Takes a role for each character of `snippet`, or none to leave it plain.
    pub fn finish(&self, snippet: Arc<Snippet>, roles: Arc<[Role]>) {
        let mut jobs = self.0.lock();
        if jobs.done[0].len() >= GENERATION {
            jobs.done[1] = std::mem::take(&mut jobs.done[0]);
        }
        jobs.done[0].insert(snippet.key, roles.clone());
        jobs.waiting.retain(|(waiting, _)| waiting.key != snippet.key);
        jobs.recent.push_front((snippet, roles));
        jobs.recent.truncate(RECENT);
    }

    /// Call it in each frame in which `snippet` is visible, until it is ready.
    pub(super) fn colours(&self, ctx: &Context, snippet: &Arc<Snippet>) -> Colours {
        let pass = ctx.cumulative_pass_nr();
        let mut jobs = self.0.lock();
        if let Some(roles) = jobs.done.iter().find_map(|half| half.get(&snippet.key)) {
            return Colours::Ready(roles.clone());
        }
        let engine = jobs.engine.clone();
        #[cfg(feature = "highlighting")]
        let engine = engine
            .or_else(|| Some(jobs.lease.upgrade()?.engine.get_or_init(built_in::engine).clone()));
        let Some(engine) = engine else { return Colours::Pending };
        jobs.pass = pass;
        match jobs.waiting.iter_mut().find(|(waiting, _)| waiting.key == snippet.key) {
            Some((_, wanted)) => *wanted = pass,
            None => jobs.waiting.push_back((snippet.clone(), pass)),
        }
        let start = jobs.recent.iter().find(|(earlier, _)| {
            earlier.language == snippet.language && snippet.text.starts_with(&earlier.text)
        });
        let colours = start.map_or(Colours::Pending, |(_, roles)| Colours::Partial(roles.clone()));
        if jobs.called.replace(pass) != Some(pass) {
            drop(jobs);
            engine(ctx);
        }
        colours
    }
}

pub(super) fn colour(role: Option<&Role>, theme: &Theme) -> Color32 {
    let (light, dark): (u32, u32) = match role {
        Some(Role::Comment) => (0x636c76, 0x949ca6),
        Some(Role::Keyword) => (0xb4235a, 0xf58fae),
        Some(Role::Text) => (0x0f6b4f, 0x8fd6b0),
        Some(Role::Constant) => (0x0550ae, 0x79c0ff),
        Some(Role::Function) => (0x6f42c1, 0xcdb0fa),
        Some(Role::Type) => (0x953800, 0xf2b880),
        Some(Role::Tag) => (0x0b6580, 0x72d2e0),
        _ => return theme.text,
    };
    let [_, red, green, blue] = if theme.dark { dark } else { light }.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}
