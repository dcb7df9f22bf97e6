// Passes on keys, text and the clipboard. While the program edits text, an invisible field at its
// caret has the focus, since input methods and on-screen keyboards work only with a real one.

import { on, send } from "./link.js";
import { noteModifiers } from "./modifiers.js";

/** The key code of a key that an input method has taken. */
const TAKEN = 229;
/** With these the browser would move the focus or leave the page. */
const NAVIGATING = /^(Tab|Backspace|Arrow.*)$/;

/** @type {import("./messages.js").Wishes} */
let wishes = { cursor: "", caret: null, secret: false, shortcuts: [] };

/** @param {KeyboardEvent} event */
function isShortcut({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // A key of a non-Latin layout counts by its place.
  const name = (/^[ -~]+$/.test(key) && key !== "Dead" ? key : code).replace(/^(Key|Digit|Arrow)/, "");
  const command = ctrlKey || metaKey;
  const isNamed = (/** @type {string} */ other) => [name, code].some((it) => it.toLowerCase() === other.toLowerCase());
  return (
    (command || altKey || /^F\d/.test(key)) &&
    wishes.shortcuts.some((it) => it.command === command && it.alt === altKey && it.shift === shiftKey && it.names.some(isNamed))
  );
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLInputElement} field
 */
export function watchKeyboard(canvas, field) {
  const forget = watchText(field);
  const focus = () => (wishes.caret ? field : canvas).focus({ preventScroll: true });

  addEventListener("keydown", (event) => {
    // An input method's Enter confirms a word, and must not send the prompt.
    if (event.isComposing || event.keyCode === TAKEN || !event.key) return;
    const { key, code } = event;
    const isCharacter = [...key].length === 1 && !event.ctrlKey && !event.metaKey;
    noteModifiers(event);
    send({ input: { key: { key, code, pressed: true } } });
    if (!isCharacter) forget();
    if (NAVIGATING.test(key) || isShortcut(event)) event.preventDefault();
    else if (isCharacter && event.target !== field) {
      // The keys after a click can be quicker than the program's answer to it.
      event.preventDefault();
      send({ input: { text: key } });
    }
  });
  addEventListener("keyup", (event) => {
    noteModifiers(event);
    if (event.key) send({ input: { key: { key: event.key, code: event.code, pressed: false } } });
  });

  on("wishes", (newer) => {
    wishes = newer;
    const [x, y] = wishes.caret ?? [0, 0];
    field.style.translate = `${x}px ${y}px`;
    focus();
  });
  // The canvas must not take the focus from the field.
  canvas.addEventListener("mousedown", (event) => event.preventDefault());
  // Ends a composition where it stands, before the click moves the caret.
  canvas.addEventListener("pointerdown", () => field.value && field.blur(), { capture: true });
  // A phone shows its keyboard only during a tap.
  canvas.addEventListener("pointerup", focus);

  const noteFocus = () => {
    noteModifiers({});
    send({ input: { focus: document.hasFocus() && !document.hidden } });
  };
  addEventListener("focus", noteFocus);
  addEventListener("blur", noteFocus);
  document.addEventListener("visibilitychange", noteFocus);
  noteFocus();
  focus();
  watchClipboard();
}

/**
 * Sends each change of the field. Returns a function that empties it, for when the caret has moved.
 * @param {HTMLInputElement} field
 */
function watchText(field) {
  /** The characters of the field that the program has as finished text. @type {string[]} */
  let sent = [];
  const forget = () => {
    sent = [];
    field.value = "";
  };
  /** What follows the part that stayed, after taking back what did not. */
  const news = () => {
    const now = [...field.value];
    const changed = sent.findIndex((character, at) => character !== now[at]);
    if (changed >= 0) send({ input: { erase: sent.splice(changed).length } });
    return now.slice(sent.length).join("");
  };

  field.addEventListener("input", (event) => {
    const { isComposing, inputType } = /** @type {InputEvent} */ (event);
    // The program keeps its own undo history.
    if (inputType.startsWith("history")) return forget();
    // Safari reports the steps of a composition's end as input too.
    if (/Composition/.test(inputType) && !isComposing) return;
    const text = news();
    if (isComposing) return send({ input: { compose: text } });
    if (text) send({ input: { text } });
    sent.push(...text);
    if (wishes.secret) forget();
  });
  field.addEventListener("compositionend", () => {
    const commit = news();
    send({ input: { commit } });
    sent.push(...commit);
  });
  field.addEventListener("blur", forget);
  on("endComposition", forget);
  return forget;
}

function watchClipboard() {
  document.addEventListener("copy", () => send({ input: { copy: {} } }));
  document.addEventListener("cut", () => send({ input: { cut: {} } }));
  document.addEventListener("paste", (event) => {
    event.preventDefault();
    const data = event.clipboardData;
    const text = data?.getData("text/plain");
    // Office programs put a picture of copied text beside the text.
    const files = text && data?.getData("text/html") ? [] : [...(data?.files ?? [])];
    if (files.length > 0) send({ files });
    else if (text) send({ input: { paste: text } });
  });
  on("copy", (text) => navigator.clipboard.writeText(text));
}
