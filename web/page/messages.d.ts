// The messages between the page and its worker. `demo/src/web/page.rs` is their other side.

export type Nothing = Record<string, never>;
export type Entries = { Ok: Record<string, string> } | { Err: string };
export type Phase = "down" | "move" | "up" | "cancel";

export type Input =
  | { modifiers: { alt: boolean; ctrl: boolean; shift: boolean; meta: boolean } }
  | { pointer: { phase: Phase; at: [number, number]; button: number; touch: boolean } }
  | { pointerGone: Nothing }
  | { wheel: { delta: [number, number]; mode: number } }
  | { key: { key: string; code: string; pressed: boolean } }
  | { text: string }
  | { erase: number }
  | { compose: string }
  | { commit: string }
  | { paste: string }
  | { copy: Nothing }
  | { cut: Nothing }
  | { focus: boolean }
  | { filesHover: boolean };

export type FromPage =
  | { start: { query: string; fragment: string; entries: Entries }; canvas: OffscreenCanvas }
  | { files: File[] }
  | { input: Input }
  | { screen: { pixels: [number, number]; scale: number; dark: boolean; hidden: boolean } }
  | { edited: Nothing }
  | { leaving: Nothing }
  | { voice: { available: boolean; speaking: boolean } }
  | { entries: Entries }
  | { written: { name: string; error: string | null } }
  | { notKeptAside: { name: string; detail: string } }
  | { notCleared: { detail: string } }
  | { shows: string };

export type Shortcut = { names: string[]; command: boolean; alt: boolean; shift: boolean };
export type Wishes = { cursor: string; caret: [number, number] | null; secret: boolean; shortcuts: Shortcut[] };

/** A message has one of these fields. */
export type ToPage = {
  loaded: number;
  failed: string;
  started: Nothing;
  wishes: Wishes;
  endComposition: Nothing;
  copy: string;
  open: string;
  chooseFiles: Nothing;
  download: { name: string; text: string };
  speak: { text: string; language: string };
  write: { name: string; text: string };
  saved: number;
  keepAside: { name: string; place: string };
  clear: Nothing;
  probe: string;
  shows: boolean;
};
