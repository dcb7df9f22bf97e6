// What the build generates from `web/highlighter`.

export default function init(options: { module_or_path: ArrayBuffer }): Promise<unknown>;
