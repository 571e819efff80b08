// What the Rust page and this glue say to each other. It mirrors web/app/src/state/action.rs.
// Requests and responses pass through here as bytes, and most of a session's shape is left open.

import type { Compiled, Decompiled, Stage } from "./sources/client";

export type WorkerName = "Viewer" | "Checker" | "Reducer";

/** The small engine has only what the first paint needs. */
export type EngineName = "small" | "full";

export type Language = "glsl" | "wgsl";

export interface Diagnostic {
  line: number;
  column: number;
  length?: number;
  message: string;
}

export interface Session {
  source: string;
  name?: string;
  language?: Language;
  stage?: Stage;
  passes: { name: string; enabled: boolean }[];
  options?: string[];
  pinned?: { source?: string | null } | null;
  view?: unknown;
}

export type Origin = "Default" | "Example" | "Opened" | "Stored" | "Lesson";

export interface LessonPlace {
  name: string;
  page: number;
}

export interface Decor {
  language?: Language;
  lit?: string;
  line?: number;
  lesson?: LessonPlace;
}

interface ReadFile {
  name: string;
  bytes: Uint8Array;
}

export type PageEvent =
  | { Started: { address: string; fragment: string; lesson?: LessonPlace; document?: Session } }
  | { Navigated: string }
  | "Reading"
  | "Typing"
  | { Edited: string }
  | { Replaced: string }
  | { Restored: Session | null }
  | { Stored: boolean }
  | { FileRead: ReadFile }
  | { FileToPinRead: ReadFile }
  | { LessonsLoaded: unknown[] }
  | { Compiled: Compiled }
  | { Decompiled: Decompiled }
  | { Lit: string | null }
  | { Hovered: { inst: number; token: string } | null }
  | { SourceLineClicked: number }
  | { PassDragged: { from: number; to: number } }
  | { Problem: string }
  | { Published: boolean }
  | { Copied: boolean }
  | "NewRelease"
  | { Heard: [ticket: number, News] };

export type News = { Answered: Uint8Array } | { Unanswerable: string } | "Slow" | { Failed: string };

export type Dispatch = (event: PageEvent) => void;

export type Effect =
  | { type: "Ask"; worker: WorkerName; ticket: number; request: Uint8Array }
  | { type: "StopWorker"; worker: WorkerName }
  | { type: "Compile"; source: string; language: Language; stage?: Stage }
  | { type: "Decompile"; bytes: Uint8Array }
  | { type: "LoadLessons" }
  | { type: "ShowRecent" }
  | { type: "MountEditor" }
  | { type: "ShowSession"; session: Session; origin: Origin }
  | { type: "MarkErrors"; errors: Diagnostic[] }
  | { type: "Decorate"; decor: Decor }
  | { type: "GoToSource"; line: number; column: number }
  | { type: "SaveDocument"; session: Session; isLesson: boolean }
  | { type: "SaveView"; view: unknown }
  | { type: "PublishLink"; fragment: string }
  | { type: "ForgetLink" }
  | { type: "Copy"; text: string; name: string }
  | { type: "SaveFile"; name: string; bytes: Uint8Array<ArrayBuffer> }
  | { type: "ToggleTheme" }
  | { type: "Reload" };

/** A worker's first message is a compiled engine. The full one may follow the small one. */
export type ToWorker = { engine: EngineName; module: WebAssembly.Module } | { request: Uint8Array };
/** There is no response to a request that takes the full engine. */
export type FromWorker = { response: Uint8Array | undefined } | { failure: string };

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Fetches a file of this release. */
export async function download(path: string): Promise<Response> {
  const response = await fetch(new URL(path, import.meta.url));
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}
