// The browser's only way out: a proxy that refuses every host but loopback and counts response
// bodies as sent. Unlike the page's network log, it also sees the requests of workers.

import { once } from "node:events";
import http from "node:http";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

export const LOOPBACK = "127.0.0.1";

export class Meter {
  requests = 0;
  /** Without what a service worker fetches ahead, which the page does not wait for. */
  bytes = 0;
  /** All responses share it. */
  bitsPerSecond = Infinity;
  #freeAt = 0;
  /** @type {Set<string | undefined>} */
  #serviceWorkers = new Set();
  #server = http.createServer((request, response) => this.#forward(request, response));

  static async start() {
    const meter = new Meter();
    meter.#server.on("connect", (_request, socket) => socket.destroy());
    await once(meter.#server.listen(0, LOOPBACK), "listening");
    return meter;
  }

  get flags() {
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.#server.address());
    return [`--proxy-server=http://${LOOPBACK}:${port}`, "--proxy-bypass-list=<-loopback>"];
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  /**
   * @param {AsyncIterable<Buffer>} chunks
   * @param {boolean} ahead
   */
  async *#carry(chunks, ahead) {
    for await (const chunk of chunks) {
      this.#freeAt = Math.max(this.#freeAt, performance.now()) + (chunk.length * 8000) / this.bitsPerSecond;
      if (this.bitsPerSecond < Infinity) await sleep(Math.max(0, this.#freeAt - performance.now()));
      this.bytes += ahead ? 0 : chunk.length;
      yield chunk;
    }
  }

  /**
   * @param {http.IncomingMessage} request
   * @param {http.ServerResponse} response
   */
  #forward(request, response) {
    const { url, method, headers } = request;
    if (!url || new URL(url).hostname !== LOOPBACK) return void response.destroy();
    if (headers["service-worker"]) this.#serviceWorkers.add(url);
    const ahead = this.#serviceWorkers.has(url) || this.#serviceWorkers.has(headers.referer);
    this.requests += 1;
    const onward = http.request(url, { method, headers }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
      pipeline(answer, (chunks) => this.#carry(chunks, ahead), response, () => {});
    });
    onward.on("error", () => response.destroy());
    response.on("close", () => response.writableFinished || onward.destroy());
    request.pipe(onward);
  }
}
