//! One thread that does all the highlighting of a context.

use std::{
    sync::mpsc::{Sender, channel},
    thread,
};

type Task = Box<dyn FnOnce() + Send>;

/// Runs tasks in order. Its thread ends when the last clone is dropped.
///
/// Every pattern of a grammar keeps a cache for each thread that has used it, so a new thread for
/// each task would start cold and multiply that memory.
#[derive(Clone)]
pub(super) struct Worker(Sender<Task>);

impl Worker {
    pub(super) fn start() -> Self {
        let (sender, tasks) = channel::<Task>();
        // The web has no threads: there the receiver is dropped, and `run` does the work itself.
        if cfg!(not(target_arch = "wasm32")) {
            thread::spawn(move || tasks.into_iter().for_each(|task| task()));
        }
        Self(sender)
    }

    pub(super) fn run(&self, task: impl FnOnce() + Send + 'static) {
        if let Err(unsent) = self.0.send(Box::new(task)) {
            (unsent.0)();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_tasks_share_one_other_thread() {
        let (worker, (sender, ids)) = (Worker::start(), channel());
        let [first, second] = [sender.clone(), sender].map(|sender| {
            worker.run(move || sender.send(thread::current().id()).unwrap());
            ids.recv().unwrap()
        });
        assert!(first == second && first != thread::current().id());
    }
}
