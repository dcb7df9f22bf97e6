// Measures the browser demo and OpenCode's own web app on one session, and prints a table.
// `cargo xtask compare` starts the servers and passes them, as JSON, in $TARGET.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Browser } from "./browser.js";
import { ours, theirs } from "./clients.js";
import { Meter } from "./meter.js";

/** @type {import("./clients.js").Target & { first: string, last: string, limitSeconds: number }} */
const target = JSON.parse(process.env.TARGET ?? "");

/**
 * Polls `condition`, doing `meanwhile` between polls. False if the time runs out.
 * @param {() => Promise<boolean>} condition
 * @param {number} limitSeconds
 */
async function until(condition, limitSeconds, meanwhile = async () => {}) {
  for (const end = Date.now() + limitSeconds * 1000; Date.now() < end; await sleep(50)) {
    if (await condition()) return true;
    await meanwhile();
  }
  return false;
}

/** 240 wheel ticks of 100 pixels, one a frame at most. @param {Browser} browser */
async function wheelUp({ page }) {
  for (let tick = 0; tick < 240; tick += 1) await Promise.all([page.mouse.wheel(0, -100), sleep(1000 / 60)]);
  await sleep(1000);
}

/** @param {import("./clients.js").Client} client */
async function measure(client) {
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), "egui-agent-profile-"));
  const meter = await Meter.start();

  /**
   * Opens the session in a restarted browser.
   * @template T
   * @param {(browser: Browser, start: { blank: number, bytes: number }) => Promise<T>} phase
   */
  async function visit(phase) {
    const browser = await Browser.start(profile, meter);
    try {
      const [blank, before] = [browser.memory(), meter.bytes];
      await browser.page.goto(client.address(target), { waitUntil: "commit" });
      const opened = await until(() => client.shows(browser.page, target.last), 120);
      if (!opened) throw new Error(`${client.name} never showed the newest message`);
      const bytes = meter.bytes - before;
      await browser.page.mouse.move(client.margin.x, client.margin.y);
      await browser.settle();
      return await phase(browser, { blank, bytes });
    } finally {
      await browser.context.close();
    }
  }

  try {
    // The first visit fills the profile; the others are those of a returning user.
    const megabytes = await visit((browser, { bytes }) => browser.settle(240).then(() => bytes / 1e6));
    const scrolling = await visit(async (browser, { blank }) => {
      const before = browser.cpu();
      await wheelUp(browser);
      if (await client.shows(browser.page, target.last)) throw new Error(`the wheel did not move ${client.name}`);
      return { memory: browser.memory() - blank, scrollingCpu: browser.cpu() - before };
    });
    // Apart, since tracing costs memory of its own.
    const frames = (await visit((browser) => browser.frameTimes(() => wheelUp(browser)))).sort((a, b) => a - b);
    const [p50, p99] = [0.5, 0.99].map((share) => frames[Math.ceil(share * frames.length) - 1]);
    const first = await visit(async (browser) => {
      const [before, { page }] = [browser.cpu(), browser];
      const shows = () => client.shows(page, target.first);
      const reached = await until(shows, target.limitSeconds, () => client.towardsFirst(page));
      return { reached, cpu: browser.cpu() - before };
    });
    const result = { megabytes, ...scrolling, frames: frames.length, p50, p99, ...first };
    console.error(client.name, result);
    return result;
  } finally {
    meter.close();
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}

const [mine, other] = [await measure(ours), await measure(theirs)];
if (!mine.reached) throw new Error(`${ours.name} never showed the first message`);
const cutOff = other.reached ? "" : ` (theirs cut off after ${target.limitSeconds} s)`;

console.log("| Measure | Ours | OpenCode's | Ratio | Target | Verdict |\n|---|---|---|---|---|---|");
for (const [name, key, unit, most] of /** @type {const} */ ([
  ["The page's threads in a scrolling frame, p50", "p50", "ms", Infinity],
  ["The same, p99", "p99", "ms", Infinity],
  // Painting happens outside the page's threads.
  ["CPU of all processes during the scrolling", "scrollingCpu", "s", Infinity],
  [`CPU to reach the first message${cutOff}`, "cpu", "s", 0.02],
  ["Memory over a blank tab, after scrolling", "memory", "MiB", 0.5],
  ["Bytes sent before the newest message shows", "megabytes", "MB", 1.4],
])) {
  const ratio = mine[key] / other[key];
  const figures = [mine[key], other[key]].map((figure) => `${figure.toPrecision(3)} ${unit}`).join(" | ");
  const verdict = most === Infinity ? "|" : `${most}x | ${ratio <= most ? "met" : "MISSED"}`;
  console.log(`| ${name} | ${figures} | ${ratio.toPrecision(3)}x | ${verdict} |`);
  if (ratio > most) process.exitCode = 1;
}
