//! The model that stands in without a server. It knows the three ideas of the empty panel.

use egui_agent::Texts;
use egui_agent_playground::{Playground, Script};
use serde_json::{Value, json};

fn shape(name: &str, form: &str, [x, y, width, height]: [u16; 4], colour: [u8; 3]) -> Value {
    json!({ "name": name, "form": form, "x": x, "y": y, "width": width, "height": height, "colour": colour })
}

fn sunset() -> Value {
    json!({ "shapes": [
        shape("sky", "rectangle", [300, 200, 600, 400], [253, 186, 140]),
        shape("sun", "ellipse", [330, 290, 150, 150], [255, 241, 190]),
        shape("cloud", "ellipse", [130, 120, 170, 36], [255, 214, 178]),
        shape("peak", "triangle", [130, 300, 420, 200], [159, 78, 104]),
        shape("ridge", "triangle", [520, 330, 380, 140], [113, 58, 99]),
        shape("lake", "rectangle", [300, 500, 600, 200], [52, 64, 110]),
        shape("glow", "ellipse", [330, 430, 170, 12], [253, 186, 140]),
        shape("sail", "triangle", [190, 480, 54, 80], [255, 246, 228]),
        shape("boat", "ellipse", [190, 530, 96, 16], [194, 65, 12]),
    ] })
}

pub fn playground(texts: &Texts) -> Playground {
    let say = |id| Script::new().say(&texts.get(id));
    let bigger = json!({ "number": 1, "shape": shape("sun", "ellipse", [330, 250, 260, 260], [255, 241, 190]) });
    let scenes = [
        (
            "drawing-idea-paint",
            Script::new().call("add_shapes", sunset()).say(&texts.get("drawing-painted")),
        ),
        (
            "drawing-idea-change",
            Script::new()
                .call("list_shapes", json!({}))
                .call("change_shape", bigger)
                .say(&texts.get("drawing-changed")),
        ),
        (
            "drawing-idea-look",
            Script::new().call("look_at_canvas", json!({})).say(&texts.get("drawing-looked")),
        ),
    ];
    let scenes = scenes.map(|(id, script)| (texts.get(id).to_lowercase(), script));
    let unknown = say("drawing-scripted");
    Playground::empty().script(move |prompt| {
        let scene = scenes
            .iter()
            .find(|(cue, _)| prompt.to_lowercase().contains(cue.trim_end_matches('?')));
        (!prompt.contains('#')).then(|| scene.map_or(&unknown, |(_, script)| script).clone())
    })
}
