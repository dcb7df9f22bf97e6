//! What a host sees of `State`.

use std::{fs, path::Path};

use egui_agent_state::{Outgoing, Payload, model::*};

use crate::wire::*;

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(folder) => folder.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap().replace('\r', ""),
    }
}

#[test]
fn the_state_has_at_most_sixty_public_methods() {
    let source = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let blocks = source.split("\nimpl State {").skip(1).flat_map(|it| it.split("\n}").next());
    let written: usize = blocks.map(|block| block.matches("pub fn ").count()).sum();
    let handles = source.matches("\nreads! {").count() + source.matches("\nacts! {").count();
    assert!(written > 0 && handles > 0 && written + handles <= 60, "{written} + {handles}");
}

#[test]
fn debug_output_has_no_input_and_no_secret() {
    let mut rig = Rig::new();
    rig.state.preferences_mut().environment = vec![("KEY".into(), "private".into())];
    rig.state.draft_mut(None).type_over(0..0, "private");
    rig.event(egui_agent_state::backend::SessionEvent::Appended(user("private")));
    let prompt = Payload::Prompt(Prompt::new("private"));
    rig.state.send(Some(&a()), Outgoing::new(prompt, Delivery::Steer));
    assert_eq!(format!("{:?}", rig.state), "State { is_online: true, sessions: 2, sends: 1, .. }");
}
