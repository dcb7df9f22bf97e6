mod dropping;
mod endings;
mod exports;
mod searches;
mod server;

use egui_agent_state::{Landmark, Position, backend::*, model::*, preferences::*};
use serde_json::json;
use server::{Rig, START, a};

use super::*;
use crate::{Texts, content::parse::needle::Needle};

const ROW: f32 = 20.0;

fn english() -> Texts {
    let mut texts = Texts::default();
    texts.set_language("en-US");
    texts
}

fn user(id: &str) -> Message {
    Message::new(id, START, Body::User(Prompt::new(id)))
}

fn text(text: &str) -> Part {
    Part::Text(TextPart::new(text))
}

fn tool(name: &str, output: &str) -> Part {
    let mut call = ToolCall::new(name, name);
    (call.status, call.output) = (ToolStatus::Completed, output.into());
    call.input = json!({"path": "/project/a.rs", "command": "ls"});
    call.purpose = egui_agent_playground::scripts::purpose(name, &call.input);
    Part::Tool(call.into())
}

/// A step that used one input token and a cent.
fn step(id: &str, parts: Vec<Part>) -> Message {
    let (mut step, mut tokens) = (Step::default(), Tokens::default());
    tokens.input = 1;
    (step.parts, step.tokens, step.cost) = (parts, Some(tokens), 0.01);
    Message::new(id, START, Body::Assistant(step.into()))
}

/// A reader on a server that stores `history`.
struct Stage {
    rig: Rig,
    reader: Reader,
}

impl Stage {
    fn new(history: Vec<Message>) -> Self {
        let mut stage = Self { rig: Rig::new(history), reader: Reader::default() };
        stage.frame();
        stage
    }

