// Starts the worker that highlights code.

import { run } from "./download.js";
import init from "./egui_agent_highlighter.js";

run("egui_agent_highlighter_bg.wasm", init);
