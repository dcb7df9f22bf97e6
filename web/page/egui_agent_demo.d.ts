// What the build generates from `demo/src/web/mod.rs`.

export default function init(options: { module_or_path: ArrayBuffer }): Promise<unknown>;
export function start(canvas: OffscreenCanvas, start: string): void;
export function receive(message: string): void;
export function receive_files(files: File[]): void;
