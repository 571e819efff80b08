// The engine's thread: one response for each request.

import * as checker from "spvlab";
import * as viewer from "spvlab-viewer";

import { type FromWorker, type ToWorker, describe } from "./ports";

let engine: Promise<viewer.Engine>;
let panic: string | undefined;

onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) {
    const { default: init, Engine } = data.engine === "Checker" ? checker : viewer;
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
