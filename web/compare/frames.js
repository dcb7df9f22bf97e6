// Reads the cost of a page's frames from a trace of Chromium.

/**
 * Times are in microseconds: `ts` by the clock, `tts` and `tdur` by the thread's CPU time.
 * @typedef {{ name: string, pid: number, tid: number, ts: number, tts?: number, tdur?: number }} TraceEvent
 */

/**
 * CPU milliseconds of each frame: its main thread's, and that of the tasks which the process's other threads began in it.
 * @param {TraceEvent[]} events
 */
export function frameTimes(events) {
  const begins = events.filter(({ name, tts }) => name === "BeginMainThreadFrame" && tts !== undefined);
  const pages = [...new Set(begins.map(({ pid }) => pid))].map((page) => begins.filter(({ pid }) => pid === page));
  const starts = pages.sort((a, b) => b.length - a.length)[0]?.sort((a, b) => a.ts - b.ts) ?? [];
  if (starts.length < 2) throw new Error("the trace holds no frames with thread times");

  const isTask = (/** @type {string} */ name) => name === "ThreadControllerImpl::RunTask" || name === "ThreadPool_RunTask";
  const tasks = events.filter(({ name, pid, tid }) => pid === starts[0].pid && tid !== starts[0].tid && isTask(name));

  return starts.slice(1).map((end, index) => {
    const start = starts[index];
    const inFrame = tasks.filter(({ ts }) => start.ts <= ts && ts < end.ts);
    return inFrame.reduce((total, { tdur = 0 }) => total + tdur, Number(end.tts) - Number(start.tts)) / 1000;
  });
}
