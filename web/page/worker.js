// Starts the worker of `web/workers` that the page has named.

import { run } from "./download.js";

const program = `egui_agent_${self.name}`;
await run(`${program}_bg.wasm`, import(`./${program}.js`));
