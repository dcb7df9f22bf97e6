// The modifier keys, which the DOM reports only as part of other events.

import { send } from "./link.js";

let known = "";

/** @param {{ altKey?: boolean, ctrlKey?: boolean, shiftKey?: boolean, metaKey?: boolean }} event */
export function noteModifiers({ altKey = false, ctrlKey = false, shiftKey = false, metaKey = false }) {
  const modifiers = { alt: altKey, ctrl: ctrlKey, shift: shiftKey, meta: metaKey };
  const current = JSON.stringify(modifiers);
  if (current !== known) send({ input: { modifiers } });
  known = current;
}
