//! The panels without a pointer, and without a screen.

pub mod audit;
mod focus;
mod main_job;
mod states;

use egui::{Color32, Event, Key, Modifiers, Rect, Role, Shape};
use egui_kittest::{Node, kittest::NodeT};

use crate::support::Rig;

const MOD_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
/// The accent colour of the dark theme.
const RING: Color32 = Color32::from_rgb(0x7c, 0xac, 0xf8);

fn nodes(rig: &Rig) -> impl Iterator<Item = Node<'_>> {
    rig.root().children_recursive().filter(|node| !node.accesskit_node().is_hidden())
}

fn name(node: &Node<'_>) -> String {
    node.accesskit_node().label().unwrap_or_default()
}

/// What a screen reader takes to have the focus: for a list, its highlighted row.
fn focused(rig: &Rig) -> Option<Node<'_>> {
    nodes(rig).find(Node::is_focused)
}

fn focused_name(rig: &Rig) -> String {
    focused(rig).map(|node| name(&node)).unwrap_or_default()
}

/// Fails unless something has the focus, in view and with a ring or a text cursor.
#[track_caller]
fn assert_focus_shows(rig: &Rig) {
    let node = focused(rig).expect("the focus is lost");
    let id = rig.ctx.memory(|memory| memory.focused()).unwrap();
    let in_view = rig.ctx.viewport(|it| it.prev_pass.widgets.get(id).unwrap().interact_rect);
    assert!(in_view.is_positive(), "{:?} has the focus out of view", name(&node));
    let is_at = |rect: Rect| rect.expand(2.0).contains_rect(node.rect());
    let has_ring = rig.output().shapes.iter().any(|clipped| {
        matches!(&clipped.shape, Shape::Rect(ring)
            if ring.stroke.color == RING && ring.stroke.width > 0.0 && is_at(ring.rect))
    });
    assert!(has_ring || rig.ctx.text_edit_focused(), "{:?} hides its focus", name(&node));
}

/// A press and its release, and the frames that they set off.
fn stroke(rig: &mut Rig, modifiers: Modifiers, key: Key, frames: usize) {
    for pressed in [true, false] {
        let event = Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        rig.input_mut().events.push(event);
        rig.step();
    }
    rig.run_steps(frames);
}

fn press(rig: &mut Rig, key: Key) {
    chord(rig, Modifiers::NONE, key);
}

fn chord(rig: &mut Rig, modifiers: Modifiers, key: Key) {
    stroke(rig, modifiers, key, 6);
}

/// Presses Tab until a control whose name starts with `wanted` has the focus.
#[track_caller]
fn tab_to(rig: &mut Rig, modifiers: Modifiers, wanted: &str) {
    let mut passed = Vec::new();
    while !focused_name(rig).starts_with(wanted) {
        assert!(passed.len() < 60, "Tab never reaches {wanted:?}, only {passed:?}");
        stroke(rig, modifiers, Key::Tab, 2);
        assert_focus_shows(rig);
        passed.push(focused_name(rig));
    }
}

fn is_dialog(node: &Node<'_>) -> bool {
    node.accesskit_node().role() == Role::Dialog
}
