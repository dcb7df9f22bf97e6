//! Finding the files that a reply names.

use egui_agent_state::{
    Load, State,
    backend::{Capability, ErrorKind, Reply, ServerInfo},
};

use crate::wire::{Rig, error};

fn listed(names: impl IntoIterator<Item = String>) -> Rig {
    let (mut rig, mut server) = (Rig::with(State::new(1)), ServerInfo::new("/project"));
    server.capabilities = vec![Capability::Files];
    rig.answer("Connect", Ok(Reply::Connected(server)));
    rig.settle();
    assert_eq!(rig.state.files().find(None, "any"), Err(Load::Loading));
    rig.answer("ListFolder", Ok(Reply::Paths(names.into_iter().collect())));
    rig
}

#[test]
fn many_paths_are_looked_up_a_few_at_a_time() {
    let mut rig = listed((0..400).map(|index| format!("d{index}/")));
    let found = |rig: &Rig| {
        (0..400)
            .filter(|index| rig.state.files().find(None, &format!("d{index}/a.rs")).is_ok())
            .count()
    };
    assert_eq!(found(&rig), 0);
    rig.pump();
    assert!(rig.state.deadline().is_none_or(|next| next > rig.now), "the rest waits for a reply");
    for left in (1..=400).rev() {
        assert_eq!(rig.wire.open.len(), left.min(4));
        rig.answer("ListFolder", Ok(Reply::Paths(vec!["a.rs".into()])));
    }
    assert_eq!(found(&rig), 400);
}

#[test]
fn a_file_that_no_listing_has_is_found_by_reading_it() {
    let mut rig = listed(["src/".to_owned()]);
    for (path, answer, is_found) in [
        ("link.md", Ok(Reply::File([].into())), true),
        ("linked/large.bin", error(ErrorKind::TooLarge), true),
        ("none.md", error(ErrorKind::NotFound), false),
    ] {
        assert_eq!(rig.state.files().find(None, path), Err(Load::Loading));
        rig.answer("ReadFile", answer);
        assert_eq!(rig.state.files().find(None, path).err(), (!is_found).then_some(Load::Ready));
    }
    for words in ["and/or", "self.value", "word", "src", "see the notes.txt"] {
        assert_eq!(rig.state.files().find(None, words), Err(Load::Ready));
    }
    rig.pump();
    assert_eq!(rig.count("ReadFile"), 3);
}
