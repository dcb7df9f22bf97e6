// One run of Chromium with one tab, and the gauges on it. Needs Linux, for /proc.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { frameTimes } from "./frames.js";
import { LOOPBACK } from "./meter.js";

const FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${LOOPBACK}`,
];

/** @type {(program: string, word: string) => string} */
const run = (program, word) => execFileSync(program, [word], { encoding: "utf8" }).trim();
/** @type {(values: number[]) => number} */
const sum = (values) => values.reduce((total, value) => total + value, 0);

const TICKS_PER_SECOND = Number(run("getconf", "CLK_TCK"));

export class Browser {
  /**
   * @param {import("playwright-core").BrowserContext} context
   * @param {import("playwright-core").Browser} program
   * @param {number} pid
   * @param {import("./meter.js").Meter} meter
   */
  constructor(context, program, pid, meter) {
    this.context = context;
    this.program = program;
    this.page = context.pages()[0];
    this.pid = pid;
    this.meter = meter;
  }

  /**
   * @param {string} profile
   * @param {import("./meter.js").Meter} meter
   */
  static async start(profile, meter) {
    const context = await chromium.launchPersistentContext(profile, {
      executablePath: process.env.CHROMIUM ?? run("which", "chromium"),
      args: [...FLAGS, ...meter.flags],
      viewport: { width: 1280, height: 800 },
    });
    const program = context.browser();
    const processes = await (await program?.newBrowserCDPSession())?.send("SystemInfo.getProcessInfo");
    const main = processes?.processInfo.find(({ type }) => type === "browser");
    if (!program || !main) throw new Error("Chromium did not name its process");
    const browser = new Browser(context, program, main.id, meter);
    await browser.settle();
    return browser;
  }

  /**
   * Seconds of all its processes, or of those of one type. Without a graphics card, the GPU's process draws.
   * @param {"renderer" | "gpu-process"} [type]
   */
  cpu(type) {
    const chosen = processTree(this.pid).filter(({ pid }) => !type || procFile(pid, "cmdline").includes(`--type=${type}`));
    return sum(chosen.map(({ ticks }) => ticks)) / TICKS_PER_SECOND;
  }

  /**
   * Seconds of the page's and the GPU's process during `action`.
   * @param {() => Promise<void>} action
   */
  async cpuDuring(action) {
    const [page, gpu] = [this.cpu("renderer"), this.cpu("gpu-process")];
    await action();
    return { page: this.cpu("renderer") - page, gpu: this.cpu("gpu-process") - gpu };
  }

  /** MiB, without mapped files, whose share moves when another Chromium runs. */
  memory() {
    const rollups = processTree(this.pid).map(({ pid }) => procFile(pid, "smaps_rollup"));
    const fields = rollups.flatMap((text) => [...text.matchAll(/^Pss_(?:Anon|Shmem): +(\d+)/gm)]);
    return sum(fields.map(([, kibibytes]) => Number(kibibytes))) / 1024;
  }

  /** Waits for two seconds with few requests and little CPU, if they come in time. */
  async settle(limitSeconds = 30) {
    for (const end = Date.now() + limitSeconds * 1000; Date.now() < end; ) {
      const [cpu, requests] = [this.cpu(), this.meter.requests];
      await sleep(2000);
      if (this.cpu() - cpu < 0.3 && this.meter.requests - requests < 2) return;
    }
  }

  /**
   * CPU milliseconds from the start of each frame to that of the next, on all threads of the
   * page's process. These are thread times, so waiting for a core does not count.
   * @param {() => Promise<void>} action
   */
  async frameTimes(action) {
    const categories = ["disabled-by-default-devtools.timeline.frame", "toplevel"];
    await this.program.startTracing(this.page, { categories });
    await action();
    return frameTimes(JSON.parse(String(await this.program.stopTracing())).traceEvents);
  }
}

/**
 * A file of a process, or "" if the process has ended meanwhile.
 * @param {number} pid
 * @param {string} name
 */
function procFile(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/**
 * A process and its descendants, each with the CPU ticks of itself and its ended children.
 * @param {number} root
 */
function processTree(root) {
  const all = fs.readdirSync("/proc").map(Number).filter(Boolean).map((pid) => {
    const stat = procFile(pid, "stat");
    const fields = stat.slice(stat.lastIndexOf(") ") + 2).split(" ").map(Number);
    return { pid, parent: fields[1], ticks: sum(fields.slice(11, 15)) };
  });
  const tree = all.filter(({ pid }) => pid === root);
  for (const member of tree) tree.push(...all.filter(({ parent }) => parent === member.pid));
  return tree;
}