    fn with<R>(&mut self, act: impl FnOnce(&mut Reader, Source<'_>) -> R) -> R {
        act(&mut self.reader, Source::new(&self.rig.state, &a()).unwrap())
    }

    /// Places the rows and loads what they call for, until nothing more is needed.
    fn frame(&mut self) {
        while let Some(need) = self.with(|reader, source| {
            reader.sync(source);
            reader.place(source, (400.0, 0.0), |_, _| ROW);
            reader.need(source)
        }) {
            need.load(&mut self.rig.state, &a());
            self.rig.pump();
        }
    }

    /// The rows in view: message, kind and id.
    fn rows(&mut self) -> Vec<(String, Kind, RowId)> {
        self.frame();
        self.with(|reader, source| {
            let describe = |row: &Placed<RowId>| {
                let name = source.message(row.id).map(|it| it.id.to_string()).unwrap_or_default();
                (name, reader.rows.section(row.id).unwrap().kind.clone(), row.id)
            };
            reader.placed().iter().map(describe).collect()
        })
    }

    fn find(&mut self, is_it: impl Fn(&Kind) -> bool) -> Vec<(String, Kind, RowId)> {
        self.rows().into_iter().filter(|row| is_it(&row.1)).collect()
    }

    fn headers(&mut self) -> Vec<String> {
        self.find(|kind| matches!(kind, Kind::Header { .. })).into_iter().map(|row| row.0).collect()
    }

    fn toggle(&mut self, id: RowId) {
        self.with(|reader, source| reader.toggle(source, id));
    }

    fn preset(&mut self, preset: Preset) {
        self.rig.state.preferences_mut().content.set_preset(preset);
    }

    fn search(&mut self, text: &str, details: bool) -> (Search, Option<Hit>) {
        let query = Query { text: text.into(), details, whole_project: false };
        let (mut search, mut shown) = (Search::new(&mut self.rig.state, &a(), query), None);
        let texts = english();
        for _ in 0..100 {
            self.rig.pump();
            shown = search.poll(&mut self.rig.state, &texts, &a()).or(shown);
        }
        assert!(search.is_complete());
        (search, shown)
    }
}

fn prompts(count: usize) -> Vec<Message> {
    (0..count).map(|index| user(&format!("m{index}"))).collect()
}

fn two_answers() -> Vec<Message> {
    vec![
        user("ask"),
        step("look", vec![tool("read", "x")]),
        step("first", vec![text("one"), tool("shell", "")]),
        step("more", vec![tool("shell", "")]),
        step("again", vec![tool("shell", "")]),
        step("second", vec![text("two")]),
    ]
}

#[test]
fn a_token_line_sums_the_steps_that_led_up_to_its_text_and_none_twice() {
    let mut stage = Stage::new(two_answers());
    let is_line = |kind: &Kind| matches!(kind, Kind::Tokens { .. });
    assert!(stage.find(is_line).is_empty());
    stage.rig.state.preferences_mut().content.set(ContentKind::Tokens, Visibility::Collapsed);
    let sums = stage.find(is_line).into_iter().map(|(name, kind, _)| match kind {
        Kind::Tokens { usage, .. } => (name, usage.tokens.input),
        _ => unreachable!(),
    });
    assert_eq!(sums.collect::<Vec<_>>(), [("first".into(), 2), ("second".into(), 3)]);
}

#[test]
fn hiding_covers_exactly_the_steps_of_the_token_line() {
    let mut stage = Stage::new(two_answers());
    let footer = stage.find(|kind| *kind == Kind::Footer).pop().unwrap().2;
    stage.reader.toggle_steps(&mut stage.rig.state, &a(), footer);
    assert_eq!(stage.headers(), ["look", "first"]);
    stage.reader.toggle_steps(&mut stage.rig.state, &a(), footer);
    assert_eq!(stage.headers(), ["look", "first", "more", "again"]);
}

#[test]
fn tool_calls_of_several_steps_fold_into_one_row_and_open_again() {
    let reads = ["r1", "r2", "r3"].map(|id| step(id, vec![tool("read", "x")]));
    let mut stage =
        Stage::new([vec![user("ask")], reads.into(), vec![step("end", vec![text("ok")])]].concat());
    let runs = stage.find(|kind| matches!(kind, Kind::Run { .. }));
    assert_eq!(
        runs.iter().map(|run| &run.1).collect::<Vec<_>>(),
        [&Kind::Run { calls: 3, open: false }]
    );
    assert!(stage.headers().is_empty());
    stage.toggle(runs[0].2);
    assert_eq!(stage.headers(), ["r1", "r2", "r3"]);
}

#[test]
fn long_output_is_not_read_while_collapsed_and_is_cut_when_opened() {
    let mut stage = Stage::new(vec![step("s", vec![tool("grep", &"line\n".repeat(20_000))])]);
    let is_text = |kind: &Kind| matches!(kind, Kind::Text(_));
    assert!(stage.find(is_text).is_empty());
    let header = stage.rows()[0].2;
    stage.toggle(header);
    let cut = stage.find(is_text);
    assert_eq!(cut.iter().map(|row| row.2.index).collect::<Vec<_>>(), [0, 1, 1248, 1249]);
    stage.toggle(cut[1].2);
    assert_eq!(stage.find(is_text).len(), 19);
}

#[test]
fn streamed_rows_equal_those_of_the_whole_text_and_earlier_ones_keep_their_revision() {
    let whole = "# Größe\n\nOne **two**.\n\n- a\n- b\n\n```rust\nfn x() {}\n```\n\nEnd 🦀.";
    let mut stage = Stage::new(Vec::new());
    let event = |event| SessionEvent::Step("s".into(), event);
    stage.rig.event(event(StepEvent::Started("build".into(), None)));
    stage.rig.event(event(StepEvent::TextStarted(TextKind::Text, 0)));
    let texts = |stage: &mut Stage| -> Vec<(String, u64)> {
        let rows = stage.find(|kind| matches!(kind, Kind::Text(_)));
        let read = |id: RowId| {
            let text = stage.reader.rows.section(id).unwrap().text.as_ref().unwrap();
            (text.parsed.plain_text(id.index), text.revision(id.index))
        };
        rows.into_iter().map(|row| read(row.2)).collect()
    };
    let mut heading = None;
    for letter in whole.chars() {
        stage.rig.event(event(StepEvent::TextDelta(TextKind::Text, 0, letter.into())));
        let rows = texts(&mut stage);
        if rows.len() > 2 {
            assert_eq!(*heading.get_or_insert(rows[0].1), rows[0].1);
        }
    }
    let plain = |rows: Vec<(String, u64)>| rows.into_iter().map(|row| row.0).collect::<Vec<_>>();
    let loaded = texts(&mut Stage::new(vec![step("s", vec![text(whole)])]));
    assert_eq!(plain(texts(&mut stage)), plain(loaded));
}

#[test]
fn the_first_message_is_one_request_away_and_reading_on_fills_the_gap_in_order() {
    let mut stage = Stage::new(prompts(10_000));
    assert_eq!(stage.rig.server.pages, 1);
    stage.reader.go_to_first();
    assert_eq!(stage.rows()[0].0, "m0");
    assert_eq!(stage.rig.server.pages, 2);
    for page in 1..100 {
        stage.reader.scroll_by(10.0 * ROW);
        assert_eq!(stage.rows()[0].0, format!("m{}", page * 5));
    }
    assert!(stage.reader.rows.messages_kept() < 300);
}

#[test]
fn scrolling_up_through_older_pages_moves_by_exactly_the_distance() {
    let mut stage = Stage::new(prompts(1000));
    for page in 1..90 {
        stage.reader.scroll_by(-10.0 * ROW);
        assert_eq!(stage.rows()[0].0, format!("m{}", 990 - page * 5));
    }
}

#[test]
fn paging_goes_on_until_there_is_something_to_show() {
    let tools = (0..450).map(|index| step(&format!("t{index}"), vec![tool("read", "x")]));
    let mut stage = Stage::new([user("ask")].into_iter().chain(tools).collect());
    stage.preset(Preset::Nothing);
    assert_eq!(stage.rows()[0].0, "ask");
}

#[test]
fn prompts_are_stepped_through_across_pages() {
    let steps = (0..250).map(|index| step(&format!("s{index}"), vec![text("text")]));
    let mut stage = Stage::new(prompts(3).into_iter().chain(steps).collect());
    for (forward, expected) in [(false, "m2"), (false, "m1"), (true, "m2")] {
        stage.with(|reader, source| reader.go_to_prompt(source, forward));
        assert_eq!(stage.rows()[0].0, expected);
    }
}

#[test]
fn a_staged_revert_hides_messages_even_if_its_boundary_is_not_loaded() {
    let mut stage = Stage::new(prompts(500));
    stage.rig.event(SessionEvent::RevertStaged("m150".into()));
    let rows = stage.rows();
    assert_eq!((rows[18].0.as_str(), &rows[19].1), ("m149", &Kind::Reverted));
    assert!(stage.search("m151", false).0.hits().is_empty());
    stage.rig.event(SessionEvent::RevertCleared);
    assert_eq!(stage.rows()[19].0, "m499");
}

#[test]
fn search_reaches_history_that_is_not_loaded_and_unfolds_the_hit() {
    let mut history = prompts(1000);
    let output = format!("{}the GRÖSSTE needle\n", "hay\n".repeat(500));
    history[430] = step("hit", vec![tool("grep", &output), text("a **bold** claim")]);
    let mut stage = Stage::new(history);
    stage.preset(Preset::Nothing);
    assert!(stage.search("grösste", false).0.hits().is_empty());
    assert_eq!(stage.search(" A BOLD claim ", false).0.hits().len(), 1);

    let hit = stage.search("grösste", true).1.unwrap();
    stage.frame();
    let (row, _) = stage
        .with(|reader, source| reader.reveal(source, &hit, &Needle::new("grösste"), false))
        .unwrap();
    assert!(stage.rows().iter().any(|shown| shown.2 == row));
    let text = stage.reader.rows.section(row).unwrap().text.as_ref().unwrap();
    assert!(text.parsed.plain_text(row.index).contains("GRÖSSTE"));
    assert!(stage.rig.state.transcript(&a()).unwrap().len() < 600);
}

#[test]
fn a_failed_search_says_so_instead_of_finding_nothing() {
    let mut stage = Stage::new(prompts(3));
    let query = Query { text: "m1".into(), ..Query::default() };
    let mut search = Search::new(&mut stage.rig.state, &a(), query);
    stage.rig.server.is_broken = true;
    stage.rig.pump();
    search.poll(&mut stage.rig.state, &english(), &a());
    assert!(search.error().is_some() && !search.is_running() && !search.is_complete());
}

#[test]
fn an_export_holds_the_whole_history_in_order_and_no_image_bytes() {
    let mut history = prompts(450);
    let (mut prompt, mut image) = (Prompt::new("see"), Attachment::new("shot.png"));
    image.data = Some(b"SECRETBYTES"[..].into());
    prompt.files.push(image);
    history.push(Message::new("p", START, Body::User(prompt)));
    history.push(step("s", vec![tool("shell", "\x1b[31mred\x1b[0m"), text("Done.")]));
    let mut stage = Stage::new(history);
    let mut export = Export::new(&mut stage.rig.state, a(), None);
    let document = (0..10).find_map(|_| {
        stage.rig.pump();
        export.poll(&mut stage.rig.state, &english()).unwrap()
    });
    let document = document.unwrap();
    assert!(document.starts_with("\n## User\n\nm0\n\nm1\n"));
    assert!(
        document.ends_with(
            "m449\n\nsee\n\n`shot.png`\n\n## Agent\n\n**Shell** `ls`\n\n```\nred\n```\n\nDone.\n"
        ),
        "{document}"
    );
}

#[test]
fn a_failed_run_is_reported_once_and_says_that_tools_had_run() {
    let cause = RunError::new("provider", "no");
    let mut failed = step("failed", Vec::new());
    let Body::Assistant(inner) = &mut failed.body else { unreachable!() };
    inner.error = Some(cause.clone());
    let mut end = RunEnd::new(Outcome::Failed);
    end.error = Some(cause.clone());
    let end = Message::new("end", START, Body::Idle(end));
    let mut stage = Stage::new(vec![user("ask"), step("s", vec![tool("read", "")]), failed, end]);
    let errors: Vec<_> =
        stage.find(|kind| matches!(kind, Kind::Error(..))).into_iter().map(|row| row.1).collect();
    assert_eq!(errors, [Kind::Error(ErrorSource::Session { ran_tools: true }, cause)]);
}

#[test]
fn a_stopped_tool_has_no_error_card_or_marker() {
    for (cause, cards, marker) in
        [(Cause::Stop, 0, Landmark::Tool), (Cause::Fault, 1, Landmark::Error)]
    {
        let mut call = ToolCall::new("call", "shell");
        call.purpose.kind = ToolKind::Shell;
        (call.status, call.error) =
            (ToolStatus::Failed, Some(RunError::new("", "ended").caused_by(cause)));
        let mut stage = Stage::new(vec![user("ask"), step("s", vec![Part::Tool(call.into())])]);
        assert_eq!(stage.find(|kind| matches!(kind, Kind::Error(..))).len(), cards);
        assert_eq!(stage.with(|reader, source| reader.markers(source, 100)[1].kind), marker);
    }
}

#[test]
fn markers_and_the_scroll_bar_span_the_loaded_history() {
    let mut stage = Stage::new(two_answers().into_iter().chain(prompts(34)).collect());
    let markers = stage.with(|reader, source| reader.markers(source, 100).to_vec());
    let first = markers
        .iter()
        .take(2)
        .map(|marker| (marker.kind, marker.position.0 - markers[0].position.0));
    assert_eq!(first.collect::<Vec<_>>(), [(Landmark::Prompt, 0), (Landmark::Tool, 1)]);
    assert!(stage.with(|reader, source| reader.markers(source, 10).len()) <= 10);
    stage.reader.seek(0.5);
    assert_eq!(stage.rows()[0].2.position(), Some(Position(markers[0].position.0 + 20)));
    assert_eq!(stage.with(|reader, source| reader.extent(source)).unwrap().0, 0.5);
}
