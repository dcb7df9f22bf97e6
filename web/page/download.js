// Downloading and starting a WebAssembly program.

/**
 * It is compiled while it arrives, and nothing else reads the response. Only then does the browser
 * keep the optimised code, which takes seconds to make, for the next visit.
 * @template {{ default: (options: { module_or_path: Response }) => Promise<unknown> }} Glue
 * @param {string} file
 * @param {Promise<Glue>} glue The program's script, which arrives meanwhile.
 */
export async function run(file, glue) {
  const [program, response] = await Promise.all([glue, fetch(file).catch(() => null)]);
  if (!response?.ok) throw `${file}: ${response ? `HTTP ${response.status}` : "no connection"}`;
  await program.default({ module_or_path: response });
  return program;
}
