//! Formulas and diagrams, drawn by the built-in engine.

use std::time::Duration;

use egui::{Key, Modifiers, Rect, Shape, TextureId, vec2};
use egui_agent::Action;
use egui_agent_playground::{Playground, Script};
use egui_kittest::kittest::Queryable;

use crate::{
    rich_text::{answered, copy_between, search},
    sessions::{click, press},
    support::{Rig, audit, converse, panel, perform, shows, until, until_shown},
};

fn pictures(rig: &Rig) -> Vec<Rect> {
    let is_figure = |id: TextureId| {
        rig.ctx.tex_manager().read().meta(id).is_some_and(|it| it.name.ends_with("figure"))
    };
    let shapes = rig.output().shapes.iter().map(|it| &it.shape);
    shapes.filter(|it| is_figure(it.texture_id())).map(Shape::visual_bounding_rect).collect()
}

/// They are drawn on another thread.
#[track_caller]
fn drawn<const COUNT: usize>(rig: &mut Rig) -> [Rect; COUNT] {
    wait_for(rig, |rig| pictures(rig).len() >= COUNT);
    pictures(rig).try_into().unwrap()
}

#[track_caller]
fn wait_for(rig: &mut Rig, is_done: impl Fn(&Rig) -> bool) {
    for _ in 0..6000 {
        rig.step();
        if is_done(rig) {
            return rig.run_steps(4);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it was never drawn");
}

fn painted(rig: &Rig, wanted: &str) -> bool {
    let mut shapes = rig.output().shapes.iter();
    shapes.any(|it| matches!(&it.shape, Shape::Text(text) if text.galley.text().contains(wanted)))
}

#[test]
fn formulas_are_typeset_in_their_line_and_copied_and_found_as_written() {
    let line = r"So $\frac{a}{b}$ and \(x_1\) hold.";
    let rig = &mut answered(&format!("{line}\n\n$$\ne = mc^2\n$$"));
    let [fraction, variable, apart] = drawn(rig);
    let row = rig.get_by_label(line).rect();
    assert!(row.expand(0.5).contains_rect(fraction) && fraction.right() < variable.left());
    assert!((apart.center().x - row.center().x).abs() < 3.0 && apart.top() > row.bottom());
    assert!(!painted(rig, "frac") && !painted(rig, "mc^2"));
    let [start, end] = [row.left_center() + vec2(1.0, 0.0), row.right_center()];
    assert_eq!(copy_between(rig, start, end).as_deref(), Some(line));
    search(rig, "mc^2");
    until_shown(rig, "1 of 1");
}

#[test]
fn what_cannot_be_drawn_keeps_its_source_and_stops_nothing() {
    let nested = format!("${}x{}$", "{".repeat(900), "}".repeat(900));
    let bad = [r"$\frac{a$", r"$\def\a{\a\a}\a$", r"$\rule{99999em}{99999em}$", &nested];
    let deep = format!("flowchart TD\n{}a\n", "subgraph s\n".repeat(700));
    let long = format!("flowchart TD\n{}", "a --> b\n".repeat(1100));
    // The newest is drawn first, so the good ones come last.
    for source in bad {
        let rig = &mut answered(&format!("$y$ {source}"));
        rig.ctx.set_pixels_per_point(1.1);
        drawn::<1>(rig);
        assert!(painted(rig, source), "{source}");
    }
    for source in ["flowchart TD\na -->", "no diagram", &deep, &long] {
        let mut rig =
            answered(&format!("```mermaid\n{source}\n```\n```mermaid\npie\n\"a\": 1\n```"));
        drawn::<1>(&mut rig);
        assert!(painted(&rig, source.lines().next_back().unwrap()), "{source:.40}");
    }
}

#[test]
fn a_diagram_switches_to_its_source_and_is_enlarged() {
    let rig = &mut answered(
        "```mermaid\nsequenceDiagram\nAnn->>Bo: Hello\n```\n\n```mermaid\npie\n\"open\": 1",
    );
    let [small] = drawn(rig);
    assert!(!painted(rig, "Ann->>Bo") && painted(rig, "\"open\""));
    audit(rig);
    click(rig, "Show the diagram’s source");
    assert!(painted(rig, "Ann->>Bo") && pictures(rig).is_empty());
    click(rig, "Show the diagram");
    click(rig, "Enlarge the diagram");
    let [_, large] = drawn(rig);
    click(rig, "Zoom in");
    let [_, larger] = drawn(rig);
    assert!(small.width() < large.width() && large.width() * 1.3 < larger.width());
    press(rig, Modifiers::NONE, Key::Escape);
    assert!(!shows(rig, "Zoom in"));
}

#[test]
fn a_diagram_that_shows_as_its_source_says_why() {
    for (source, reason) in [
        ("flowchart TD\nA[Load config (YAML)]", "has an error in line 2: Invalid text label"),
        ("mindmap\n  root", "Diagrams of this kind are not drawn."),
    ] {
        let rig = &mut answered(&format!("```mermaid\n{source}\n```"));
        wait_for(rig, |rig| shows(rig, reason));
        assert!(painted(rig, reason) && painted(rig, source));
    }
}

#[test]
fn a_search_shows_the_source_of_a_diagram_also_in_closed_details() {
    let rig = &mut answered(
        "<details><summary>More</summary>\n\n```mermaid\npie\n\"needle\": 1\n```\n</details>",
    );
    search(rig, "needle");
    wait_for(rig, |rig| rig.query_by_label("Show the diagram").is_some());
    assert!(painted(rig, "needle") && pictures(rig).is_empty());
}

#[test]
fn an_enlarged_diagram_stays_while_its_row_scrolls_away() {
    let script = |prompt: &str| {
        let reply = if prompt == "go" {
            "```mermaid\npie\n\"a\": 1\n```".into()
        } else {
            "Line.\n\n".repeat(60) + "End."
        };
        Some(Script::new().say(&reply))
    };
    let server = Playground::empty().script(script);
    let rig = &mut panel(server.second_client());
    converse(rig, "go");
    drawn::<1>(rig);
    click(rig, "Enlarge the diagram");
    server.nudge(rig.state().view.selected().unwrap(), "more");
    until(rig, "the end", |rig| {
        assert!(shows(rig, "Zoom in"));
        shows(rig, "End.")
    });
    assert!(!shows(rig, "Enlarge the diagram"));
    press(rig, Modifiers::NONE, Key::Escape);
    perform(rig, Action::JumpToFirst);
    until_shown(rig, "Enlarge the diagram");
    assert!(!shows(rig, "Zoom in"));
}
