// What the client and the compilers' workers say to each other.

import { type Diagnostic, describe } from "../ports";

export type Stage = "vertex" | "fragment" | "compute";

export interface Compiled {
  /** Its name and, if it could be loaded, its version. */
  compiler: string;
  /** SPIR-V, with `OpLine` markers whose lines are the source's. */
  bytes?: Uint8Array;
  errors: Diagnostic[];
}

export interface Decompiled {
  compiler: string;
  text?: string;
  error?: string;
}

export interface CompileJob {
  source: string;
  stage: Stage | undefined;
}

export interface DecompileJob {
  bytes: Uint8Array;
}

/** After a failure, a worker is of no more use. */
export type Reply<Result> = { result: Result } | { failure: string };

/** Makes this worker answer each job, once `compiler` has loaded. */
export function serve<Compiler, Job>(compiler: Promise<Compiler>, work: (compiler: Compiler, job: Job) => unknown): void {
  const reply = (message: Reply<unknown>): void => postMessage(message);
  const failToLoad = (error: unknown): void => reply({ failure: `it could not be loaded (${describe(error)})` });
  // Emscripten's loader never settles its own promise when it fails.
  onunhandledrejection = (event) => {
    event.preventDefault();
    failToLoad(event.reason);
  };
  onmessage = ({ data }: MessageEvent<Job>) =>
    compiler.then((loaded) => {
      try {
        reply({ result: work(loaded, data) });
      } catch (error) {
        reply({ failure: `it crashed on this input (${describe(error)})` });
      }
    }, failToLoad);
}

/** An error that has no place of its own. */
export function atStart(message: string): Diagnostic {
  return { line: 1, column: 1, message };
}
