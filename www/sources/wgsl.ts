// The worker that runs naga.

import init, * as naga from "spvlab-wgsl";

import type { Diagnostic } from "../ports";
import { type CompileJob, type Compiled, type DecompileJob, type Decompiled, serve } from "./jobs";

serve(init(), (_, job: CompileJob | DecompileJob) => ("source" in job ? compile(job) : decompile(job)));

function compile({ source }: CompileJob): Compiled {
  const compiler = naga.compiler();
  try {
    return { compiler, bytes: new Uint8Array(naga.compile(source).buffer), errors: [] };
  } catch (thrown) {
    if (!Array.isArray(thrown)) throw thrown;
    return { compiler, errors: thrown as Diagnostic[] };
  }
}

function decompile({ bytes }: DecompileJob): Decompiled {
  const compiler = naga.compiler();
  try {
    return { compiler, text: naga.decompile(bytes) };
  } catch (thrown) {
    if (typeof thrown !== "string") throw thrown;
    return { compiler, error: thrown };
  }
}
