// Starts, watches and replaces the workers that run the engine.

import { type Dispatch, type EngineName, type FromWorker, type ToWorker, type WorkerName, describe } from "./ports";

/** After this long, replacing a worker is quicker than waiting for an answer that nobody wants. */
const SLOW_MILLISECONDS = 400;
const STUCK_SECONDS = 30;

const MODULES = { Viewer: "viewer/viewer_bg.wasm", Checker: "pkg/spvlab_bg.wasm" };
const compiled = new Map<EngineName, Promise<WebAssembly.Module>>();

/** Compiles a worker's engine once, so that replacing the worker needs no download. */
export function compileEngine(name: EngineName): Promise<WebAssembly.Module> {
  const module =
    compiled.get(name) ??
    download(MODULES[name]).catch((error: unknown) => {
      compiled.delete(name);
      throw new Error(`it could not be loaded (${describe(error)})`);
    });
  compiled.set(name, module);
  return module;
}

async function download(url: string): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // Streaming compilation needs a MIME type that not every file server sends.
  return WebAssembly.compile(await response.arrayBuffer());
}

export class EngineWorker {
  private running?: { worker: Worker; ready: Promise<void> };
  private timers: number[] = [];

  constructor(
    private readonly name: WorkerName,
    /** What its next worker runs. */
    public engine: EngineName,
    private readonly dispatch: Dispatch,
  ) {}

  ask(request: unknown): void {
    const running = (this.running ??= this.start());
    running.ready.then(
      () => {
        if (running !== this.running) return;
        running.worker.postMessage({ request } satisfies ToWorker);
        this.timers = [
          setTimeout(() => this.dispatch({ Slow: this.name }), SLOW_MILLISECONDS),
          setTimeout(() => this.fail(`it gave no answer in ${STUCK_SECONDS} s`), STUCK_SECONDS * 1000),
        ];
      },
      (error: unknown) => running === this.running && this.fail(describe(error)),
    );
  }

  stop(): void {
    this.timers.forEach(clearTimeout);
    this.running?.worker.terminate();
    this.running = undefined;
  }

  private start(): { worker: Worker; ready: Promise<void> } {
    const worker = new Worker("worker.js", { type: "module", name: this.name });
    const isCurrent = (): boolean => worker === this.running?.worker;
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => isCurrent() && this.receive(data);
    worker.onerror = (event) => {
      event.preventDefault();
      if (isCurrent()) this.fail(event.message || "its worker could not be started");
    };
    const { engine } = this;
    const ready = compileEngine(engine).then((module) => worker.postMessage({ engine, module } satisfies ToWorker));
    return { worker, ready };
  }

  private receive(message: FromWorker): void {
    this.timers.forEach(clearTimeout);
    if ("failure" in message) this.fail(message.failure);
    else this.dispatch({ Answered: [this.name, message.response] });
  }

  private fail(message: string): void {
    this.stop();
    this.dispatch({ Failed: [this.name, message] });
  }
}
