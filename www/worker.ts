// The engine's thread: one response for each request, in order.

import * as full from "spvlab";
import * as small from "spvlab-viewer";

import { type FromWorker, type ToWorker, describe } from "./ports";

let engine: Promise<small.Engine>;
let panic: string | undefined;

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) engine = replace(engine, data.engine === "full" ? full : small, data.module);
  else void answer(data.request);
};

async function replace(old: typeof engine | undefined, glue: typeof small | typeof full, module: WebAssembly.Module): Promise<small.Engine> {
  const run = (await old)?.handover();
  await glue.default({ module_or_path: module });
  const fresh = new glue.Engine((message: string) => (panic = message));
  if (run) fresh.answer(run);
  return fresh;
}

async function answer(request: Uint8Array): Promise<void> {
  try {
    reply({ response: (await engine).answer(request) });
  } catch (error) {
    // A Rust panic reaches JavaScript only as "unreachable".
    reply({ failure: panic ?? describe(error) });
  }
}

function reply(message: FromWorker): void {
  postMessage(message);
}
