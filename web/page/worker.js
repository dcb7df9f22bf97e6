// Loads the program into its worker, and hands it the page's messages.

import { run } from "./download.js";
import init, { receive, receive_files, start } from "./egui_agent_demo.js";

/** @param {import("./messages.js").FromPage} message */
function handle(message) {
  if ("start" in message) start(message.canvas, JSON.stringify(message.start, wellFormed));
  else if ("files" in message) receive_files(message.files);
  else receive(JSON.stringify(message, wellFormed));
}

/**
 * Half of a surrogate pair, as in cut text, is no JSON that Rust reads.
 * @type {(key: string, value: unknown) => unknown}
 */
const wellFormed = (_key, value) => (typeof value === "string" ? value.toWellFormed() : value);

const loaded = run("egui_agent_demo_bg.wasm", init, (loaded) => postMessage({ loaded }));
// Messages that come during the download wait for it, in their order.
onmessage = ({ data }) => loaded.then(() => handle(data)).catch((error) => postMessage({ failed: String(error) }));
