// What the program asks of the device: links, files and a voice.

import { on, send } from "./link.js";

export function offerDevice() {
  on("open", (url) => open(url, "_blank", "noopener"));
  on("download", ({ name, text }) => {
    const href = URL.createObjectURL(new Blob([text]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  });

  const [, chooser] = document.getElementsByTagName("input");
  on("chooseFiles", () => chooser.click());
  chooser.addEventListener("change", () => {
    send({ files: [...(chooser.files ?? [])] });
    // So that the same file can be chosen again.
    chooser.value = "";
  });

  if ("speechSynthesis" in window) offerVoice();
}

function offerVoice() {
  /** The one whose end is the end of the reading. @type {SpeechSynthesisUtterance | undefined} */
  let last;
  const report = () => send({ voice: { available: speechSynthesis.getVoices().length > 0, speaking: Boolean(last) } });
  /** @param {SpeechSynthesisEvent} event */
  const onend = ({ utterance }) => {
    if (utterance !== last) return;
    last = undefined;
    report();
  };

  on("speak", ({ text, language }) => {
    last = undefined;
    speechSynthesis.cancel();
    // Some voices give up in the middle of a long utterance.
    for (const line of text.split("\n").filter((line) => line.trim())) {
      last = Object.assign(new SpeechSynthesisUtterance(line), { lang: language, onend, onerror: onend });
      speechSynthesis.speak(last);
    }
    report();
  });
  // Browsers load their voices late.
  speechSynthesis.addEventListener("voiceschanged", report);
  addEventListener("pagehide", () => speechSynthesis.cancel());
  report();
}
