//! Random histories with edits by hand, ignored files and moves. Whatever a revert or a redo then
//! does to either checkout is what its dialog named.
//!
//! `REVERT_SEEDS=0..50` runs other seeds, and `REVERT_SEEDS=17` one.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    ops::Range,
    path::Path,
};

use egui_agent_state::{
    Revert,
    model::{Body, OtherEdits, SessionId},
};
use fastrand::Rng;

use super::{Project, addition, append, shell, write};

const QUICK_SEEDS: Range<u64> = 0..2;
const ACTIONS: usize = 14;
const FILES: [&str; 4] = ["a.txt", "b.txt", "new.txt", ".env"];

struct Story {
    project: Project,
    session: SessionId,
    checkouts: [String; 2],
    random: Rng,
    /// Every line that is written holds a number of its own.
    lines: usize,
    /// The first number since a revert was last staged.
    lines_at_revert: usize,
    /// For each prompt, the line that it added to an ignored file.
    ignored_lines: BTreeMap<String, String>,
    changed_files: usize,
}

#[test]
fn the_files_that_change_are_those_that_the_dialog_named() {
    let seeds = std::env::var("REVERT_SEEDS").map_or(QUICK_SEEDS, |given| {
        let number = |text: &str| text.parse().expect("REVERT_SEEDS is a seed or FIRST..END");
        let ends = given.split_once("..").map(|(first, end)| number(first)..number(end));
        ends.unwrap_or_else(|| number(&given)..number(&given) + 1)
    });
    let (_shared, mut changed_files) = (super::sandbox(), 0);
    for seed in seeds {
        println!("seed {seed}");
        let mut story = Story::new(seed);
        (0..ACTIONS).for_each(|_| story.act());
        changed_files += story.changed_files;
    }
    assert!(changed_files > 0, "no revert has changed a file");
}

impl Story {
    fn new(seed: u64) -> Self {
        let mut project = Project::new(&format!("revert-seed-{seed}"));
        let other = project.furnish(&FILES[..2]);
        project.edit_by_hand(".env", "top\n");
        Self {
            session: project.client.converse("hi"),
            checkouts: [project.folder.to_str().unwrap().to_owned(), other],
            project,
            random: Rng::with_seed(seed),
            lines: 0,
            lines_at_revert: 0,
            ignored_lines: BTreeMap::new(),
            changed_files: 0,
        }
    }

    fn folder(&self) -> String {
        self.project.client.directory_of(Some(&self.session)).unwrap().to_owned()
    }

    fn line(&mut self, author: &str) -> String {
        self.lines += 1;
        format!("{author} {}", self.lines)
    }

