//! A finger moves a long list, wherever in it it comes down.

use egui::{Pos2, Rect, Role, Vec2, WidgetRect, vec2};

use super::{
    checks::{Fault, Kind, ensure},
    stage::Stage,
    steps::{Deed, Gesture, Step},
};
use crate::probe::lines;

/// The bar and the rail at a list's sides have drags of their own.
const EDGES: Vec2 = vec2(22.0, 6.0);

/// Those with a bar.
fn long_lists(stage: &Stage) -> Vec<WidgetRect> {
    let widgets = stage.widgets();
    let has_bar = |list: &WidgetRect| {
        widgets.iter().any(|(bar, node)| {
            node.role() == Role::ScrollBar
                && bar.layer_id == list.layer_id
                && list.rect.expand(2.0).contains_rect(bar.rect)
                && bar.rect.height() > (list.rect.height() - 40.0).max(bar.rect.width())
        })
    };
    let lists = widgets.iter().filter(|(list, node)| {
        matches!(node.role(), Role::ScrollView | Role::Tree | Role::List)
            && list.enabled
            && has_bar(list)
    });
    lists.map(|(list, _)| *list).collect()
}

fn holds(stage: &Stage, list: &WidgetRect, at: Pos2) -> bool {
    list.interact_rect.intersect(stage.ctx.content_rect()).shrink2(EDGES).contains(at)
        && stage.layer_at(at) == list.layer_id
}

fn text_in(stage: &Stage, area: Rect) -> Vec<(String, Rect)> {
    let mut lines = lines(&stage.output.shapes);
    lines.retain(|(_, rect)| area.contains(rect.center()));
    lines
}

/// Each line with its middle.
pub fn text_in_long_lists(stage: &Stage) -> Vec<(String, Pos2)> {
    let lists = long_lists(stage);
    let lines = lines(&stage.output.shapes).into_iter().map(|(line, rect)| (line, rect.center()));
    lines.filter(|(_, at)| lists.iter().any(|list| holds(stage, list, *at))).collect()
}

pub struct Swipe {
    at: Pos2,
    by: Vec2,
    list: Rect,
    before: Vec<(String, Rect)>,
}

impl Swipe {
    pub fn on_long_list(stage: &Stage, deed: &Deed) -> Option<Self> {
        let Step::Point(Gesture::Swipe(by), _) = deed.step else { return None };
        let is_upright = by.y.abs() > 40.0 + 2.0 * by.x.abs();
        // The bar below a wide table has a drag of its own.
        let is_on_bar = (stage.widgets().iter())
            .any(|(bar, node)| node.role() == Role::ScrollBar && bar.rect.contains(deed.at));
        let mut lists = long_lists(stage).into_iter().filter(|_| is_upright && !is_on_bar);
        let list = lists.find(|it| holds(stage, it, deed.at))?;
        Some(Self { at: deed.at, by, list: list.rect, before: text_in(stage, list.rect) })
    }

    /// Text that has only appeared or gone, as under a hovering pointer, does not count.
    fn has_moved(&self, stage: &Stage) -> bool {
        let now = text_in(stage, self.list);
        let stayed = self.before.iter().filter(|line| now.contains(line)).count();
        stayed < self.before.len().min(now.len()) || stayed == 0
    }

    pub fn check(self, stage: &mut Stage) -> Result<(), Fault> {
        // The list may have been at its end.
        if !self.has_moved(stage) {
            Gesture::Swipe(-self.by).play(stage, self.at);
            stage.wait(4);
        }
        // The bar of a list that has just become short takes a moment to fade.
        let is_long = long_lists(stage).iter().any(|list| list.rect == self.list);
        ensure(self.has_moved(stage) || !is_long, Kind::SwipeIgnored, || {
            format!("in {:?}", self.list)
        })
    }
}
