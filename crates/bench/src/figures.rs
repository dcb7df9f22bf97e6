//! Replies that are full of formulas and diagrams.

use egui_agent_state::model::{Body, Message, Part, Step, TextPart, Timestamp};

use crate::{
    report::Report,
    rig::{FRAME, Panel, Rig, serve},
    scrolling::to_and_fro,
};

const RICH: &str = r"Step N needs $a_{N} = \frac{b}{N}$, since $x^2 + N > 0$ holds for \(x \ge N\):

$$\sum_{i=1}^{N} \sqrt{i} \le \int_0^{N} f(x)\,dx$$

```mermaid
flowchart LR
  A[Read N] --> B{Cached?}
  B --> C[Return]
  B --> D[Load]
```";

fn replies(text: &str) -> Vec<Message> {
    let reply = |number: usize| {
        let (mut step, time) = (Step::default(), Timestamp::from_millis(1));
        let part = TextPart::new(text.replace('N', &number.to_string()));
        (step.parts, step.completed) = (vec![Part::Text(part)], Some(time));
        Message::new(format!("msg_{number:04}"), time, Body::Assistant(Box::new(step)))
    };
    (0..200).map(reply).collect()
}

pub fn scrolling(report: &mut Report) {
    let plain = RICH.replace(['$', '\\'], "").replace("mermaid", "text");
    let mut rigs = [RICH, &plain].map(|text| Rig::new(Panel::Timeline, serve(replies(text))));
    // Once through at a reader's pace, so that the frames show pictures and no source.
    for step in 0..300 {
        rigs.iter_mut().for_each(|rig| _ = rig.scroll(to_and_fro(step, 150)));
        std::thread::sleep(FRAME);
    }
    let name = "Scrolling replies with formulas and diagrams against plain ones";
    report.compare(name, 1.5, &mut rigs, |rig, step| {
        let frame = rig.scroll(to_and_fro(step, 150));
        assert_eq!(frame.screen.find("mermaid").is_some(), frame.screen.find("frac").is_none());
        frame.millis
    });
}
