// A closing page does not wait for its worker, so it asks the user while an edit is not saved.

import { on, send } from "./link.js";

/** @param {() => boolean} isStoreFailing */
export function guardLeaving(isStoreFailing) {
  let unsavedEdits = 0;
  let isRunning = false;
  const noteEdit = () => {
    if (!isRunning) return;
    unsavedEdits += 1;
    send({ edited: {} });
  };

  // Added after the listeners that send the input itself.
  for (const kind of ["input", "paste", "cut", "click"]) addEventListener(kind, noteEdit);
  // Not every key, since the browser's own for reloading and closing come here too.
  addEventListener("keydown", ({ defaultPrevented, key }) => {
    if (defaultPrevented || key === "Enter" || key === "Delete") noteEdit();
  });
  on("saved", (edits) => (unsavedEdits -= edits));
  on("started", () => (isRunning = true));
  on("failed", () => (isRunning = false));

  addEventListener("beforeunload", (event) => {
    send({ leaving: {} });
    if (isRunning && (unsavedEdits > 0 || isStoreFailing())) event.preventDefault();
  });
}
