// Downloading and starting a WebAssembly program.

/**
 * Compiling while downloading would keep two more copies of the file until the next collection.
 * @template {{ default: (options: { module_or_path: ArrayBuffer }) => Promise<unknown> }} Glue
 * @param {string} file
 * @param {Promise<Glue>} glue The program's script, which arrives meanwhile.
 * @param {(bytes: number) => void} report Told how much has arrived.
 */
export async function run(file, glue, report = () => {}) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  request.onprogress = ({ loaded }) => report(loaded);
  request.open("GET", file);
  request.send();
  const [program] = await Promise.all([glue, new Promise((done) => (request.onloadend = done))]);
  if (request.status !== 200) throw `${file}: ${request.status ? `HTTP ${request.status}` : "no connection"}`;
  await program.default({ module_or_path: request.response });
  release(request.response);
  return program;
}

/** Frees it now, by handing it to a port that leads nowhere. @param {ArrayBuffer} buffer */
function release(buffer) {
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(null, [buffer]);
  port1.close();
}