    fn file(&mut self) -> &'static str {
        FILES[self.random.usize(..FILES.len())]
    }

    fn act(&mut self) {
        let (folder, session) = (self.folder(), self.session.clone());
        let staged = self.project.client.sessions().get(&session).unwrap().revert.clone();
        match self.random.u8(..14) {
            0..6 => self.prompt(),
            6..8 => {
                let (file, line) = (self.file(), self.line("hand"));
                println!("{line} in {file}");
                append(&Path::new(&folder).join(file), &line);
            }
            8 => {
                let other = self.checkouts.iter().find(|it| **it != folder).unwrap();
                println!("move to {other}");
                self.project.move_to(&session, other);
            }
            9..11 if staged.is_some() => {
                let redo = Revert::redo(&mut self.project.client, &session);
                self.check(redo);
            }
            _ => {
                let mut prompts = self.project.client.messages(&session);
                let shown = prompts.iter().position(|it| Some(&it.id) == staged.as_ref());
                prompts.truncate(shown.unwrap_or(usize::MAX));
                prompts.retain(|it| matches!(it.body, Body::User(_)));
                let Some(prompt) = self.random.choice(prompts) else { return self.prompt() };
                let revert = Revert::ask(&mut self.project.client, &session, prompt.id);
                self.check(revert);
            }
        }
    }

    fn prompt(&mut self) {
        let (file, line) = (self.file(), self.line("agent"));
        let mut prompt = match self.random.u8(..8) {
            0..4 => format!("#tool edit {}", addition(file, &line)),
            4..6 => write(file, &format!("top\n{line}\n")),
            6 => shell(&format!("echo {line} >> {file}")),
            _ => shell(&format!("rm -f {file} # {line}")),
        };
        if self.random.bool() {
            prompt = prompt.replacen("#tool", "#tool:3", 1);
        }
        if file == ".env" {
            self.ignored_lines.insert(prompt.clone(), line);
        }
        let own = if self.random.bool() { file } else { self.file() };
        let (own, line) = (Path::new(&self.folder()).join(own), self.line("hand"));
        println!("{prompt}");
        self.project.run(&self.session, &prompt, || {
            println!("  meanwhile {line} in {}", own.display());
            append(&own, &line);
        });
    }

    /// Of both checkouts, by the names that the dialog would give them.
    fn files(&self) -> BTreeMap<String, String> {
        let own = format!("{}/", self.folder());
        let paths = self.checkouts.iter().flat_map(|it| FILES.map(|file| format!("{it}/{file}")));
        paths.filter_map(|it| Some((it.replace(&own, ""), fs::read_to_string(it).ok()?))).collect()
    }

    fn check(&mut self, mut revert: Revert) {
        let (before, session) = (self.files(), self.session.clone());
        let (messages, runs) =
            (self.project.client.messages(&session), self.project.client.runs(&session));
        let staged = self.project.client.sessions().get(&session).unwrap().revert.clone();
        let is_asked = self.project.question(&mut revert).is_some();
        let effect = revert.effect().cloned().unwrap_or_default();
        println!("redo: {}, keeps files: {}, {effect:?}", revert.is_redo(), revert.keeps_files);
        let client = &mut self.project.client;
        if is_asked && !revert.can_confirm(client) {
            return assert!(revert.is_redo() && effect.obstacle.is_some());
        } else if is_asked {
            revert.confirm(client);
            client.until(|it| revert.update(it));
        }
        client
            .until(|it| it.sessions().get(&session).unwrap().revert.as_ref() == revert.boundary());
        client.wait_for_runs(&session, runs + usize::from(revert.boundary().is_none()));

        let after = self.files();
        let differs = |file: &&String| before.get(*file) != after.get(*file);
        let changed = before.keys().chain(after.keys()).filter(differs);
        let changed: BTreeSet<_> = changed.map(|it| (it, !after.contains_key(it))).collect();
        let named = effect.files.iter().filter(|_| !revert.keeps_files);
        assert_eq!(changed, named.clone().map(|it| (&it.file, it.is_deleted)).collect());
        self.changed_files += changed.len();

        // A redo may repeat the agent's own removal of an older line.
        let oldest = if revert.is_redo() { self.lines_at_revert } else { 0 };
        for file in named.filter(|it| it.other_edits == OtherEdits::Absent).map(|it| &it.file) {
            let hand_lines = |files: &BTreeMap<String, String>| -> BTreeSet<usize> {
                let lines = files.get(file).into_iter().flat_map(|text| text.lines());
                lines.filter_map(|line| line.strip_prefix("hand ")?.parse().ok()).collect()
            };
            let lost = &hand_lines(&before) - &hand_lines(&after);
            assert!(lost.iter().all(|it| *it <= oldest), "{file} lost {lost:?} without a note");
        }
        if revert.is_redo() {
            return;
        }
        self.lines_at_revert = self.lines;

        let hidden = messages.iter().take_while(|it| Some(&it.id) != staged.as_ref());
        for message in hidden.skip_while(|it| Some(&it.id) != revert.boundary()) {
            let Body::User(prompt) = &message.body else { continue };
            let Some(line) = self.ignored_lines.get(&prompt.text) else { continue };
            for (file, _) in after.iter().filter(|(_, text)| text.lines().any(|it| it == line)) {
                // What a command wrote is known only until the file is written again.
                let is_named = effect.staying_files.contains(file);
                assert!(is_named || prompt.text.contains("shell") && effect.has_commands, "{file}");
            }
        }
    }
}
