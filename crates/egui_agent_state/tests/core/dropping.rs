//! Pages that are far from every hold are dropped, and read again when they are wanted.

use egui_agent_state::{Hold, Position, Revert, Transcript, backend::*, model::*};

use crate::wire::*;

const TOTAL: usize = 2_050;

/// An open session of numbered prompts, whose newest 50 have the positions from 0 on.
struct Long {
    rig: Rig,
    stored: Conversation,
    view: Hold,
}

fn position(number: usize) -> Position {
    Position(number as i64 - (TOTAL as i64 - 50))
}

impl Long {
    /// `message` may put something else in a prompt's place.
    fn with(message: impl Fn(usize) -> Option<Body>) -> Self {
        let mut long =
            Self { rig: Rig::new(), stored: Conversation::default(), view: Hold::default() };
        for number in 0..TOTAL {
            let mut stored = user(&number.to_string());
            stored.body = message(number).unwrap_or(stored.body);
            long.stored.apply(START, &SessionEvent::Appended(stored));
        }
        long.rig.state.history_mut().reload(&a());
        long.serve();
        long
    }

    /// After a view has scrolled to the first message.
    fn scrolled(message: impl Fn(usize) -> Option<Body>) -> Self {
        let mut long = Self::with(message);
        while let Some(gap) = long.transcript().gaps().find(|gap| gap.after.is_none()) {
            long.look_at(gap.before);
            long.rig.state.history_mut().load_before(&a(), gap.before);
            long.serve();
        }
        long
    }

    fn transcript(&self) -> &Transcript {
        self.rig.state.transcript(&a()).unwrap()
    }

    fn look_at(&mut self, position: Position) {
        self.view = self.transcript().hold([position..=position]);
    }

    /// Answers the requests for pages until there are no more.
    fn serve(&mut self) {
        self.rig.pump();
        while self.rig.wire.open.iter().any(|(_, request)| kind(request) == "Messages") {
            let (id, Request::Messages { start, limit, .. }) = self.rig.take("Messages") else {
                unreachable!()
            };
            let page = self.stored.page(&start, limit).unwrap_or(MessagePage::new(Vec::new()));
            self.rig.push(Incoming::Reply(id, Ok(Reply::Messages(page))));
        }
    }

    /// Scrolls there as a scroll bar does.
    fn go_to(&mut self, number: usize) {
        self.look_at(position(number));
        self.rig.state.history_mut().load_dropped(&a(), position(number));
        self.serve();
    }

    fn has(&self, number: usize) -> bool {
        self.transcript().position(&number.to_string().into()).is_some()
    }

    /// Messages are in order, and are missing exactly where there is a gap.
    #[track_caller]
    fn assert_is_consistent(&self) {
        let (transcript, mut above) = (self.transcript(), None::<(Position, usize)>);
        for (at, message) in transcript.range(..) {
            let number: usize = message.id.as_str().parse().unwrap();
            let next = above.map_or(0, |(_, number)| number + 1);
            let gap = transcript.gaps().find(|gap| gap.before == at);
            assert!(number == next || number > next && gap.is_some(), "{number} after {above:?}");
            assert!(gap.is_none_or(|gap| gap.after == above.map(|it| it.0)), "{gap:?}");
            above = Some((at, number));
        }
        assert!(transcript.gaps().all(|gap| transcript.get(gap.before).is_some()));
    }
}

#[test]
fn far_pages_go_and_come_back_in_their_places_with_one_request() {
    let mut long = Long::scrolled(|_| None);
    assert!(long.transcript().len() < 800 && long.has(0) && long.has(TOTAL - 256));
    assert!(long.transcript().stretches().eq([position(0)..=position(TOTAL - 1)]));
    assert_eq!(long.transcript().landmarks(position(0)..position(TOTAL)).count(), TOTAL);
    assert!(long.transcript().is_dropped(position(1_000)));

    let requests = long.rig.count("Messages");
    long.go_to(1_000);
    assert_eq!(long.transcript().get(position(1_000)), Some(&user("1000")));
    long.rig.wait(5);
    assert_eq!(long.rig.count("Messages"), requests + 1);
    long.assert_is_consistent();
}

#[test]
fn nothing_is_dropped_without_a_hold_or_once_the_host_loads_older_pages() {
    let mut long = Long::with(|_| None);
    while let Some(gap) = long.transcript().gaps().last() {
        long.rig.state.history_mut().load_before(&a(), gap.before);
        long.serve();
    }
    assert_eq!(long.transcript().len(), TOTAL);

    let mut long = Long::scrolled(|_| None);
    for _ in 0..TOTAL / 100 {
        long.rig.state.history_mut().load_older(&a());
        long.serve();
    }
    assert!(long.transcript().len() == TOTAL && !long.transcript().has_older());
}

#[test]
fn a_message_that_still_runs_stays_and_one_that_changed_comes_back_changed() {
    let mut long =
        Long::scrolled(|number| (number == 900).then(|| Body::Assistant(Box::default())));
    assert!(long.has(900) && !long.has(1_200));
    let changed = Body::User(Prompt::new("changed"));
    long.stored.message_mut(&"1200".into()).unwrap().body = changed.clone();
    long.rig.event(SessionEvent::MessageChanged("1200".into()));
    long.go_to(1_200);
    assert_eq!(long.transcript().get(position(1_200)).unwrap().body, changed);
}

