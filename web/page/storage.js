// Reads and writes the local storage for the program.

import { guardLeaving } from "./leaving.js";
import { on, send } from "./link.js";

const PREFIX = "egui_agent/";

const ourKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
/** @type {(error: unknown) => string} */
const nameOf = (error) => (error instanceof Error ? error.name : String(error));

/**
 * Why `work` failed, if it did.
 * @param {() => void} work
 */
function attempt(work) {
  try {
    work();
    return null;
  } catch (error) {
    return nameOf(error);
  }
}

/** @returns {import("./messages.js").Entries} */
export function readEntries() {
  try {
    return { Ok: Object.fromEntries(ourKeys().map((key) => [key.slice(PREFIX.length), localStorage[key]])) };
  } catch (error) {
    return { Err: nameOf(error) };
  }
}

export function offerStorage() {
  /** Entries that could be neither read nor moved, and so must stay. @type {Set<string>} */
  const locked = new Set();
  /** @type {Set<string>} */
  const failing = new Set();

  on("write", ({ name, text }) => {
    if (locked.has(name)) return;
    const error = attempt(() => localStorage.setItem(PREFIX + name, text));
    // Only a change of outcome is worth a frame.
    const isNews = error ? !failing.has(name) : failing.delete(name);
    if (error) failing.add(name);
    if (isNews) send({ written: { name, error } });
  });
  on("keepAside", ({ name, place }) => {
    const detail = attempt(() => {
      localStorage.setItem(place, localStorage.getItem(PREFIX + name) ?? "");
      localStorage.removeItem(PREFIX + name);
    });
    if (!detail) return;
    locked.add(name);
    send({ notKeptAside: { name, detail } });
  });
  on("clear", () => {
    const detail = attempt(() => ourKeys().forEach((key) => localStorage.removeItem(key)));
    if (detail) send({ notCleared: { detail } });
    else locked.clear();
  });

  // Another tab may write at each key, so its changes are fetched when the user comes back.
  addEventListener("focus", () => send({ entries: readEntries() }));
  guardLeaving(() => failing.size > 0);
}
