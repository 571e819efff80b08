// What the Rust page and this glue say to each other. It mirrors web/app/src/state/action.rs.
// Requests, responses and sessions only pass through here, so their shapes are left open.

export type WorkerName = "Viewer" | "Checker" | "Reducer";

/** The checker's engine does all that the viewer's does, and is loaded later. */
export type EngineName = "Viewer" | "Checker";

export interface Diagnostic {
  line: number;
  column: number;
  length?: number;
  message: string;
}

export interface Session {
  source: string;
}

export type PageEvent =
  | { Started: { fragment: string; draft?: Session } }
  | { Navigated: string }
  | "Reading"
  | "Typing"
  | { Edited: string }
  | { FileRead: { name: string; bytes: Uint8Array; text: string } }
  | { Problem: string }
  | { Published: boolean }
  | { Answered: [WorkerName, unknown] }
  | { Slow: WorkerName }
  | { Failed: [WorkerName, string] };

export type Dispatch = (event: PageEvent) => void;

export type Effect =
  | { type: "Ask"; worker: WorkerName; request: unknown }
  | { type: "StopWorker"; worker: WorkerName }
  | { type: "MountEditor" }
  | { type: "ShowSession"; session: Session }
  | { type: "MarkErrors"; errors: Diagnostic[] }
  | { type: "GoToSource"; line: number; column: number }
  | { type: "SaveDraft"; session: Session }
  | { type: "PublishLink"; fragment: string }
  | { type: "ForgetLink" }
  | { type: "SaveFile"; name: string; bytes: Uint8Array<ArrayBuffer> }
  | { type: "ToggleTheme" };

/** A worker's first message is the compiled engine, and every other one a request. */
export type ToWorker = { engine: EngineName; module: WebAssembly.Module } | { request: unknown };
export type FromWorker = { response: unknown } | { failure: string };

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
