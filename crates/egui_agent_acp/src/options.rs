//! What an agent's answers to a permission request mean. The protocol tells only whether one
//! allows and whether it lasts, so how far it reaches is read from the wordings that agents have.

use agent_client_protocol_schema::v1::{self as acp, PermissionOptionKind};
use egui_agent_state::model::{Covered, PermissionOption, Reach};

/// A label of only these words adds nothing to its option's kind, except by naming the session.
const PLAIN_WORDS: &str = "yes no ok allow approve accept proceed deny reject decline cancel skip \
    once just this the time always never for during remainder rest of all future session sessions \
    and don't ask again";

type Wording = (&'static str, Reach, fn(String) -> Covered);

/// The labels that say more. `*` stands for a name.
const WORDINGS: &[Wording] = &[
    ("Yes, implement this plan", Reach::Once, |_| Covered::Request),
    ("Yes, manually approve edits", Reach::Once, |_| Covered::Request),
    ("Yes, enter plan mode", Reach::Once, |_| Covered::Request),
    ("No, keep planning", Reach::Once, |_| Covered::Request),
    ("No, start implementing now", Reach::Once, |_| Covered::Request),
    ("No, continue without *", Reach::Once, |_| Covered::Request),
    ("No, and tell Codex what to do differently", Reach::Once, |_| Covered::Run),
    ("Yes, grant these permissions for this turn", Reach::Once, |_| Covered::Run),
    ("Yes, grant these permissions for this session", Reach::Session, |_| Covered::Request),
    ("Yes, and allow this host for this conversation", Reach::Session, |_| Covered::Request),
    ("Yes, and allow these permissions for this session", Reach::Session, |_| Covered::Request),
    ("Yes, and don't ask again for these files", Reach::Session, |_| Covered::Request),
    ("Yes, and don't ask again for this command in this session", Reach::Session, |_| {
        Covered::Request
    }),
    ("Yes, allow all edits during this session", Reach::Session, |_| Covered::Edits),
    ("Yes, auto-accept edits", Reach::Session, |_| Covered::Edits),
    ("Yes, and use auto mode", Reach::Session, |_| Covered::DeemedSafe),
    ("Yes, and bypass permissions", Reach::Session, |_| Covered::Everything),
    ("Yes, allow reading from * during this session", Reach::Session, Covered::Named),
    ("Allow tool \"*\" for this session", Reach::Session, Covered::Named),
    ("Allow all \"*\" server tools for this session", Reach::Session, Covered::Server),
    ("Allow tool \"*\" for all future sessions", Reach::Always, Covered::Named),
    ("Allow this command for all future sessions", Reach::Always, |_| Covered::Request),
    ("Allow for this file in all future sessions", Reach::Always, |_| Covered::Request),
    ("Yes, and allow this host in the future", Reach::Always, |_| Covered::Request),
    ("No, and block this host in the future", Reach::Always, |_| Covered::Request),
    ("Yes, allow reading from * from this project", Reach::Always, Covered::Named),
    ("Yes, and always allow access to * from this project", Reach::Always, Covered::Named),
    ("Yes, and don't ask again for commands that start with `*`", Reach::Always, |start| {
        Covered::Named(start + " …")
    }),
    ("Yes, and don't ask again for * commands", Reach::Always, Covered::Named),
];

pub(crate) fn options(given: &[acp::PermissionOption]) -> Vec<PermissionOption> {
    let mut options: Vec<_> = given.iter().map(option).collect();
    // A refusal needs to say that it stops the run only beside one that does not.
    let is_alone = options.iter().filter(|it| !it.allows && !it.is_lasting).count() == 1;
    for option in options.iter_mut().filter(|it| !it.allows && !it.is_lasting) {
        if is_alone {
            option.covers = Covered::Request;
        } else if option.label == "Cancel" {
            option.covers = Covered::Run;
        }
    }
    // If two answers would get the same wording from us, keep the agent's own labels.
    let all = options.clone();
    for option in &mut options {
        let meaning = (option.allows, option.reach, &option.covers);
        if all.iter().filter(|it| (it.allows, it.reach, &it.covers) == meaning).count() > 1 {
            option.reach = None;
        }
    }
    options
}

fn option(given: &acp::PermissionOption) -> PermissionOption {
    use PermissionOptionKind::{AllowAlways, AllowOnce, RejectAlways};
    let allows = matches!(given.kind, AllowOnce | AllowAlways);
    let mut option = PermissionOption::new(&*given.option_id.0, &given.name, allows);
    option.is_lasting = matches!(given.kind, AllowAlways | RejectAlways);
    let meaning = meaning(&given.name, option.is_lasting);
    if let Some((reach, covers)) = meaning.filter(|it| (it.0 != Reach::Once) == option.is_lasting) {
        (option.reach, option.covers) = (Some(reach), covers);
    }
    option
}

fn meaning(label: &str, is_lasting: bool) -> Option<(Reach, Covered)> {
    let worded = WORDINGS.iter().find_map(|(wording, reach, covers)| {
        let name = match wording.split_once('*') {
            Some((before, after)) => label.strip_prefix(before)?.strip_suffix(after)?,
            None => (label == *wording).then_some("")?,
        };
        Some((*reach, covers(name.into())))
    });
    let lower = label.to_lowercase();
    let words: Vec<_> = lower.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let is_plain = words.iter().all(|word| PLAIN_WORDS.split(' ').any(|plain| plain == *word))
        && (!words.contains(&"all") || words.contains(&"future"));
    let reach = match is_lasting {
        false => Reach::Once,
        true if words.contains(&"session") => Reach::Session,
        true => Reach::Always,
    };
    let named = || {
        let name = label.strip_prefix("Yes, and don't ask again for ")?;
        (!name.contains(' ')).then(|| (Reach::Always, Covered::Named(name.into())))
    };
    worded.or(is_plain.then_some((reach, Covered::Request))).or_else(named)
}
