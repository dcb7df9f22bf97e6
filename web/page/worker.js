// Starts the worker of `web/workers` that the page has named.

import { run } from "./download.js";

const program = `egui_agent_${self.name}`;
/** @type {{ default: Parameters<typeof run>[1] }} */
const { default: init } = await import(`./${program}.js`);
await run(`${program}_bg.wasm`, init);
