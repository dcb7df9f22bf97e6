//! A drawing app whose agent lists, adds and changes shapes, knows the selection, and looks at the
//! canvas. `docs/hosting.md` builds it up step by step.

mod canvas;
mod launch;
mod rehearsal;
mod style;

use canvas::{Canvas, Shape};
use egui::{Color32, Ui};
use egui_agent::{AgentPanel, Client, Feature, Host, HostAction, HostEvent, Mention};
use egui_agent::{Texts, Tool, ToolResult, View};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

/// Lists the shapes from back to front. A shape's number is its place in this list, from 0.
#[derive(Deserialize, JsonSchema)]
struct ListShapes;

/// Adds shapes in front of the others.
#[derive(Deserialize, JsonSchema)]
struct AddShapes {
    shapes: Vec<Shape>,
}

/// Replaces one shape, to move, resize or recolour it.
#[derive(Deserialize, JsonSchema)]
struct ChangeShape {
    /// Its number in the list.
    number: usize,
    shape: Shape,
}

/// Takes a picture of the canvas.
#[derive(Deserialize, JsonSchema)]
struct LookAtCanvas;

struct Drawing {
    client: Client,
    view: View,
    canvas: Canvas,
}

impl Drawing {
    fn new(mut client: Client) -> Self {
        client.add_tool(Tool::new::<AddShapes>("add_shapes"));
        client.add_tool(Tool::new::<ChangeShape>("change_shape"));
        client.add_tool(Tool::new::<ListShapes>("list_shapes").read_only());
        client.add_tool(Tool::new::<LookAtCanvas>("look_at_canvas").read_only());

        client.set_instructions(
            "You work in a drawing app. Its canvas is 600 by 600, with 0,0 at the top left. \
             Draw with the app's tools, look at the result, and leave files alone.",
        );
        client.add_action(HostAction::command("clear", "drawing-clear"));

        client.set_theme(|theme| {
            theme.primary = Color32::from_rgb(194, 65, 12);
            theme.on_primary = Color32::WHITE;
            theme.bubble = theme.background.blend(theme.primary.gamma_multiply(0.14));
            (theme.radius, theme.card_radius) = (10, 16);
        });
        for feature in [Feature::Shell, Feature::Revert, Feature::Compact] {
            client.set_enabled(feature, false);
        }
        Self { client, view: View::default(), canvas: Canvas::default() }
    }

    fn answer_calls(&mut self) {
        while let Some(call) = self.client.next_call::<AddShapes>() {
            self.canvas.shapes.extend_from_slice(&call.arguments().shapes);
            call.reply(format!("The canvas now has {} shapes.", self.canvas.shapes.len()));
        }
        while let Some(call) = self.client.next_call::<ChangeShape>() {
            match self.canvas.shapes.get_mut(call.arguments().number) {
                Some(shape) => {
                    *shape = call.arguments().shape.clone();
                    call.reply("Changed.");
                }
                None => call.fail("No shape has this number."),
            }
        }
        while let Some(call) = self.client.next_call::<ListShapes>() {
            call.reply(json!(self.canvas.shapes));
        }
        while let Some(call) = self.client.next_call::<LookAtCanvas>() {
            call.reply(self.canvas.png().map(|png| ToolResult::image("image/png", png)));
        }
    }

    fn share_selection(&mut self) {
        let (name, text) = self.canvas.selection().map_or_else(Default::default, |(number, it)| {
            (it.name.as_str(), json!({ "selected": number, "shape": it }).to_string())
        });
        let label = self.client.texts().with("drawing-selected", &[("name", name.into())]);
        self.client.set_context("selection", label, text);
    }
}

impl eframe::App for Drawing {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.client.update(ctx);
        self.answer_calls();
        while let Some(event) = self.client.poll_event() {
            if matches!(event, HostEvent::Action { id, .. } if id == "clear") {
                self.canvas = Canvas::default();
            }
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let room = ui.available_size();
        let panel = match room.x > room.y {
            true => egui::Panel::right("beside").default_size(440.0).min_size(300.0),
            false => egui::Panel::bottom("below").exact_size(room.y * 0.62),
        };
        let mut slots = Slots::new(&self.canvas, self.client.texts());
        panel.frame(egui::Frame::NONE.fill(ui.visuals().panel_fill)).show(ui, |ui| {
            AgentPanel::new(&mut self.client, &mut self.view).host(&mut slots).show(ui);
        });
        if let Some(idea) = slots.chosen {
            _ = self.view.add_to_draft(&mut self.client, &idea);
        }
        egui::CentralPanel::default().show(ui, |ui| self.canvas.show(ui));
        self.share_selection();
    }
}

/// What the app adds to the panel. It lives for one frame, and so can borrow the canvas.
struct Slots<'a> {
    canvas: &'a Canvas,
    heading: String,
    ideas: [String; 3],
    chosen: Option<String>,
}

impl<'a> Slots<'a> {
    fn new(canvas: &'a Canvas, texts: &Texts) -> Self {
        let ideas = ["drawing-idea-paint", "drawing-idea-change", "drawing-idea-look"];
        let heading = texts.get("drawing-welcome");
        Self { canvas, heading, ideas: ideas.map(|id| texts.get(id)), chosen: None }
    }
}

impl Host for Slots<'_> {
    fn empty_state(&mut self, ui: &mut Ui) -> bool {
        ui.add_space((ui.available_height() / 2.0 - 90.0).max(0.0));
        ui.label(egui::RichText::new(&self.heading).size(22.0).strong());
        for idea in &self.ideas {
            ui.add_space(8.0);
            if ui.button(idea).clicked() {
                self.chosen = Some(idea.clone());
            }
        }
        true
    }

    fn mentions(&mut self, _query: &str) -> Vec<Mention> {
        let mention = |shape: &Shape| Mention::new(&shape.name, json!(shape).to_string());
        self.canvas.shapes.iter().map(mention).collect()
    }
}

fn main() {
    launch::run(Drawing::new);
}
