// Starts the program, and shows its progress until it draws.

import { offerDevice } from "./device.js";
import { watchKeyboard } from "./keyboard.js";
import { on, send, worker } from "./link.js";
import { watchPointer } from "./pointer.js";
import { offerStorage, readEntries } from "./storage.js";

// Taken first, so that it leaves the address bar even if nothing else works.
const fragment = location.hash;
history.replaceState(null, "", location.pathname + location.search);
addEventListener("hashchange", () => location.reload());

const parameters = new URLSearchParams(location.search);
// These show without the program, and so without its translations.
const german = /^\s*de/i.test(parameters.get("lang") || navigator.language);
const text = german
  ? { loading: "egui_agent wird geladen…", failed: "egui_agent kann nicht ausgeführt werden:" }
  : { loading: "Loading egui_agent…", failed: "egui_agent cannot run:" };
document.documentElement.lang = german ? "de" : "en";

const [canvas] = document.getElementsByTagName("canvas");
const [field] = document.getElementsByTagName("input");
const [status] = document.getElementsByTagName("div");
const [message] = document.getElementsByTagName("p");
const [progress] = document.getElementsByTagName("progress");

/** @param {unknown} reason */
function fail(reason) {
  worker.terminate();
  // What follows from a failure would hide its cause.
  if (!progress.isConnected) return;
  message.textContent = `${text.failed} ${reason}`;
  progress.remove();
  status.hidden = false;
}

function watchScreen() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const report = () => {
    const { width, height } = canvas.getBoundingClientRect();
    const scale = devicePixelRatio;
    send({ screen: { pixels: [Math.round(width * scale), Math.round(height * scale)], scale, dark: dark.matches, hidden: document.hidden } });
  };
  // A move to another display changes the scale and nothing else.
  const followScale = () => {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followScale, { once: true });
    report();
  };
  followScale();
  addEventListener("resize", report);
  dark.addEventListener("change", report);
  document.addEventListener("visibilitychange", report);
}

/** For tests and measurements, which cannot read a canvas. */
function offerProbe() {
  /** @type {((shows: boolean) => void)[]} */
  const waiting = [];
  /** @param {string} wanted */
  const eguiAgentShows = (wanted) =>
    new Promise((answer) => {
      waiting.push(answer);
      send({ shows: wanted });
    });
  on("shows", (shows) => waiting.shift()?.(shows));
  on("probe", (eguiAgentScreen) => Object.assign(window, { eguiAgentScreen }));
  on("started", () => Object.assign(window, { eguiAgentShows }));
}

message.textContent = text.loading;
worker.addEventListener("error", (error) => fail(error.message ?? "worker.js"));
on("failed", fail);
on("loaded", (bytes) => (progress.value = bytes));
on("started", () => (status.hidden = true));
try {
  const picture = canvas.transferControlToOffscreen();
  send({ start: { query: location.search, fragment, entries: readEntries() }, canvas: picture }, [picture]);
  watchScreen();
  watchKeyboard(canvas, field);
  watchPointer(canvas);
  offerStorage();
  offerDevice();
  if (parameters.has("probe")) offerProbe();
} catch (error) {
  fail(error);
}
