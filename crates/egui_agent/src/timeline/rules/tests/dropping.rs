//! Reading history that has been dropped from memory.

use super::*;

/// A reader that has scrolled up through 2,000 prompts. Ten of them fill the viewport.
fn at_the_top(history: Vec<Message>) -> Stage {
    let mut stage = Stage::new(history);
    while stage.rows()[0].0 != "m0" {
        stage.reader.scroll_by(-100.0 * ROW);
    }
    assert!(stage.loaded() < 900);
    stage
}

impl Stage {
    fn loaded(&self) -> usize {
        self.rig.state.transcript(&a()).unwrap().len()
    }

    /// A frame in which the server does not answer.
    fn place(&mut self) -> Vec<RowId> {
        self.with(|reader, source| {
            reader.sync(source);
            reader.place(source, (400.0, 0.0), |_, _| ROW);
            reader.placed().iter().map(|row| row.id).collect()
        })
    }
}

#[test]
fn scrolling_back_moves_by_exactly_the_distance_and_so_does_the_scroll_bar() {
    let mut stage = at_the_top(prompts(2000));
    let pages = stage.rig.server.pages;
    for top in (10..1990).step_by(10) {
        stage.reader.scroll_by(20.0 * ROW);
        assert_eq!(stage.rows()[0].0, format!("m{top}"));
        let (share, _) = stage.with(|reader, source| reader.extent(source)).unwrap();
        assert_eq!((share * 2000.0).round(), top as f32);
    }
    assert!(stage.loaded() < 900 && stage.rig.server.pages - pages < 20);
}

#[test]
fn scrolling_waits_at_dropped_history_until_it_is_read_or_has_failed() {
    let mut stage = at_the_top(prompts(2000));
    stage.reader.scroll_by(1e6);
    assert_eq!(stage.place().last().unwrap().key.slot, Slot::Gap);
    stage.reader.go_to_latest();
    stage.place();
    stage.reader.scroll_by(-1e6);
    assert_eq!(stage.place()[0].key.slot, Slot::Gap);

    stage.rig.server.is_broken = true;
    stage.with(|reader, source| reader.need(source)).unwrap().load(&mut stage.rig.state, &a());
    stage.rig.pump();
    stage.reader.scroll_by(-1e6);
    stage.place();
    assert_eq!(stage.rows()[0].0, "m0");
}

#[test]
fn the_scroll_bar_the_rail_and_prompt_jumps_lead_into_dropped_history() {
    let mut history = prompts(2000);
    (1101..1700).for_each(|at| history[at] = step(&format!("m{at}"), vec![text("text")]));
    history.iter_mut().for_each(finish);
    let mut stage = at_the_top(history);
    let pages = stage.rig.server.pages;
    stage.reader.seek(0.5);
    assert_eq!((stage.rows()[0].0.as_str(), stage.rig.server.pages), ("m1000", pages + 1));

    let markers = stage.with(|reader, source| reader.markers(source, 20).to_vec());
    assert_eq!(markers.len(), 15);
    stage.reader.go_to(markers[11].position);
    assert_eq!(stage.rows()[0].0, "m1100");
    for (forward, expected) in [(true, "m1700"), (false, "m1100")] {
        stage.with(|reader, source| reader.go_to_prompt(source, forward));
        assert_eq!(stage.rows()[0].0, expected);
    }
}

fn finish(message: &mut Message) {
    if let Body::Assistant(step) = &mut message.body {
        step.completed = Some(START);
    }
}

#[test]
fn a_hidden_view_keeps_its_place_while_another_reads_and_searches() {
    let mut stage = at_the_top(prompts(2000));
    stage.reader.seek(0.5);
    let before = stage.rows();
    let hidden = std::mem::take(&mut stage.reader);
    for name in ["m1500", "m600", "m1999", "m1333"] {
        let hit = stage.search(name, false).1.unwrap();
        stage.frame();
        stage.with(|reader, source| reader.reveal(source, &hit, &Needle::new(name), false));
        assert!(stage.rows().iter().any(|row| row.0 == name));
    }
    stage.reader = hidden;
    assert_eq!(stage.place(), before.iter().map(|row| row.2).collect::<Vec<_>>());
}

#[test]
fn history_with_nothing_to_show_is_read_once() {
    let tools = (1..2000).map(|index| step(&format!("m{index}"), vec![tool("read", "x")]));
    let mut history: Vec<_> = prompts(1).into_iter().chain(tools).collect();
    history.iter_mut().for_each(finish);
    let mut stage = Stage::new(history);
    stage.preset(Preset::Nothing);
    assert_eq!((stage.rows()[0].0.as_str(), stage.rig.server.pages), ("m0", 21));
}

#[test]
fn a_revert_that_is_staged_in_dropped_history_is_found() {
    let mut stage = at_the_top(prompts(2000));
    stage.reader.go_to_latest();
    stage.rig.event(SessionEvent::RevertStaged("m700".into()));
    let rows = stage.rows();
    assert_eq!((rows[18].0.as_str(), &rows[19].1), ("m699", &Kind::Reverted));
}

#[test]
fn the_scroll_bar_is_right_once_the_beginning_has_met_the_rest() {
    let mut stage = Stage::new(prompts(400));
    stage.reader.go_to_first();
    while stage.rows()[0].0 != "m360" {
        stage.reader.scroll_by(20.0 * ROW);
    }
    assert_eq!(stage.with(|reader, source| reader.extent(source)).unwrap().0, 0.9);
}
