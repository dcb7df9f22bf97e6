// The page's line to the worker in which the program runs.

/** @import { FromPage, ToPage } from "./messages.js" */

export const worker = new Worker("worker.js", { type: "module" });

/**
 * @param {FromPage} message
 * @param {Transferable[]} handedOver
 */
export function send(message, handedOver = []) {
  worker.postMessage(message, handedOver);
}

/**
 * @template {keyof ToPage} Kind
 * @param {Kind} kind
 * @param {(content: ToPage[Kind]) => void} handle
 */
export function on(kind, handle) {
  worker.addEventListener("message", ({ data }) => kind in data && handle(data[kind]));
}
