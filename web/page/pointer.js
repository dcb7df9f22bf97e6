// Passes on the mouse, the first finger, the wheel and dropped files.

import { on, send } from "./link.js";
import { noteModifiers } from "./modifiers.js";

/** @param {HTMLCanvasElement} canvas */
export function watchPointer(canvas) {
  /** The last place that the program was told. */
  let told = "";
  /** @type {(phase: "down" | "move" | "up" | "cancel", event: MouseEvent, touch?: boolean) => void} */
  const tell = (phase, { clientX, clientY, button }, touch = false) => {
    told = `${clientX} ${clientY}`;
    send({ input: { pointer: { phase, at: [clientX, clientY], button, touch } } });
  };

  for (const phase of /** @type {const} */ (["down", "move", "up", "cancel"])) {
    canvas.addEventListener(`pointer${phase}`, (event) => {
      if (!event.isPrimary) return;
      // A drag goes on outside the window.
      if (phase === "down") canvas.setPointerCapture(event.pointerId);
      noteModifiers(event);
      tell(phase, event, event.pointerType === "touch");
    });
  }
  canvas.addEventListener("pointerleave", () => {
    told = "";
    send({ input: { pointerGone: {} } });
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener(
    "wheel",
    (event) => {
      // With Ctrl, as a pinch on a touchpad also arrives, the browser zooms.
      if (event.ctrlKey) return;
      noteModifiers(event);
      // A mouse that rests since the page loaded has sent no move.
      if (told !== `${event.clientX} ${event.clientY}`) tell("move", event);
      send({ input: { wheel: { delta: [event.deltaX, event.deltaY], mode: event.deltaMode } } });
    },
    { passive: true },
  );
  on("wishes", ({ cursor }) => (canvas.style.cursor = cursor));

  canvas.addEventListener("dragover", (event) => {
    event.preventDefault();
    tell("move", event);
    send({ input: { filesHover: Boolean(event.dataTransfer?.types.includes("Files")) } });
  });
  canvas.addEventListener("dragleave", () => send({ input: { filesHover: false } }));
  canvas.addEventListener("drop", (event) => {
    event.preventDefault();
    send({ input: { filesHover: false } });
    send({ files: [...(event.dataTransfer?.files ?? [])] });
  });
}
