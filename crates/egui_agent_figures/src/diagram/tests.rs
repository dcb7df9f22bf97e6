use resvg::usvg::{Group, Node};

use super::*;
use crate::ink::{
    self,
    tests::{THEMES, figure},
};

/// Diagrams between two blank lines. The comment that ends each has some texts that must show.
const SAMPLES: &str = include_str!("samples.mmd");

/// All that the browser's worker has.
fn fonts() -> [Font; 1] {
    let font = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../demo/fonts/Inter.ttf"));
    [(Arc::new(font.unwrap()), 0)]
}

fn drawn(source: &str) -> Option<Drawing> {
    draw(&figure(source, THEMES[0]()), &fonts())
}

fn words(label: &Label<'_>) -> String {
    label.text.chunks().iter().map(|chunk| chunk.text()).collect()
}

/// The bounds of the filled shapes, and of the windows to which merman cuts its labels.
fn boxes(group: &Group, outer: Transform, found: &mut Vec<Rect>) {
    let place = outer.pre_concat(group.transform());
    if let Some(clip) = group.clip_path().filter(|_| !labels::of(group).is_empty()) {
        boxes(clip.root(), place.pre_concat(clip.transform()), found);
    }
    for node in group.children() {
        match node {
            Node::Group(group) => boxes(group, place, found),
            Node::Path(path) if path.fill().is_some() => {
                found.extend(path.data().bounds().transform(place))
            }
            _ => {}
        }
    }
}

fn holds(outer: Rect, inner: Rect) -> bool {
    let outer = outer.outset(1.5, 1.5).unwrap();
    outer.left() <= inner.left()
        && inner.right() <= outer.right()
        && outer.top() <= inner.top()
        && inner.bottom() <= outer.bottom()
}

fn faults(source: &str, colours: egui_agent_state::figure::Colours) -> Vec<String> {
    let (figure, letters) = (figure(source, colours), Arc::new(Letters::new(&fonts())));
    let [whole, shapes] =
        read(&mermaid::svg(&figure, &letters).unwrap().unwrap(), &letters).unwrap();
    let (labels, mut all_boxes, mut faults) = (labels::of(whole.root()), Vec::new(), Vec::new());
    boxes(whole.root(), Transform::identity(), &mut all_boxes);
    let area = area(&whole, &labels).unwrap();
    let [with, without] = [&labels[..], &[]].map(|it| paint(&figure, &shapes, it, area).unwrap());
    let scale = with.size[0] as f32 / area.width();
    let colour = |drawing: &Drawing, x: i32, y: i32| {
        let [r, g, b, alpha] =
            *drawing.pixels.as_chunks().0.get((y * drawing.size[0] as i32 + x) as usize)?;
        let clear = |level: u8| (u16::from(level) * u16::from(255 - alpha) / 255) as u8;
        Some([0, 1, 2].map(|at| [r, g, b][at].saturating_add(clear(colours.ground[at]))))
    };

    let shown = labels.iter().map(words).collect::<String>().replace(' ', "");
    let wanted = source.rsplit_once("%% ").unwrap().1.trim().split(" | ");
    faults.extend(
        wanted
            .filter(|it| !shown.contains(&it.replace(' ', "")))
            .map(|it| format!("{it} is not in {shown}")),
    );
    for (index, label) in labels.iter().enumerate() {
        let (name, bounds) = (words(label), label.bounds);
        let middle = Rect::from_xywh(
            bounds.x() + bounds.width() / 2.0,
            bounds.y() + bounds.height() / 2.0,
            0.0,
            0.0,
        )
        .unwrap();
        // A line is no box, and a pie's share or a slanted commit has none.
        let has_box = !name.ends_with('%') && label.text.abs_transform().kx == 0.0;
        let around = all_boxes.iter().filter(|it| {
            it.width().min(it.height()) > 12.0 && holds(it.inset(1.5, 1.5).unwrap(), middle)
        });
        // Nor is a band that runs behind many labels.
        let mut around = around.filter(|it| {
            it.width() < bounds.width() + 160.0 && it.height() < bounds.height() + 160.0
        });
        if has_box && around.any(|it| !holds(*it, bounds)) {
            faults.push(format!("{name} leaves its box"));
        }
        let meets = |other: &&Label<'_>| {
            other.text.abs_transform().kx == 0.0 && other.bounds.intersect(&bounds).is_some()
        };
        if let Some(other) =
            labels[..index].iter().find(meets).filter(|_| label.text.abs_transform().kx == 0.0)
        {
            faults.push(format!("{name} overlaps {}", words(other)));
        }
        // The cores of its letters stand out from what they cover.
        let view = Transform::from_scale(scale, scale).pre_translate(-area.x(), -area.y());
        let place = bounds.transform(view).unwrap().round_out().unwrap();
        let pixels = (place.left()..place.right())
            .flat_map(|x| (place.top()..place.bottom()).map(move |y| (x, y)));
        let pairs = pixels.filter_map(|(x, y)| colour(&with, x, y).zip(colour(&without, x, y)));
        let mut ratios: Vec<_> =
            pairs.filter(|(a, b)| a != b).map(|(a, b)| ink::contrast(a, b)).collect();
        ratios.sort_by(f32::total_cmp);
        if ratios.get(ratios.len() * 9 / 10).is_none_or(|ratio| *ratio < 4.0)
            || label.missing_character().is_some()
        {
            faults.push(format!("{name} cannot be read"));
        }
    }
    faults
}

#[test]
fn each_label_of_each_kind_lies_whole_in_its_box_and_contrasts_with_it() {
    let cases = SAMPLES.split("\n\n\n").flat_map(|source| THEMES.map(|theme| (source, theme())));
    let faults: Vec<_> = cases.flat_map(|(source, colours)| faults(source, colours)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_diagram_keeps_our_theme() {
    let plain = "flowchart LR\na --> b";
    let themed = format!(
        "%%{{init: {{'theme': 'dark', 'themeVariables': {{'lineColor': '#fff'}}}}}}%%\n{plain}"
    );
    assert!(drawn(&themed).unwrap() == drawn(plain).unwrap());
}

#[test]
fn one_that_cannot_be_drawn_says_why_also_from_a_worker() {
    let flaw = |source| Drawing::from_bytes(drawn(source)?.into_bytes())?.flaw;
    let error = flaw("flowchart TD\nA --> B\nB --> C[Load config (YAML)]");
    assert!(
        matches!(&error, Some(Flaw::Error(Some(3), cause)) if cause.contains("quote")),
        "{error:?}"
    );
    assert_eq!([flaw("mindmap\n  root"), flaw("no diagram")], [Some(Flaw::Kind), Some(Flaw::Kind)]);
    // Unicode has not assigned it, so no system's font has it either.
    assert_eq!(flaw("flowchart TD\nA[\u{1faff} Deploy]"), Some(Flaw::Character('\u{1faff}')));
}

#[test]
fn a_named_file_is_not_read() {
    let file = std::env::temp_dir().join(format!("egui-agent-{}.svg", std::process::id()));
    let red = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1" fill="red"/></svg>"#;
    std::fs::write(&file, red).unwrap();
    let drawing =
        drawn(&format!("flowchart TD\na@{{ img: \"{}\", w: 60, h: 60 }} --> b", file.display()));
    std::fs::remove_file(file).unwrap();
    assert!(!drawing.unwrap().pixels.as_chunks().0.contains(&[255, 0, 0, 255]));
}
