// The engine's thread: one response for each request.

import init, { Engine } from "spvlab";

import { type FromWorker, type ToWorker, describe } from "./ports";

let engine: Promise<Engine>;
let panic: string | undefined;

onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) {
    engine = init({ module_or_path: data.module }).then(
      () => new Engine((message: string) => (panic = message)),
    );
    return;
  }
  try {
    reply({ response: (await engine).answer(data.request) });
  } catch (error) {
    // A Rust panic reaches JavaScript only as "unreachable".
    reply({ failure: panic ?? describe(error) });
  }
};

function reply(message: FromWorker): void {
  postMessage(message);
}
