// What the client and the compilers' workers say to each other.

import { describe } from "../fetching";

export interface Decompilation {
  binary: Uint8Array;
  language: string;
}

/** After a failure, a worker is of no more use. */
export type Reply<Result> = { result: Result } | { failure: string };

/** Makes this worker answer each job, once `compiler` has loaded. */
export function serve<Compiler, Job>(compiler: Promise<Compiler>, work: (compiler: Compiler, job: Job) => unknown): void {
  const reply = (message: Reply<unknown>): void => postMessage(message);
  const failToLoad = (error: unknown): void => reply({ failure: `it could not be loaded (${describe(error)})` });
  onmessage = ({ data }: MessageEvent<Job>) =>
    compiler.then((loaded) => {
      try {
        reply({ result: work(loaded, data) });
      } catch (error) {
        reply({ failure: `it crashed on this input (${describe(error)})` });
      }
    }, failToLoad);
}
