// Compilers and decompilers for the page. Each is fetched on first use, and runs in a worker of its own.
// Nothing here rejects or hangs: a failure is told in the result, and the next call starts afresh.

import { describe } from "../fetching";
import type { Compilation, Compiled, Decompiled } from "../ports";
import { type Decompilation, type Reply } from "./jobs";

/** For one job, with the download if it is the first. */
const STUCK_SECONDS = 30;

export function compile(job: Compilation): Promise<Compiled | { failure: string }> {
  const worker = job.language === "wgsl" ? naga : glslang;
  return worker.ask<Compiled | { failure: string }>(job, (failure) => ({ failure }));
}

export function decompile(job: Decompilation): Promise<Decompiled> {
  const worker = job.language === "wgsl" ? naga : cross;
  return worker.ask<Decompiled>(job, (error) => ({ compiler: worker.name, error }));
}

class CompilerWorker {
  private running?: Worker;
  /** Jobs take turns, so that each has its own time, and none fails for another's fault. */
  private lastJob: Promise<unknown> = Promise.resolve();

  constructor(
    readonly name: string,
    private readonly folder: string,
  ) {}

  ask<Result>(job: Compilation | Decompilation, failed: (error: string) => Result): Promise<Result> {
    const result = this.lastJob
      .then(() => this.exchange<Result>(job))
      .catch((error: unknown) => {
        this.running?.terminate();
        this.running = undefined;
        return failed(`${this.name} failed: ${describe(error)}`);
      });
    this.lastJob = result;
    return result;
  }

  private exchange<Result>(job: Compilation | Decompilation): Promise<Result> {
    let timer: number | undefined;
    return new Promise<Result>((resolve, reject) => {
      const fail = (reason: string): void => reject(new Error(reason));
      const script = new URL(`sources/${this.folder}/worker.js`, import.meta.url);
      const worker = (this.running ??= new Worker(script, { type: "module", name: this.name }));
      worker.onmessage = ({ data }: MessageEvent<Reply<Result>>) =>
        "failure" in data ? fail(data.failure) : resolve(data.result);
      worker.onerror = (event) => {
        event.preventDefault();
        fail(event.message || "it could not be loaded, and its first use needs a connection");
      };
      timer = setTimeout(() => fail(`it gave no answer in ${STUCK_SECONDS} s`), STUCK_SECONDS * 1000);
      worker.postMessage(job);
    }).finally(() => clearTimeout(timer));
  }
}

const glslang = new CompilerWorker("glslang", "glsl");
const cross = new CompilerWorker("SPIRV-Cross", "cross");
const naga = new CompilerWorker("naga", "wgsl");