#[test]
fn a_reconnect_keeps_the_way_to_dropped_pages() {
    let mut long = Long::scrolled(|_| None);
    long.rig.cut_and_reconnect();
    long.serve();
    long.go_to(1_000);
    assert!(long.has(0) && long.has(1_000));
}

#[test]
fn a_page_that_is_not_as_it_was_makes_the_history_be_read_anew() {
    let mut long = Long::scrolled(|_| None);
    long.stored.apply(START, &SessionEvent::RevertCommitted("1050".into()));
    long.go_to(1_000);
    assert_eq!(long.rig.ids(), (1_000..1_050).map(|it| it.to_string()).collect::<Vec<_>>());
    assert_eq!(long.transcript().gaps().count(), 1);
}

#[test]
fn a_revert_anywhere_leaves_no_deleted_message_and_the_way_to_all_others() {
    for from in [50, 999, 1_000, 1_001, 1_100, 1_500, 2_000, 2_020] {
        let mut long = Long::scrolled(|_| None);
        long.go_to(1_000);
        let revert = SessionEvent::RevertCommitted(from.to_string().into());
        long.stored.apply(START, &revert);
        long.rig.event(revert);
        for _ in 0..=TOTAL / 100 {
            long.serve();
            long.assert_is_consistent();
            long.rig.state.history_mut().load_older(&a());
        }
        assert_eq!(long.transcript().len(), from);
    }
}

#[test]
fn a_fork_at_the_edge_of_dropped_history_ends_there() {
    let mut long = Long::scrolled(|_| None);
    long.go_to(1_099);
    long.rig.state.fork_after(&a(), &"1099".into());
    assert_eq!(long.rig.take("Fork").1, Request::fork(a(), Some("1100".into())));
}

fn host_call_at_1200(number: usize) -> Option<Body> {
    let (mut step, mut call) = (Step::default(), ToolCall::new("call", "send_mail"));
    (call.purpose.kind, call.status) = (ToolKind::Host, ToolStatus::Completed);
    (step.parts, step.completed) = (vec![Part::Tool(call.into())], Some(START));
    (number == 1_200).then(|| Body::Assistant(step.into()))
}

#[test]
fn a_revert_reads_the_dropped_messages_that_it_removes_or_says_that_it_is_unsure() {
    for is_readable in [true, false] {
        let mut long = Long::scrolled(host_call_at_1200);
        let revert = Revert::edit(&mut long.rig.state, &a(), "10".into());
        long.rig.state.reverts_mut().pursue(revert);
        long.look_at(position(TOTAL - 1));
        long.rig.answer("RevertEffect", Ok(Reply::RevertEffect(RevertEffect::default())));
        match is_readable {
            true => long.serve(),
            false => _ = long.rig.answer("Messages", error(ErrorKind::Server)),
        }
        let revert = long.rig.state.reverts_mut().take(&a()).expect("the user is asked");
        let removed = revert.removed(&long.rig.state).unwrap();
        assert_eq!((revert.is_effect_certain(), removed.has_more), (is_readable, !is_readable));
        assert_eq!(removed.count == TOTAL - 10, is_readable);
        assert_eq!(revert.effect().unwrap().staying_calls.contains("send_mail"), is_readable);
    }
}

#[test]
fn two_views_that_go_anywhere_keep_what_they_show_and_little_else() {
    for seed in 0..12 {
        let (mut random, mut long) = (fastrand::Rng::with_seed(seed), Long::with(|_| None));
        let mut views = [(); 2].map(|()| (long.transcript().hold([]), None));
        let mut has_dropped = false;
        for _ in 0..60 {
            let gaps: Vec<_> = long.transcript().gaps().collect();
            let Some(gap) = random.choice(gaps) else { break };
            let mut history = long.rig.state.history_mut();
            let (kind, mut edge) = (random.u8(..16), gap.before);
            match (kind, gap.after) {
                (0, _) => {
                    let start = PageStart::Before(random.usize(1..TOTAL).to_string().into());
                    history.insert_page(
                        &a(),
                        start.clone(),
                        long.stored.page(&start, 200).unwrap(),
                    );
                    // It may take the place of a page that an earlier search has found.
                    views.iter_mut().for_each(|view| view.1 = None);
                }
                (1, None) => history.load_oldest(&a()),
                (..6, Some(after)) => {
                    edge = after;
                    history.load_after(&a(), after);
                }
                _ => history.load_before(&a(), edge),
            }
            let shown = long.transcript().get(edge).map(|message| (edge, message.clone()));
            views[random.usize(..2)] = (long.transcript().hold([edge..=edge]), shown);
            long.serve();
            long.assert_is_consistent();
            for (at, message) in views.iter().filter_map(|view| view.1.as_ref()) {
                assert_eq!(long.transcript().get(*at), Some(message), "seed {seed}");
            }
            let transcript = long.transcript();
            has_dropped |=
                transcript.gaps().any(|it| transcript.is_dropped(Position(it.before.0 - 1)));
        }
        assert!(has_dropped, "seed {seed}");
    }
}
